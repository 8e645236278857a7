import re
from urllib.parse import quote

import psutil
import pytest
from playwright.sync_api import expect

from tests.browser.actions import click_bar, enter, press, settle
from tests.builders import queued_run, squad, wait_until, write
from zoe.jobs import queue
from zoe.store.library import own_runs


@pytest.mark.cold
def test_from_a_cold_start_through_audit_form_and_runs_to_a_case(page, app, tiny_model):
    page.goto("/")
    expect(page.get_by_text("Position: strong bias")).to_be_visible()
    listening = [link.laddr.ip for link in psutil.Process(app.process.pid).net_connections() if link.status == "LISTEN"]
    assert listening == ["127.0.0.1"]

    press(page, "See the evidence")
    click_bar(page, chart=0, trace=1, bar=1)  # first turns, non-biased, position 3
    card = page.locator(".zoe-card").first
    expect(card).to_contain_text("sentence 4 of 5")
    assert card.locator("mark").inner_text() == re.split(r"(?<=\.) ", card.locator(".zoe-document").inner_text())[
        3
    ].removeprefix("Target")

    press(page, "See if a model learns it")
    expect(page.get_by_role("heading", name="Train")).to_be_visible()
    settle(page)
    enter(page, "Model", tiny_model)
    enter(page, "Train size", 9999)
    expect(page.get_by_role("alert")).to_contain_text("train size of 9,999 is more than")
    enter(page, "Train size", 16)
    page.get_by_text("Advanced").click()
    enter(page, "Dev size", 4)
    enter(page, "Answer limit (tokens)", 8)
    enter(page, "Alignment threshold", 0)
    expect(page.get_by_text("Estimated time")).to_be_visible()
    expect(page.get_by_test_id("stMain").locator("code")).to_contain_text("Earlier question")
    expect(page.get_by_text("Evidence cut by the input limit: 0 of 220")).to_be_visible()
    press(page, "Launch BASE, FT, ZOE, auto")
    expect(page.get_by_text("Waiting in the queue").first).to_be_visible()

    # The runs outlive the tab and the server.
    page.goto("about:blank")
    app.stop()
    runs = own_runs()
    assert {run.spec.settings.model for run in runs} == {tiny_model}
    wait_until(lambda: runs[1].state != "queued")
    app.start()
    page.goto("/runs")
    for run in runs:
        expect(page.locator(f".st-key-run-{run.id}")).to_contain_text("done")
    page.locator(f".st-key-run-{runs[2].id}").get_by_text("Details").click()
    expect(page.get_by_text("Aligned term")).to_be_visible()

    page.get_by_role("button", name="Compare").first.click()
    expect(page.get_by_text(re.compile("(ZOE|auto) against FT:"))).to_be_visible()
    expect(page.get_by_text("auto kept FT").first).to_be_visible()
    page.reload()
    expect(page.get_by_text("220 of 220 test examples")).to_be_visible()
    assert all(run.id in page.url for run in runs)
    enter(page, "Search", "test-17_q#1")
    expect(page.locator(".zoe-card")).to_have_count(1)
    for run in runs[1:3]:
        answer = next(row["prediction"] for row in run.rows("predictions") if row["id"] == "test-17_q#1")
        expect(page.locator(".zoe-card")).to_contain_text(run.spec.method.upper() + (answer or "(empty)"))


def test_the_example_runs_links_and_refusals(page, tiny_model, no_worker):
    page.goto("/")
    press(page, "Compare the example runs")
    expect(page.get_by_text("This shows example runs")).to_be_visible()
    tags = page.locator(".zoe-document").first.locator(".zoe-tag")
    expect(tags.filter(has_text=re.compile("^(Target|FT|ZOE)$"))).to_have_count(3)
    click_bar(page, chart=1, trace=0, bar=-1)  # FT's panel
    expect(page.locator(".zoe-card").last).to_contain_text("sentence 4 of 4")
    expect(page.get_by_text(re.compile(r"^\d\d of 160 test examples"))).to_be_visible()

    page.goto("/compare?run=example-ft&run=deleted-run")
    expect(page.get_by_text("gone or not finished: deleted-run")).to_be_visible()
    page.goto("/position?corpus=deleted.json")
    expect(page.get_by_role("alert")).to_contain_text("'deleted.json' is neither a file")

    run = queued_run(tiny_model, epochs=20)  # long enough to cancel
    queue.cancel(run)
    page.goto("/runs")
    press(page, "Resume")
    expect(page.locator(f".st-key-run-{run.id}")).to_contain_text("running")
    press(page, "Cancel")
    expect(page.locator(f".st-key-run-{run.id}")).to_contain_text("cancelled")
    press(page, "Resume")
    expect(page.locator(f".st-key-run-{run.id}")).to_contain_text("done")
    page.goto(f"/compare?run=example-ft&run={run.id}")
    expect(page.get_by_role("alert")).to_contain_text("different test sets")

    page.goto("/runs")
    page.get_by_text("Details").first.click()
    page.get_by_role("button", name="Delete").click()
    press(page, "Delete this run")
    expect(page.get_by_text("You have no runs yet.")).to_be_visible()
    assert not run.folder.exists()


def test_a_corpus_stays_chosen_and_its_text_stays_text(page, tmp_path):
    text = "$5 or $9, a_b_ <b>x</b> ![](x.png) :smile: <img src=y.png>"
    path = write(tmp_path / "*my* <i>file.json", squad(f"It is here. {text}", {"text": text, "answer_start": 12}))
    page.goto("/corpora")
    enter(page, "Corpus", path)
    expect(page.locator(".zoe-document mark")).to_have_text(text)
    for name in ("Runs", "Compare", "Position"):
        page.get_by_role("link", name=name, exact=True).click()
        expect(page.get_by_role("heading", name=name, exact=True)).to_be_visible()
        settle(page)
    expect(page.get_by_text(f"{path.name}: too little data")).to_be_visible()
    page.reload()
    expect(page.locator(".zoe-document mark")).to_have_text(text)
    expect(page.get_by_test_id("stMain").locator("img, .katex")).to_have_count(0)

    write(path, squad("Changed. Again.", {"text": "Changed", "answer_start": 0}))
    page.goto(f"/position?corpus={quote(str(path))}")
    expect(page.locator(".zoe-document mark")).to_have_text("Changed")


def test_the_quick_demo_button_queues_its_runs(page, flan_small):
    page.goto("/runs")
    page.get_by_role("button", name="Run the quick demo").dblclick(delay=60)
    expect(page.get_by_text("Quick demo · demo-facts (synthetic)")).to_be_visible()
    assert [(run.spec.method, run.spec.settings.model) for run in own_runs()] == [
        (method, flan_small) for method in ("base", "ft", "zoe", "auto")
    ]
