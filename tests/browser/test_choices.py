from playwright.sync_api import expect

from tests.browser.actions import click_bar, pick, press


def test_from_the_overview_to_a_bars_questions_and_the_biased_subject(page):
    page.goto("/?corpus=demo-choices")
    expect(page.get_by_text("The right answer is D in 41% of the questions")).to_be_visible()
    press(page, "See the evidence")
    click_bar(page, chart=0, trace=1, bar=0)
    card = page.locator(".zoe-card").first
    expect(card).to_contain_text("Clara begins a novel in April")
    expect(card.locator("mark")).to_have_text("May")
    pick(page, "By", "subject")
    expect(page.get_by_text("worse than the rest in shortcut gain: 'reading'")).to_be_visible()
