"""A file of retrieval chats shows how it was understood, wherever it comes in."""

from playwright.sync_api import expect

from tests.browser.actions import press, settle
from tests.builders import ROOT

CHATS = ROOT / "tests/cases/retrieval/tags.jsonl"


def cards(page):
    return page.locator(".zoe-beside:visible .zoe-card")


def test_a_dropped_file_and_the_demo_show_a_record_beside_its_copy(page):
    page.set_viewport_size({"width": 1280, "height": 800})
    page.goto("/")
    page.locator("input[type=file]").first.set_input_files(CHATS)
    original, copy = cards(page).first, cards(page).last
    expect(original).to_contain_text('<document index="1">slot 1, goldThe kettle M0 has a warranty')
    expect(copy).to_contain_text('<document index="4">slot 4, was 1, goldThe kettle M0 has a warranty')
    expect(page.locator("document")).to_have_count(0)

    press(page, "Try demo-retrieval")
    expect(copy.locator(".zoe-citation")).to_have_text("4")
    assert original.bounding_box()["y"] == copy.bounding_box()["y"]

    page.set_viewport_size({"width": 390, "height": 800})
    page.goto("/corpora?corpus=demo-retrieval")
    expect(cards(page)).to_have_count(2)
    settle(page)
    # Both at one moment, since what stands above them may still change its height.
    above, below = cards(page).evaluate_all("cards => cards.map((card) => card.getBoundingClientRect().toJSON())")
    assert below["y"] >= above["y"] + above["height"]
    assert below["x"] + below["width"] <= 390
