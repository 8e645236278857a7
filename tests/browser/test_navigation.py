"""Going from page to page: what is shown belongs to the person's choices, and downloads keep working."""

from urllib.parse import parse_qs, urlsplit

from playwright.sync_api import expect

import zoe
from tests.browser.actions import click_bar, enter, open_page, pick, press, saved, settle
from tests.builders import write_table
from zoe.corpora.kept import imports
from zoe.store.library import own_runs


def query(page):
    return parse_qs(urlsplit(page.url).query)


def chosen_corpus(page):
    return page.get_by_test_id("stSidebar").get_by_role("combobox", name="Corpus")


def dimmed_pages(page):
    links = page.get_by_test_id("stSidebar").locator("[class*=st-key-menu-]")
    return links.evaluate_all("all => all.filter(link => getComputedStyle(link).opacity < 1).map(x => x.innerText)")


def test_the_corpus_stays_through_reloads_links_and_back(page):
    page.goto("/position")
    settle(page)
    pick(page, "Corpus", "demo-nli")
    for title in ("Runs", "Compare", "Train", "Label artifacts"):
        page.reload()
        open_page(page, title)
        assert query(page)["corpus"] == ["demo-nli"]
        expect(chosen_corpus(page)).to_have_value("demo-nli")
    expect(page.locator(".zoe-callout").first).to_contain_text("demo-nli")
    assert [title.strip() for title in dimmed_pages(page)] == [
        "Lexical priming",
        "Goal order",
        "Position",
        "Multiple choice",
        "Preferences",
        "Openers",
        "Priming experiment",
    ]
    # As a middle click opens it. A real one crashes Chromium 150's headless shell, on any page.
    overview = page.get_by_role("link", name="Overview")
    overview.dispatch_event("pointerdown", {"button": 1})
    address = overview.evaluate("link => link.href")
    opened = page.context.new_page()
    opened.goto(address)
    expect(opened).to_have_url("/?corpus=demo-nli")
    expect(chosen_corpus(opened)).to_have_value("demo-nli")
    opened.close()

    chosen_corpus(page).click()
    page.get_by_role("option", name="demo-priming").click()
    open_page(page, "Priming experiment")  # at once, while the link still names the corpus before
    expect(page.locator(".zoe-callout").first).to_contain_text("demo-priming")
    assert query(page)["corpus"] == ["demo-priming"]
    while query(page)["corpus"] != ["demo-nli"]:
        page.go_back()
        settle(page)
    expect(chosen_corpus(page)).to_have_value("demo-nli")


def test_a_word_belongs_to_its_page(page, tagger):
    page.goto("/lexical?corpus=demo-dialogues&word=like")
    press(page, "Test and repair it")
    word = page.get_by_label("Word", exact=True)
    expect(word).to_have_value("like")
    page.go_back()  # one press, one step in the history
    expect(page.get_by_role("heading", name="Lexical priming")).to_be_visible()
    page.go_forward()
    expect(word).to_have_value("like")

    settle(page)
    enter(page, "Word", "want")
    open_page(page, "Lexical priming")
    expect(page.locator(".zoe-callout").first).to_contain_text("like")
    expect(page.locator(".zoe-callout").first).not_to_contain_text("want")
    page.reload()
    open_page(page, "Perturbations")
    expect(word).to_have_value("want")


def test_every_chart_click_counts_and_leaves_the_downloads_working(page, tagger):
    page.goto("/lexical?corpus=demo-dialogues")
    examples = page.get_by_role("combobox", name="Examples")
    shown = []
    for chart, bar in ((1, 2), (0, 0), (1, 2)):
        click_bar(page, chart=chart, trace=0, bar=bar)
        expect(examples).not_to_have_value(shown[-1] if shown else "")
        settle(page)
        shown.append(examples.input_value())
    assert shown[0] == shown[2] != shown[1]

    page.get_by_role("button", name="Command and report").click()
    report = saved(page, page.get_by_role("button", name="Download the report"))
    assert report.suggested_filename == "demo-dialogues-lexical-report.html"
    assert "Lexical priming" in report.path().read_text("utf-8")


def test_a_result_or_a_download_never_passes_for_the_corpus_as_it_is_now(page, tmp_path):
    rows = [(f"the {'red' if n % 2 else 'blue'} film {n}", f"class{n % 2}", f"mood{n // 2 % 2}") for n in range(200)]
    path = write_table(tmp_path / "reviews.csv", ("text", "label", "mood"), *rows)
    imports.keep("reviews", zoe.load(path))
    zoe.perturb_test("reviews", word="red", remove=True, controls=[])
    page.goto("/artifacts?corpus=reviews")
    page.get_by_role("button", name="Command and report").click()
    expect(page.locator(".zoe-card").first).to_contain_text("class")
    settle(page)

    imports.remove("reviews")
    imports.keep("reviews", zoe.load(path, columns={"label": "mood"}))
    downloads = []
    page.on("download", lambda download: downloads.append(download))
    press(page, "Download the report")
    expect(page.get_by_text("Nothing was saved")).to_be_visible()
    settle(page)
    assert not downloads

    page.goto(f"/perturbations?result={own_runs()[0].about.submission}")
    expect(page.get_by_text("This is about reviews as it was then")).to_be_visible()


def test_a_picker_keeps_a_name_that_extends_its_choice_and_a_fraction_is_not_rounded(page, tiny_model):
    page.goto("/train?corpus=demo-qa")
    for name in (tiny_model, f"{tiny_model}2", tiny_model):
        enter(page, "Model", name)
        expect(page.get_by_role("combobox", name="Model")).to_have_value(name)
    chosen_corpus(page).click()
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.type("demo-qa2")
    expect(chosen_corpus(page)).to_have_value("demo-qa2")

    page.reload()
    settle(page)
    enter(page, "Train size", 16.5)
    expect(page.get_by_role("alert")).to_contain_text("can't be 16.5")


# The browser leaves after its next message, and before it has read the answer.
LEAVE_UNANSWERED = """address => {
  const send = WebSocket.prototype.send;
  WebSocket.prototype.send = function (message) {
    WebSocket.prototype.send = send;
    send.call(this, message);
    queueMicrotask(() => {
      for (const until = Date.now() + 1000; Date.now() < until; );
      history.pushState({}, "", address);
      dispatchEvent(new PopStateEvent("popstate"));
    });
  };
}"""


def test_a_choice_that_crosses_a_move_leaves_the_url_true_to_the_page(page):
    page.goto("/position?corpus=demo-qa")
    expect(page.locator(".zoe-callout").first).to_contain_text("demo-qa")
    settle(page)
    page.evaluate(LEAVE_UNANSWERED, "/runs?corpus=demo-qa")
    pick(page, "Corpus", "demo-nli")
    expect(page.get_by_text("You have no runs yet.")).to_be_visible()
    expect(chosen_corpus(page)).to_have_value("demo-qa")
    expect(page).to_have_url("/runs?corpus=demo-qa")


PRESS_AGAIN_ON_LEAVING = """button => {
  history.pushState = (...entry) => {
    delete history.pushState;
    button.click();
    history.pushState(...entry);
  };
}"""


def test_a_second_click_just_as_the_browser_leaves_still_leads_on(page):
    page.goto("/lexical?corpus=demo-dialogues&word=like")
    button = page.get_by_role("button", name="Test and repair it")
    button.evaluate(PRESS_AGAIN_ON_LEAVING)
    steps = page.evaluate("history.length")
    button.click()
    expect(page.get_by_role("heading", name="Perturbations", exact=True)).to_be_visible()
    expect(page.get_by_label("Word", exact=True)).to_have_value("like")
    assert query(page)["word"] == ["like"]
    settle(page)
    assert page.evaluate("history.length") == steps + 1  # the old page never came back in between
