"""A verdict reads at a glance, and a page names its own controls."""

from playwright.sync_api import expect

from tests.builders import chats_file


def test_a_verdict_opens_large_and_plain_and_advice_names_no_flag(page, tmp_path):
    page.goto("/lexical?corpus=demo-dialogues")
    verdict = page.locator(".zoe-callout:has(.zoe-headline)")
    headline, method = verdict.locator(".zoe-headline"), verdict.locator(".zoe-small")
    expect(headline).to_have_text(
        "After the assistant says 'like', 60% of the replies say it too, far more than otherwise."
    )
    expect(method).to_contain_text("+35.8 points (")
    font_size = "text => parseFloat(getComputedStyle(text).fontSize)"
    assert headline.evaluate(font_size) > 1.3 * method.evaluate(font_size)

    without_goals = chats_file(tmp_path / "chats.csv", [["What will it be?", "Tea."]] * 5)
    page.goto(f"/order?corpus={without_goals}")
    expect(page.get_by_text("Name them to have their order checked.")).to_be_visible()
    expect(page.get_by_test_id("stMain")).not_to_contain_text("--goal")
