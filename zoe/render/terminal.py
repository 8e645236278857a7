"""Printing. A corpus's text is never read as markup, and can't send codes to the terminal."""

import json
import sys
import time
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from zoe.core.finding import Finding
from zoe.core.wording import plain, without_tokens
from zoe.render.blocks import Block, Notes, Table, Verdict
from zoe.render.letters import printable
from zoe.render.views import blocks_of

_NOTED: set[str] = set()  # a plan's notes come again with its result
_progress_due = 0.0


def say(text: str = "") -> None:
    print(printable(plain(text), sys.stdout))


def warn(text: str) -> None:
    print(printable(without_tokens(plain(text)), sys.stderr), file=sys.stderr)


def show_progress(text: str) -> None:
    """On a terminal's one line, until it is empty. A log gets a line now and then."""
    global _progress_due
    if sys.stderr.isatty():
        print(f"\x1b[K{text}\r", end="", file=sys.stderr, flush=True)
    elif text and time.monotonic() >= _progress_due:
        _progress_due = time.monotonic() + 15
        warn(text)


def print_notes(notes: Iterable[str]) -> None:
    sys.stdout.flush()
    for note in (note for note in notes if note not in _NOTED):
        _NOTED.add(note)
        warn(f"Note: {note}")


def print_json(value: Any) -> None:
    print(json.dumps(value, indent=2, allow_nan=False))


def print_table(rows: Sequence[Mapping[str, object]]) -> None:
    table = RichTable(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for heading in rows[0] if rows else ():
        table.add_column(_cell(heading), overflow="fold")
    for row in rows:
        table.add_row(*map(_cell, row.values()))
    Console(width=None if sys.stdout.isatty() else 400).print(table)  # a pipe gets whole lines


def _cell(value: object) -> Text:
    """Letters are replaced before the columns are measured."""
    return Text(printable(plain(value), sys.stdout))


def print_facts(facts: Mapping[str, object]) -> None:
    width = max(map(len, facts))
    for name, value in facts.items():
        say(f"{name:<{width}}  {value}")


def print_finding(finding: Finding, as_json: bool) -> None:
    if as_json:
        print_json(finding.to_dict())
        print_notes(finding.warnings)
    else:
        print_blocks(blocks_of(finding))


def print_blocks(blocks: Sequence[Block]) -> None:
    """Charts and examples are left to the pages. What was checked, and the notes, come last."""
    scope: list[str] = []
    notes: list[str] = []
    for place, block in enumerate(blocks):
        match block:
            case Verdict():
                if place:
                    say()
                say(block.short_title)
                say(block.in_full)
                scope += block.scope
            case Notes(lines):
                notes += lines
            case Table(title, rows):
                say()
                if title:
                    say(title)
                print_table(rows[: block.shown])
                if block.rest:
                    say(block.rest)
    if scope:
        say()
    for line in scope:
        say(line)
    print_notes(notes)
