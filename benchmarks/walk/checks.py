"""What must hold after every move."""

import re
import time
from collections.abc import Collection
from typing import NamedTuple

from typer.main import get_group

from benchmarks.walk.saved_files import flaw_of
from benchmarks.walk.tab import Control, Look, Tab, corpus_in
from zoe.cli import cli

_COMMAND = re.compile(rf"(?<![\w-])(--[a-z][a-z-]+|zoe ({'|'.join(get_group(cli).commands)})\b)")
_FRAME_LINES = 4  # the title, the menu with its arrow, and the line below them
_GRACE_SECONDS = 15  # for a busy machine, where a page can look finished before it is
_REFUSAL_SECONDS = 2  # the message may be about something else, and the file on its way


class Fault(NamedTuple):
    kind: str
    detail: str


class Refusal(NamedTuple):
    """A download that rightly gave no file, as when the page says that what was typed can't be used."""

    button: str
    reason: str


def page_faults(look: Look, corpora: Collection[str] | None) -> list[Fault]:
    """`corpora` are those that the page may show. None allows any."""
    faults = [Fault("traceback", exception) for exception in look.exceptions]
    if not faults and (not look.title or look.lines <= _FRAME_LINES or "Page not found" in look.prose):
        faults.append(Fault("blank page", f"{look.lines} lines of text"))
    for line in look.prose.splitlines():
        if not look.exceptions and _COMMAND.search(line):
            faults.append(Fault("flag on a page", line[:200]))
    shown = corpora_shown(look)
    if len(shown) > 1:
        faults.append(Fault("corpus changed", f"the sidebar has {look.picked}, and the URL {corpus_in(look.url)}"))
    elif corpora is not None and not shown <= set(corpora):
        faults.append(Fault("corpus changed", f"from {' or '.join(sorted(corpora))} to {shown.pop()}"))
    return faults


def corpora_shown(look: Look) -> set[str]:
    names = (name.strip().strip("\"'") for name in (look.picked, corpus_in(look.url)) if name)
    return set(filter(None, names))


def lasting_faults(tab: Tab, corpora: Collection[str] | None) -> tuple[Look, list[Fault]]:
    """Let the page settle. A blank page or a wrong corpus counts only if it stays."""
    deadline = None
    while tab.settle():
        look = tab.look()
        faults = page_faults(look, corpora)
        deadline = deadline or time.monotonic() + _GRACE_SECONDS
        may_pass = any(fault.kind in ("blank page", "corpus changed") for fault in faults)
        if not may_pass or time.monotonic() > deadline:
            return look, faults
    return tab.look(), [Fault("stuck page", "it never finished drawing")]


def log_faults(log: str) -> list[Fault]:
    """`log` is what the server wrote since the last move."""
    faults = []
    for traceback in log.split("Traceback (most recent call last)")[1:]:
        error = re.search(r"^[\w.]+(Error|Exception|Exit)\b.*", traceback, re.MULTILINE)
        faults.append(Fault("traceback in the log", error[0][:200] if error else traceback.strip()[-200:]))
    return faults


def await_download(tab: Tab, button: Control, *, may_vanish: bool = False) -> Fault | Refusal | None:
    """`may_vanish` is for a press on a page that was still changing, and may no longer have that button."""
    page, idle_since = tab.name, None
    while tab.settle() and not tab.downloads:
        look = tab.look()
        if "Failed to generate file" in look.prose:
            return Fault("failed download", f"{button.label}: Failed to generate file")
        is_there = any((control.kind, control.key) == (button.kind, button.key) for control in tab.controls())
        if may_vanish and not (is_there and tab.name == page):
            return Refusal(button.label, "the page had moved on")
        idle_since = idle_since or time.monotonic()
        if look.refusals and time.monotonic() - idle_since > _REFUSAL_SECONDS:
            return Refusal(button.label, look.refusals[-1][:200])
        if time.monotonic() - idle_since > 4 * _GRACE_SECONDS:
            return Fault("failed download", f"{button.label}: no file came")
    return None


def take_downloads(tab: Tab) -> tuple[list[str], list[Fault]]:
    """The names of the files that have arrived, and what is wrong with them."""
    names, faults = [], []
    while tab.downloads:
        download = tab.downloads.pop(0)
        names.append(download.suggested_filename)
        if flaw := download.failure() or flaw_of(download.suggested_filename, download.path().read_bytes()):
            faults.append(Fault("failed download", flaw))
        download.delete()
    return names, faults
