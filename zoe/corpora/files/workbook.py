"""Excel workbooks. Formulas give their saved values, and nothing is evaluated."""

import io
import warnings
import zipfile
from collections.abc import Iterator
from datetime import datetime, time
from typing import Any

from zoe.core.errors import InputError
from zoe.corpora.files import limits
from zoe.corpora.files.grid import NumberedRow, grid_table
from zoe.corpora.files.members import UNSPLIT, Member, check_size, split_in
from zoe.corpora.files.table import FileHints, Layout, SourceTable, text_of
from zoe.corpora.mapping.column_names import is_known, plain_name

Sheet = dict[int, dict[int, str]]  # the filled cells, by row and column


def read_workbook(member: Member, hints: FileHints) -> tuple[list[SourceTable], list[SourceTable]]:
    """The sheet that looks most like a corpus, with any that have its columns or a split's name; and the rest."""
    sheets = {title: sheet for title, sheet in _sheets(member).items() if sheet}
    if not sheets:
        raise InputError(f"{member.name} is empty.")
    if hints.header_row and any(hints.header_row in sheet for sheet in sheets.values()):
        # A page of notes need not reach that row. A split must, or it would go missing.
        sheets = {
            title: sheet for title, sheet in sheets.items() if hints.header_row in sheet or split_in(title) != UNSPLIT
        }
    tables = [_table(member, title, sheet, hints) for title, sheet in sheets.items()]
    best = max(tables, key=lambda table: (1 + sum(map(is_known, table.columns))) * sum(1 for _ in table.read()))
    names = set(map(plain_name, best.columns))

    def is_data(table: SourceTable) -> bool:
        shares_names = not hints.no_header and set(map(plain_name, table.columns)) == names
        return table is best or table.split != member.split or shares_names

    return [table for table in tables if is_data(table)], [table for table in tables if not is_data(table)]


def _table(member: Member, title: str, sheet: Sheet, hints: FileHints) -> SourceTable:
    """Without its empty columns, so that a stray cell far away widens it by one."""
    columns = tuple(sorted({column for cells in sheet.values() for column in cells}))
    check_size(member.name, len(sheet) * len(columns) * limits.BYTES_OF_A_VALUE, member.packed_size)

    def grid() -> Iterator[NumberedRow]:
        return ((number, [cells.get(column, "") for column in columns]) for number, cells in sheet.items())

    return grid_table(
        grid,
        hints,
        name=f"{member.name}, sheet {title}",
        layout=Layout(format="workbook", member=member, sheet=title, column_numbers=columns),
        split=member.split if split_in(title) == UNSPLIT else split_in(title),
        digest=f"{member.digest}/{title}",
        kind_of_file=f"sheet {title} of a workbook",
    )


def _sheets(member: Member) -> dict[str, Sheet]:
    from openpyxl import load_workbook

    member.require_fits_in_memory()
    with member.open() as stream:
        content = io.BytesIO(stream.read())
    try:
        size = sum(entry.file_size for entry in zipfile.ZipFile(content).infolist())
        check_size(member.name, size, member.packed_size, limits.MAX_BYTES_IN_MEMORY)
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which don't matter here
            workbook = load_workbook(content, read_only=True, data_only=True)
            return _filled_cells(member, workbook)
    except InputError:
        raise
    except Exception as error:  # a damaged workbook fails anywhere in zipfile, the XML parser or openpyxl
        raise InputError(f"{member.name} is not a workbook that can be read: {error}.") from None


def _filled_cells(member: Member, workbook: Any) -> dict[str, Sheet]:
    sheets: dict[str, Sheet] = {}
    size = 0
    for worksheet in workbook.worksheets:
        if worksheet.sheet_state != "visible":
            continue
        sheet = sheets[worksheet.title] = {}
        for row, column, value in stored_cells(workbook, worksheet):
            text = _text(value)
            size += len(text)  # a workbook stores a repeated text once
            check_size(member.name, size, member.packed_size, limits.MAX_BYTES_IN_MEMORY)
            if limits.is_too_long(text):
                raise limits.cell_too_large(f"{member.name}, sheet {worksheet.title}, row {row}")
            if text:
                sheet.setdefault(row, {})[column] = text
    return sheets


def stored_cells(workbook: Any, worksheet: Any) -> Iterator[tuple[int, int, Any]]:
    """Row, column and value. The public `iter_rows` drops rows that are stored out of order, and pads the rest."""
    from openpyxl.worksheet._reader import WorkSheetParser

    with worksheet._get_source() as source:
        parser = WorkSheetParser(
            source,
            worksheet._shared_strings,
            data_only=True,
            epoch=workbook.epoch,
            date_formats=workbook._date_formats,
            timedelta_formats=workbook._timedelta_formats,
        )
        for row, cells in parser.parse():
            yield from ((row, cell["column"], cell["value"]) for cell in cells if cell["value"] is not None)


def _text(value: Any) -> str:
    from openpyxl.utils.escape import unescape

    if isinstance(value, datetime) and value.time() == time():
        value = value.date()
    return text_of(unescape(value) if isinstance(value, str) else value)
