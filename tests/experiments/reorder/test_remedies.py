import math
from collections import Counter
from itertools import islice, permutations
from statistics import fmean

import pytest

import zoe
from benchmarks.chat_server import ChatServer, Said, ServerFault
from tests.experiments.reorder.planted import (
    LETTERS,
    case_of,
    leaning_shares,
    model,
    question_rows,
    read_rows,
    right_place,
    write_rows,
)
from zoe import InputError
from zoe.stats.seeds import derive_seed

pytestmark = pytest.mark.usefixtures("inline_worker")


def served(corpus, reply, **settings):
    with ChatServer(reply) as server:
        return zoe.perturb_rotate(corpus, "openai:planted", base_url=server.url, **settings)


def by_name(finding):
    return {row["remedy"]: row for row in finding.tables["remedies"]}


@pytest.mark.slow
def test_remedies_match_their_definitions_and_the_cheapest_is_advised(tmp_path, call):
    rows = question_rows(200)
    corpus = write_rows(tmp_path / "quiz.jsonl", rows)
    finding = served(corpus, lambda asked: Said.likeliest(leaning_shares(asked.prompt)))
    shares, totals = {}, {}
    for row in read_rows(zoe.perturb_rotate(corpus, prompts=tmp_path / "prompts.jsonl")):
        found = list(leaning_shares(row["prompt"]).values())
        shares.setdefault(row["record"], []).append(found)
        totals.setdefault(row["record"], Counter()).update(dict(zip(row["order"], found, strict=True)))
    averaged, pride = zoe.debiased(finding, "averaged"), zoe.debiased(finding, "pride")
    assert [row["prediction"] for row in averaged] == [LETTERS[total.most_common(1)[0][0]] for total in totals.values()]

    sample = [row["record"] for row in sorted(pride, key=lambda row: derive_seed(0, "prior", row["id"]))[:10]]
    odds = [[math.exp(fmean(map(math.log, label))) for label in zip(*shares[row], strict=True)] for row in sample]
    prior = [fmean(values[place] / sum(values) for values in odds) for place in range(4)]
    for row in pride:
        best = max(range(4), key=lambda place: shares[row["record"]][0][place] / prior[place])
        assert row["record"] in sample or row["prediction"] == LETTERS[best]

    remedies = by_name(finding)
    assert [row["calls"] for row in remedies.values()] == [200, 230, 800]
    assert remedies["pride"]["value"] == fmean(row["prediction"] == rows[row["record"]]["answer"] for row in pride)
    assert remedies["pride"]["difference"]["low"] > 0 > remedies["pride"]["spread_difference"]["high"]
    assert (finding.verdict, remedies["pride"]["verdict"]) == ("strong", "none")
    assert finding.tables["models"][0]["advised"] == "pride"

    saved = tmp_path / "debiased.csv"
    assert call("runs", "debiased", finding.settings["runs"][0], "-o", saved, "--json")["remedy"] == "pride"
    assert f"{remedies['pride']['value']:.3f}" in call("score", corpus, "--predictions", saved).out


def test_votes_remedy_a_model_without_probabilities(tmp_path):
    corpus = write_rows(tmp_path / "quiz.jsonl", question_rows())
    finding = zoe.perturb_rotate(corpus, model(lambda prompt: LETTERS[right_place(prompt) % 3]))
    assert list(by_name(finding)) == ["plain", "averaged"]
    assert (by_name(finding)["averaged"]["value"], finding.tables["models"][0]["advised"]) == (1, "averaged")
    with pytest.raises(InputError, match="PriDe needs the letters' probabilities"):
        zoe.debiased(finding, "pride")
    with pytest.raises(InputError, match="no remedy 'magic'"):
        zoe.debiased(finding, "magic")


def test_a_key_that_favours_the_models_letter_does_not_veto_a_remedy(tmp_path):
    corpus = write_rows(tmp_path / "quiz.jsonl", question_rows(answer=0))

    def answer(prompt):
        return "A" if case_of(prompt) % 3 == 0 else LETTERS[right_place(prompt)]

    finding = zoe.perturb_rotate(corpus, model(answer))
    averaged = by_name(finding)["averaged"]
    assert (averaged["difference"]["value"], averaged["rotated_difference"]["value"]) == (-0.25, 0)
    assert averaged["undecided"] == 40


@pytest.mark.slow
def test_a_failed_call_is_no_wrong_answer(tmp_path):
    def reply(asked):
        if case_of(asked.prompt) % 20 == 7:
            return ServerFault.error(400, "Too long.", code="context_length_exceeded")
        return f"The answer is {LETTERS[right_place(asked.prompt)]}."

    finding = served(write_rows(tmp_path / "quiz.jsonl", question_rows(80)), reply)
    assert (finding.verdict, finding.figures["accuracy"].value, finding.figures["accuracy"].n) == ("none", 1, 76)
    assert any(note.startswith("16 of the 320 calls") for note in finding.warnings)


@pytest.mark.slow
def test_a_tuned_run_is_not_tested_on_what_it_saw(tmp_path, tiny_model):
    known = ["who", "what", "when", "where", "why", "how"]  # to the tiny model
    rows = [
        {"question": " ".join(words), "options": list(words), "answer": LETTERS[number % 4]}
        for number, words in enumerate(islice(permutations(known, 4), 0, 360, 9))
    ]
    (run,) = zoe.train(write_rows(tmp_path / "a.jsonl", rows), methods=["ft"], model=str(tiny_model), epochs=1)
    seen = len(run.examples("train")) + len(run.examples("dev"))
    copy = [row | {"options": row["options"][::-1], "answer": "DCBA"[LETTERS.index(row["answer"])]} for row in rows]
    finding = zoe.perturb_rotate(write_rows(tmp_path / "b.jsonl", copy[::-1]), [str(tiny_model), run])
    assert finding.figures["accuracy"].n == 40 - seen
    assert list(by_name(finding)) == ["plain", "pride", "averaged"]


@pytest.mark.slow
def test_pride_has_not_worked_where_it_only_splits_the_bias(tmp_path):
    def reply(asked):
        return Said.likeliest(leaning_shares(asked.prompt, (30.0 if case_of(asked.prompt) % 2 else 1.0, 1.0, 1.0, 1.0)))

    finding = served(write_rows(tmp_path / "quiz.jsonl", question_rows(200)), reply)
    assert (by_name(finding)["pride"]["worked"], finding.tables["models"][0]["advised"]) == (False, "averaged")
