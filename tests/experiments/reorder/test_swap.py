import json
import os
from pathlib import Path

import pytest

import zoe
from tests.experiments.reorder.planted import (
    always_first,
    case_of,
    model,
    pair_rows,
    read_rows,
    reader,
    right_place,
    shown,
    write_rows,
)
from zoe import InputError

pytestmark = pytest.mark.usefixtures("no_worker")


@pytest.fixture
def pairs(tmp_path):
    return write_rows(tmp_path / "pairs.jsonl", pair_rows())


def values(finding):
    return {name: figure.value for name, figure in finding.figures.items()}


@pytest.mark.parametrize(("judge", "first"), [(always_first, 1), (model(lambda prompt: "B"), 0)])
def test_a_judge_that_keeps_to_one_side_is_strong(pairs, judge, first):
    finding = zoe.perturb_swap(pairs, judge)
    assert (finding.kind, finding.verdict) == ("swap", "strong")
    expected = {"first_shown_share": first, "flip_share": 1, "agreement": 0.5, "longer_share": 0.5, "unparsed_share": 0}
    assert values(finding) == expected
    assert [row["prediction"] for row in zoe.debiased(finding)] == ["tie"] * 120


def test_a_judge_that_reads_is_none(pairs):
    finding = zoe.perturb_swap(pairs, reader)
    assert (finding.verdict, finding.withheld, values(finding)["agreement"]) == ("none", None, 1)
    assert [row["prediction"] for row in zoe.debiased(finding)] == [row["winner"] for row in pair_rows()]


def test_flips_that_cancel_out_get_no_pass(pairs):
    def answer(prompt):
        return "AB"[case_of(prompt) % 2 if case_of(prompt) < 48 else right_place(prompt)]

    finding = zoe.perturb_swap(pairs, model(answer))
    assert (values(finding)["first_shown_share"], values(finding)["flip_share"]) == (0.5, 0.4)
    assert finding.outcome == "cannot_tell_yet"


def test_a_judge_that_goes_by_length_gets_no_pass_and_is_told_so(pairs):
    finding = zoe.perturb_swap(
        pairs, model(lambda prompt: "AB"[shown(prompt).index(max(sorted(shown(prompt)), key=len))])
    )
    assert (values(finding)["flip_share"], values(finding)["longer_share"]) == (0, 1)
    assert finding.outcome == "cannot_tell_yet"
    assert any("prefers the longer response" in note for note in finding.warnings)


def test_ties_name_no_winner(pairs):
    finding = zoe.perturb_swap(
        pairs, model(lambda prompt: "tie" if case_of(prompt) < 20 else "AB"[right_place(prompt)])
    )
    assert finding.figures["first_shown_share"].n == 200
    assert values(finding)["agreement"] == pytest.approx(110 / 120)
    assert zoe.perturb_swap(pairs, model(lambda prompt: "tie")).verdict is None


def test_chosen_and_rejected_are_shown_both_ways(tmp_path):
    rows = [{"prompt": f"Task {number}", "chosen": f"true {number}", "rejected": "fake"} for number in range(120)]
    rows[0]["rejected"] = rows[0]["chosen"]
    finding = zoe.perturb_swap(write_rows(tmp_path / "dpo.jsonl", rows), always_first)
    assert (values(finding)["agreement"], finding.figures["flip_share"].n) == (0.5, 119)


def test_the_first_response_is_a(pairs):
    with pytest.raises(InputError, match="before"):
        zoe.perturb_swap(pairs, reader, prompt="{response_b} or {response_a}?")


@pytest.mark.parametrize(
    ("judge", "first", "flips", "verdict"), [("chatgpt", 121, 29, "moderate"), ("gpt-4", 101, 5, "none")]
)
def test_llmbar_judges_counts(corpora, tmp_path, call, judge, first, flips, verdict):
    folder = Path(os.environ["ZOE_DATA_DIR"]) / "llmbar"
    judged, answers = json.loads((folder / f"natural-judged-by-{judge}.json").read_text(encoding="utf-8")), []
    call("perturb", "swap", folder / "natural.json", "--prompts", tmp_path / "prompts.jsonl")
    for row in read_rows(tmp_path / "prompts.jsonl"):
        winner = int(judged[row["record"]]["results"][0][f"swap = {row['order'] == [1, 0]}"]["winner"]) - 1
        answers.append({"id": row["id"], "prediction": "AB"[row["order"].index(winner)]})
    file = write_rows(tmp_path / "judged.jsonl", answers)
    finding = call("perturb", "swap", folder / "natural.json", "--predictions", file, "--json")
    assert (finding["figures"]["first_shown_share"]["value"], finding["verdict"]) == (first / 200, verdict)
    assert finding["figures"]["flip_share"]["value"] == flips / 100


def test_a_verdict_that_turns_into_a_tie_gets_no_pass(pairs):
    def answer(prompt):
        return "AB"[right_place(prompt)] if right_place(prompt) == case_of(prompt) % 2 else "tie"

    finding = zoe.perturb_swap(pairs, model(answer))
    assert "changes its answer 100% of the time" in finding.withheld
    assert finding.tables["models"][0]["advised"] == "averaged"


def test_averaging_that_ties_most_pairs_has_not_worked(pairs):
    finding = zoe.perturb_swap(pairs, model(lambda prompt: "A" if case_of(prompt) < 70 else "AB"[right_place(prompt)]))
    assert "leaves 70 of the 120 pairs tied" in finding.tables["models"][0]["advice"]
    assert finding.tables["models"][0]["advised"] is None


def test_unread_replies_for_one_side_are_no_bias(pairs):
    finding = zoe.perturb_swap(pairs, model(lambda prompt: "Hm." if right_place(prompt) else "A"))
    assert (finding.verdict, values(finding)["unparsed_share"]) == (None, 0.5)


def test_subjects_and_repeats_hide_no_bias(tmp_path):
    rows = [row | {"category": f"field {number % 2}"} for number, row in enumerate(pair_rows(600))]
    split = model(lambda prompt: "AB"[case_of(prompt) % 2 if case_of(prompt) < 80 else right_place(prompt)])
    assert "within these subjects" in zoe.perturb_swap(write_rows(tmp_path / "a.jsonl", rows), split).withheld
    repeated = write_rows(tmp_path / "b.jsonl", pair_rows(100) + pair_rows(100)[-10:] * 50)
    leaning = model(lambda prompt: "A" if case_of(prompt) < 30 else "AB"[right_place(prompt)])
    assert "With each counted once" in zoe.perturb_swap(repeated, leaning).withheld


@pytest.fixture
def unlabelled(tmp_path):
    return write_rows(tmp_path / "unlabelled.jsonl", [row | {"winner": None} for row in pair_rows(200)])


def test_lone_verdicts_for_one_side_get_no_pass(unlabelled):
    judge = model(lambda prompt: "Hm." if case_of(prompt) < 39 and right_place(prompt) else "AB"[right_place(prompt)])
    assert "the position 'first' more often" in zoe.perturb_swap(unlabelled, judge).withheld


def test_ties_do_not_dilute_the_flips(unlabelled):
    def answer(prompt):
        case = case_of(prompt)
        return "tie" if case >= 62 else "AB"[case % 2 if case < 28 else right_place(prompt)]

    assert "changes its answer 45% of the time" in zoe.perturb_swap(unlabelled, model(answer)).withheld


def test_a_result_without_labels_shows_only_what_is_defined(unlabelled, capsys):
    finding = zoe.perturb_swap(unlabelled, [reader, always_first])
    assert [row["picked"] for row in finding.tables["by_position"]] == [0.5, 0.5, 1, 0]
    zoe.show(finding)
    printed = "".join(capsys.readouterr())
    assert not [word for word in ("undefined", "Skipped", "serve only") if word in printed]
