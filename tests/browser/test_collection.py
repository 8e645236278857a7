"""The Collection page, and By and Against on an audit's page."""

import csv

from playwright.sync_api import expect

import zoe
from tests.browser.actions import click_cell, enter, pick, press, saved, settle
from tests.builders import chats_file
from tests.render.test_group_charts import collected
from zoe.corpora.kept.appending import append
from zoe.corpora.kept.imports import keep


def exported(page, name):
    path = saved(page, page.get_by_role("button", name=name)).path()
    return list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()))


def test_from_the_overview_to_an_earlier_batch_and_its_dialogues_to_redo(page, tmp_path):
    page.goto("/?corpus=demo-dialogues")
    press(page, "Follow the collection")
    expect(page.get_by_text("week-6: better than week-5")).to_be_visible()
    expect(page.locator(".js-plotly-plot").first).to_contain_text("New guideline")
    pick(page, "Batch", "week-5")
    expect(page.get_by_text("'synthetic-3' needs a word")).to_be_visible()
    page.reload()
    expect(page.get_by_text("'synthetic-3' needs a word")).to_be_visible()
    expect(page.locator(".zoe-card mark").first).to_contain_text("lik")
    settle(page)
    redo = zoe.collection("demo-dialogues", batch="week-5").redo
    assert [row["id"] for row in exported(page, "Export all")] == [row["id"] for row in redo]
    press(page, "Command and report")
    expect(page.locator("code")).to_contain_text("--batch week-5")
    report = saved(page, page.get_by_role("button", name="Download the report")).path().read_text(encoding="utf-8")
    assert "Who needs a word? &#x27;synthetic-3&#x27; needs a word" in report

    page.goto("/collection?corpus=demo-dialogues&batch=gone&audit=position")
    expect(page.get_by_text("has no batch 'gone'")).to_be_visible()
    expect(page.get_by_text("week-6: better than week-5")).to_be_visible()
    page.goto(f"/collection?corpus={chats_file(tmp_path / 'chats.csv', [['What will it be?', 'Tea.']] * 5)}")
    expect(page.get_by_text("has no batches and names no annotators")).to_be_visible()
    enter(page, "People", "nobody")
    expect(page.get_by_role("alert")).to_contain_text("nobody")


def test_a_group_leads_to_its_examples_and_an_upload_to_both_verdicts(page, tmp_path):
    earlier = collected(tmp_path / "earlier.csv", dict.fromkeys("ABC", "prefer"))
    later = collected(tmp_path / "later.csv", {"D": None, "E": "prefer", "F": None})
    page.goto(f"/lexical?corpus={later}&by=annotator&against=deleted")
    expect(page.get_by_role("alert")).to_contain_text("deleted")
    click_cell(page, chart=0, cell=0)
    expect(page.locator(".zoe-card").first).to_contain_text("· E ·")
    worst = zoe.audit(later, "lexical").tables["by"][0]
    assert [row["id"] for row in exported(page, "Export their ids")] == worst["examples"]

    pick(page, "Against", "Upload a file…")
    page.get_by_test_id("stMain").locator("input[type=file]").set_input_files(earlier)
    expect(page.get_by_text("later.csv: better than earlier.csv")).to_be_visible()
    page.reload()
    expect(page.get_by_text("By itself: strong bias")).to_be_visible()
    settle(page)
    press(page, "Command and report")
    expect(page.locator("code")).to_contain_text("--by annotator --against earlier.csv")


def test_a_batch_that_is_added_takes_the_place_of_the_one_under_review(page, tmp_path):
    keep("team", zoe.load(collected(tmp_path / "first.csv", {"A": "prefer"})))
    append("team", zoe.load(collected(tmp_path / "second.csv", {"B": "prefer"})), "second")
    page.goto("/collection?corpus=team&batch=second")
    expect(page.get_by_text("second: no detectable difference")).to_be_visible()
    page.get_by_text("Add a batch", exact=True).click()
    enter(page, "Or give its path", collected(tmp_path / "third.csv", {"C": None}))
    press(page, "Add this batch")
    expect(page.get_by_text("third: better than second")).to_be_visible()
    assert "batch=" not in page.url
