"""The top of a page at a phone's width."""

from playwright.sync_api import expect

from tests.audits.test_lexical import chats
from tests.browser.actions import settle


def test_nothing_is_clipped_or_squeezed_and_the_verdicts_chart_leads(page, tmp_path):
    path = chats(tmp_path, primed=0.6, unprimed=0.2)
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(f"/?corpus={path}")
    expect(page.get_by_role("button", name="Guideline", exact=True)).to_be_visible()
    settle(page)
    assert page.get_by_text("records can be used, read as").bounding_box()["width"] > 300
    assert page.locator("h1").bounding_box()["y"] >= page.get_by_test_id("stHeader").bounding_box()["height"]

    page.goto(f"/lexical?corpus={path}")
    charts = page.locator(".js-plotly-plot")
    expect(charts).to_have_count(3)
    expect(charts.first).to_contain_text("All exchanges")
    expect(charts.nth(1).locator(".ytick").last).to_have_text("10%")  # the greeting never has the word
