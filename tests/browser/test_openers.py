from playwright.sync_api import expect

from tests.audits.instructions import SEEDS, batch, write_lines
from tests.browser.actions import click_bar, press, settle


def test_uploaded_seeds_give_a_verdict_and_outlast_a_reload(page, tmp_path):
    file = write_lines(tmp_path / "tasks.jsonl", [*batch("a", 200, copied=0.5), *batch("b", 200, copied=0.5)])
    seeds = [{"instruction": seed, "batch": name} for name in SEEDS for seed in SEEDS[name]]
    page.goto(f"/openers?corpus={file}")
    expect(page.get_by_text("described, with no verdict")).to_be_visible()
    settle(page)
    page.get_by_role("button", name="Seeds").click()
    upload = page.get_by_role("tabpanel", name="All prompts").locator("input[type=file]")
    upload.set_input_files(write_lines(tmp_path / "my-seeds.jsonl", seeds))
    expect(page.get_by_text("strong priming by the seeds")).to_be_visible()

    page.reload()
    expect(page.get_by_text("strong priming by the seeds")).to_be_visible()
    settle(page)
    click_bar(page, 0, 0, 3)
    expect(page.locator(".zoe-card mark").first).to_have_text("Suggest")
    page.get_by_role("button", name="Command and report").click()
    expect(page.get_by_text("--seeds my-seeds.jsonl")).to_be_visible()
    page.keyboard.press("Escape")
    press(page, "Cap the commonest")
    expect(page.get_by_role("button", name="Download the repaired corpus")).to_be_visible()
