"""Which of a table's other columns depend on the order of the options, as a sample of its rows shows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from zoe.corpora.files.table import text_of
from zoe.corpora.mapping.clues import most
from zoe.corpora.mapping.column_names import plain_name
from zoe.corpora.mapping.rows import as_list, as_value
from zoe.corpora.shapes.choices import names
from zoe.corpora.shapes.choices.keys import AnswerStyle, Labels, Options, answer_in, flagged_in, key_in
from zoe.corpora.shapes.choices.layouts import Cells, are_in_a_row, keys_in_order

_POINTS = re.compile(
    r"answer|^ans|label|gold|correct|pred|choice|option|^key|target|respon|select|guess|pick|vote|cop$"
)
_COUNTS = re.compile(r"^(?:num|n)(?:of)?(?:answer|option|choice|correct|label|vote)|count|total|len|score|conf|^is")
_FOR_EACH = re.compile(
    r"score|prob|logit|likel|option|choice|ending|expla|feedback|rational|label|correct|weight|transl|distr|type|source"
)
_NEARLY_ALL = 0.95
_FEWEST_TO_AGREE = 8


class SampledQuestion(NamedTuple):
    cells: Cells
    options: Options
    labels: Labels
    answer: int


@dataclass
class OptionFollowers:
    pointers: dict[str, AnswerStyle] = field(default_factory=dict)  # another answer, or a prediction
    lists: list[str] = field(default_factory=list)  # with a value for each option, also by its label
    sets: list[list[str]] = field(default_factory=list)  # of columns, one for each option
    texts: list[str] = field(default_factory=list)
    unclear: list[str] = field(default_factory=list)  # which stay as they are

    @property
    def columns(self) -> list[str]:
        return [*self.pointers, *self.lists, *(column for columns in self.sets for column in columns)]


def followers_in(free: Sequence[str], sample: Sequence[SampledQuestion]) -> OptionFollowers:
    found = OptionFollowers()
    size = max((len(row.options) for row in sample), default=0)
    for stem, columns in names.counted_sets(free).items():
        are_lettered = (names.counted(columns[0]) or ("", ""))[1] == "a"
        are_votes = most([re.fullmatch("[A-Za-z]", text_of(row.cells.get(columns[0]))) for row in sample])
        if len(columns) == size and not are_votes and (_FOR_EACH.search(stem) or (are_lettered and size > 2)):
            found.sets.append(columns)
    for column in [column for column in free if column not in found.columns]:
        rows = [row for row in sample if text_of(row.cells.get(column)).strip()]
        if rows and most([_size(row.cells[column]) == len(row.options) for row in rows], _NEARLY_ALL):
            _add_list(found, column, rows)
        elif rows and (style := _pointing(column, rows)):
            found.pointers[column] = style
        else:
            found.texts.append(column)
            if rows and _may_point(column) and all(_is_a_place(row.cells[column], len(row.options)) for row in rows):
                found.unclear.append(column)
    return found


def _size(cell: Any) -> int | None:
    value = as_value(cell)
    is_by_label = isinstance(value, dict) and all(len(str(key)) < 3 for key in value) and keys_in_order(value)
    return len(value) if isinstance(value, list) or is_by_label else None


def _add_list(found: OptionFollowers, column: str, rows: Sequence[SampledQuestion]) -> None:
    if any(isinstance(as_value(row.cells[column]), dict) for row in rows):
        found.lists.append(column)
        return
    lists = [as_list(row.cells[column]) or [] for row in rows]
    marks = [tuple(text_of(item).strip("().").upper() for item in items) for items in lists]
    if all(map(are_in_a_row, marks)):  # the slots' own labels
        return
    if most([flagged_in(items) == (row.answer,) for items, row in zip(lists, rows, strict=True)], _NEARLY_ALL):
        found.lists.append(column)
    elif all(len(mark) == 1 and mark.isalpha() for row in marks for mark in row) and _may_point(column):
        found.pointers[column] = AnswerStyle()  # as many votes as there are options
    elif len(set(map(len, lists))) > 1 or _FOR_EACH.search(plain_name(column)):
        found.lists.append(column)
    else:
        found.texts.append(column)
        found.unclear.append(column)


def _may_point(column: str) -> bool:
    name = plain_name(column)
    return bool(_POINTS.search(name)) and not _COUNTS.search(name)


def _is_a_place(cell: Any, count: int) -> bool:
    return text_of(cell).isdecimal() and len(text_of(cell)) < 3 and int(text_of(cell)) <= count


def _pointing(column: str, rows: Sequence[SampledQuestion]) -> AnswerStyle | None:
    """Under any name, a column that agrees with the answer is one. A grade from A to D is not."""
    answers = [answer_in(row.cells[column], len(row.options)) for row in rows]
    if most([answer in row.options for answer, row in zip(answers, rows, strict=True)], _NEARLY_ALL):
        return None
    cells = [(as_list(row.cells[column]) or [row.cells[column]])[0] for row in rows]
    keys = [key_in(text_of(cell)) for cell in cells]
    if not most([key and key.is_bare for key in keys], 0.3):
        return None
    agreement = {
        style: sum(
            style.position(text_of(cell), *row[1:3]) == row.answer for cell, row in zip(cells, rows, strict=True)
        )
        for style in (AnswerStyle(0), AnswerStyle(1))
    }
    style = max(agreement, key=agreement.__getitem__)
    share, are_letters = agreement[style] / len(rows), most([key.name.isalpha() for key in keys if key])
    if _may_point(column) and (are_letters or share > 0.6):
        return style
    is_telling = len(rows) >= _FEWEST_TO_AGREE and len({row.answer for row in rows}) > 1
    return style if is_telling and share >= _NEARLY_ALL else None
