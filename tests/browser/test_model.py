"""The page "Test a model", with a served model and with files of predictions."""

import csv
import re

from playwright.sync_api import expect

import zoe
from benchmarks.chat_server import ChatServer, Said
from tests.browser.actions import click_bar, enter, open_page, press, saved, settle
from tests.experiments.reorder import planted
from tests.experiments.reorder.planted import read_rows, write_rows
from zoe.corpora.kept.imports import keep


def test_from_the_audit_to_a_served_models_debiased_predictions(page, tmp_path):
    rows = planted.question_rows(60)
    keep("quiz", zoe.load(write_rows(tmp_path / "quiz.jsonl", rows)))
    page.goto("/choices?corpus=quiz")
    press(page, "Test a model with the options rotated")
    page.get_by_role("button", name="Clear all").click()
    settle(page)
    enter(page, "Models or finished runs", "openai:mine")
    page.keyboard.press("Escape")
    with ChatServer(lambda call: Said.likeliest(planted.leaning_shares(call.prompt))) as server:
        enter(page, "Server", server.url)
        expect(page.get_by_text(f"will go to 127.0.0.1:{server.port}")).to_be_visible()
        press(page, "Rotate the options")
        expect(page.get_by_text("quiz: strong dependence on position")).to_be_visible()

    page.reload()
    listed = page.get_by_role("combobox", name="Questions")
    expect(listed).to_have_value(re.compile("All answers that changed"))
    click_bar(page, chart=0, trace=0, bar=2)
    expect(listed).to_have_value(re.compile("wrong with the right one at C"))
    page.get_by_role("tab", name="Remedies").click()
    file = saved(page, page.get_by_role("button", name="Download the predictions"))
    predictions = list(csv.DictReader(file.path().read_text("utf-8-sig").splitlines()))
    assert sum(found["prediction"] == row["answer"] for found, row in zip(predictions, rows, strict=True)) > 48

    open_page(page, "Runs")
    press(page, "Results")
    expect(page).to_have_url(re.compile(r"/model\?.*result="))


def test_a_judges_prompts_go_out_and_three_files_of_predictions_come_back(page, tmp_path):
    keep("votes", zoe.load(write_rows(tmp_path / "votes.jsonl", planted.pair_rows(60))))
    page.goto("/pairs?corpus=votes")
    press(page, "Test a judge with the responses swapped")
    page.get_by_text("Elsewhere, from a file of prompts").click()
    prompts = read_rows(saved(page, page.get_by_role("button", name="Download the prompts")).path())
    judges = {"fair": lambda prompt: "AB"[planted.right_place(prompt)], "first": lambda _: "A", "last": lambda _: "B"}
    for place, (name, judge) in enumerate(judges.items()):
        answers = [{"id": row["id"], "prediction": judge(row["prompt"])} for row in prompts]
        page.locator("input[type=file]").nth(place).set_input_files(write_rows(tmp_path / f"{name}.jsonl", answers))
        expect(page.get_by_text(f"Uploaded: {name}.jsonl")).to_be_visible()
    press(page, "Score the predictions")
    expect(page.get_by_text("last.jsonl picks the response that is shown second 100%")).to_be_visible()
    expect(page.get_by_text("first.jsonl: strong dependence on position")).to_be_visible()
    expect(page.get_by_role("row").filter(has_text="Verdict")).to_have_text("Verdictnonestrongstrong")
