"""The app under a hand that doesn't keep to a script. Both tests find their controls on the page."""

import re
from random import Random

import pytest
from playwright.sync_api import expect

from benchmarks.walk import checks
from benchmarks.walk.diary import Diary
from benchmarks.walk.hand import Hand
from benchmarks.walk.scene import scene
from benchmarks.walk.stock import build_stock
from benchmarks.walk.tab import PATIENCE_MS, Tab, corpus_in, new_window, page_of
from benchmarks.walk.walker import Walker
from zoe.store.library import own_runs

pytestmark = pytest.mark.longest

# The last two can make a choice that the page refuses, and then a download says why it has no file.
CLICKS = ("chart", "pagination", "popover", "toggle", "select")
# Each page, with a corpus that fills it.
FULL_PAGES = [
    "?corpus=demo-dialogues",
    "corpora?corpus=my-pairs",
    "collection?corpus=demo-dialogues",
    "lexical?corpus=demo-dialogues",
    "order?corpus=demo-dialogues",
    "position?corpus=demo-qa",
    "choices?corpus=demo-choices",
    "pairs?corpus=demo-pairs",
    "openers?corpus=demo-instructions",
    "artifacts?corpus=demo-nli",
    "priming?corpus=demo-priming",
    "guideline?corpus=demo-dialogues",
    "perturbations?corpus=demo-dialogues",
    "model?corpus=demo-choices",
    "train?corpus=demo-qa",
    "runs?corpus=my-pairs",
    "compare?corpus=my-pairs",
]
# These offer other ways on: another advice, or a page that doesn't suit the corpus.
OTHER_PAGES = ["?corpus=demo-qa", "?corpus=demo-nli", "?corpus=demo-priming", "position?corpus=demo-priming"]


@pytest.fixture(scope="module")
def stock(browser, tiny_model, tmp_path_factory):
    return build_stock(tmp_path_factory.mktemp("stock"), tiny_model)


@pytest.fixture
def used_app(stock, tmp_path):
    with scene(stock, tmp_path) as app:
        yield app
        assert checks.log_faults(app.log.read()) == []


@pytest.fixture
def window(browser, used_app):
    with new_window(browser) as window:
        yield window


def test_a_short_random_walk_meets_no_fault(used_app, window, tmp_path):
    diary = Diary(tmp_path / "walk")
    Walker(used_app, window, diary, seed=0).walk(50)
    assert diary.faults == [], f"See {diary.folder}"
    assert len(diary.summary()["by_page"]) > 1


def test_every_button_leads_on_and_every_download_works_after_every_kind_of_click(used_app, window):
    visitor = Visitor(Tab(window), used_app.url)
    tests = {run.about.submission for run in own_runs() if run.about.kind.startswith("perturb")}
    for address in [*FULL_PAGES, *(f"perturbations?corpus=my-pairs&result={test}" for test in sorted(tests))]:
        visitor.open(address)
        for _ in visitor.each_tab():
            visitor.follow_every_button()
            visitor.save_everything_after_each_click()
    for address in OTHER_PAGES:
        visitor.open(address)
        visitor.follow_every_button()

    assert not visitor.faults, "\n".join(f"{fault} after {steps}" for fault, steps in visitor.faults.items())
    assert {page_of(link.href) for link in visitor.find("link")} == set(map(page_of, FULL_PAGES))
    assert visitor.saved == visitor.pressed
    assert ("lexical", "Test and repair it") in {(page, label) for page, _, label in visitor.followed}
    assert visitor.saved_after == visitor.answered == set(CLICKS)
    assert {"lexical", "guideline", "perturbations", "model", "train", "runs", "compare"} <= visitor.reached


class Visitor:
    def __init__(self, tab, url):
        self.tab, self.url, self.hand = tab, url, Hand(Random(0), [], reach_ms=PATIENCE_MS)
        self.followed, self.reached, self.answered = set(), set(), set()
        self.pressed, self.saved, self.saved_after = set(), set(), set()
        self.faults = {}  # each with the steps that led to it

    def open(self, address):
        self.tab.page.goto(f"{self.url}/{address}")
        self.address, self.corpus, self.steps = address, corpus_in(address), []
        self.check()

    def check(self, *, may_change_corpus=False):
        _, faults = checks.lasting_faults(self.tab, None if may_change_corpus else {self.corpus})
        self.note(faults)

    def note(self, faults):
        for fault in faults:
            self.faults.setdefault(fault, [self.address, *self.steps[-4:]])

    def find(self, kind):
        return [control for control in self.tab.controls() if control.kind == kind]

    def use(self, control):
        self.steps.append(self.hand.use(self.tab, control))
        self.check()

    def again(self, control):
        """The same control, on the page as it is now."""
        return next(now for now in self.find(control.kind) if (now.key, now.label) == (control.key, control.label))

    def each_tab(self):
        others = [tab for tab in self.find("tab") if not tab.is_open]
        yield
        for tab in others:
            self.use(self.again(tab))
            yield

    def follow_every_button(self):
        page = self.tab.name
        for button in self.find("button"):
            leads_on = button.leads_elsewhere or button.label.startswith(("Launch", "Run the"))
            name = (page, re.sub(r"\d{8}-.*", "", button.key), button.label)  # one launch's card stands for all
            if not leads_on or name in self.followed:
                continue
            self.followed.add(name)
            before, texts = self.tab.page.url, self.long_texts()
            self.steps.append(self.hand.use(self.tab, self.again(button)))
            self.tab.page.wait_for_function("before => location.href !== before", arg=before)
            self.check(may_change_corpus=button.label == "Clone")
            self.reached.add(self.tab.name)
            self.tab.page.go_back()
            self.check()
            for number, text in enumerate(texts):
                field = self.tab.page.locator("textarea").nth(number)
                expect(field, f"after {self.steps[-1]} and Back").to_have_value(text)

    def long_texts(self):
        return [field.input_value() for field in self.tab.page.locator("textarea").all()]

    def save_everything_after_each_click(self):
        while closed := [expander for expander in self.find("expander") if not expander.is_open]:
            self.use(closed[0])
        menus = self.find("popover")
        for kind in CLICKS:
            # A dismissed word is kept, and would take the ways on from later pages.
            controls = [control for control in self.find(kind) if "dismiss" not in control.label.lower()]
            if controls := [control for control in controls if not control.is_open]:
                before = self.tab.look().prose
                self.use(controls[0])
                if self.tab.look().prose != before:
                    self.answered.add(kind)
                self.save_all(after=kind, in_menu=False)
                menus = [menu for menu in menus if self.save_from(menu, after=kind)]

    def save_from(self, menu, after):
        """False if it has nothing to save."""
        still_there = [now for now in self.find("popover") if (now.key, now.label) == (menu.key, menu.label)]
        if still_there and not still_there[0].is_open:
            self.use(still_there[0])
        buttons = self.save_all(after, in_menu=True)
        self.tab.page.keyboard.press("Escape")
        return bool(buttons)

    def save_all(self, after, *, in_menu):
        buttons = [button for button in self.find("download") if button.in_overlay == in_menu]
        for button in buttons:
            self.steps.append(self.hand.use(self.tab, self.again(button)))
            outcome = checks.await_download(self.tab, button)
            names, faults = checks.take_downloads(self.tab)
            self.note([outcome] if isinstance(outcome, checks.Fault) else faults)
            self.pressed.add((self.tab.name, button.label))
            if names:
                self.saved.add((self.tab.name, button.label))
                self.saved_after.add(after)
        return buttons
