"""The walk: choose a move, make it, check the page, and go on."""

import os
import re
from collections import Counter
from contextlib import suppress
from random import Random

from playwright.sync_api import BrowserContext, Error

from benchmarks.walk import checks
from benchmarks.walk.checks import Fault, Refusal
from benchmarks.walk.diary import Diary
from benchmarks.walk.hand import Hand, fetches_a_corpus
from benchmarks.walk.scene import Scene
from benchmarks.walk.tab import Control, Tab, corpus_in, page_of
from zoe.corpora.catalogue import catalogue
from zoe.corpora.kept.imports import import_names

# How often each move is chosen, among those that the page allows.
WEIGHTS = {
    "link": 10, "button": 18, "double-click": 4, "download": 8, "image": 1, "chart": 9, "pagination": 4,
    "toggle": 7, "tab": 4, "expander": 5, "popover": 4, "select": 6, "corpus": 5, "slider": 1, "help": 1,
    "adjust": 2, "type": 7, "type and press": 6, "upload": 9, "reload": 2, "back": 3, "forward": 2, "other tab": 2,
}  # fmt: skip
_NEEDS = {"double-click": "button", "type and press": "type"}
_ASKS_FOR_A_CORPUS = re.compile(r"(Open|Try|Keep|Remove|Clone|Audit it|Back to this file|.* on the copy)\b")
_HURRIED_SHARE = 0.2
_RESTOCK_EVERY = 100


def _edits_a_files_columns(url: str) -> bool:
    """A change there keeps the file under a name, which becomes the corpus."""
    return "columns=true" in url and os.path.isabs(corpus_in(url) or "")


class Visit:
    """A tab, and what the walker expects of it."""

    def __init__(self, tab: Tab, corpora: set[str] | None) -> None:
        self.tab = tab
        self.corpora = corpora  # those that it may show
        self.open_looks = 0  # for so many more looks, it may show any other
        self.is_settled = False
        self.files_due = 0
        self.known_faults: list[Fault] = []  # one that stays on the page counts once

    def ask_for_a_corpus(self) -> None:
        self.open_looks = 2  # on a busy machine, the first may come before the answer

    def faults(self) -> list[Fault]:
        look, faults = checks.lasting_faults(self.tab, None if self.open_looks else self.corpora)
        shown = checks.corpora_shown(look)
        has_changed = bool(shown) and shown != self.corpora
        self.open_looks = 0 if has_changed else max(0, self.open_looks - 1)
        self.corpora, self.is_settled = shown or self.corpora, True
        new = [fault for fault in faults if fault not in self.known_faults]
        self.known_faults = faults
        return new


class Walker:
    def __init__(self, scene: Scene, window: BrowserContext, diary: Diary, seed: int) -> None:
        self._scene, self._window, self._diary, self._random = scene, window, diary, Random(seed)
        self._hand = Hand(self._random, sorted(scene.stock.uploads.iterdir()))
        self._uses = Counter[tuple[str, str, str]]()
        self._strangers: list[str] = []
        window.on("request", lambda request: self._note_request(request.url))
        start = self._random.choice(self._usable_corpora())
        self._visits = [Visit(Tab(window), {start})]  # the first is in front
        self._visits[0].tab.page.goto(f"{scene.url}/?corpus={start}")

    def walk(self, moves: int) -> None:
        self._check()
        while self._diary.moves < moves:
            self._scene.active.ensure()
            if self._move() and self._diary.moves % _RESTOCK_EVERY == 0:
                self._scene.stock.fill(self._scene.home)
        self._check()

    def _move(self) -> bool:
        """False if the chosen control went away before it could be used."""
        visit = self._visits[0]
        page, was_settled = visit.tab.name, visit.is_settled
        controls = [control for control in visit.tab.controls() if not fetches_a_corpus(control, page)]
        kind = self._choose_kind(controls)
        is_hurried = self._random.random() < _HURRIED_SHARE and kind not in ("reload", "other tab")
        visit.is_settled, words = False, None
        with suppress(Error):
            words = self._make(kind, controls)
        if words:
            self._diary.note_move(kind, page, words, is_hurried=is_hurried)
        faults = self._follow_clicks(self._visits[0], was_settled=was_settled and kind != "type and press")
        if is_hurried and words and not faults:
            self._visits[0].tab.page.wait_for_timeout(self._random.choice((0, 50, 200)))
        else:
            self._check(faults)
        return bool(words)

    def _choose_kind(self, controls: list[Control]) -> str:
        possible = {control.kind for control in controls} | {"reload", "other tab"}
        possible |= {kind for kind in ("back", "forward") if self._history_entry(kind)}
        in_overlay = {control.kind for control in controls if control.in_overlay}
        kinds = [kind for kind in WEIGHTS if _NEEDS.get(kind, kind) in possible]
        weights = {kind: WEIGHTS[kind] * (4.0 if _NEEDS.get(kind, kind) in in_overlay else 1.0) for kind in kinds}
        if "link" in weights:  # leave sooner where the walk has been much
            moves = self._diary.moves_by_page
            usual = moves.total() / max(1, len(moves))
            weights["link"] *= ((1 + moves[self._visits[0].tab.name]) / (1 + usual)) ** 2
        return self._random.choices(kinds, list(weights.values()))[0]

    def _choose_control(self, controls: list[Control], kind: str) -> Control:
        """Rather one that has been used little, so that a long list or a rich page doesn't crowd out the rest."""
        fitting = [control for control in controls if control.kind == kind]
        if kind == "link":
            weights = [1 / (1 + self._diary.moves_by_page[page_of(link.href)]) ** 3 for link in fitting]
            return self._random.choices(fitting, weights)[0]
        fitting = [control for control in fitting if control.in_overlay] or fitting
        page = self._visits[0].tab.name
        names = [(page, control.kind, control.label) for control in fitting]
        weights = [1 / names.count(name) / (1 + self._uses[name]) ** 2 for name in names]
        (chosen,) = self._random.choices(range(len(fitting)), weights)
        self._uses[names[chosen]] += 1
        return fitting[chosen]

    def _make(self, kind: str, controls: list[Control]) -> str:
        visit = self._visits[0]
        if kind == "reload":
            visit.tab.page.reload(wait_until="domcontentloaded")
            return kind
        if kind in ("back", "forward"):
            return self._travel(kind)
        if kind == "other tab":
            return self._change_tabs()
        control = self._choose_control(controls, _NEEDS.get(kind, kind))
        if kind in ("corpus", "upload") or control.takes_a_path or _edits_a_files_columns(visit.tab.page.url):
            visit.ask_for_a_corpus()
        if kind == "corpus" and self._random.random() < 0.8:  # most of the catalogue is not on this machine
            return self._hand.pick(visit.tab, control, self._random.choice(self._usable_corpora()))
        if kind == "double-click":
            return self._hand.double_click(visit.tab, control)
        if kind == "type and press":
            return self._type_and_press(control, controls)
        return self._hand.use(visit.tab, control)

    def _type_and_press(self, field: Control, controls: list[Control]) -> str:
        tab = self._visits[0].tab
        typed = self._hand.type(tab, field, commit=False)
        beside = [control for control in controls if control.in_overlay == field.in_overlay]
        buttons = [control for control in beside if control.kind in ("button", "download")]
        nearest = sorted(buttons, key=lambda button: abs(button.index - field.index))[:3]
        with suppress(Error):
            if nearest:
                return f"{typed}, and at once {self._hand.use(tab, self._random.choice(nearest))}"
        tab.page.keyboard.press("Tab")
        return typed

    def _history_entry(self, direction: str) -> str | None:
        script = "step => navigation.entries()[navigation.currentEntry.index + step]?.url"
        url: str | None = self._visits[0].tab.page.evaluate(script, -1 if direction == "back" else 1)
        return url

    def _travel(self, direction: str) -> str:
        visit, url = self._visits[0], self._history_entry(direction) or ""
        if visit.corpora and (corpus := corpus_in(url)):
            visit.corpora = visit.corpora | {corpus.strip().strip("\"'")}
        else:
            visit.ask_for_a_corpus()
        (visit.tab.page.go_back if direction == "back" else visit.tab.page.go_forward)(wait_until="commit")
        return f"{direction} to {url.removeprefix(self._scene.url)}"

    def _change_tabs(self) -> str:
        self._check()
        front = self._visits[0]
        if len(self._visits) == 1:
            second = Visit(Tab(self._window), front.corpora)
            second.open_looks = front.open_looks
            self._visits.insert(0, second)
            second.tab.page.goto(front.tab.page.url, wait_until="domcontentloaded")
            return "open this address in a second tab"
        self._visits.reverse()
        self._visits[0].tab.page.bring_to_front()
        if self._random.random() < 0.3:
            self._visits.pop().tab.page.close()
            return "close this tab"
        return "change to the other tab"

    def _follow_clicks(self, visit: Visit, *, was_settled: bool) -> list[Fault]:
        clicked = visit.tab.clicked()
        if any(button.kind == "button" and _ASKS_FOR_A_CORPUS.match(button.label) for button in clicked):
            visit.ask_for_a_corpus()
        saving = [button for button in clicked if button.saves_a_file]
        visit.files_due += len(saving)
        if not saving:
            return []
        outcome = checks.await_download(visit.tab, saving[0], may_vanish=not was_settled or len(clicked) > 1)
        if isinstance(outcome, Refusal):
            self._diary.note_refusal(outcome)
        return [outcome] if isinstance(outcome, Fault) else self._file_faults(visit)

    def _file_faults(self, visit: Visit) -> list[Fault]:
        names, faults = checks.take_downloads(visit.tab)
        self._diary.note_downloads(names)
        if len(names) > visit.files_due:
            faults.append(Fault("unasked download", names[-1]))
        visit.files_due = max(0, visit.files_due - len(names))
        return faults

    def _check(self, earlier: list[Fault] | None = None) -> None:
        visit = self._visits[0]
        faults = [*(earlier or ()), *visit.faults(), *self._file_faults(visit)]
        log = self._scene.log.read()
        faults += checks.log_faults(log)
        while self._strangers:
            faults.append(Fault("another host", self._strangers.pop()))
        if faults:
            self._diary.note_faults(faults, visit.tab, log)
        if any(fault.kind in ("blank page", "stuck page") for fault in faults):
            visit.tab.page.reload()
            visit.tab.settle()

    def _note_request(self, url: str) -> None:
        if not url.startswith((f"{self._scene.url}/", "blob:", "data:")):
            self._strangers.append(url)

    def _usable_corpora(self) -> list[str]:
        return [*(name for name, entry in catalogue().items() if entry.synthetic), *import_names()]
