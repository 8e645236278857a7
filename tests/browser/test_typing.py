"""Nothing typed is lost: not by running ahead of the server, and not by shutting a popover."""

from playwright.sync_api import expect

from tests.browser.actions import press, settle
from tests.builders import chats_file


def test_quick_goals_and_a_popover_shut_by_escape(page, tmp_path):
    goals = ["invoice", "address", "delivery", "refund"]
    path = chats_file(tmp_path / "chats.csv", [[f"The {goal} of {n}." for goal in goals] for n in range(40)])
    page.goto(f"/order?corpus={path}")
    page.get_by_label("Goal 1", exact=True).click()
    expect(page.get_by_role("textbox", name="Goal")).to_have_count(2)
    settle(page)
    for goal in goals:
        for key in (*goal, "Tab", "Tab"):
            page.keyboard.press(key)
    expect(page.locator(".zoe-callout").first).to_contain_text("the order of 4 goals")
    expect(page.get_by_role("textbox", name="Goal")).to_have_count(5)
    expect(page.get_by_text("Distinct orders: 1", exact=True)).to_be_visible()

    press(page, "Guideline")
    box = page.get_by_label("Or paste it")
    box.press_sequentially("Ask for the invoice.")
    page.keyboard.press("Escape")
    expect(box).to_be_hidden()
    settle(page)
    press(page, "Guideline")
    expect(box).to_have_value("Ask for the invoice.")
