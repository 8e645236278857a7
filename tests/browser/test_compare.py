"""The Compare page: choosing runs, coming back to them, and adding predictions."""

import re

from playwright.sync_api import expect

import zoe
from tests.browser.actions import click_bar, click_cell, open_page, pick, press, saved, settle
from tests.builders import finished_run, write_table
from tests.launches import finished_launch
from zoe.jobs import queue
from zoe.store.library import find_run, own_runs


def pick_launch(page, start):
    page.get_by_label("Launch", exact=True).click()
    page.get_by_role("option", name=re.compile(f"^{start}")).click()


def expect_verdict(page, start):
    expect(page.locator(".zoe-callout strong")).to_contain_text(start)
    settle(page)


def test_the_chosen_runs_stay_and_go_by_their_names(page, tiny_model):
    older = finished_launch(tiny_model, "Older", ["ft", "shuffle"])
    monday = finished_launch(tiny_model, "Monday", ["base", "ft", "zoe"])
    page.set_viewport_size({"width": 1280, "height": 800})
    page.goto("/compare")
    expect_verdict(page, "ZOE against FT")
    expect(page.locator(".js-plotly-plot").first).to_be_in_viewport(ratio=1)

    open_page(page, "Runs")
    finished_launch(tiny_model, "Tuesday", ["ft", "zoe+shuffle"])
    page.reload()
    open_page(page, "Compare")
    expect_verdict(page, "ZOE against FT")
    expect(page.get_by_text("Finished meanwhile: Tuesday")).to_be_visible()
    page.goto("/compare")
    expect_verdict(page, "ZOE against FT")
    press(page, "Show it")
    expect_verdict(page, "ZOE+shuffle against FT")

    pick_launch(page, "Older")
    expect_verdict(page, "shuffle against FT")
    page.get_by_text("Add or drop runs").click()
    pick(page, "Runs", "FT · Monday")
    page.keyboard.press("Escape")
    pick(page, "Baseline", "FT (Monday)")
    pick(page, "Run to judge", "FT (Older)")
    expect_verdict(page, "FT (Older) against FT (Monday)")
    queue.rename(monday[0], "Renamed")
    assert saved(page, page.get_by_role("button", name="Save as CSV").first).suggested_filename == (
        "demo-qa-Older-scores.csv"
    )
    expect_verdict(page, "FT (Older) against FT (Renamed)")
    page.reload()
    expect_verdict(page, "FT (Older) against FT (Renamed)")
    text = page.get_by_test_id("stMain").inner_text()
    assert [run.id for run in own_runs() if run.about.submission in text] == []

    queue.delete(monday[1])
    pick(page, "Order", "By position")
    expect(page.get_by_text("gone or not finished: FT · Renamed")).to_be_visible()
    expect_verdict(page, "shuffle against FT")
    page.goto(f"/compare?run={older[0].id}&run={older[1].id}&run={monday[0].id}&baseline=BASE&judged=FT")
    expect_verdict(page, "FT against BASE")


def test_clicks_filter_the_cases_and_a_double_click_scores_once(page, tmp_path):
    page.goto("/compare")
    for click, position in (
        (lambda: click_bar(page, chart=1, trace=0, bar=-1), "4th"),
        (lambda: click_cell(page, chart=0, cell=1), "2nd"),
        (lambda: click_bar(page, chart=1, trace=0, bar=-1), "4th"),
    ):
        click()
        expect(page.get_by_text(f"The cases below are those at: {position}.")).to_be_visible()
        expect(page.get_by_text(re.compile(r"^(?!160)\d+ of 160 test examples"))).to_be_visible()

    rows = [(example.id, example.target) for example in find_run("example-ft").examples("test")]
    page.get_by_text("Add another model's predictions").click()
    page.locator("input[type=file]").set_input_files(write_table(tmp_path / "a.csv", ("id", "prediction"), *rows))
    expect(page.get_by_text("Uploaded: a.csv")).to_be_visible()
    page.get_by_label("The model's name").fill("Oracle")
    page.get_by_role("button", name="Score and compare").dblclick(delay=60)
    expect_verdict(page, "Oracle against FT: better")
    assert [run.about.name for run in own_runs()] == ["Oracle"]

    open_page(page, "Runs")
    page.get_by_role("button", name="Compare").first.click()
    expect_verdict(page, "Oracle against FT: better")


def test_uploads_stay_behind_when_the_evidence_moves_and_each_view_names_its_corpus(page, tiny_model, tmp_path):
    base, ft = (finished_run(tiny_model, method) for method in ("base", "ft"))
    rows = [(example.id, example.target) for example in ft.examples("test")]
    upload = zoe.score(ft, write_table(tmp_path / "a.csv", ("id", "prediction"), *rows), name="Oracle")
    page.goto(f"/compare?corpus=demo-nli&run={ft.id}&run={base.id}&run={upload.id}&baseline={base.id}")
    expect_verdict(page, "Oracle against BASE")
    elsewhere = page.get_by_text("These runs are on demo-qa (synthetic), not on the sidebar's demo-nli.")
    expect(elsewhere).to_be_in_viewport()
    table = saved(page, page.get_by_role("button", name="Save as CSV").first).suggested_filename
    press(page, "Command and report")
    report = saved(page, page.get_by_role("button", name="Download the report")).suggested_filename
    assert report.removesuffix("report.html") == table.removesuffix("scores.csv")
    page.keyboard.press("Escape")

    press(page, "Test by moving the evidence")
    expect(page.get_by_text("Not in this test: Oracle.")).to_be_visible()
    expect(elsewhere).to_be_in_viewport()
    press(page, "Move the evidence")
    expect(page.get_by_text("Best minus worst for the others: BASE")).to_be_visible()
    expect(elsewhere).to_be_visible()
