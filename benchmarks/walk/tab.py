"""A browser tab as the walker sees it: its controls, what it shows, and the files that it saved."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from playwright.sync_api import Browser, BrowserContext, Download, ElementHandle, Error, Page, sync_playwright

import zoe

PATIENCE_MS = 180_000
_QUIET_MS = 120
_FLAGS = ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--disable-gpu"]


@dataclass(frozen=True)
class Control:
    """`page.js` lists the kinds."""

    kind: str
    key: str
    label: str
    field: str  # an input's type
    href: str
    accepts: str  # an upload's suffixes
    leads_elsewhere: bool
    in_overlay: bool
    in_sidebar: bool
    is_open: bool
    index: int = -1

    @property
    def saves_a_file(self) -> bool:
        return self.kind in ("download", "image")

    @property
    def takes_a_path(self) -> bool:
        return self.kind == "type" and "path" in self.label.lower()


@dataclass(frozen=True)
class Look:
    url: str
    title: str
    lines: int  # of text, beside the sidebar
    prose: str
    exceptions: list[str]
    refusals: list[str]
    picked: str | None  # the sidebar's corpus


class Tab:
    def __init__(self, context: BrowserContext) -> None:
        self.page: Page = context.new_page()
        self.downloads: list[Download] = []
        self.page.on("download", lambda download: self.downloads.append(download))

    @property
    def name(self) -> str:
        return page_of(self.page.url)

    def settle(self) -> bool:
        """Wait until the server has answered and the page is drawn. False if that never happens."""
        script = "([quiet, patience]) => walk.settle(quiet, patience)"
        try:
            return bool(self.page.evaluate(script, [_QUIET_MS, PATIENCE_MS]))
        except Error:  # the document was replaced meanwhile
            self.page.wait_for_load_state()
            return bool(self.page.evaluate(script, [_QUIET_MS, PATIENCE_MS]))

    def controls(self) -> list[Control]:
        """Those that are visible and enabled. Each call outdates the last one's."""
        return [Control(**fields) for fields in self.page.evaluate("walk.controls()")]

    def element(self, control: Control) -> ElementHandle:
        element = self.page.evaluate_handle("index => walk.element(index)", control.index).as_element()
        assert element is not None
        return element

    def clicked(self) -> list[Control]:
        """The buttons that took a click since the last call."""
        return [Control(**fields) for fields in self.page.evaluate("walk.clicked()")]

    def look(self) -> Look:
        return Look(**self.page.evaluate("walk.look()"))


def page_of(url: str) -> str:
    return urlsplit(url).path.strip("/") or "overview"


def corpus_in(url: str) -> str | None:
    return parse_qs(urlsplit(url).query).get("corpus", [None])[-1]


@contextmanager
def chromium() -> Iterator[Browser]:
    if (
        program := next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    ) is None:
        raise zoe.InputError("The walk needs Chromium or Chrome on the PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=_FLAGS)


def new_window(browser: Browser) -> BrowserContext:
    context = browser.new_context(viewport={"width": 1280, "height": 900}, reduced_motion="reduce")
    context.set_default_timeout(PATIENCE_MS)
    context.add_init_script(path=Path(__file__).with_name("page.js"))
    return context
