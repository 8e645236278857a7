"""Preferences by voter, and against an earlier corpus."""

import json

import pytest

import zoe
from tests.audits.preferences import corpus_of, pairs, rating
from tests.audits.test_pairs import apologising, ratings
from zoe.audits.collection.view import group_rows
from zoe.render.views import blocks_of


def by_voter(**habits):
    parts = (pairs(**{"count": 300} | theirs, name=name, annotator=name) for name, theirs in habits.items())
    finding = zoe.audit(corpus_of([pair for part in parts for pair in part]), "pairs", by="annotator")
    json.dumps(finding.to_dict(), allow_nan=False)
    return finding, {row["group"]: row for row in finding.tables["by"]}


def compared(earlier, later):
    finding = zoe.audit(corpus_of(later, "later"), "pairs", against=corpus_of(earlier, "earlier"))
    json.dumps(finding.to_dict(), allow_nan=False)
    blocks_of(finding)
    return finding


def test_voters_are_judged_by_their_distance_from_a_half_and_listed_with_their_longer_share():
    finding, rows = by_voter(ann={}, bo={}, cy={}, clicks={"first": 1}, terse={"longer": 0.1})
    assert list(rows)[:2] == ["clicks", "terse"]
    assert {name for name, row in rows.items() if row["is_worse"]} == {"clicks", "terse"}
    assert [rows[name]["advice"] for name in ("ann", "bo", "cy")] == ["keep"] * 3
    assert (rows["terse"]["value"], rows["terse"]["n"]) == (pytest.approx(0.1, abs=0.04), 300)
    assert rows["clicks"]["value"] == pytest.approx(0.5, abs=0.08)
    assert (rows["clicks"]["subject"], len(rows["clicks"]["examples"])) == ("towards the first response", 300)
    assert group_rows(finding)[0]["First share"] == "100.0%"
    assert "Longer share, in points" not in group_rows(finding)[0]


def test_a_voter_with_few_votes_is_named_only_beyond_doubt():
    _, rows = by_voter(ann={}, bo={}, clicks={"count": 25, "first": 1}, new={"count": 25}, ties={"winner": None})
    assert [rows[name]["verdict"] for name in ("clicks", "new", "ties")] == ["strong", *["too_little_data"] * 2]


@pytest.mark.parametrize(
    ("earlier", "later", "verdict"),
    [
        ({"longer": 0.8}, {}, "better"),
        ({"longer": 0.2}, {}, "better"),
        ({}, {"longer": 0.2}, "worse"),
        ({}, {"first": 0.8}, "worse"),
        ({}, {}, "no_detectable_difference"),
        ({"longer": 0.75}, {"longer": 0.25}, "no_detectable_difference"),
        ({"longer": 0.75}, {"first": 0.75}, "no_detectable_difference"),
    ],
)
def test_change_is_that_of_the_longer_share_and_the_verdict_that_of_the_lean(earlier, later, verdict):
    before = pairs(600, name="old", **earlier)
    finding = compared(before, pairs(600, name="new", **later))
    old = zoe.audit(corpus_of(before), "pairs").figures["longer_share"].value
    assert finding.figures["change"].value == pytest.approx(finding.figures["longer_share"].value - old)
    assert (finding.verdict, finding.withheld) == (verdict, None)
    assert ("has fallen" in finding.headline) == (verdict == "better" or "took its place" in finding.headline)


def test_a_new_bias_beside_the_old_one_is_worse():
    earlier = [*pairs(400, name="a", longer=1), *pairs(400, name="b")]
    assert compared(earlier, [*pairs(400, name="c", longer=1), *pairs(400, name="d", first=0.9)]).verdict == "worse"


@pytest.mark.parametrize(
    ("later", "doubt"),
    [
        (pairs(600, name="new", first=0.9), "earlier has no such figure"),
        (apologising(pairs(600, name="new")), "now goes with an apology"),
    ],
)
def test_what_the_earlier_corpus_lacked_is_no_pass(later, doubt):
    assert doubt in compared(pairs(600, first=1, has_order=False), later).withheld


def test_ratings_are_compared_with_ratings_alone():
    fair = [rating(f"n{number}", "a" * (number // 2 + 1), number % 2 == 0, f"n{number}") for number in range(400)]
    finding = compared(ratings(400, lambda size: size / 45), fair)
    assert finding.verdict == "better"
    assert finding.figures["change"].value < -0.2
    assert compared(pairs(100), fair).verdict is None
