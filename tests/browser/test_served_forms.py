"""A served model on the Train and Move forms."""

import pytest
from playwright.sync_api import expect

import zoe
from benchmarks.chat_server import ChatServer
from tests.browser.actions import enter, press, settle
from tests.builders import wait_until
from zoe.jobs import queue
from zoe.store.library import own_runs

KEY = "sk-of-the-operator"


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with ChatServer() as server:
        yield server


def keys_of_finished_run(server, count):
    wait_until(lambda: len(own_runs()) == count)
    queue.wait(own_runs())
    assert own_runs()[-1].state == "done"
    return {call.headers.get("authorization") for call in server.calls}


def test_an_address_that_is_typed_into_the_train_form_gets_no_key(server, page):
    page.goto("/train?corpus=demo-qa")
    expect(page.get_by_text("Estimated time")).to_be_visible()
    expect(page.get_by_label("Server", exact=True)).to_have_count(0)
    enter(page, "Model", "openai:mine")
    expect(page.get_by_role("alert")).to_contain_text("Type it under Server")
    enter(page, "Server", server.url)
    expect(page.get_by_text(f"will go to 127.0.0.1:{server.port}")).to_be_visible()
    press(page, "Launch BASE")
    assert keys_of_finished_run(server, 1) == {None}


def test_a_shared_app_offers_only_its_operators_servers(server, app, page, tmp_path, monkeypatch, no_worker):
    (other,) = zoe.train("demo-qa", methods="base", model="openai:x", base_url="http://127.0.0.1:9/v1", detach=True)
    queue.cancel(other)
    app.stop()
    app.start("--allow", str(tmp_path), "--server", server.url)
    page.goto("/perturbations?corpus=demo-retrieval")
    expect(page.get_by_role("button", name="Move the evidence")).to_be_visible()
    page.get_by_role("button", name="Clear all").click()
    settle(page)
    enter(page, "Models or finished runs", "openai:mine")
    page.keyboard.press("Escape")
    enter(page, "Examples", 5)
    expect(page.get_by_text(f"will go to 127.0.0.1:{server.port}")).to_be_visible()
    press(page, "Move the evidence")
    assert keys_of_finished_run(server, 2) == {f"Bearer {KEY}"}

    page.goto(f"/train?clone={other.about.submission}")
    expect(page.get_by_role("alert")).to_contain_text(f"This app calls only {server.url}")
