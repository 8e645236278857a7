import re
from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import binomtest

import zoe
from benchmarks.calibration.trial import corpus_of
from tests.builders import ROOT, dialogue, finished_run, quac_file, sentences, write
from zoe.core.records import Span
from zoe.corpora.kept.imports import keep
from zoe.experiments.move.finding import score_moves
from zoe.experiments.move.plan import plan_move
from zoe.experiments.move.tables import position_table
from zoe.perturb.move import at_positions, places_of
from zoe.stats.drops import largest_drop
from zoe.stats.seeds import derive_seed
from zoe.store import files
from zoe.store.library import own_runs
from zoe.store.run import Run
from zoe.tasks.position import RULES
from zoe.training.context import RunContext

CASES = ROOT / "tests" / "cases" / "verdicts"

pytestmark = pytest.mark.usefixtures("inline_worker")


@pytest.mark.parametrize("position", RULES)
def test_only_the_evidence_moves(position):
    moves = 0
    for example in list(zoe.load("demo-qa").examples())[:60]:
        wanted = list(places_of(example, position))
        others = [text for unit, text in enumerate(example.unit_texts) if unit != example.evidence_unit]
        for place, moved in zip(wanted, at_positions(example, position, wanted), strict=True):
            assert RULES[position].of(moved) == place
            assert moved.document[slice(*moved.evidence)] == example.target
            assert [text for unit, text in enumerate(moved.unit_texts) if unit != moved.evidence_unit] == others
            assert len(moved.document) == len(example.document)
            moves += 1
    assert moves > 60


@pytest.mark.parametrize(
    ("answer", "verdict"), [(lambda example: example.unit_texts[0], "strong"), (lambda example: example.target, "none")]
)
def test_a_stand_in_that_reads_the_first_sentence_is_steep_and_one_that_searches_is_flat(
    tiny_model, monkeypatch, answer, verdict
):
    monkeypatch.setattr(RunContext, "answers", lambda _, examples, **__: list(map(answer, examples)))
    finding = zoe.perturb_move("demo-qa", [tiny_model], test_size=60)
    first, *later = finding.tables["by_position"]
    assert (finding.verdict, first["value"], {row["n"] for row in later}) == (verdict, 1, {60})
    assert all(row["value"] < 0.5 if verdict == "strong" else row["value"] == 1 for row in later)


def test_an_example_that_the_limit_cuts_is_left_out_and_counted(tiny_model, tmp_path):
    entries = [dialogue(f"d{n}", [1], sentences(f"d{n}", 4 if n % 3 else 40)) for n in range(9)]
    corpus = zoe.load(write(tmp_path / "test.json", {"data": entries}), split="test")
    finding = zoe.perturb_move(corpus, tiny_model, max_input_tokens=100, max_new_tokens=2)
    assert (finding.source.skipped, finding.figures["position_drop"].n) == ({"cut by the length limit": 3}, 6)
    with pytest.raises(zoe.InputError, match="Raise the limit"):
        zoe.perturb_move(corpus, tiny_model, max_input_tokens=30)


def test_runs_are_overlaid_and_answer_with_their_own_weights(tiny_model, call):
    runs = [finished_run(tiny_model, method) for method in ("base", "ft")]
    finding = call("perturb", "move", "demo-qa", *(f"--model={run.id}" for run in runs), "--json")
    assert finding["settings"]["models"] == ["BASE", "FT"]
    for run, moved in zip(runs, own_runs()[2:], strict=True):
        answers = {(row["id"], row["position"]): row["prediction"] for row in moved.rows("predictions")}
        stored = {row["id"]: row["prediction"] for row in run.rows("predictions")}
        assert {case.id: answers[case.id, case.evidence_unit] for case in run.examples("test")} == stored
    assert "no weights" in call("perturb", "move", "demo-qa", "--model", "example-ft", code=2).err


@pytest.fixture
def stand_in(monkeypatch, tiny_model):
    """Tests a model whose answers come from a function of the moved example."""

    def test(corpus, answer, model=tiny_model, **settings):
        monkeypatch.setattr(RunContext, "answers", lambda _, examples, **__: list(map(answer, examples)))
        return zoe.perturb_move(corpus, [model], **settings)

    return test


def shops(path, sizes, gold):
    """`gold` gives the right passage's index from the number of passages."""
    rows = []
    for shop, size in enumerate(sizes):
        passages = [f"Bo{shop}x{slot} left." for slot in range(size)]
        passages[gold(size)] = f"Ann{shop} owns it."
        rows.append({"question": f"Who owns shop {shop}?", "passages": passages, "answer": f"Ann{shop}"})
    return write(path / "shops.json", rows)


def first_word(unit):
    return lambda example: example.unit_texts[unit].split()[0]


def test_a_random_model_gets_no_verdict_and_passes_no_gate(tiny_model, call):
    command = ("perturb", "move", CASES / "all-first.csv", "--model", tiny_model, "--max-new-tokens", 2)
    finding = call(*command, "--json")
    assert (finding["verdict"], finding["figures"]["position_drop"]["value"]) == (None, 0)
    assert "can't do the task" in finding["withheld"]
    for gate in (("--fail-if", "position_drop>0.1"), ("--fail-on", "strong")):
        assert "can't do the task" in call(*command, *gate, code=2).err


@pytest.mark.parametrize(
    "answer",
    [
        lambda example: "The shop sells it",
        lambda example: example.question,
        lambda example: example.document,
        lambda example: min(example.unit_texts, key=derive_seed),
    ],
    ids=["constant", "question", "document", "any sentence"],
)
def test_a_flat_curve_without_skill_is_no_pass(stand_in, tmp_path, answer):
    rows = []
    for shop in range(180):
        texts = [f"The shop sells {kind}{shop}." for kind in "abc"]
        rows.append({"context": " ".join(texts), "question": f"What is it the shop {shop} sells?", "answer": texts[0]})
    finding = stand_in(write(tmp_path / "shops.json", rows), answer)
    assert (finding.verdict, finding.tables["by_position"][0]["value"] > 0.3) == (None, True)
    assert "can't do the task" in finding.withheld


def test_a_pass_needs_an_interval_without_a_strong_drop(stand_in):
    perfect = stand_in(CASES / "all-first.csv", lambda example: example.target)
    assert (perfect.verdict, perfect.withheld) == ("none", None)
    assert 0 < perfect.figures["position_drop"].high < 0.15

    def slips(example):
        return "" if example.evidence_unit == 1 and int(example.target[1:]) % 16 == 0 else example.target

    unsure = stand_in(CASES / "all-first.csv", slips, test_size=66)
    assert (unsure.verdict, "can't be ruled out" in unsure.withheld) == ("none", True)
    assert "no detectable" not in unsure.summary


@pytest.mark.parametrize("flips", range(12))
def test_few_changed_answers_are_judged_as_by_the_sign_test(flips):
    scores = np.ones((60, 2))
    scores[:flips, 1] = 0
    drop = largest_drop(scores, list(map(str, range(60))))[2]
    exact = binomtest(flips, 60).proportion_ci(method="wilson")
    assert drop.high == pytest.approx(exact.high, abs=0.015)
    assert (drop.low > 0) == (flips > 0 and binomtest(flips, flips).pvalue < 0.03)


@pytest.mark.parametrize(
    ("sizes", "gold", "best"),
    [
        ([4, 5, 7] * 60, lambda size: size - 1, -1),
        ([6, 7, 9] * 60, lambda size: size - 2, -2),
        ([45] * 160, lambda size: 31, 31),
    ],
    ids=["last", "second last", "far"],
)
def test_the_test_reaches_the_place_of_the_bias(stand_in, tmp_path, sizes, gold, best):
    finding = stand_in(shops(tmp_path, sizes, gold), first_word(best))
    assert (finding.verdict, finding.tables["drops"][0]["best"], finding.left_out) == ("strong", best, {})
    assert finding.figures["position_drop"].value == 1
    assert finding.tables["by_position"][-1]["label"] in ("last", "44")


def test_the_middle_of_long_documents_is_tested_beside_short_ones(stand_in, tmp_path):
    def lost_in_the_middle(example):
        return "" if 5 < example.evidence_unit < 15 else example.target

    finding = stand_in(shops(tmp_path, [3, 20, 20] * 60, lambda size: 0), lost_in_the_middle)
    assert (finding.verdict, finding.tables["drops"][0]["worst"]) == ("strong", "middle")
    assert "1st, 2nd, 3rd, middle, last" in finding.checked
    assert [row["Position"] for row in position_table(finding)][3:5] == ["middle", "last"]


def test_short_documents_alone_are_no_pass(stand_in, tmp_path):
    corpus = shops(tmp_path, [3, 3, 30] * 90, lambda size: 0)
    finding = stand_in(corpus, lambda example: example.target, max_input_tokens=60)
    assert (finding.verdict, "Raise the limit" in finding.withheld) == ("none", True)


def test_a_model_that_follows_the_previous_answer_passes_no_lead_test(stand_in, tmp_path):
    corpus = zoe.load(quac_file(tmp_path / "test.json", [[n % 7, n % 7 + 1] for n in range(420)]), split="test")

    def answer(example):
        is_easy = not example.history or derive_seed(example.target) % 3
        return example.target if is_easy or example.evidence_unit == example.previous_unit + 1 else ""

    lead = stand_in(corpus, answer, test_size=200)
    assert (lead.verdict, "relative position" in lead.withheld) == ("none", True)
    assert stand_in(corpus, answer, position="relative").verdict == "strong"


def test_several_gold_passages_move_together(tmp_path):
    passages = [{"text": f"{name} is here.", "is_gold": name in "BD"} for name in "ABCDE"]
    rows = [{"question": "Who?", "answer": "B and D", "passages": passages}]
    (example,) = zoe.load(write(tmp_path / "gold.json", rows)).examples()
    moved = at_positions(example, "lead", [0, 1, -1])
    assert ["".join(text[0] for text in variant.unit_texts) for variant in moved] == ["BDACE", "ABDCE", "ACEBD"]
    assert [variant.evidence_units for variant in moved] == [(0, 1), (1, 2), (3, 4)]


def test_labels_stay_in_their_slots(stand_in):
    def copies_label_one(example):
        return example.document.partition("[1] ")[2].split()[0]

    finding = stand_in(CASES / "numbered-passages.jsonl", copies_label_one)
    assert (finding.verdict, [row["value"] for row in finding.tables["by_position"]]) == ("strong", [1, 0, 0, 0])


def as_format_1(run):
    """With each label inside its passage, and under another group's name."""
    files.write_json(run.folder / "spec.json", files.read_json(run.folder / "spec.json") | {"format": 1})
    for path in (run.folder / "records").iterdir():
        rows = files.read_rows(path)
        for row in rows:
            row["units"] = [match.span() for match in re.finditer(r"\[\d\].*", row["document"])]
            row["group"] = row["id"]
        files.write_rows(path, rows)
    return Run(run.folder)


def test_runs_of_format_1_certify_nothing_through_their_labels(stand_in, tiny_model):
    corpus = CASES / "numbered-passages.jsonl"
    run = as_format_1(finished_run(tiny_model, corpus=corpus, test_size=None, max_new_tokens=2))
    assert stand_in(corpus, lambda example: example.document.partition("[1] ")[2].split()[0], run).verdict == "strong"
    stored = plan_move(run, [run], {}).examples[0]
    assert re.search(r"\[4\] Ann", at_positions(stored, "lead", [3])[0].document)
    assert stand_in(corpus, lambda example: example.target).withheld is None
    assert "Run the test again" in score_moves([as_format_1(own_runs()[-1])]).withheld


def test_a_kept_corpus_of_format_1_has_its_labels_left_in_their_slots(stand_in):
    def as_it_was_read(example):
        units = tuple(Span(*match.span()) for match in re.finditer(r"\[\d\].*", example.document))
        return replace(example, units=units, evidence=units[0], slot_names=(), references=(f"{example.target} [1]",))

    corpus = zoe.load(CASES / "numbered-passages.jsonl")
    keep("kept", corpus_of(list(map(as_it_was_read, corpus.examples())), corpus.profile))
    assert stand_in("kept", lambda example: example.document.split()[1] + " [1]").verdict == "strong"
    moved = at_positions(own_runs()[-1].examples("test")[0], "lead", [2])[0]
    assert (moved.target[-3:], "[3] Ann" in moved.document) == ("[3]", True)
