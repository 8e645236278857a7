"""Tables of objects, from JSON, Parquet or `datasets`."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

from zoe.corpora.column_names import plain_name
from zoe.corpora.files.table import Table, TableRow
from zoe.errors import InputError

_ROWS_SEARCHED_FOR_COLUMNS = 5000


def object_table(objects: Callable[[], Iterator[tuple[str, Any]]], **about: Any) -> Table:
    """A nested object's fields become columns such as `answers.text`. Keys that differ in case are one column."""
    columns: dict[str, str] = {}

    def read() -> Iterator[TableRow]:
        for place, item in objects():
            if isinstance(item, list):
                item = {"messages": item}
            if not isinstance(item, dict):
                raise InputError(f"{about['name']}, {place}: a record must be an object with named fields.")
            cells: dict[str, Any] = {}
            for key, value in _flattened(item):
                column = columns.setdefault(plain_name(key), key.strip())
                cells[key if column in cells else column] = value
            yield TableRow(place, cells)

    names = dict.fromkeys(name for row in islice(read(), _ROWS_SEARCHED_FOR_COLUMNS) for name in row.cells)
    return Table(columns=tuple(names), read=read, **about)


def _flattened(item: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in item.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value
