"""A browser that is an answer behind still sends the inputs that the app has replaced. They must not count again."""

from contextlib import contextmanager

import pytest
from playwright.sync_api import expect
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from tests.browser.actions import click_bar, open_page, press, settle
from tests.builders import opinions, wait_until


@pytest.fixture
def answered_late(page):
    """The app's answer to what is done inside reaches the browser only after that has asked for a rerun."""
    sockets, held = [], None

    def relay(socket):
        sockets.append(socket)
        socket.connect_to_server().on_message(lambda sent: socket.send(sent) if held is None else held.append(sent))

    def runs_finished():
        page.wait_for_timeout(50)  # Playwright relays only while it is waiting
        messages = map(ForwardMsg.FromString, held)
        return sum(sent.HasField("script_finished") and not sent.script_finished for sent in messages)

    @contextmanager
    def holding():
        nonlocal held
        settle(page)
        held = []
        yield
        wait_until(lambda: runs_finished() == 1)
        page.get_by_role("heading", level=1).click()
        page.keyboard.press("r")
        wait_until(lambda: runs_finished() == 2)
        late, held = held, None
        for sent in late:
            sockets[-1].send(sent)
        settle(page)

    page.route_web_socket("**/stream", relay)
    return holding


def expect_corpus(page, name):
    open_page(page, "Position")
    expect(page.locator(".zoe-callout").first).to_contain_text(name)
    expect(page.get_by_role("combobox", name="Corpus")).to_have_value(name)


def test_the_picker_does_not_bring_the_last_corpus_back(page, answered_late):
    page.goto("/train?corpus=demo-dialogues")
    expect(page.get_by_role("button", name="Try demo-qa")).to_be_visible()
    with answered_late():
        press(page, "Try demo-qa")
    expect_corpus(page, "demo-qa")


def test_the_path_box_does_not_bring_the_last_file_back(page, answered_late, tmp_path):
    page.goto(f"/?corpus={opinions(tmp_path / 'a.csv')}")
    expect(page.get_by_label("Or give a path", exact=True)).to_be_visible()
    with answered_late():
        page.get_by_role("combobox", name="Corpus").fill("demo-nli")
        page.get_by_role("option", name="demo-nli", exact=True).click()
    expect_corpus(page, "demo-nli")


def test_a_chart_does_not_bring_back_a_mark_that_was_taken_off(page, answered_late, tagger):
    page.goto("/lexical?corpus=demo-dialogues")
    examples = page.get_by_role("combobox", name="Examples")
    click_bar(page, chart=1, trace=0, bar=2)
    expect(examples).to_have_value("First turn")
    with answered_late():
        click_bar(page, chart=0, trace=0, bar=0)
    open_page(page, "Runs")
    open_page(page, "Lexical priming")
    expect(examples).not_to_have_value("First turn")


def test_a_picker_that_loads_after_the_first_click_shows_the_links_corpus(page):
    """Streamlit sends an input's value once. An input that appears after the next run has only its default."""
    held = []
    page.route("**/Selectbox.*.js", lambda route: held.append(route))
    page.goto("/runs?corpus=demo-nli")
    settle(page)
    open_page(page, "Label artifacts")
    held[0].continue_()
    expect(page.get_by_role("combobox", name="Corpus")).to_have_value("demo-nli")
    open_page(page, "Runs")
    expect(page).to_have_url("/runs?corpus=demo-nli")
