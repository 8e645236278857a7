"""Tables from the rows of a sheet or a delimited file, and which row names their columns, if any does."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from zoe.core.errors import InputError
from zoe.corpora.files.table import SAMPLE_ROWS, FileHints, Layout, SourceTable, TableRow
from zoe.corpora.mapping.column_names import is_known

NumberedRow = tuple[int, list[str]]

_LONGEST_USUAL_NAME = 20
_FEWEST_IN_A_QUESTION = 4  # cells: itself, two options and the answer
_ANSWER = re.compile(r"\s*\(?[A-Ja-j]\)?\s*")


def first_rows(rows: Iterator[NumberedRow], hints: FileHints) -> list[NumberedRow]:
    """A sample that starts at the header, or at the first record where there is none. Empty rows don't count."""
    wanted = ((number, cells) for number, cells in rows if number >= (hints.header_row or 1) and filled(cells))
    start = list(islice(wanted, SAMPLE_ROWS))
    if hints.no_header or hints.header_row or not start:
        return start
    grid = [cells for _, cells in start]
    first_question = _first_question(grid)
    return start[find_header(grid) if first_question is None else first_question :]


def _first_question(rows: Sequence[Sequence[str]]) -> int | None:
    """Where there is no header, as in MMLU: the first full row has an answer's letter, as those below it do."""
    cells = list(map(filled, rows))
    first = next((index for index, row in enumerate(cells[:30]) if len(row) >= _FEWEST_IN_A_QUESTION), None)
    if first is None or all(len(cell.strip()) == 1 for cell in cells[first]) or any(map(is_known, cells[first][:1])):
        return None
    if any(len(row) > 1 and any(map(is_known, row)) for row in cells[:first]):
        return None
    columns = [[row[-1] for row in cells[first:]]]
    if sum(bool(_ANSWER.fullmatch(cell)) for cell in cells[first]) == 1:  # a header has A, B and more
        places = (0, *range(_FEWEST_IN_A_QUESTION - 1, len(rows[first])))
        columns += [["".join(row[place : place + 1]) for row in rows[first:]] for place in places]
    for column in columns:
        if _ANSWER.fullmatch(column[0]) and sum(bool(_ANSWER.fullmatch(cell)) for cell in column) >= 0.8 * len(column):
            return first
    return None


def grid_table(
    grid: Callable[[], Iterator[NumberedRow]], hints: FileHints, *, name: str, layout: Layout, **about: Any
) -> SourceTable:
    unit = "row" if layout.format == "workbook" else "line"
    start = first_rows(grid(), hints)
    if hints.header_row and (not start or start[0][0] != hints.header_row):
        raise InputError(f"{name} has no column names in {unit} {hints.header_row}.")
    if not start:
        raise InputError(f"{name} is empty.")
    first, *below = (cells for _, cells in start)
    has_no_header = hints.no_header or (not hints.header_row and _first_question([first, *below]) == 0)
    header_row, header = (0, []) if has_no_header else start[0]
    last_above = header_row or start[0][0] - 1
    width = len(header) or max(len(first), Counter(map(len, [first, *below])).most_common(1)[0][0])
    numbers = layout.column_numbers or tuple(range(1, width + 1))
    columns = _column_names(header, numbers) if header else tuple(map(str, numbers))

    def read() -> Iterator[TableRow]:
        for number, cells in grid():
            # Files that were joined end to end repeat the header.
            if number <= last_above or not filled(cells) or cells == header:
                continue
            if filled(cells[width:]):
                expected = f"under a header of {width}" if header else f"where other rows have {width}"
                raise InputError(
                    f"{name}, {unit} {number}: {len(cells)} cells {expected}. "
                    "A cell that holds the separator needs quotes around it."
                )
            yield TableRow(f"{unit} {number}", dict(zip(columns, cells, strict=False)), number)

    return SourceTable(
        name=name,
        columns=columns,
        read=read,
        layout=replace(layout, header_row=header_row or None, column_numbers=numbers),
        header_may_be_record=bool(header) and not hints.header_row and reads_like_record(header, below),
        **about,
    )


def _column_names(header: Sequence[str], numbers: Sequence[int]) -> tuple[str, ...]:
    names: list[str] = []
    for number, cell in zip(numbers, header, strict=True):
        name = " ".join(cell.split()) or f"(column {number})"
        names.append(f"{name} ({number})" if name in names else name)
    return tuple(names)


def filled(cells: Iterable[str]) -> list[str]:
    return [cell for cell in cells if cell.strip()]


def find_header(rows: Sequence[Sequence[str]]) -> int:
    """Which of a grid's first rows names the columns. Titles and notes above it fill fewer cells."""
    widths = [len(filled(row)) for row in rows]
    if rows[0][1:] and widths[0] == len(filled(rows[0][1:])) == len(rows[0]) - 1:
        widths[0] += 1  # pandas and R give the index no name
    usual = Counter(widths).most_common(1)[0][0]
    candidates = [index for index, width in enumerate(widths[:30]) if 2 * width > usual or (width > 1 and index == 0)]
    known = {index: sum(map(is_known, rows[index])) for index in candidates}
    # Data may happen to look like a column's name, so one known name doesn't outweigh being the first full row.
    full = next((index for index in candidates if widths[index] >= usual), 0)
    named = next((index for index in candidates if known[index] and 2 * known[index] >= widths[index]), full)
    return named if named <= full or not known.get(full) else full


def reads_like_record(header: Sequence[str], rows: Sequence[Sequence[str]]) -> bool:
    """Whether more of its cells are like those under them than unlike."""
    names = [cell.strip() for cell in header]
    numbered = [str(number) for number in range(len(names) + 1)]
    if names in (numbered[:-1], numbered[1:]):  # as pandas names them
        return False
    votes = 0
    for index, name in enumerate(names):
        below = [cell.strip() for cell in filled(row[index] for row in rows if row != header and index < len(row))]
        if is_known(name) and name not in below:
            return False
        if len(re.findall(r"[^\W\d]{3,}", name)) > 1 and len(below) > 9 and set(map(_form, below)) == {"0"}:
            return False  # long names are like sentences, but no record has words among numbers
        if name and below:
            votes += _likeness(name, below)
    return votes > 0


def _likeness(name: str, below: list[str]) -> int:
    """1 where the name could be another of the column's cells, -1 where it could not, and 0 where nothing tells."""
    form, count = Counter(map(_form, below)).most_common(1)[0]
    if name in below:
        return 1
    if "0" in form and count > 0.8 * len(below):  # numbers, dates and ids
        return 1 if _form(name) == form else -1
    if 4 * len(set(below)) <= len(below):  # classes, of which it is none
        return -1
    if 2 * len(name) < min(map(len, below)):
        return -1
    is_sentence = len(name) > _LONGEST_USUAL_NAME and " " in name
    return int(is_sentence and max(map(len, below)) > _LONGEST_USUAL_NAME)


def _form(cell: str) -> str:
    return re.sub(r"-?\d+(\.\d+)?", "0", cell)
