"""A table's rows, read by role."""

import ast
import json
import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from zoe.corpora.files.members import SPLIT_NAMES
from zoe.corpora.files.table import Table, TableRow, text_of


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
        for parse in (lambda text: json.loads(text, strict=False), ast.literal_eval):
            try:
                with warnings.catch_warnings(action="ignore"):
                    cell = parse(cell.strip())
                break
            except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                continue
    return cell if isinstance(cell, list) else None


def as_number(cell: Any) -> float | None:
    try:
        number = float(text_of(cell))
    except ValueError:
        return None
    return number if abs(number) < 2**53 else None


def in_turn_order(rows: list[MappedRow]) -> list[MappedRow]:
    """By the turn column where every row has a number there, else as they stand."""
    numbers = [as_number(row.cell("turn")) for row in rows]
    if None in numbers:
        return rows
    return [row for _, row in sorted(zip(numbers, rows, strict=True), key=lambda pair: pair[0] or 0)]


def by_dialogue(rows: Iterator[MappedRow]) -> dict[tuple[str, str], list[MappedRow]]:
    """Rows by their table and dialogue. A blank id continues the dialogue above, as under a merged cell."""
    dialogues: dict[tuple[str, str], list[MappedRow]] = {}
    current = ("", "")
    for row in rows:
        if row.name("dialogue") or row.source.table.name != current[0]:
            current = (row.source.table.name, row.name("dialogue") or row.id)
        dialogues.setdefault(current, []).append(row)
    return {key: in_turn_order(turns) for key, turns in dialogues.items()}
