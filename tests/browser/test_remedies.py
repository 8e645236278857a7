import json
import re

from playwright.sync_api import expect

from tests.browser.actions import enter, pick, press, settle
from tests.builders import scripted_run, write_table
from tests.comparison.test_comparison import right, shortcut
from zoe.store.library import find_run, own_runs


def test_the_form_queues_a_grid_for_another_task_with_an_edited_prompt(page, tiny_model):
    page.goto("/train?corpus=demo-qa")
    enter(page, "Model", tiny_model)
    pick(page, "Task", "Grounded conversation")
    expect(page.get_by_role("button", name="FocusL")).to_have_count(0)
    page.get_by_text("More methods").click()
    press(page, "FocusL")
    page.get_by_text("Prompt and metric").click()
    page.get_by_label("Prompt", exact=True).fill("Passage: {document} Question: {question}")
    page.get_by_text("Sweeps and ablations").click()
    expect(page.locator("code").last).to_contain_text("Passage :")
    enter(page, "Seeds", 2)
    page.get_by_text("Also without alignment").click()
    press(page, "Launch 11 runs")
    expect(page.get_by_text("ZOE, no alignment, seed 1")).to_be_visible()
    assert {(run.spec.settings.task, run.spec.settings.prompt[:8]) for run in own_runs()} == {("kgc", "Passage:")}


def test_compare_shows_a_sweep_zoes_responses_and_another_models_predictions(page, tiny_model, tmp_path):
    runs = [scripted_run(tiny_model, "zoe", answer, alpha=alpha) for answer, alpha in ((shortcut, 0.1), (right, 0.3))]
    page.goto("/compare?" + "&".join(f"run={run.id}" for run in runs))
    expect(page.get_by_role("heading", name="Sweep: α")).to_be_visible()

    page.goto("/compare?run=example-ft&run=example-zoe&run=example-base")
    expect(page.get_by_text("ZOE against FT:")).to_be_visible()
    expect(page.get_by_text("No run is detectably better than FT overall.")).to_be_visible()
    expect(page.get_by_text("of FT's gain over BASE")).to_be_visible()
    page.get_by_text("Show the untuned model's responses").click()
    page.get_by_text("Dropped: unreliable").click()
    expect(page.locator(".zoe-card").last).to_contain_text("Response")
    settle(page)
    with page.expect_download() as table:
        page.get_by_role("button", name="LaTeX").click()
    assert "ZOE & 1 &" in table.value.path().read_text()

    page.get_by_text("Add another model's predictions").click()
    with page.expect_download() as prompts:
        press(page, "Download the prompts")
    targets = {example.id: example.target for example in find_run("example-ft").examples("test")}
    ids = [json.loads(line)["id"] for line in prompts.value.path().read_text().splitlines()]
    path = write_table(tmp_path / "oracle.csv", ("id", "prediction"), *((one, targets[one]) for one in ids[1:]))
    page.locator("input[type=file]").set_input_files(path)
    press(page, "Score and compare")
    expect(page.get_by_text("oracle.csv against FT: better")).to_be_visible()
    expect(page.get_by_text(f"are left out: 1 ({ids[0]})")).to_be_visible()


def test_compare_opens_on_auto_and_shows_how_it_chose(page):
    page.goto("/compare")
    expect(page.get_by_text("auto against FT: better")).to_be_visible()
    expect(page.get_by_role("heading", name="How auto chose")).to_be_visible()
    expect(page.get_by_text(re.compile("^auto chose .* more than noise.$"))).to_be_visible()
    expect(page.get_by_text("Moved ROUGE-L")).to_be_visible()
