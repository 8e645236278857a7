"""A table from any source: named columns, and rows that can be read again."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

from zoe.corpora.column_names import is_known
from zoe.corpora.files.hints import FileHints
from zoe.corpora.files.layout import KeyPath, Layout
from zoe.errors import InputError

SAMPLE_ROWS = 200

Grid = Callable[[], Iterator[tuple[int, list[str]]]]


class TableRow(NamedTuple):
    place: str  # "line 7" or "row 7"
    cells: dict[str, Any]
    number: int = 0  # of that line, row or record, from 1
    paths: Mapping[str, KeyPath] | None = None  # from an object to each column's cell
    item: Any = None  # that object, as parsed


@dataclass(frozen=True, kw_only=True)
class Table:
    name: str
    split: str
    digest: str
    kind_of_file: str
    columns: tuple[str, ...]
    read: Callable[[], Iterator[TableRow]] = field(repr=False)
    layout: Layout = field(repr=False)
    header_may_be_record: bool = False  # the guessed header reads like the rows under it
    label_names: dict[str, Sequence[str]] = field(default_factory=dict)  # for columns that hold class numbers

    @cached_property
    def sample(self) -> list[TableRow]:
        return list(islice(self.read(), SAMPLE_ROWS))


def text_of(cell: Any) -> str:
    """A cell as text. Only a missing cell is empty: `null`, `NA` and `007` stay as they are."""
    if cell is None or cell != cell:  # the second finds NaN
        return ""
    if isinstance(cell, bool):
        return str(cell).lower()
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    text = str(cell)
    # JSON can spell half of a surrogate pair, which no tokenizer or file accepts.
    return text if text.isascii() else re.sub("[\ud800-\udfff]", "\ufffd", text)


def filled(cells: Iterable[str]) -> list[str]:
    return [cell for cell in cells if cell.strip()]


def find_header(rows: Sequence[Sequence[str]]) -> int:
    """Which of a grid's first rows names the columns. Titles and notes above it fill fewer cells."""
    widths = [len(filled(row)) for row in rows]
    usual = Counter(widths).most_common(1)[0][0]
    candidates = [index for index, width in enumerate(widths[:30]) if 2 * width > usual or (width > 1 and index == 0)]
    known = {index: sum(map(is_known, rows[index])) for index in candidates}
    # Data may happen to look like a column's name, so one known name doesn't outweigh being the first full row.
    full = next((index for index in candidates if widths[index] >= usual), 0)
    named = next((index for index in candidates if known[index] and 2 * known[index] >= widths[index]), full)
    return named if named <= full or not known.get(full) else full


def grid_table(grid: Grid, hints: FileHints, *, name: str, layout: Layout, **about: Any) -> Table:
    """A table from a sheet or a delimited file, whose rows come with their numbers. Empty rows don't count."""
    unit = "row" if layout.format == "workbook" else "line"

    def rows() -> Iterator[tuple[int, list[str]]]:
        return ((number, cells) for number, cells in grid() if filled(cells))

    start = list(
        islice(((number, cells) for number, cells in rows() if number >= (hints.header_row or 0)), SAMPLE_ROWS)
    )
    if not start:
        raise InputError(f"{name} is empty.")
    if hints.no_header:
        header_row, header = 0, []
        columns = tuple(str(number + 1) for number in range(max(len(cells) for _, cells in start)))
    else:
        header_row, header = start[0 if hints.header_row else find_header([cells for _, cells in start])]
        columns = _column_names(header)

    def read() -> Iterator[TableRow]:
        for number, cells in rows():
            if number <= header_row:
                continue
            if filled(cells[len(columns) :]):
                raise InputError(
                    f"{name}, {unit} {number}: {len(cells)} cells under a header of {len(columns)}. "
                    "A cell that holds the separator needs quotes around it."
                )
            if cells != header:  # files that were joined end to end repeat it
                yield TableRow(f"{unit} {number}", dict(zip(columns, cells, strict=False)), number)

    return Table(name=name, columns=columns, read=read, layout=replace(layout, header_row=header_row or None), **about)


def _column_names(header: Sequence[str]) -> tuple[str, ...]:
    names: list[str] = []
    for number, cell in enumerate(header, start=1):
        name = " ".join(cell.split()) or f"(column {number})"
        names.append(f"{name} ({number})" if name in names else name)
    return tuple(names)
