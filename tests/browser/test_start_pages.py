"""The Overview's place for a file, and the Corpora page."""

import csv
import re

from playwright.sync_api import expect

import zoe
from tests.browser.actions import enter, open_page, pick, press, scroll_to, settle
from tests.corpora.tables import as_csv, save
from zoe.corpora.kept import imports
from zoe.corpora.kept.choices import choices_of
from zoe.corpora.loading import load_corpus

HEADER = ("text", "label", "mood")
REVIEWS = [(f"the {'red' if n % 2 else 'blue'} film {n}", f"class{n % 2}", f"mood{n // 2 % 2}") for n in range(400)]


def drop(page, path):
    page.locator("input[type=file]").first.set_input_files(path)


def advice(page):
    return page.locator(".st-key-answer .zoe-callout").first


def test_a_dropped_file_goes_to_its_advice_and_stays_the_corpus(page, app, tmp_path):
    page.set_viewport_size({"width": 1280, "height": 800})
    page.goto("/")
    for part in (page.get_by_test_id("stFileUploaderDropzone"), advice(page), page.locator(".js-plotly-plot")):
        expect(part).to_be_in_viewport(ratio=1)
    expect(page.get_by_text("Don't apply: Lexical priming, Goal order, Multiple choice, Preferences")).to_be_visible()

    path = save(tmp_path / "reviews.csv", as_csv([HEADER, *REVIEWS]))
    drop(page, path)
    expect(page.get_by_text("reviews.csv is kept as reviews")).to_be_visible()
    card = page.locator(".st-key-audit-artifacts .zoe-callout")
    expect(card).to_contain_text(re.compile("'(red|blue)'"))
    page.get_by_text("Dismiss words that belong to the topic").click()
    scroll_to(page.get_by_label("Dismissed words", exact=True))
    settle(page)
    pick(page, "Dismissed words", "red")
    expect(card).not_to_contain_text("'red'")
    page.keyboard.press("Escape")
    page.get_by_text("Columns", exact=True).click()
    scroll_to(page.get_by_label("Label", exact=True))
    settle(page)
    pick(page, "Label", "mood")
    expect(page.get_by_text("label=mood.")).to_be_visible()
    expect(card).not_to_contain_text("strong")
    assert choices_of(zoe.load("reviews")).dismissed == ("red",)

    drop(page, save(tmp_path / "other" / "reviews.csv", as_csv([HEADER, *REVIEWS[:10]])))
    expect(advice(page)).to_contain_text("reviews-2: can't tell yet")
    expect(page.get_by_text(re.compile("Too few|too few"))).to_have_count(1)
    drop(page, path)
    expect(page.get_by_text("label=mood.")).to_be_visible()
    assert imports.import_names() == ["reviews", "reviews-2"]

    app.stop()
    app.start()
    page.reload()
    expect(advice(page)).to_contain_text("reviews:")
    open_page(page, "Label artifacts")
    expect(page.locator(".zoe-callout").first).to_contain_text("reviews:")


def test_a_file_with_a_question_or_a_fault_stands_alone(page, tmp_path):
    page.goto("/")
    expect(advice(page)).to_contain_text("demo-qa")
    drop(page, save(tmp_path / "noise.csv", bytes(range(256)) * 20))
    expect(page.get_by_role("alert")).to_contain_text("noise.csv is not text")
    expect(page.locator(".zoe-callout")).to_have_count(1)

    drop(page, save(tmp_path / "bare.csv", as_csv(row[:2] for row in REVIEWS)))
    expect(page.get_by_text("Is row 1 a record, or the header?")).to_be_visible()
    press(page, "Try demo-nli")
    expect(advice(page)).to_contain_text("demo-nli")
    press(page, "Back to this file")
    assert imports.import_names() == []
    page.get_by_role("button", name="Audit it", exact=True).dblclick()
    expect(page.get_by_text("bare.csv is kept as bare. 400 of 400")).to_be_visible()

    enter(page, "Or give a path", save(tmp_path / "odd.csv", as_csv([("said", "meant", "mood"), *REVIEWS])))
    expect(page.get_by_text("Which column holds the text?")).to_be_visible()
    expect(page.locator(".zoe-callout")).to_have_count(1)
    pick(page, "Text", "said")
    press(page, "Audit it")
    expect(advice(page)).to_contain_text("odd:")
    assert imports.import_names() == ["bare", "odd"]


def test_the_import_form_outlasts_leaving_and_keeps_what_was_just_typed(page, tmp_path):
    turns = [(chat, who, "Hello there") for chat in range(5) for who in ("user", "assistant")]
    empty = [(chat, "user", "") for chat in range(40)]
    path = save(tmp_path / "log.csv", as_csv([("chat", "speaker", "said"), *turns, *empty]))
    page.goto("/corpora")
    page.get_by_role("tab", name="Add your own").click()
    settle(page)
    page.get_by_role("tabpanel", name="Add your own").locator("input[type=file]").set_input_files(path)
    pick(page, "Text", "said")
    open_page(page, "Runs")
    open_page(page, "Corpora")
    expect(page.get_by_text("text=said")).to_be_visible()
    page.reload()
    page.get_by_text("Skipped records: 40").click()
    with page.expect_download() as download:
        page.locator(".st-key-save-csv-preview-skipped button").click()
    assert len(list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))) == 40

    page.get_by_text("Its guideline, if it has one").click()
    page.get_by_label("Name", exact=True).fill("desk")
    page.get_by_label("Or paste it").fill("Ask what they *like*.")
    page.get_by_role("button", name="Keep this corpus").dblclick()
    expect(page.locator(".zoe-guideline")).to_have_text("Ask what they *like*.")
    expect(page.locator(".zoe-guideline")).to_be_in_viewport()
    expect(page.get_by_role("alert")).to_have_count(0)
    assert imports.import_names() == ["desk"]


def test_any_names_are_listed_opened_in_view_and_removed(page, tmp_path):
    corpus = load_corpus(save(tmp_path / "reviews.csv", as_csv([HEADER, *REVIEWS[:4]])))
    names = ["details", "menu-qa1", "qa1", "qa1.x", "qa1-x", "train", *(f"z{number}" for number in range(12))]
    for name in names:
        imports.keep(name, corpus)
    page.goto("/corpora?corpus=QA1")
    page.locator(".st-key-corpus-qa1").get_by_role("button", name="Remove").click()
    page.get_by_role("button", name="Remove this corpus").click()
    expect(page.locator(".zoe-subject")).to_have_text("Demo QA (synthetic)")
    assert set(imports.import_names()) == set(names) - {"qa1"}

    for width, name, title in ((1280, "demo-priming", "Demo priming"), (390, "menu-qa1", "menu-qa1")):
        page.set_viewport_size({"width": width, "height": 800})
        page.reload()
        page.locator(f".st-key-corpus-{name}").get_by_role("button", name="Open").click()
        expect(page.locator(".zoe-subject")).to_contain_text(title)
        expect(page.get_by_role("button", name="Audit it")).to_be_in_viewport()
