"""Which row of a sheet or a delimited file names the columns, and whether any does."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from zoe.corpora.column_names import is_known

_LONGEST_USUAL_NAME = 20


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
