"""The Guideline check page's draft and goals, and keeping a guideline with a corpus."""

import csv

from playwright.sync_api import expect

import zoe
from tests.browser.actions import enter, open_page, press, saved, settle
from tests.builders import ROOT
from zoe.corpora.kept.choices import choices_of

PROSE = "Be polite. Ask for the date, then the time, and finally the venue."
STEPS = "Ask for the date\nAsk for the time\nAsk for the venue"


def exported(page):
    path = saved(page, page.get_by_role("button", name="Export the versions")).path()
    return [row[1:] for row in csv.reader(path.read_text(encoding="utf-8-sig").splitlines())][1:]


def kept_guideline():
    return choices_of(zoe.load("demo-dialogues")).guideline


def test_the_goals_follow_the_draft_and_both_outlast_a_reload(page, tmp_path):
    # An input that is replaced stays below its successor until the run ends.
    draft, goals = page.get_by_label("Or paste it").first, page.get_by_label("Goals, one a line").first
    page.goto("/order?corpus=demo-dialogues")
    press(page, "Counterbalance these goals")
    expect(goals).to_have_value("film\ngenre\ncinema\ntime")
    expect(goals).to_be_in_viewport()
    settle(page)

    draft.fill(PROSE)
    assert exported(page)[0] == STEPS.splitlines()
    expect(goals).to_have_value(STEPS)
    goals.fill("tea\ncake")
    assert exported(page) == [["tea", "cake"], ["cake", "tea"]]
    page.reload()
    expect(draft).to_have_value(PROSE)
    expect(goals).to_have_value("tea\ncake")
    settle(page)

    draft.fill(f"{PROSE} Smile.")
    press(page, "Keep it with the chosen corpus")
    expect(page.get_by_text("Kept with demo-dialogues.")).to_be_visible()
    assert kept_guideline() == f"{PROSE} Smile."
    expect(goals).to_have_value("tea\ncake")  # the steps are the same

    (long := tmp_path / "long.txt").write_text("".join(f"{n}. Ask for item {n}.\n" for n in range(1, 15)))
    page.locator("input[type=file]").set_input_files(long)
    expect(page.get_by_text("Give each of these 14 versions")).to_be_visible()
    page.reload()
    expect(page.get_by_text("Uploaded: long.txt")).to_be_visible()
    assert len(exported(page)) == 14

    open_page(page, "Lexical priming")
    press(page, "Guideline")
    press(page, "Keep it with this corpus")
    expect(page.get_by_text("There is no guideline to keep.")).to_be_visible()
    draft.fill("Ask what they like. Say what you like.")
    press(page, "Keep it with this corpus")
    settle(page)
    page.keyboard.press("Escape")
    press(page, "Revise the guideline")
    expect(page.get_by_role("heading", name="Guideline check")).to_be_visible()
    expect(draft).to_have_value("Ask what they like. Say what you like.")
    assert kept_guideline() == "Ask what they like. Say what you like."
    press(page, "Bring back my earlier draft")
    expect(draft).to_have_value(long.read_text().strip())


def test_a_revised_draft_is_compared_with_the_corpuss_guideline_or_a_file_and_gets_its_pilot(page):
    revised = ROOT / "data" / "demo-dialogues" / "revised-guideline.md"
    page.goto("/guideline?corpus=demo-dialogues")
    enter(page, "Exchanges in a dialogue", 0)
    expect(page.get_by_text("must be a whole number from 1")).to_be_visible()
    expect(page.get_by_text("guideline.md: strong overuse")).to_be_visible()
    enter(page, "Exchanges in a dialogue", 12)
    expect(page.get_by_text("That assumes 12 exchanges")).to_be_visible()

    page.locator("input[type=file]").set_input_files(revised)
    expect(page.get_by_text("revised-guideline.md: no overuse found")).to_be_visible()
    page.get_by_text("The corpus's guideline").click()
    expect(page.get_by_text("revised-guideline.md: better than guideline.md")).to_be_visible()
    page.get_by_text("An earlier file").click()
    expect(page.get_by_text("Upload the earlier guideline")).to_be_visible()
    settle(page)
    page.locator("input[type=file]").last.set_input_files(revised)
    expect(page.get_by_text("no detectable difference from revised-guideline.md")).to_be_visible()
