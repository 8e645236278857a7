import random
from dataclasses import replace

import pytest

import zoe
from benchmarks.calibration.pilots import pilot_outcome
from tests.builders import ROOT
from zoe.audits.lexical.pilot import Pilot
from zoe.text.guideline import Guideline

GUIDELINE = ROOT / "data" / "demo-dialogues" / "guideline.md"


@pytest.mark.slow
def test_the_planned_pilot_shows_the_audit_its_effect_and_a_half_as_large_one_often_does_not():
    pilot, draw = Pilot(effect=0.15), random.Random(0)

    def seen(size):
        return sum(pilot_outcome(draw, size, pilot, is_named=True).alarm for _ in range(40)) / 40

    assert seen(pilot.for_named_word()) >= 0.7 > seen(pilot.for_named_word() // 2)


def test_without_likeness_the_size_is_the_textbooks_for_two_proportions():
    # Fleiss's formula with its correction gives 439 a side for 30% against 40%, at a power of 86%.
    assert Pilot(exchanges=1).for_named_word() == pytest.approx(2 * 439, abs=15)


def test_whatever_makes_the_effect_harder_to_see_asks_for_more_dialogues():
    usual = Pilot()
    assert usual.for_search() > usual.for_named_word() == Pilot(words=1).for_search()
    for harder in ({"effect": 0.05}, {"exchanges": 2}, {"heard_share": 0.1}, {"likeness": 0.8}, {"words": 100}):
        assert replace(usual, **harder).for_search() > usual.for_search()
    assert Pilot(effect=0.6, exchanges=30).for_search() == 50


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"effect": 0.03}, "above 3 points"),
        ({"effect": 0.8}, "70 points at most"),
        ({"exchanges": 0}, "whole number"),
        ({"exchanges": 2.5}, "whole number"),
        ({"heard_share": 1}, "between 0 and 1"),
    ],
)
def test_a_pilot_that_no_size_would_serve_is_refused(given, message):
    with pytest.raises(zoe.InputError, match=message):
        Pilot(**given)


def test_the_guideline_check_plans_for_the_drafts_steps_unless_it_is_told_otherwise(call):
    by_steps, longer = zoe.audit(GUIDELINE, "guideline"), zoe.audit(GUIDELINE, "guideline", exchanges=12)
    assert (by_steps.settings["exchanges"], longer.settings["exchanges"]) == (4, 12)
    assert zoe.audit(Guideline("draft", "Be polite."), "guideline").settings["exchanges"] == 5
    needed = by_steps.figures["pilot_dialogues"].value
    assert needed == by_steps.tables["pilot"][1]["search"] > longer.figures["pilot_dialogues"].value
    assert f"about {needed} dialogues" in by_steps.summary
    printed = " ".join(call("audit", "guideline", GUIDELINE, "--exchanges", "12").out.split())
    assert all(text in printed for text in ("12 exchanges", "15 points", "each annotator needs 50"))
    assert "whole number" in call("audit", "guideline", GUIDELINE, "--exchanges", "0", code=2).err
