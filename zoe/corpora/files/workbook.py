"""Excel workbooks. Formulas give their saved values, and nothing is evaluated."""

import io
import warnings
import zipfile
from datetime import datetime, time
from functools import partial
from typing import Any

from zoe.corpora.column_names import is_known, plain_name
from zoe.corpora.files import limits
from zoe.corpora.files.hints import FileHints
from zoe.corpora.files.layout import Layout
from zoe.corpora.files.members import UNSPLIT, Member, check_size, split_in
from zoe.corpora.files.table import Table, filled, grid_table, text_of
from zoe.errors import InputError

Grid = list[tuple[int, list[str]]]


def read_workbook(member: Member, hints: FileHints) -> tuple[list[Table], list[Table]]:
    """The sheet that looks most like a corpus, with any that have its columns or a split's name; and the rest."""
    tables = [
        grid_table(
            partial(iter, grid),
            hints,
            layout=Layout(format="workbook", member=member, sheet=title),
            name=f"{member.name}, sheet {title}",
            split=member.split if split_in(title) == UNSPLIT else split_in(title),
            digest=f"{member.digest}/{title}",
            kind_of_file=f"sheet {title} of a workbook",
        )
        for title, grid in _sheets(member).items()
        if grid
    ]
    if not tables:
        raise InputError(f"{member.name} is empty.")
    best = max(tables, key=lambda table: (1 + sum(map(is_known, table.columns))) * sum(1 for _ in table.read()))
    names = set(map(plain_name, best.columns))
    used = [table for table in tables if table.split != member.split or set(map(plain_name, table.columns)) == names]
    return used, [table for table in tables if table not in used]


def _sheets(member: Member) -> dict[str, Grid]:
    from openpyxl import load_workbook

    member.require_fits_in_memory()
    with member.open() as stream:
        content = io.BytesIO(stream.read())
    try:
        size = sum(entry.file_size for entry in zipfile.ZipFile(content).infolist())
        check_size(member.name, size, member.packed_size, limits.MAX_BYTES_IN_MEMORY)
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which don't matter here
            workbook = load_workbook(content, read_only=True, data_only=True)
            return {sheet.title: _grid(sheet) for sheet in workbook.worksheets if sheet.sheet_state == "visible"}
    except InputError:
        raise
    except Exception as error:  # a damaged workbook fails anywhere in zipfile, the XML parser or openpyxl
        raise InputError(f"{member.name} is not a workbook that can be read: {error}.") from None


def _grid(sheet: Any) -> Grid:
    sheet.reset_dimensions()  # some programs save a wrong size
    rows = enumerate(sheet.iter_rows(values_only=True), start=1)
    grid = [(number, cells) for number, values in rows if filled(cells := [_text(value) for value in values])]
    width = max((len(cells) for _, cells in grid), default=0)
    return [(place, cells + [""] * (width - len(cells))) for place, cells in grid]


def _text(value: Any) -> str:
    from openpyxl.utils.escape import unescape

    if isinstance(value, datetime) and value.time() == time():
        value = value.date()
    return text_of(unescape(value) if isinstance(value, str) else value)
