import random
from dataclasses import replace

import pytest

from benchmarks.calibration.groups import GOALS, ORDER, ORDERS
from tests.audits.test_measures import keeping, named, row_of, team
from zoe.audits.cached import cached_audit
from zoe.audits.collection import BY, SIDES
from zoe.audits.collection.against import judge_change
from zoe.audits.followed import followed_audit
from zoe.audits.order.measure import OrderMeasure
from zoe.core.errors import InputError
from zoe.core.records import Turn

FIXED = {"old": GOALS}
LISTED = replace(ORDER, options={"goals": list(GOALS)})


def compared(earlier, later, **options):
    finding = cached_audit(later, "order", **OrderMeasure.options_beside(later, earlier, options))
    return judge_change(
        finding, OrderMeasure(later, finding, options).change_from(earlier), earlier.source, later.source
    )


def corpus(seed, strength, orders):
    return ORDER.corpus(ORDER.records(random.Random(seed), None, 200, strength, orders=orders))


def test_a_part_under_one_guideline_is_held_against_the_other_guideline():
    whole = corpus(0, 0.6, ORDERS)
    finding = followed_audit(whole, "order", by="guideline", orders=ORDERS)
    for row in BY.rows(finding):
        assert row["value"] == pytest.approx(finding.figures["guideline_effect"].value)
        assert (row["verdict"], row["is_worse"]) == ("strong", False)
        assert "held against all the dialogues under the opposite" in row["note"]


def test_a_natural_order_is_no_effect_of_either_guideline():
    finding = followed_audit(corpus(1, 0.8, dict.fromkeys(ORDERS, GOALS)), "order", by="guideline", orders=ORDERS)
    assert [row["verdict"] for row in BY.rows(finding)] == ["none", "none"]


@pytest.mark.parametrize("strength", [0, 0.3])
def test_an_annotators_own_order_is_found(strength):
    draw = random.Random(2)
    theirs = ORDER.records(draw, "contrary", 60, 1, orders={"old": GOALS[::-1]})
    finding = LISTED.by_annotator([*team(ORDER, draw, strength, orders=FIXED), *theirs])
    assert named(finding) == ["contrary"]
    assert row_of(finding, "contrary")["value"] == pytest.approx(0.5)
    assert len(row_of(finding, "contrary")["examples"]) == 60


def test_an_unlisted_order_that_all_share_names_nobody():
    records = team(ORDER, random.Random(3), 0.6, (55, 55, 60, 500), orders={"old": ("time", "food", "place")})
    assert named(LISTED.by_annotator(records)) == []


def test_annotators_are_compared_where_no_order_is_known():
    draw = random.Random(4)
    assert named(LISTED.by_annotator([*team(ORDER, draw, 0), *ORDER.records(draw, "keen", 60, 1)])) == ["keen"]


def test_a_part_that_mentions_no_goals_gets_no_figure():
    draw = random.Random(5)
    silent = [replace(talk, turns=(Turn("U", "x", "user"),)) for talk in ORDER.records(draw, "b", 60, 0)]
    assert row_of(ORDER.by_annotator([*team(ORDER, draw, 0), *silent]), "b")["value"] is None
    assert row_of(ORDER.by_annotator(silent), "b")["value"] is None


@pytest.mark.parametrize("options", [{"orders": FIXED | ORDERS}, {"goals": list(GOALS)}])
def test_counterbalancing_is_better_and_giving_it_up_is_worse(options):
    fixed, balanced = corpus(6, 0.9, FIXED), corpus(7, 0.9, ORDERS)
    finding = compared(fixed, balanced, **options)
    assert (finding.verdict, finding.withheld) == ("better", None)
    assert "don't compare the same guidelines' orders" in finding.summary
    assert compared(balanced, fixed, **options).verdict == "worse"


def test_another_fixed_order_is_no_improvement():
    new = {"new": ("place", "food", "time")}
    assert (
        compared(corpus(8, 0.8, FIXED), corpus(9, 0.8, new), orders=FIXED | new).verdict == "no_detectable_difference"
    )


def test_two_guidelines_that_are_ignored_for_one_order_are_no_improvement():
    ignored = corpus(11, 0.9, dict.fromkeys(ORDERS, GOALS))
    assert compared(corpus(10, 0.9, ORDERS), ignored, orders=ORDERS).verdict == "worse"


def test_the_same_design_is_compared_by_the_audits_own_figure():
    sides = corpus(12, 0.9, ORDERS), corpus(13, 0.4, ORDERS)
    figures = [cached_audit(side, "order", orders=ORDERS).figures["guideline_effect"].value for side in sides]
    assert [side["value"] for side in SIDES.rows(compared(*sides, orders=ORDERS))] == pytest.approx(figures)


def test_a_guideline_that_neither_side_has_is_refused():
    with pytest.raises(InputError, match="'odl'"):
        compared(corpus(14, 0, FIXED), corpus(15, 0, ORDERS), orders={"odl": GOALS} | ORDERS)


@pytest.mark.parametrize("keeper", [0, 1])
def test_goals_that_are_kept_with_either_side_are_used_for_both(tmp_path, keeper):
    sides = [corpus(16, 0.9, FIXED), corpus(17, 0.9, ORDERS)]
    assert "a guess" in compared(*sides).withheld
    sides[keeper] = keeping(sides[keeper], tmp_path, goals=[(goal, None) for goal in GOALS[:2]])
    finding = compared(*sides)
    assert (finding.verdict, finding.withheld) == ("better", None)
    assert list(finding.settings["goals"]) == list(GOALS[:2])


def test_a_side_that_is_mostly_left_out_gives_no_pass():
    draw = random.Random(18)
    silent = [replace(talk, turns=(Turn("U", "x", "user"),)) for talk in ORDER.records(draw, "b", 300, 0)]
    earlier = ORDER.corpus([*ORDER.records(draw, "a", 200, 0.9), *silent])
    assert "only 200 of 500 dialogues" in compared(earlier, corpus(19, 0, ORDERS), orders=ORDERS).withheld


def test_guessed_goals_give_a_part_no_all_clear():
    records = team(ORDER, random.Random(20), 0, (600, 600), orders=FIXED)
    assert [row["advice"] for row in BY.rows(LISTED.by_annotator(records))] == ["keep", "keep"]
    assert [row["advice"] for row in BY.rows(replace(ORDER, options={}).by_annotator(records))] == [None, None]


def test_a_third_guideline_gets_a_figure_where_no_order_is_known():
    draw = random.Random(21)
    records = [*ORDER.records(draw, None, 400, 0), *ORDER.records(draw, "b", 60, 1, orders={"third": GOALS})]
    finding = followed_audit(ORDER.corpus(records), "order", by="guideline", goals=list(GOALS))
    assert named(finding) == ["third"]
    assert row_of(finding, "third")["value"] == pytest.approx(0.5, abs=0.06)
