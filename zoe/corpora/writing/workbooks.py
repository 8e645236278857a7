"""Excel workbooks. Only the changed cells' XML is edited: loading and saving one would drop charts, images and more."""

import html
import io
import posixpath
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, groupby
from operator import itemgetter
from xml.etree.ElementTree import fromstring
from xml.sax.saxutils import escape

from zoe.core.errors import InputError
from zoe.corpora.files.table import SourceTable, text_of
from zoe.corpora.writing.archives import repacked_zip
from zoe.corpora.writing.patches import Patch, Replacement, RowPatches, text_edits
from zoe.text.edits import Edit, edited

_ATTRIBUTE = re.compile(r"""(?:[\w.-]+:)?([\w.-]+)\s*=\s*(["'])(.*?)\2""", re.DOTALL)
_PLACE = re.compile(r"""\sr\s*=\s*["'][^"']*["']""")
_NOTE = re.compile(
    r"""(?P<start><(?:\w+:)?(?:hyperlink|comment|threadedComment)\s(?:[^>]*?\s)?ref=["'])"""
    r"""(?P<column>[A-Z]+)(?P<row>\d+)(?=["'])"""
)
_NOTE_BOX = re.compile(r"(?P<start><\w+:Row>(?P<row>\d+)</\w+:Row>\s*<\w+:Column>)(?P<column>\d+)")
_NOTE_PARTS = ("comments", "threadedComment", "vmlDrawing")
_CellMoves = dict[tuple[int, int], int]  # a cell's new column, by its row and column
_LONGEST_CELL = 32_767
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f]|_(?=x[0-9A-Fa-f]{4}_)")


def _element(name: str) -> re.Pattern[str]:
    tag = rf"(?P<tag>(?P<prefix>(?:[\w.-]+:)?){name})"
    return re.compile(rf"<{tag}(?P<attributes>(?:\s[^>]*?)?)(?:/>|>(?P<inside>.*?)</(?P=tag)>)", re.DOTALL)


_ROW, _CELL, _VALUE, _FORMULA, _SHARED = map(_element, ["row", "c", "v", "f", "si"])
_TEXT = _element("(?:t|rPh)")  # a phonetic reading has a text of its own, which is not the cell's


def formula_cells(table: SourceTable) -> set[tuple[int, str]]:
    """By row and column. A new text there would take the formula's place."""
    sheet = _sheet_of(table)
    names = dict(zip(table.layout.column_numbers, table.columns, strict=True))
    cells = _cells(sheet) if _FORMULA.search(sheet) else ()
    return {(row, names[column]) for row, column, cell in cells if column in names and _FORMULA.search(cell[0])}


def merged_cells(table: SourceTable) -> list[tuple[str, range]]:
    """Each one's column and rows."""
    from openpyxl.worksheet.cell_range import CellRange

    names = dict(zip(table.layout.column_numbers, table.columns, strict=False))
    areas = (CellRange(_attributes(found)["ref"]) for found in _element("mergeCell").finditer(_sheet_of(table)))
    return [(names[area.min_col], range(area.min_row, area.max_row + 1)) for area in areas if area.min_col in names]


def _sheet_of(table: SourceTable) -> str:
    assert table.layout.member
    with table.layout.member.open() as stream, zipfile.ZipFile(io.BytesIO(stream.read())) as book:
        return book.read(_Parts(book).sheets[str(table.layout.sheet)]).decode()


def patched_workbook(content: bytes, tables: Sequence[tuple[SourceTable, RowPatches]]) -> bytes:
    with zipfile.ZipFile(io.BytesIO(content)) as book:
        parts = _Parts(book)
        strings = _SharedStrings(book.read(parts.strings).decode() if parts.strings else "")
        changed = {}
        for table, rows in tables:
            name = parts.sheets[str(table.layout.sheet)]
            changed[name] = _patched_sheet(book.read(name).decode(), table, rows, strings)
            if moved := _moved_cells(table, rows):
                changed[name] = _with_moved_notes(changed[name], moved)
                for part in (part for _, kind, part in _relations(book, name) if kind in _NOTE_PARTS):
                    changed[part] = _with_moved_notes(book.read(part).decode(errors="surrogateescape"), moved)
        if parts.strings and strings.added:
            changed[parts.strings] = strings.xml()
        if any(re.search(rb"<(\w+:)?f[\s>]", book.read(name)) for name in parts.sheets.values()):
            changed[parts.workbook] = _recalculating(book.read(parts.workbook).decode())
    return repacked_zip(content, {name: xml.encode(errors="surrogateescape") for name, xml in changed.items()})


def _moved_cells(table: SourceTable, rows: RowPatches) -> _CellMoves:
    numbers, moved = dict(zip(table.columns, table.layout.column_numbers, strict=False)), _CellMoves()
    for number, row in rows.items():
        patches = row.items() if isinstance(row, dict) else ()
        moves = {patch.source: name for name, patch in patches if isinstance(patch, Replacement) and patch.source}
        # A cell that is rewritten as it moves names no source, and goes to the place that was left.
        arrivals = set(moves.values())
        moves |= dict(zip(sorted(arrivals - moves.keys()), sorted(moves.keys() - arrivals), strict=False))
        moved |= {(number, numbers[old]): numbers[new] for old, new in moves.items()}
    return moved


def _with_moved_notes(xml: str, moved: _CellMoves) -> str:
    """Links and comments are stored apart from their cells, and so is the box that shows a comment."""
    from openpyxl.utils.cell import column_index_from_string, get_column_letter

    def of_note(found: re.Match[str]) -> str:
        column = moved.get((int(found["row"]), column_index_from_string(found["column"])))
        return f"{found['start']}{get_column_letter(column)}{found['row']}" if column else found[0]

    def of_box(found: re.Match[str]) -> str:
        column = moved.get((int(found["row"]) + 1, int(found["column"]) + 1))
        return f"{found['start']}{column - 1}" if column else found[0]

    return _NOTE_BOX.sub(of_box, _NOTE.sub(of_note, xml))


class _Parts:
    """The names of a workbook's files."""

    def __init__(self, book: zipfile.ZipFile) -> None:
        self.workbook = next(part for _, kind, part in _relations(book, "") if kind == "officeDocument")
        related = list(_relations(book, self.workbook))
        self.strings = next((part for _, kind, part in related if kind == "sharedStrings"), None)
        by_id = {name: part for name, _, part in related}
        sheets = map(_attributes, _element("sheet").finditer(book.read(self.workbook).decode()))
        self.sheets = {sheet["name"]: by_id[sheet["id"]] for sheet in sheets if sheet.get("id") in by_id}


def _relations(book: zipfile.ZipFile, part: str) -> Iterator[tuple[str, str, str]]:
    """The id, kind and name of each part that this one refers to."""
    folder, name = posixpath.split(part)
    path = posixpath.join(folder, "_rels", f"{name}.rels")
    listing = book.read(path).decode() if path in book.namelist() else ""
    for relation in map(_attributes, _element("Relationship").finditer(listing)):
        target = posixpath.normpath(posixpath.join(folder, relation["Target"])).lstrip("/")
        yield relation["Id"], relation["Type"].rpartition("/")[2], target


class _SharedStrings:
    """Other cells may share a text, so a changed one is added at the end."""

    def __init__(self, xml: str) -> None:
        self._xml, self._items = xml, list(_SHARED.finditer(xml))
        self.added: dict[str, int] = {}

    def patched(self, index: int, patch: Patch) -> int:
        item = _patched_runs(self._items[index][0], patch)
        return self.added.setdefault(item, len(self._items) + len(self.added))

    def xml(self) -> str:
        end, count = self._items[-1].end(), len(self._items) + len(self.added)
        start = re.sub(r'uniqueCount="\d+"', f'uniqueCount="{count}"', self._xml[:end], count=1)
        return start + "".join(self.added) + self._xml[end:]


def _attributes(element: re.Match[str]) -> dict[str, str]:
    return {name: html.unescape(value) for name, _, value in _ATTRIBUTE.findall(element["attributes"])}


def _cells(sheet: str) -> Iterator[tuple[int, int, re.Match[str]]]:
    """With the numbers of its row and column. Where the file gives neither, they count on."""
    from openpyxl.utils.cell import coordinate_to_tuple

    number = 0
    for row in _ROW.finditer(sheet):
        number, column = int(float(_attributes(row).get("r", number + 1))), 0
        for cell in _CELL.finditer(sheet, *row.span()):
            name = _attributes(cell).get("r")
            column = coordinate_to_tuple(name)[1] if name else column + 1
            yield number, column, cell


def _patched_sheet(sheet: str, table: SourceTable, rows: RowPatches, strings: _SharedStrings) -> str:
    patches = {
        (number, table.layout.column_numbers[table.columns.index(column)]): patch
        for number, row in rows.items()
        if isinstance(row, dict)
        for column, patch in row.items()
    }
    edits = [
        Edit(*cell.span("inside"), _patched_cell(cell, patches[number, column], strings))
        for number, column, cell in _cells(sheet)
        if (number, column) in patches and not isinstance(patches[number, column], Replacement)
    ]
    replaced: dict[int, dict[int, Replacement]] = defaultdict(dict)
    for (number, column), patch in patches.items():
        if isinstance(patch, Replacement):
            replaced[number][column] = patch
    sheet = edited(sheet, edits)
    return edited(sheet, _replacing_cells(sheet, table, replaced)) if replaced else sheet


def _replacing_cells(sheet: str, table: SourceTable, rows: Mapping[int, Mapping[int, Replacement]]) -> Iterator[Edit]:
    """Each row's cells are written anew, since an empty one has no element that could be edited."""
    from openpyxl.utils.cell import get_column_letter

    for number, found in groupby(_cells(sheet), key=itemgetter(0)):
        if number not in rows:
            continue
        old = {column: cell for _, column, cell in found}
        first, last = old[min(old)], old[max(old)]
        prefix, written = first["prefix"], []
        for column in sorted(old.keys() | rows[number].keys()):
            place, patch, cell = f'r="{get_column_letter(column)}{number}"', rows[number].get(column), old.get(column)
            if patch and patch.source is None:
                text = f'<{prefix}t xml:space="preserve">{_to_xml(text_of(patch.value))}</{prefix}t>'
                written.append(f'<{prefix}c {place} t="inlineStr"><{prefix}is>{text}</{prefix}is></{prefix}c>')
                continue
            if patch:
                cell = old.get(table.layout.column_numbers[table.columns.index(patch.source)])
            if cell:
                attributes = _PLACE.sub("", cell["attributes"])
                written.append(f"<{prefix}c {place}{attributes}>{cell['inside'] or ''}</{prefix}c>")
        yield Edit(first.start(), last.end(), "".join(written))


def _patched_cell(cell: re.Match[str], patch: Patch, strings: _SharedStrings) -> str:
    inside, kind = cell["inside"], _attributes(cell).get("t", "n")
    if _FORMULA.search(inside):
        return inside
    value = _VALUE.search(inside)
    if kind == "inlineStr" or value is None:
        return _patched_runs(inside, patch)
    if kind == "s":
        new = str(strings.patched(int(value["inside"]), patch))
    elif kind == "b":
        old = text_of(value["inside"] == "1")
        new = "1" if edited(old, text_edits(old, patch)) == text_of(True) else "0"
    else:
        old = text_of(float(value["inside"])) if kind == "n" else _from_xml(value["inside"])
        new = _to_xml(edited(old, text_edits(old, patch)))
    return edited(inside, [Edit(*value.span("inside"), new)])


def _patched_runs(xml: str, patch: Patch) -> str:
    """A text may be runs in several fonts. New words take the font of the run in which their edit starts."""
    runs = [run for run in _TEXT.finditer(xml) if run["inside"] and not run["tag"].endswith("rPh")]
    texts = [_from_xml(run["inside"]) for run in runs]
    whole = "".join(texts)
    edits = text_edits(whole, patch)
    if len(edited(whole, edits)) > _LONGEST_CELL:
        raise InputError(f"A repaired text is over the {_LONGEST_CELL:,} characters that a cell holds. Write .csv.")
    changes = []
    for run, text, start in zip(runs, texts, accumulate(map(len, texts), initial=0), strict=False):
        end = start + len(text)
        inside = []
        for edit in edits:
            starts_here = start <= edit.start < end or edit.start == end == len(whole)
            if starts_here or edit.start < start < edit.end:
                inside.append(Edit(max(edit.start - start, 0), edit.end - start, edit.text if starts_here else ""))
        if inside:
            new = edited(text, inside)
            attributes = run["attributes"] or (' xml:space="preserve"' if new != new.strip() else "")
            changes.append(Edit(*run.span(), f"<{run['tag']}{attributes}>{_to_xml(new)}</{run['tag']}>"))
    return edited(xml, changes)


def _from_xml(written: str) -> str:
    from openpyxl.utils.escape import unescape

    return text_of(unescape(fromstring(f"<t>{written}</t>").text or ""))


def _to_xml(text: str) -> str:
    written = escape(text, {"\r": "&#13;"})
    return _CONTROL.sub(lambda match: f"_x{ord(match[0]):04X}_", written)


def _recalculating(workbook: str) -> str:
    """The saved value of a formula that reads a changed text is out of date."""
    settings = _element("calcPr").search(workbook)
    if settings is None or "fullCalcOnLoad" in settings["attributes"]:
        return workbook
    place = settings.start("attributes")
    return edited(workbook, [Edit(place, place, ' fullCalcOnLoad="1"')])
