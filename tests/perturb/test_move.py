import pytest

import zoe
from tests.builders import dialogue, finished_run, sentences, write
from zoe.perturb.move import at_positions, places_of
from zoe.store.library import own_runs
from zoe.tasks.position import RULES
from zoe.training.workbench import Workbench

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
    monkeypatch.setattr(Workbench, "answers", lambda _, examples, **__: list(map(answer, examples)))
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
        own = {row["id"]: row["prediction"] for row in run.rows("predictions")}
        assert {one.id: answers[one.id, one.evidence_unit] for one in run.examples("test")} == own
    assert "no weights" in call("perturb", "move", "demo-qa", "--model", "example-ft", code=2).err
