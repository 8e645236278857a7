"""A table's rows, read by role."""

import ast
import json
import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from zoe.corpora.files.members import SPLIT_NAMES
from zoe.corpora.files.table import Table, TableRow, text_of

_LITERAL_END = re.compile(r"""(?s)(?:'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|\})(\s+(?=['"{]))?""")


@dataclass(frozen=True)
class MappedTable:
    table: Table
    columns: Mapping[str, str]  # by role


@dataclass(frozen=True, slots=True)
class MappedRow:
    source: MappedTable
    row: TableRow
    number: int  # among the table's rows, so that a title or an empty line changes no id

    def has(self, role: str) -> bool:
        return role in self.source.columns

    def cell(self, role: str) -> Any:
        return self.row.cells.get(self.source.columns[role]) if self.has(role) else None

    def text(self, role: str) -> str:
        return as_text(self.cell(role))

    def name(self, role: str) -> str | None:
        return self.text(role).strip() or None

    @property
    def split(self) -> str:
        named = (self.name("split") or self.source.table.split).lower()
        return SPLIT_NAMES.get(named, named)

    @property
    def id(self) -> str:
        return self.name("id") or f"{self.source.table.split}-{self.number}"

    @property
    def place(self) -> str:
        return f"{self.source.table.name}, {self.row.place}"


def rows_of(tables: Sequence[MappedTable]) -> Iterator[MappedRow]:
    for source in tables:
        rows = (row for row in source.table.read() if any(cell not in (None, "") for cell in row.cells.values()))
        yield from (MappedRow(source, row, number) for number, row in enumerate(rows, start=1))


def as_text(cell: Any) -> str:
    """With one kind of line end, whichever system saved the file."""
    return text_of(cell).replace("\r\n", "\n")


def as_list(cell: Any) -> list[Any] | None:
    """A list, also one that a spreadsheet holds as JSON or as pandas prints it."""
    if isinstance(cell, str) and cell.lstrip().startswith("["):
        for parse in (lambda text: json.loads(text, strict=False), _python_literal):
            try:
                with warnings.catch_warnings(action="ignore"):
                    cell = parse(cell.strip())
                break
            except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                continue
    return cell if isinstance(cell, list) else None


def _python_literal(text: str) -> Any:
    # NumPy prints its arrays without commas, and Python would join their strings into one.
    return ast.literal_eval(_LITERAL_END.sub(lambda match: match[0] + "," * bool(match[1]), text))


def split_at(text: str, separator: str) -> list[str]:
    """A rule such as `---` must stand alone, and so splits no Markdown table."""
    if not re.fullmatch(r"[-=#*]{3,}", separator):
        return text.split(separator)
    rule = re.escape(separator)
    return re.split(rf"(?m)^[ \t]*{rule}[ \t]*$" if "\n" in text else rf"\s{rule}\s", text)


def as_number(cell: Any) -> float | None:
    try:
        number = float(text_of(cell))
    except ValueError:
        return None
    return number if abs(number) < 2**53 else None


def in_turn_order(rows: list[MappedRow]) -> list[MappedRow]:
    """By the turn column where every row has a number or an ISO time there, else as they stand."""
    keys = [_turn_key(row) for row in rows]
    if None in keys:
        return rows
    return [row for _, row in sorted(zip(keys, rows, strict=True), key=lambda pair: pair[0] or 0)]


def _turn_key(row: MappedRow) -> float | None:
    if (number := as_number(row.cell("turn"))) is not None:
        return number
    try:
        return datetime.fromisoformat(row.text("turn").strip()).timestamp()
    except (ValueError, OverflowError, OSError):
        return None


def by_dialogue(rows: Iterator[MappedRow]) -> Iterator[tuple[str, list[MappedRow]]]:
    """Each dialogue's id and rows. Ids may start again in each table and split.

    A blank id continues the dialogue above, as under a merged cell.
    """
    dialogues: dict[tuple[str, str, str], list[MappedRow]] = {}
    table, split, name = "", "", ""
    for row in rows:
        if row.name("dialogue") or row.source.table.name != table:
            table, split, name = (
                row.source.table.name,
                row.split if row.name("split") else split,
                row.name("dialogue") or row.id,
            )
        dialogues.setdefault((table, split, name), []).append(row)
    return ((name, in_turn_order(turns)) for (*_, name), turns in dialogues.items())
