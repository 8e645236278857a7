import random
from dataclasses import replace

import numpy as np
import pytest

from benchmarks.calibration.groups import POSITION
from tests.audits.test_measures import named, row_of, team
from zoe.audits.collection import BY, OTHER_CHANGES, SIDES
from zoe.audits.followed import followed_audit
from zoe.audits.position.parts import PeakSearch
from zoe.core.outlines import Site
from zoe.core.records import PastTurn
from zoe.corpora.reading import Profile
from zoe.tasks.peak import find_peaks
from zoe.tasks.position import position_rule

TALKS = replace(POSITION, profile=Profile("grounded", "cqa", has_dialogues=True))


def talks(draw, name, count, *, opening=0.0, later=0.0, turns=6):
    """`opening` of the first answers are in the last sentence, and `later` of the others follow the previous one."""
    examples = []
    for first in POSITION.records(draw, name, count, opening):
        examples.append(replace(first, dialogue=first.id))
        for turn in range(1, turns):
            before = examples[-1]
            following = first.units[(before.evidence_unit + 1) % len(first.units)]
            evidence = following if draw.random() < later else draw.choice(first.units)
            history = (PastTurn("?", "x", before.evidence),)
            examples.append(replace(before, id=f"{first.id}/{turn}", evidence=evidence, history=history))
    return examples


@pytest.mark.parametrize("rule", [position_rule("lead", "passage"), position_rule("relative", "sentence")])
@pytest.mark.parametrize("groups", [7, 120])
def test_a_parts_places_are_those_of_the_audits_search(rule, groups):
    draw, sites = random.Random(0), []
    for number in range(600):
        size = draw.randint(4, 30 if number < 300 else 9)
        previous, *gold = draw.sample(range(size), draw.randint(2, 3))  # never the same unit twice
        sites.append(Site(str(number % groups), size, previous, tuple(gold), number))
    counts, peaks = PeakSearch(sites).count(np.arange(300, 600), rule), find_peaks(sites[300:], rule)
    assert (counts.top, counts.groups) == (peaks[0].place, peaks[0].groups)
    assert [counts.excess_at(peak.place) for peak in peaks] == pytest.approx([peak.excess.value for peak in peaks])
    assert counts.peak().figure(0.01).low == pytest.approx(peaks[0].excess.low, abs=0.005)


def test_an_annotators_own_place_is_found_where_the_whole_is_biased_elsewhere():
    draw = random.Random(1)
    finding = POSITION.by_annotator([*team(POSITION, draw, 0.4, place=0), *POSITION.records(draw, "last", 60, 1)])
    assert named(finding) == ["last"]
    assert row_of(finding, "last")["subject"] == "in the last sentence"
    assert len(row_of(finding, "last")["examples"]) == 60


def test_an_annotators_first_turns_are_not_lost_among_the_later_ones():
    draw = random.Random(2)
    others = [example for name in "abcde" for example in talks(draw, name, 100)]
    finding = TALKS.by_annotator([*others, *talks(draw, "opener", 50, opening=1)])
    assert named(finding) == ["opener"]
    assert row_of(finding, "opener")["value"] > 0.8


def test_a_bias_that_all_first_turns_share_names_nobody():
    draw = random.Random(3)
    sizes = {"a": 50, "b": 55, "c": 200}
    finding = TALKS.by_annotator([turn for name in sizes for turn in talks(draw, name, sizes[name], opening=0.5)])
    assert named(finding) == []
    assert all(row["note"] == "The figure is of first turns alone." for row in BY.rows(finding))


def test_parts_are_measured_on_the_training_split_where_the_finding_is():
    draw = random.Random(4)
    trained_on = [replace(example, split="train") for example in team(POSITION, draw, 0.4, (100, 100))]
    tested_on = [replace(row, id=f"t{row.id}", split="test") for row in team(POSITION, draw, 0, (600, 10, 100))]
    finding = POSITION.by_annotator([*trained_on, *tested_on])
    assert finding.settings["split"] == "train"
    assert [row_of(finding, name)["n"] for name in ("a0", "a1", "a2")] == [100, 100, 100]
    assert ["training split" in row_of(finding, name)["note"] for name in ("a0", "a1", "a2")] == [True, True, False]


def test_a_part_whose_answers_have_no_choice_gets_no_figure():
    draw = random.Random(5)
    short = [replace(row, units=row.units[:1], evidence=row.units[0]) for row in POSITION.records(draw, "b", 60, 0)]
    assert row_of(POSITION.by_annotator([*team(POSITION, draw, 0), *short]), "b")["value"] is None


def test_a_bias_that_moved_is_no_improvement():
    draw = random.Random(6)
    finding = POSITION.against(POSITION.records(draw, None, 300, 0.5, place=0), POSITION.records(draw, None, 300, 0.5))
    assert finding.verdict == "no_detectable_difference"
    assert "The bias has moved" in finding.summary
    assert [side["subject"] for side in SIDES.rows(finding)] == ["in the first sentence", "in the last sentence"]


def at_places(draw, count, shares):
    """That share of the answers is put at each place, and the rest anywhere."""
    shares = shares | {None: 1 - sum(shares.values())}
    return [
        record
        for place, share in shares.items()
        for record in POSITION.records(draw, str(place), round(count * share), place is not None, place=place)
    ]


@pytest.mark.parametrize("later", [{0: 0.3, -1: 0.3}, {0: 0.25, 1: 0.25}, {1: 0.25, -1: 0.25}])
def test_a_bias_that_is_split_over_two_places_is_no_improvement(later):
    draw = random.Random(9)
    finding = POSITION.against(at_places(draw, 500, {0: 0.5}), at_places(draw, 500, later))
    assert finding.verdict != "better"
    assert "took its place" in finding.summary
    assert len(OTHER_CHANGES.rows(finding)) == len(later.keys() - {0})


def test_a_second_peak_that_moved_is_not_worse():
    draw = random.Random(10)
    finding = POSITION.against(at_places(draw, 500, {0: 0.4, -1: 0.25}), at_places(draw, 500, {0: 0.4, -2: 0.25}))
    assert finding.verdict == "no_detectable_difference"
    assert sorted(row["is_successor"] for row in OTHER_CHANGES.rows(finding)) == [False, True]


@pytest.mark.parametrize("later", [{}, {0: 0.25}])
def test_a_bias_that_only_fell_is_better_beyond_doubt(later):
    draw = random.Random(11)
    finding = POSITION.against(at_places(draw, 500, {0: 0.6}), at_places(draw, 500, later))
    assert (finding.verdict, finding.withheld, OTHER_CHANGES.rows(finding)) == ("better", None, [])


def test_a_far_lower_peak_elsewhere_is_better_and_named():
    draw = random.Random(12)
    finding = POSITION.against(at_places(draw, 500, {0: 0.7}), at_places(draw, 500, {-1: 0.2}))
    assert finding.verdict == "better"
    assert "the peak in the last sentence took its place" in finding.summary
    assert "no improvement" not in finding.summary


def test_mended_first_turns_are_better_unless_later_turns_took_their_place():
    draw = random.Random(7)
    earlier = talks(draw, None, 150, opening=0.6)
    assert TALKS.against(earlier, talks(draw, None, 150)).verdict == "better"
    finding = TALKS.against(earlier, talks(draw, None, 150, later=0.8))
    assert finding.verdict != "better"
    assert OTHER_CHANGES.rows(finding) or finding.verdict == "worse"


def test_dialogues_and_single_questions_are_compared_by_one_rule():
    draw = random.Random(8)
    earlier, later = POSITION.records(draw, None, 300, 0.6, place=0), talks(draw, None, 100)
    finding = followed_audit(TALKS.corpus(later), "position", against=POSITION.corpus(earlier))
    assert finding.verdict == "better"
    assert "Only one side has dialogues" in finding.summary
