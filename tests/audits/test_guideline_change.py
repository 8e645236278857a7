import pytest

import zoe
from tests.builders import ROOT
from zoe.render.views import verdict_of
from zoe.text.guideline import Guideline

FIRST = ROOT / "data" / "demo-dialogues" / "guideline.md"
REVISED = FIRST.with_name("revised-guideline.md")


def draft(**uses):
    """Forty sentences, so many of which have each verb."""
    lines = [f"Ask what they {verb}." for verb, count in uses.items() for _ in range(count)]
    return Guideline("draft", "\n".join([*lines, *["That is all there is to it."] * (40 - len(lines))]))


def test_the_revised_demo_guideline_is_better_and_the_way_back_is_worse(call):
    finding = zoe.audit(REVISED, "guideline", against=FIRST)
    assert (finding.verdict, finding.withheld, finding.alone.verdict) == ("better", None, "none")
    earlier, excess = finding.tables["against"][0], zoe.audit(FIRST, "guideline").figures["top_word_excess"]
    assert (earlier["value"], earlier["low"]) == pytest.approx((excess.value, excess.low))
    assert finding.figures["change"].value == pytest.approx(-7 / 13, abs=0.01)
    assert "in 7 of 13 sentences, and is now in 0 of 13" in finding.summary
    call("audit", "guideline", REVISED, "--against", FIRST, "--fail-on", "moderate", "--fail-if", "change>0")
    assert "is worse" in call("audit", "guideline", FIRST, "--against", REVISED, "--fail-on", "strong", code=1).err


@pytest.mark.parametrize("uses", [4, 8])
def test_a_word_that_takes_the_old_ones_place_is_named_and_is_no_gain(uses):
    finding = zoe.audit(draft(enjoy=uses), "guideline", against=draft(like=8))
    assert (finding.verdict, finding.figures["change"].high < 0) == ("no_detectable_difference", True)
    assert "'enjoy' took its place" in finding.headline


def test_a_second_word_that_was_there_before_is_no_successor_and_is_still_pointed_out():
    finding = zoe.audit(draft(enjoy=8), "guideline", against=draft(like=20, enjoy=8))
    assert (finding.verdict, finding.tables["other_changes"]) == ("better", [])
    assert verdict_of(finding).tone == "warning"


def test_two_clean_drafts_pass_and_an_unmended_one_does_not(call):
    call("audit", "guideline", REVISED, "--against", REVISED, "--fail-on", "moderate")
    assert "no pass" in call("audit", "guideline", FIRST, "--against", FIRST, "--fail-on", "moderate", code=2).err


def test_too_short_a_draft_on_either_side_gets_no_verdict():
    short = Guideline("short.md", "Be polite.")
    for later, earlier in ((short, FIRST), (FIRST, short)):
        finding = zoe.audit(later, "guideline", against=earlier)
        assert finding.status == "too_little_data"
        assert "short.md to judge the change. A verdict needs 6 sentences" in finding.summary


def test_the_encoding_holds_for_both_drafts(call, tmp_path):
    (path := tmp_path / "old.txt").write_text(FIRST.read_text(), encoding="cp500")
    call("audit", "guideline", path, "--against", path, "--encoding", "cp500", "--fail-if", "change<0")


@pytest.mark.parametrize(
    ("options", "message"),
    [({"by": "annotator"}, "reads a draft"), ({"against": 3}, "earlier draft's file"), ({"against": "no.md"}, "no.md")],
)
def test_what_a_draft_cannot_be_split_by_or_compared_with_is_refused(options, message):
    with pytest.raises(zoe.InputError, match=message):
        zoe.audit(FIRST, "guideline", **options)
