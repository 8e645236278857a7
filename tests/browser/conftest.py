import os
import shutil
import socket
import subprocess
import sys

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.builders import wait_until

PATIENCE_MS = 1000 * int(os.environ.get("ZOE_TEST_PATIENCE", 240))
# Nothing but loopback is reachable. Playwright's routing could do that too, but it turns the browser's cache off.
FLAGS = ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--disable-gpu"]


@pytest.fixture(scope="package")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if chromium is None:
        pytest.skip("needs Chromium or Chrome on the PATH")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=FLAGS)


class App:
    """`zoe app`, started cold and away from the checkout. `ZOE_TEST_PYTHON` names another installation's Python."""

    def __init__(self, folder):
        self.folder = folder
        with socket.socket() as free:
            free.bind(("127.0.0.1", 0))
            self.port = free.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"

    def start(self):
        with (self.folder / "server.log").open("ab") as log:
            command = [os.environ.get("ZOE_TEST_PYTHON", sys.executable), "-m", "zoe", "app", "--port", str(self.port)]
            self.process = subprocess.Popen(command, cwd=self.folder, stdout=log, stderr=log)
        wait_until(self.is_listening)

    def is_listening(self):
        assert self.process.poll() is None, self.log()
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def stop(self):
        self.process.kill()
        self.process.wait()

    def log(self):
        return (self.folder / "server.log").read_text()


@pytest.fixture
def app(browser, home, tmp_path, monkeypatch):
    monkeypatch.setenv("STREAMLIT_SERVER_HEADLESS", "true")
    app = App(tmp_path)
    app.start()
    yield app
    app.stop()
    assert "Traceback" not in app.log()


@pytest.fixture
def page(browser, app):
    """A tab that may talk to the app alone."""
    context = browser.new_context(base_url=app.url, viewport={"width": 1366, "height": 1000}, reduced_motion="reduce")
    context.set_default_timeout(PATIENCE_MS)
    asked = []
    context.on("request", lambda request: asked.append(request.url))
    yield context.new_page()
    context.close()
    assert [url for url in asked if not url.startswith((app.url, "blob:", "data:"))] == []
