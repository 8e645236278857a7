"""A table from any source: named columns, and rows that can be read again."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from heapq import nsmallest
from itertools import islice
from operator import itemgetter
from pathlib import Path
from random import Random
from typing import Any, Literal, NamedTuple, TypeVar

from zoe.core.errors import InputError
from zoe.corpora.files.encodings import codec_named
from zoe.corpora.files.members import Member
from zoe.corpora.mapping.column_names import plain_name

SAMPLE_ROWS = 200

T = TypeVar("T")
KeyPath = tuple[str | int, ...]
Format = Literal["delimited", "workbook", "json_lines", "json", "parquet", "dataset", "frame"]
# How a JSON document holds its rows: a list of records, one record, or one of pandas' ways.
Orient = Literal["records", "single", "split", "index", "columns", "list"]

_ROWS_SEARCHED_FOR_COLUMNS = 5000
_MOST_LAYOUTS = 100
_OPTIONS = re.compile(r"(?:answer)?(?:options|choices)|targetscores|mc\dtargets")
_UNITS = {"json_lines": "line", "json": "record"}


@dataclass(frozen=True, kw_only=True)
class Layout:
    """Where a table lies in its source, so that a changed cell can be written back in place."""

    format: Format
    member: Member | None = None  # a data set or a frame has none
    dialect: Mapping[str, Any] = field(default_factory=dict)  # the arguments of `csv.reader`
    header_row: int | None = None  # as a row's number
    column_numbers: tuple[int, ...] = ()  # of each column in a grid, from 1
    sheet: str | None = None  # or the name of a data set's split
    dataset: str | Path | None = None  # a Hub id, or a folder from `save_to_disk`
    data: Any = field(default=None, repr=False, compare=False)  # the `Dataset` or the pandas frame
    records_path: KeyPath = ()  # from the top of a JSON document
    orient: Orient = "records"


class TableRow(NamedTuple):
    place: str  # "line 7" or "row 7"
    cells: dict[str, Any]
    number: int = 0  # of that line, row or record, from 1
    paths: Mapping[str, KeyPath] | None = None  # from an object to each column's cell
    item: Any = None  # that object, as parsed


class Lines(NamedTuple):
    """Of a file with one row a line, so that some can be parsed without the others. Each comes with its number."""

    read: Callable[[], Iterator[tuple[int, str]]]
    rows: Callable[[Iterable[tuple[int, str]]], Iterator[TableRow]]


@dataclass(frozen=True, kw_only=True)
class SourceTable:
    name: str
    split: str
    digest: str
    kind_of_file: str
    columns: tuple[str, ...]
    read: Callable[[], Iterator[TableRow]] = field(repr=False)
    layout: Layout = field(repr=False)
    header_may_be_record: bool = False  # the guessed header reads like the rows under it
    label_names: dict[str, Sequence[str]] = field(default_factory=dict)  # for columns that hold class numbers
    in_catalogue: bool = False  # it was opened by a catalogue name
    lines: Lines | None = field(default=None, repr=False)

    @cached_property
    def sample(self) -> list[TableRow]:
        return list(islice(self.read(), SAMPLE_ROWS))

    @cached_property
    def spread_sample(self) -> list[TableRow]:
        """From all over the table, since a file may join several that were made in different ways."""
        return list(self.lines.rows(spread(self.lines.read()))) if self.lines else spread(self.read())


def spread(items: Iterable[T]) -> list[T]:
    """As many as a sample has, drawn at random but always the same, in their order."""
    draw = Random(0).random
    drawn = nsmallest(SAMPLE_ROWS, ((draw(), index, item) for index, item in enumerate(items)))
    return [item for _, _, item in sorted(drawn, key=itemgetter(1))]


def text_of(cell: Any) -> str:
    """A cell as text. Only a missing cell is empty: `null`, `NA` and `007` stay as they are."""
    if type(cell) is str and cell.isascii():
        return cell
    if cell is None or cell != cell:  # the second finds NaN
        return ""
    if isinstance(cell, bool):
        return str(cell).lower()
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    text = str(cell)
    # JSON can spell half of a surrogate pair, which no tokenizer or file accepts.
    return text if text.isascii() else re.sub("[\ud800-\udfff]", "\ufffd", text)


def object_table(
    objects: Callable[..., Iterator[tuple[int, Any]]],
    *,
    name: str,
    layout: Layout,
    lines: Callable[[], Iterator[tuple[int, str]]] | None = None,
    **about: Any,
) -> SourceTable:
    """A nested object's fields become columns such as `answers.text`. Keys that differ in case are one column.

    With `lines`, `objects` takes some of them, and parses those.
    """
    columns: dict[str, str] = {}
    # Most rows have no nested object, and the keys of an earlier one.
    flat: dict[tuple[str, ...], dict[str, KeyPath]] = {}
    unit = _UNITS.get(layout.format, "row")

    def read() -> Iterator[TableRow]:
        return rows(objects(lines()) if lines else objects())

    def rows(items: Iterable[tuple[int, Any]]) -> Iterator[TableRow]:
        for number, item in items:
            place = f"{unit} {number}"
            if isinstance(item, list):
                yield TableRow(place, {"messages": item}, number, {"messages": ()}, item)
                continue
            if not isinstance(item, dict):
                raise InputError(f"{name}, {place}: a record must be an object with named fields.")
            if dict not in map(type, item.values()) and (known := flat.get(tuple(item))):
                yield TableRow(place, dict(zip(known, item.values(), strict=True)), number, known, item)
                continue
            cells: dict[str, Any] = {}
            paths: dict[str, KeyPath] = {}
            for path, value in _flattened(item):
                key = ".".join(path)
                column = columns.setdefault(plain_name(key), key.strip())
                if column in cells:
                    column = key
                cells[column], paths[column] = value, path
            if len(flat) < _MOST_LAYOUTS and list(paths.values()) == [(key,) for key in item]:
                flat[tuple(item)] = paths
            yield TableRow(place, cells, number, paths, item)

    names = dict.fromkeys(column for row in islice(read(), _ROWS_SEARCHED_FOR_COLUMNS) for column in row.cells)
    by_line = Lines(lines, lambda some: rows(objects(some))) if lines else None
    return SourceTable(name=name, columns=tuple(names), read=read, layout=layout, lines=by_line, **about)


def _flattened(item: dict[str, Any], above: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Any]]:
    for key, value in item.items():
        if isinstance(value, dict) and not _is_one_cell(key, value):
            yield from _flattened(value, (*above, key))
        else:
            yield (*above, key), value


def _is_one_cell(key: str, value: dict[str, Any]) -> bool:
    """A question's options, by their letters or with their scores. Their keys differ from row to row."""
    return bool(_OPTIONS.fullmatch(plain_name(key))) and {dict, list}.isdisjoint(map(type, value.values()))


@dataclass(frozen=True, kw_only=True)
class FileHints:
    encoding: str | None = None
    no_header: bool = False
    header_row: int | None = None  # a text file's line or a sheet's row, from 1

    def __post_init__(self) -> None:
        if self.encoding:
            codec_named(self.encoding)
        if self.header_row is not None and self.header_row < 1:
            raise InputError(f"The header's row is counted from 1, so it can't be {self.header_row}.")
        if self.header_row and self.no_header:
            raise InputError("A file can't have both no header and a row for its header. Give one of the two.")


NO_FILE_HINTS = FileHints()
