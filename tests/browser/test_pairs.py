from playwright.sync_api import expect

from tests.browser.actions import click_bar


def test_a_bar_lists_its_pairs_and_a_cue_is_marked(page):
    cards = page.locator(".zoe-card")
    page.goto("/pairs")
    expect(page.get_by_text("demo-pairs (synthetic): strong bias")).to_be_visible()
    expect(page.get_by_text("Repair it, by matching lengths")).to_be_visible()
    click_bar(page, chart=1, trace=0, bar=1)
    expect(cards.first).to_contain_text("Second, wins")
    click_bar(page, chart=2, trace=0, bar=1)
    expect(cards.first.locator("mark")).to_have_text("Sorry")
