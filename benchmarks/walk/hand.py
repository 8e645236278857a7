"""What a person does with a control of each kind. Each action returns what it did, in words."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from random import Random

from playwright.sync_api import ElementHandle
from playwright.sync_api import TimeoutError as OutOfTime

from benchmarks.walk import samples
from benchmarks.walk.tab import Control, Tab

REACH_MS = 4000  # after that, a control counts as covered or gone
_FETCHES = re.compile(r"download|complete|fetch|install|\bget\b", re.IGNORECASE)


def fetches_a_corpus(control: Control, page: str) -> bool:
    """The catalogue's buttons are the only ones that would ask another host."""
    return control.kind == "button" and page == "corpora" and bool(_FETCHES.search(control.label))


class Hand:
    def __init__(self, random: Random, uploads: Sequence[Path], reach_ms: int = REACH_MS) -> None:
        self._random, self._uploads, self._reach_ms = random, uploads, reach_ms

    def use(self, tab: Tab, control: Control) -> str:
        """Raises Playwright's Error where the control can't be reached."""
        actions: dict[str, Callable[[Tab, Control], str]] = {
            "select": self._select,
            "corpus": self._select,
            "type": self.type,
            "slider": self._slide,
            "upload": self._upload,
            "chart": self._click_chart,
            "help": self._hover,
        }
        if not control.in_overlay and not (control.kind == "popover" and control.is_open):
            self._close_overlay(tab)
        return actions.get(control.kind, self.press)(tab, control)

    def press(self, tab: Tab, control: Control) -> str:
        tab.element(control).click(timeout=self._reach_ms)
        return f"press {control.label!r}"

    def double_click(self, tab: Tab, control: Control) -> str:
        if not control.in_overlay:
            self._close_overlay(tab)
        tab.element(control).dblclick(delay=self._random.choice((0, 30, 60)), timeout=self._reach_ms)
        return f"double-click {control.label!r}"

    def type(self, tab: Tab, control: Control, *, commit: bool = True) -> str:
        if control.field == "number":
            text = self._random.choice(samples.NUMBERS)
        elif control.takes_a_path and self._random.random() < 0.7:
            text = str(self._random.choice(self._uploads))
        elif control.field == "textarea" and self._random.random() < 0.5:
            text = self._random.choice(samples.PARAGRAPHS)
        else:
            text = self._some_text()
        tab.element(control).fill(text, timeout=self._reach_ms)
        if commit:
            enter = "Control+Enter" if control.field == "textarea" else "Enter"
            tab.page.keyboard.press(self._random.choice((enter, "Tab")))
        return f"type {text[:60]!r} into {control.label!r}"

    def pick(self, tab: Tab, control: Control, text: str) -> str:
        """Type into a list, and take what it then offers."""
        if not control.in_overlay:
            self._close_overlay(tab)
        field = tab.element(control)
        field.click(timeout=self._reach_ms)
        field.fill(text, timeout=self._reach_ms)
        tab.page.keyboard.press("Enter")
        self._close_list(tab)
        return f"enter {text[:60]!r} in {control.label!r}"

    def _select(self, tab: Tab, control: Control) -> str:
        field = tab.element(control)
        if "add" in (field.get_attribute("placeholder") or "") and self._random.random() < 0.25:
            return self.pick(tab, control, self._some_text())
        chosen = self._persist(lambda: self._take_an_option(tab, field))
        return f"choose {chosen[:60]!r} in {control.label!r}"

    def _take_an_option(self, tab: Tab, field: ElementHandle) -> str:
        field.scroll_into_view_if_needed(timeout=REACH_MS)
        tab.page.evaluate("() => new Promise(requestAnimationFrame)")  # a list closes when the page scrolls
        field.click(timeout=REACH_MS)
        options = tab.page.get_by_role("option")
        try:
            options.first.wait_for(timeout=REACH_MS)
            option = options.nth(int(self._random.random() * options.count()))
            chosen = option.inner_text(timeout=REACH_MS)
            option.click(timeout=REACH_MS)
        finally:
            self._close_list(tab)
        return chosen

    def _persist(self, attempt: Callable[[], str]) -> str:
        """For an action of several steps, which a page that moves can undo halfway."""
        for _ in range(self._reach_ms // REACH_MS - 1):
            with suppress(OutOfTime):
                return attempt()
        return attempt()

    def _slide(self, tab: Tab, control: Control) -> str:
        key = self._random.choice(("ArrowLeft", "ArrowRight", "Home", "End"))
        tab.element(control).press(key, timeout=self._reach_ms)
        tab.page.wait_for_timeout(250)  # Streamlit sends a slider's value after a pause
        return f"press {key} on {control.label!r}"

    def _upload(self, tab: Tab, control: Control) -> str:
        asked_for = [file for file in self._uploads if file.stem in control.label.lower()]
        accepted = [file for file in self._uploads if not control.accepts or file.suffix in control.accepts]
        file = self._random.choice(
            asked_for if asked_for and self._random.random() < 0.7 else accepted or self._uploads
        )
        tab.element(control).set_input_files(file, timeout=self._reach_ms)
        return f"upload {file.name} to {control.label!r}"

    def _click_chart(self, tab: Tab, control: Control) -> str:
        return self._persist(lambda: self._click_a_point(tab, control))

    def _click_a_point(self, tab: Tab, control: Control) -> str:
        chart, share = tab.element(control), self._random.random()
        x, y = chart.evaluate("(chart, share) => walk.point(chart, share)", share)
        tab.page.mouse.move(x, y, steps=2)
        with suppress(OutOfTime):  # Plotly takes a click only on a point that it has seen the mouse over
            chart.wait_for_selector(".hoverlayer > g", state="attached", timeout=1000)
        if not chart.evaluate("(chart, [x, y]) => chart.contains(document.elementFromPoint(x, y))", [x, y]):
            raise OutOfTime("The chart has moved.")
        tab.page.mouse.click(x, y)
        return f"click the chart {control.label!r}, {share:.0%} through its points"

    def _hover(self, tab: Tab, control: Control) -> str:
        tab.element(control).hover(timeout=self._reach_ms)
        with suppress(OutOfTime):
            tab.page.get_by_test_id("stTooltipContent").first.wait_for(timeout=1000)
        return f"hover over {control.label!r}"

    def _some_text(self) -> str:
        return self._random.choice(samples.ORDINARY_TEXTS if self._random.random() < 0.6 else samples.AWKWARD_TEXTS)

    def _close_overlay(self, tab: Tab) -> None:
        if tab.page.locator("[role=dialog], [data-testid=stTooltipContent]").count():
            tab.page.mouse.move(0, 0)
            tab.page.keyboard.press("Escape")

    def _close_list(self, tab: Tab) -> None:
        if tab.page.locator("input[role=combobox][aria-expanded=true]").count():
            tab.page.keyboard.press("Escape")
