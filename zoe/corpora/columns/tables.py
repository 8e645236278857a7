"""The tables behind a corpus, the names of their columns, and the cells of a few columns in every row."""

import re
from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from typing import Any

from zoe.corpora.columns.remembering import remembered
from zoe.corpora.corpus import Corpus
from zoe.corpora.files.json_file import open_json
from zoe.corpora.files.table import SourceTable, TableRow, text_of
from zoe.corpora.mapping.annotations import label_of
from zoe.corpora.mapping.column_names import plain_name
from zoe.corpora.mapping.rows import MappedTable, as_value, has_cells
from zoe.corpora.official import FORMATS
from zoe.corpora.official.wizard import conversation_table

_ROWS_SEARCHED_FOR_OBJECTS = 20


@dataclass
class CorpusTables:
    """Rows are counted through all the tables, as `MappedRow.index` is."""

    tables: Sequence[MappedTable]
    _cells: dict[str, list[str]] = field(default_factory=dict)  # by a column's name
    _starts: list[int] = field(default_factory=list)  # of each table
    _runs: list[int] = field(default_factory=list)  # where the rows of another dialogue begin
    _numbers: list[int] = field(default_factory=list)  # of each row's line

    @cached_property
    def names(self) -> list[str]:
        return distinct_names(name for source in self.tables for name in _names_in(source.table))

    def add_late_names(self) -> None:
        """A file of objects may gain a field far below the rows that gave it its columns."""
        tables = (source.table for source in self.tables if source.table.layout.format in ("json", "json_lines"))
        late = dict.fromkeys(name for table in tables for row in table.read() for name in row.cells)
        self.names = distinct_names([*self.names, *late])

    def with_role(self, role: str) -> str | None:
        return next((source.columns[role] for source in self.tables if role in source.columns), None)

    def cells(self, name: str) -> list[str]:
        self.scan([name])
        return self._cells[name]

    def cells_by_dialogue(self, name: str) -> list[str]:
        """A blank takes the first value among the rows of its dialogue that stand with it."""
        cells = self.cells(name)
        if not self._runs or all(cells):
            return cells
        filled = []
        for start, end in zip(self._runs, [*self._runs[1:], len(cells)], strict=True):
            first = next(filter(None, cells[start:end]), "")
            filled += [cell or first for cell in cells[start:end]]
        return filled

    def scan(self, names: Sequence[str]) -> None:
        """Going through the rows costs the most, so one pass serves several columns."""
        found: dict[str, list[str]] = {name: [] for name in names if name not in self._cells}
        if self._starts and not found:
            return
        starts, runs, numbers = [], [], list[int]()
        has_dialogues = self.with_role("dialogue") is not None
        for source in self.tables:
            starts.append(len(numbers))
            readers = [(CellReader(source.table, name), cells) for name, cells in found.items()]
            column, dialogue = source.columns.get("dialogue"), None
            for row in filter(has_cells, source.table.read()):
                if has_dialogues:
                    named = text_of(row.cells.get(column or "")).strip()
                    if named != dialogue or not named:
                        runs.append(len(numbers))
                    dialogue = named
                numbers.append(row.number)
                for reader, cells in readers:
                    cells.append(reader.text(row))
        self._starts, self._runs, self._numbers = starts, runs, numbers
        self._cells |= found

    def table_at(self, index: int) -> SourceTable:
        self.scan([])
        return self.tables[bisect_right(self._starts, index) - 1].table

    def index_at(self, place: str) -> int | None:
        """Of the row that a skipped record names."""
        self.scan([])
        name, number = _table_and_number(place)
        for source, start, end in zip(self.tables, self._starts, [*self._starts[1:], len(self._numbers)], strict=True):
            if source.table.name == name:
                index = bisect_right(self._numbers, number, start, end) - 1
                return index if index >= start and self._numbers[index] == number else None
        return None

    def cells_at(self, name: str, places: Collection[str]) -> Iterator[tuple[str, str]]:
        """For a few skipped records: of a file of lines, no other line is parsed."""
        by_table = groupby(sorted(map(_table_and_number, places)), key=lambda place: place[0])
        wanted = {table: {number for _, number in found} for table, found in by_table}
        for table in (source.table for source in self.tables if source.table.name in wanted):
            numbers, reader = wanted[table.name], CellReader(table, name)
            lines = table.lines
            rows = lines.rows(line for line in lines.read() if line[0] in numbers) if lines else table.read()
            yield from ((f"{table.name}, {row.place}", reader.text(row)) for row in rows if row.number in numbers)


class CellReader:
    """One column of one table, however that table spells its name."""

    def __init__(self, table: SourceTable, name: str) -> None:
        spelled = {plain_name(column): column for column in reversed(table.columns)}
        self._column = name if name in table.columns else spelled.get(plain_name(name), name)
        outer, _, self._key = name.rpartition(".")
        self._outer = None if self._column in table.columns else spelled.get(plain_name(outer))
        self._classes = {str(number): str(word) for number, word in enumerate(table.label_names.get(self._column, ()))}
        self._texts: dict[str, str] = {}  # so that a million rows share a few strings

    def cell(self, row: TableRow) -> Any:
        if self._outer is None:
            return row.cells.get(self._column)
        fields = as_value(row.cells.get(self._outer))
        return fields.get(self._key) if isinstance(fields, dict) else None

    def text(self, row: TableRow) -> str:
        cell = self.cell(row)
        saved = cell if isinstance(cell, str) else (label_of(cell) or "") if isinstance(cell, list) else text_of(cell)
        if (text := self._texts.get(saved)) is None:
            text = text_of(saved).strip()
            text = self._texts[saved] = self._classes.get(text, text)
        return text


@remembered
def source_of(corpus: Corpus) -> Corpus | None:
    """A kept corpus with its files. None where it was kept without them."""
    return corpus.with_files() if corpus.reopen else None


def with_files(corpus: Corpus) -> Corpus:
    return source_of(corpus) or corpus


@remembered
def tables_of(corpus: Corpus) -> CorpusTables:
    source = with_files(corpus)
    if source.format == FORMATS["wizard"].label:
        return CorpusTables([conversation_table(open_json(member)) for member in source.documents])
    return CorpusTables(source.tables)


def _names_in(table: SourceTable) -> Iterator[str]:
    """With the fields of an object that a cell spells out."""
    for column in table.columns:
        values = (as_value(row.cells.get(column)) for row in table.sample[:_ROWS_SEARCHED_FOR_OBJECTS])
        fields = [f"{column}.{key}" for value in values if isinstance(value, dict) for key in value]
        yield from fields or [column]


def distinct_names(names: Iterable[str]) -> list[str]:
    spellings: dict[str, str] = {}
    for name in names:
        spellings.setdefault(plain_name(name), name)
    return list(spellings.values())


def _table_and_number(place: str) -> tuple[str, int]:
    parts = re.fullmatch(r"(?s)(.*), \w+ (\d+)", place)
    return (parts[1], int(parts[2])) if parts else ("", 0)
