"""CSV and TSV, with any of the usual separators."""

import csv
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import Any

from zoe.corpora.column_names import is_known
from zoe.corpora.files import limits
from zoe.corpora.files.hints import FileHints
from zoe.corpora.files.layout import Layout
from zoe.corpora.files.members import Member
from zoe.corpora.files.table import SAMPLE_ROWS, Table, filled, find_header, grid_table
from zoe.corpora.files.text_lines import lines_of
from zoe.errors import InputError

SEPARATORS = {",": "commas", "\t": "tabs", ";": "semicolons", "|": "bars"}

csv.field_size_limit(limits.MAX_RECORD_BYTES)


def read_delimited(member: Member, hints: FileHints) -> Table:
    separator = max(SEPARATORS, key=partial(_fit, member))
    dialect: dict[str, Any] = {"delimiter": separator, "strict": True}
    if _has_spaces_after(member, separator):
        dialect["skipinitialspace"] = True
    if _quotes_are_text(member, dialect):
        dialect["quoting"] = csv.QUOTE_NONE
    return grid_table(
        partial(_grid, member, dialect),
        hints,
        name=member.name,
        layout=Layout(format="delimited", member=member, dialect=dialect),
        split=member.split,
        digest=member.digest,
        kind_of_file=f"{member.encoding} text with {SEPARATORS[separator]}",
    )


def _grid(member: Member, dialect: dict[str, Any]) -> Iterator[tuple[int, list[str]]]:
    reader, line = csv.reader(lines_of(member), **dialect), 1
    try:
        for cells in reader:
            if not (line == 1 and cells and cells[0].lower().startswith("sep=")):  # Excel's hint
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        cause = "a cell is over the limit of 64 MB" if "limit" in str(error) else "a quoted cell is not closed properly"
        raise InputError(f"{member.name}, line {line}: {cause}.") from None


def _start(member: Member, separator: str) -> list[list[str]]:
    """The header and the rows after it, read leniently."""
    grid = _grid(member, {"delimiter": separator})
    rows = list(islice((cells for _, cells in grid if filled(cells)), SAMPLE_ROWS))
    return rows[find_header(rows) :] if rows else [[]]


def _fit(member: Member, separator: str) -> tuple[int, bool, float]:
    """How well a separator explains the file: by known column names, then by rows as wide as the header."""
    header, *rows = _start(member, separator)
    as_wide = sum(len(row) == len(header) for row in rows) / max(len(rows), 1)
    return sum(map(is_known, header)), len(header) > 1 and as_wide > 0.5, as_wide


def _has_spaces_after(member: Member, separator: str) -> bool:
    header = _start(member, separator)[0]
    return len(header) > 1 and all(name.startswith(" ") for name in header[1:])


def _quotes_are_text(member: Member, dialect: dict[str, Any]) -> bool:
    """GLUE's files don't escape quotes: each line is a whole row, and reading quotes fails or merges rows."""
    if dialect["delimiter"] != "\t":
        return False
    header, rows = _start(member, "\t")[0], 0
    widths = (len(cells) for _, cells in _grid(member, {**dialect, "quoting": csv.QUOTE_NONE}) if filled(cells))
    for width in widths:
        if rows and width != len(header):
            return False
        rows += width == len(header)
    with suppress(InputError):
        quoted = sum(len(cells) == len(header) for _, cells in _grid(member, dialect) if filled(cells))
        return len(header) > 1 and quoted < rows
    return True
