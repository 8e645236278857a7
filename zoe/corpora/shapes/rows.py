"""A table's rows, read by role."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from zoe.corpora.files.members import SPLIT_NAMES
from zoe.corpora.files.table import Table, TableRow, text_of
from zoe.corpora.shapes.literals import as_value


@dataclass(frozen=True)
class MappedTable:
    table: Table
    columns: Mapping[str, str]  # by role
    ignored: Sequence[str] = ()  # the columns that the person left out

    @property
    def free(self) -> list[str]:
        return [name for name in self.table.columns if name not in (*self.columns.values(), *self.ignored)]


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
    value = as_value(cell)
    return value if isinstance(value, list) else None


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
