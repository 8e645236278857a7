"""Verdicts from moved copies, the share won back, and what dev data chooses."""

from collections import Counter
from dataclasses import replace

import pytest

import zoe
from tests.builders import executed, queued_launch, quick_plan, scripted_run, write
from tests.comparison.test_comparison import right, shortcut
from tests.comparison.test_sweeps import right_for
from zoe.comparison.arms import arms_of
from zoe.comparison.choices import reading_of_sweeps
from zoe.comparison.conclusions import best_first, remedy_callouts
from zoe.comparison.recovery import reading_of_recovery
from zoe.experiments.move.plan import plan_move
from zoe.methods.auto.choice import Outcome, choose
from zoe.perturb.copies import DEV_COPIES, TEST_COPIES, original_id
from zoe.perturb.move import at_positions
from zoe.tasks import get_task
from zoe.tasks.task import scored_prediction
from zoe.training.dev_score import DevSet

pytestmark = pytest.mark.slow


@pytest.fixture
def always_first(tmp_path):
    rows = [
        {
            "question": f"Who owns shop {shop}?",
            "passages": [
                f"{name}{shop} owns shop {shop + 1000 * at}." for at, name in enumerate(("Ann", "Bo", "Cy", "Di"))
            ],
            "answer": f"Ann{shop} owns shop {shop}.",
        }
        for shop in range(240)
    ]
    return write(tmp_path / "first.json", rows)


def first_unit(example):
    return example.unit_texts[0]


def answered(run, answer):
    for part, table in (("test", "predictions"), (TEST_COPIES, "moved-predictions")):
        rows = [
            scored_prediction(get_task("cqa"), example, answer(example), evidence_cut=False)
            for example in run.examples(part)
        ]
        run.write_rows(table, rows)
    run.move_to("done", only_from=("queued",))
    return run


def test_where_every_answer_is_first_the_verdict_comes_from_moved_copies(flan_small, always_first):
    ft, shuffle, idle = queued_launch(flan_small, ["ft", "shuffle", "zoe"], corpus=always_first, test_size=None)
    assert set(Counter(example.evidence_unit for example in ft.examples(TEST_COPIES)).values()) == {80}
    mended, same = zoe.compare(answered(ft, first_unit), answered(shuffle, right), answered(idle, first_unit))
    assert (mended.verdict, mended.settings["overall_verdict"], mended.withheld) == ("better", "better", None)
    assert (mended.settings["on_copies"], mended.figures["unmoved_difference"].value) == (True, 0)
    assert "copies with the evidence moved" in mended.summary
    assert same.verdict == "no_detectable_difference"


def test_a_gain_on_the_copies_does_not_hide_a_loss_on_the_test_set_as_it_stands(flan_small, always_first):
    ft, shuffle = queued_launch(flan_small, ["ft", "shuffle"], corpus=always_first, test_size=None)
    spoilt = answered(
        shuffle, lambda example: right(example) if len(example.question) % 2 or example.evidence_unit else ""
    )
    (finding,) = zoe.compare(answered(ft, first_unit), spoilt)
    assert finding.figures["unmoved_difference"].high < 0
    assert "shuffle loses: −" in finding.summary
    assert "shuffle loses: −" in remedy_callouts([finding])[0]


def test_a_real_run_answers_the_copies_and_an_unmoved_one_as_its_original(flan_small, always_first):
    base = executed(queued_launch(flan_small, ["base"], corpus=always_first, test_size=8))["base"]
    answers = {
        row["id"]: row["prediction"] for table in ("predictions", "moved-predictions") for row in base.rows(table)
    }
    unmoved = [copy for copy in base.examples(TEST_COPIES) if copy.evidence_unit == 0]
    assert (len(unmoved), len(answers)) == (8, 8 + 32)
    assert all(answers[copy.id] == answers[original_id(copy)] for copy in unmoved)


def test_the_dev_score_gives_the_shortcut_no_more_than_chance(flan_small, always_first):
    (run,) = queued_launch(flan_small, ["ft"], corpus=always_first, dev_size=16, metric="exact_match")
    dev = DevSet(run)
    assert dev.score(list(map(first_unit, dev.examples))) == pytest.approx(0.25)
    assert dev.score(list(map(right, dev.examples))) == 1
    (papers,) = queued_launch(flan_small, ["ft"], corpus=always_first, best_epoch="paper")
    assert not papers.has_records(DEV_COPIES)
    assert DevSet(papers).score(list(map(first_unit, papers.examples("dev")))) == 1


def passages_file(path, passages, answer, question="Who owns shop {shop}?"):
    rows = [
        {
            "question": question.format(shop=shop),
            "passages": [text.format(shop=shop) for text in passages],
            "answer": answer.format(shop=shop),
            "evidence_index": 0,
        }
        for shop in range(240)
    ]
    return write(path, rows)


@pytest.mark.parametrize("repeat", ["Ann{shop} owns it.", "Ann{shop} has it."])
@pytest.mark.parametrize("slot", [1, 4])
def test_an_unflagged_passage_that_holds_the_answer_moves_with_the_gold(flan_small, tmp_path, no_worker, repeat, slot):
    passages = ["Ann{shop} owns it.", "Bo{shop} left it.", "Cy{shop} sang it.", "Di{shop} sold it."]
    passages.insert(slot, repeat)
    path = passages_file(tmp_path / "repeats.json", passages, "Ann{shop}")
    plan = quick_plan(flan_small, corpus=path, test_size=None)
    moving = plan_move(zoe.load(path), [flan_small], {})
    moved = [copy for example in moving.examples for copy in at_positions(example, "lead", moving.positions)]
    for copies in (plan.copies[DEV_COPIES], plan.copies[TEST_COPIES], moved):
        for place in (0, -1):
            assert sum(copy.target in copy.unit_texts[place] for copy in copies) <= 0.4 * len(copies)
    example = plan.split.test[0]
    assert scored_prediction(get_task("cqa"), example, example.target, evidence_cut=False)["unit"] == 0


def test_where_moving_proves_nothing_dev_is_scored_as_it_is_and_auto_rules_no_shortcut_out(flan_small, tmp_path):
    passages = ["[1] Ann{shop} owns it.", "[2] Bo{shop} left it.", "[3] Cy{shop} sang it."]
    path = passages_file(tmp_path / "cited.json", passages, "1", "Which passage names the owner of shop{shop}?")
    (run,) = queued_launch(flan_small, ["ft"], corpus=path, dev_size=40)
    assert any("dev is scored as it is" in note for note in run.spec.notes)
    dev = DevSet(run)
    always_one = Outcome("FT", "ft", dev.scores_of(["1"] * len(dev.examples)))
    reason = choose(dev, [always_one, replace(always_one, label="shuffle", method="shuffle")])[1]["reason"]
    assert "can't tell whether FT has learnt a shortcut" in reason
    assert "evidence moved" not in reason


def test_a_copy_whose_evidence_the_limit_cuts_is_left_out_and_not_moved_to_the_front(flan_small, always_first):
    plan = quick_plan(flan_small, corpus=always_first, test_size=None, max_input_tokens=32)
    assert {copy.evidence_unit for copy in plan.copies[DEV_COPIES]} == {0}
    assert any("Raise the limit" in note for note in plan.notes)


def test_the_share_won_back_is_a_remedys_gain_over_naturals(tiny_model):
    answers = {"ft": shortcut, "natural": right, "shuffle": right_for(0.5), "zoe": shortcut}
    runs = [scripted_run(tiny_model, method, answer) for method, answer in answers.items()]
    natural, half, idle = (finding.figures for finding in zoe.compare(*runs))
    share = half["overall_difference"].value / natural["overall_difference"].value
    assert 0.2 < share < 0.8
    assert (half["recovered_share"].value, idle["recovered_share"].value) == pytest.approx((share, 0))
    assert "Won back: shuffle" in reading_of_recovery(arms_of(runs))
    assert "natural" not in remedy_callouts(zoe.compare(*runs))[0]


def test_where_natural_is_no_better_there_was_nothing_to_win(tiny_model):
    runs = [scripted_run(tiny_model, method, shortcut) for method in ("ft", "natural", "zoe")]
    assert not any("recovered_share" in finding.figures for finding in zoe.compare(*runs))
    assert reading_of_recovery(arms_of(runs)).startswith("There was nothing")


def test_a_sweep_advises_what_dev_data_chooses_though_another_tests_better(tiny_model):
    runs = [scripted_run(tiny_model, "ft", shortcut)]
    for alpha, share, dev_score in ((0.1, 1, 0.4), (0.3, 0.7, 0.6)):
        runs.append(scripted_run(tiny_model, "zoe", right_for(share), alpha=alpha))
        runs[-1].write_note("dev", {"score": dev_score})
    findings = zoe.compare(*runs)
    assert best_first(findings)[0].settings["run_label"] == "ZOE, α 0.3"
    assert "Prefer ZOE, α 0.3 to FT" in remedy_callouts(findings)[0]
    assert "dev data chooses ZOE, α 0.3" in reading_of_sweeps(arms_of(runs))
