"""A workbook without some rows. Those below move up, with all that belongs to them."""

import io
import re
import zipfile
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import Any

from zoe.corpora.files.members import Member
from zoe.corpora.files.table import SourceTable
from zoe.corpora.files.workbook import stored_cells
from zoe.corpora.writing.patches import Removal, RowPatches
from zoe.corpora.writing.workbooks import patched_workbook

_LAST_ROW = 1_048_576
_REFERENCE = re.compile(
    r""""[^"]*"|(?<![\w.$])(?:(?P<sheet>'(?:[^']|'')+'|[\w.]+)!)?"""
    r"(?P<left>\$?[A-Z]{1,3}\$?)(?P<top>\d+)(?:(?P<right>:\$?[A-Z]{1,3}\$?)(?P<bottom>\d+))?(?![\w(])"
)
# By a part of their files' names.
_FRAGILE = {
    "/charts/": "charts",
    "/drawings/drawing": "pictures or shapes",
    "/richData/": "pictures in cells",
    "/pivotTables/": "pivot tables",
    "/threadedComments/": "threads of comments",
    "/ctrlProps/": "controls",
}


def fragile_parts(member: Member) -> list[str]:
    """What the workbook has that loading and saving may lose, or leave at its old rows."""
    with member.open() as stream, zipfile.ZipFile(io.BytesIO(stream.read())) as book:
        names = book.namelist()
        sheets = (book.read(name) for name in names if "/worksheets/" in name)
        is_extended = any(b"<extLst" in sheet for sheet in sheets)
    found = [kind for part, kind in _FRAGILE.items() if any(part in name for name in names)]
    return [*found, "sparklines or newer rules for cells"] if is_extended else found


def workbook_of_values(content: bytes, tables: Sequence[tuple[SourceTable, RowPatches]]) -> bytes:
    """A formula that reads a removed row would break or change, so each gives way to its saved value."""
    from openpyxl import load_workbook

    content = patched_workbook(content, tables)
    book = load_workbook(io.BytesIO(content), data_only=True, rich_text=True)
    _empty_again(book, content)
    for table, rows in tables:
        sheet = book[str(table.layout.sheet)]
        removed = sorted(number for number, patch in rows.items() if isinstance(patch, Removal))
        if len(removed) == sum(1 for _ in table.read()):
            book.remove(sheet)
            book.active = next(index for index, other in enumerate(book) if other.sheet_state == "visible")
        elif removed:
            _RowCut(sheet, removed).apply()
    written = io.BytesIO()
    book.save(written)
    return written.getvalue()


def _empty_again(book: Any, content: bytes) -> None:
    """Loading writes a link's address into its cell where that is empty."""
    from openpyxl import load_workbook

    for sheet in book.worksheets:
        linked = (cell for cell in sheet._cells.values() if cell.hyperlink)
        if suspects := [cell for cell in linked if cell.value == (cell.hyperlink.target or cell.hyperlink.location)]:
            stored = load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            filled = {(row, column) for row, column, _ in stored_cells(stored, stored[sheet.title])}
            for cell in suspects:
                cell.value = cell.value if (cell.row, cell.column) in filled else ""  # None would lose the link


class _RowCut:
    def __init__(self, sheet: Any, removed: Sequence[int]) -> None:
        self._sheet, self._removed, self._gone = sheet, removed, set(removed)

    def apply(self) -> None:
        merged = self._unmerged()
        self._move_cells()
        for area in merged:
            self._sheet.merge_cells(area)
        self._move_rows()
        self._move_ranges()
        self._move_references()

    def _top(self, row: int) -> int:
        """Its new number, or that of the next row that stays."""
        return row - bisect_left(self._removed, row)

    def _bottom(self, row: int) -> int:
        return row if row == _LAST_ROW else row - bisect_right(self._removed, row)

    def _moved(self, formula: Any, *, is_local: bool = True) -> Any:
        """With its references to this sheet renumbered. Those without a sheet's name are such if `is_local`."""

        def renumbered(found: re.Match[str]) -> str:
            named = found["sheet"] and found["sheet"].strip("'").replace("''", "'")
            if not found["top"] or not (named == self._sheet.title if named else is_local):
                return found[0]
            top = self._top(int(found["top"]))
            end = f"{found['right']}{max(top, self._bottom(int(found['bottom'])))}" if found["right"] else ""
            return f"{formula[found.start() : found.start('top')]}{top}{end}"

        return formula and _REFERENCE.sub(renumbered, formula)

    def _remaining(self, areas: Any) -> str:
        staying = (area for area in areas if self._top(area.min_row) <= self._bottom(area.max_row))
        return " ".join(self._moved(area.coord) for area in staying)

    def _unmerged(self) -> list[str]:
        """Where to merge again. A merged cell's content goes to the first of its rows that stays."""
        sheet, areas = self._sheet, list(self._sheet.merged_cells.ranges)
        sheet.merged_cells.ranges = set()  # `unmerge_cells` would search them all, for each
        for area in areas:
            first, *_ = (sheet._cells.pop(place, None) for place in area.cells)
            first.row = next((row for row in range(area.min_row, area.max_row + 1) if row not in self._gone), 0)
            if first.row:
                sheet._cells[first.row, first.column] = first
        remaining = self._remaining(areas).split()
        return [area for area in remaining if len(set(area.split(":"))) > 1]

    def _move_cells(self) -> None:
        """In one pass over the stored cells. `delete_rows` would make up every empty one, for each row that goes."""
        cells = [cell for cell in self._sheet._cells.values() if cell.row not in self._gone]
        for cell in cells:
            cell.row = self._top(cell.row)
            if cell.hyperlink:
                cell.hyperlink.ref = cell.coordinate
        self._sheet._cells = {(cell.row, cell.column): cell for cell in cells}

    def _move_rows(self) -> None:
        sheet = self._sheet
        sizes = {self._top(row): size for row, size in sheet.row_dimensions.items() if row not in self._gone}
        sheet.row_dimensions.clear()
        for row, size in sizes.items():
            size.index = row
            sheet.row_dimensions[row] = size
        for page_break in sheet.row_breaks.brk:
            page_break.id = self._bottom(page_break.id)
        for picture in list(sheet._images):
            corners = [getattr(picture.anchor, name) for name in ("_from", "to") if hasattr(picture.anchor, name)]
            if corners and corners[0].row + 1 in self._gone:  # an anchor counts from 0
                sheet._images.remove(picture)
            for corner in corners:
                corner.row = self._top(corner.row + 1) - 1

    def _move_ranges(self) -> None:
        sheet, formats = self._sheet, self._sheet.conditional_formatting
        sheet.conditional_formatting = type(formats)()
        for formatted in formats:
            area = self._remaining(formatted.sqref)
            for rule in formatted.rules if area else ():
                rule.formula = [self._moved(formula) for formula in rule.formula]
                sheet.conditional_formatting.add(area, rule)
        for validation in sheet.data_validations.dataValidation:
            validation.sqref = self._remaining(validation.sqref)  # one without cells is not written
        tables = list(sheet.tables.values())
        filters = [sheet.auto_filter, *(table.autoFilter for table in tables)]
        sorts = [holder.sortState for holder in (*tables, *filters) if holder and holder.sortState]
        for ranged in filter(None, (*tables, *filters, *sorts, *(key for sort in sorts for key in sort.sortCondition))):
            ranged.ref = self._moved(ranged.ref)
        for column in (column for table in tables for column in table.tableColumns):
            column.calculatedColumnFormula = None
        if sheet.print_area:
            sheet.print_area = self._moved(sheet.print_area)

    def _move_references(self) -> None:
        book = self._sheet.parent
        for holder in (book, *book.worksheets):
            for name in holder.defined_names.values():
                name.value = self._moved(name.value, is_local=False)
        for sheet in book.worksheets:
            is_local = sheet is self._sheet
            for validation in sheet.data_validations.dataValidation:
                validation.formula1 = self._moved(validation.formula1, is_local=is_local)
                validation.formula2 = self._moved(validation.formula2, is_local=is_local)
            for link in (cell.hyperlink for cell in sheet._cells.values() if cell.hyperlink):
                if not link.target:
                    link.location = self._moved(link.location, is_local=is_local)
                elif link.target.startswith("#"):
                    link.target = self._moved(link.target, is_local=is_local)
