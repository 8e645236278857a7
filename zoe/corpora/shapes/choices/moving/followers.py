"""Which of a table's other columns depend on the order of the options, as a sample of its rows shows."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from math import sqrt
from typing import Any, NamedTuple

from zoe.corpora.files.table import text_of
from zoe.corpora.mapping.clues import most
from zoe.corpora.mapping.column_names import plain_name
from zoe.corpora.mapping.rows import as_list, as_value
from zoe.corpora.shapes.choices.keys import AnswerStyle, Labels, Options, answer_in, flagged_in, key_in
from zoe.corpora.shapes.choices.layouts import Cells, are_in_a_row, keys_in_order, letters
from zoe.corpora.shapes.choices.moving.families import FieldFamily, families_among
from zoe.corpora.shapes.choices.moving.habits import LabelHabit, SampledText, habit_of
from zoe.corpora.shapes.choices.moving.questions import explains, is_prose

_POINTS = re.compile(
    r"answer|^ans|label|gold|correct|pred|choice|option|^key|target|respon|select|guess|pick|vote|cop$"
    r"|gpt|claude|llama|gemini|mistral|qwen|deepseek"
)
_COUNTS = re.compile(
    r"^(?:num|n)(?:of)?(?:answer|option|choice|correct|label|vote)|count|total|len|score|conf|grade|^is"
)
_FOR_EACH = re.compile(
    r"score|prob|logit|likel|option|choice|ending|expla|feedback|rational|label|correct|weight|transl|distr|type|source"
    r"|answer|(?<![a-z])(?:ans|opt)"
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
    habits: dict[str, LabelHabit] = field(default_factory=dict)  # of the texts
    unclear: list[str] = field(default_factory=list)  # which stay as they are

    @property
    def columns(self) -> list[str]:
        return [*self.pointers, *self.lists, *(column for columns in self.sets for column in columns)]


def followers_in(free: Sequence[str], sample: Sequence[SampledQuestion]) -> OptionFollowers:
    found = OptionFollowers()
    doubtful = []
    for family in families_among(free) if sample else ():
        if set(family.names).isdisjoint(found.columns) and _fits(family, sample):
            if _is_for_each_option(family, sample):
                found.sets.append(family.names)
            else:
                doubtful += family.names
    for column in [column for column in free if column not in found.columns]:
        rows = [row for row in sample if text_of(row.cells.get(column)).strip()]
        if rows and most([_size(row.cells[column]) == len(row.options) for row in rows], _NEARLY_ALL):
            _add_list(found, column, rows)
        elif rows and (style := _pointing(column, rows)):
            found.pointers[column] = style
        else:
            found.texts.append(column)
            habit = found.habits[column] = habit_of(list(_texts(column, rows)))
            may_name_answers = habit.is_unclear and not explains(column)
            if rows and (column in doubtful or may_name_answers or _has_places(column, rows)):
                found.unclear.append(column)
    return found


def _fits(family: FieldFamily, sample: Sequence[SampledQuestion]) -> bool:
    """It has a field for each option, and any further ones are empty. Votes are no such fields."""
    size = max(len(row.options) for row in sample)
    are_votes = most([re.fullmatch("[A-Za-z]", text_of(row.cells.get(family.names[0]))) for row in sample])
    are_votes = are_votes or all(_pointing(name, sample) for name in family.names)
    has_more = any(text_of(row.cells.get(name)).strip() for name in family.names[size:] for row in sample)
    are_flags = _flag_the_answer(family, sample)
    return len(family.names) >= size and (are_flags or not (are_votes or has_more))


def _is_for_each_option(family: FieldFamily, sample: Sequence[SampledQuestion]) -> bool:
    """Four numbered hints may stand beside four options by chance."""
    is_lettered = family.is_lettered and len(family.names) > 2
    return is_lettered or bool(_FOR_EACH.search(family.stem)) or _flag_the_answer(family, sample)


def _flag_the_answer(family: FieldFamily, sample: Sequence[SampledQuestion]) -> bool:
    """In any spelling: one field differs from all the others, and it is the answer's."""
    marks = Counter[tuple[str, frozenset[str]]]()
    for row in sample:
        cells = [text_of(row.cells.get(name)) for name in family.names[: len(row.options)]]
        if row.answer < len(cells):
            marks[cells.pop(row.answer), frozenset(cells)] += 1
    return any(
        len(wrong) == 1 and right not in wrong and times > _NEARLY_ALL * len(sample)
        for (right, wrong), times in marks.items()
    )


def _texts(column: str, rows: Sequence[SampledQuestion]) -> Iterator[SampledText]:
    for row in rows:
        if text := "\n".join(filter(is_prose, _strings_in(row.cells[column]))):
            yield SampledText(text, len(row.options), row.answer)


def _strings_in(cell: Any) -> Iterator[str]:
    value = as_value(cell)
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings_in(item)


def keys_by_option(mapping: dict[Any, Any]) -> list[Any] | None:
    """Of an object whose keys are labels, or names such as `ans0` and `ans1`."""
    keys = {str(key): key for key in mapping}
    if all(len(name) < 3 for name in keys):
        return keys_in_order(mapping)
    family = next(iter(families_among(keys)), None)
    is_whole = family and len(family.names) == len(keys) and (family.is_lettered or _FOR_EACH.search(family.stem))
    return [keys[name] for name in family.names] if family and is_whole else None


def _size(cell: Any) -> int | None:
    value = as_value(cell)
    return len(value) if isinstance(value, list) or (isinstance(value, dict) and keys_by_option(value)) else None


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


def _has_places(column: str, rows: Sequence[SampledQuestion]) -> bool:
    """Its cells could be the options' labels."""
    cells = {text_of(row.cells[column]).strip().upper() for row in rows}
    size = max(len(row.options) for row in rows)
    numbers = list(map(str, range(size + 1)))
    if _may_point(column) and cells <= set(numbers):
        return True
    are_numbers = size > 2 and cells in (set(numbers[1:]), set(numbers[:-1])) and len(rows) > size + 1
    return are_numbers or (len(cells) > 1 and cells <= set(letters(size)))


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
    if is_telling and share >= _NEARLY_ALL:
        return style
    picks = [style.position(text_of(cell), *row[1:3]) for cell, row in zip(cells, rows, strict=True)]
    return style if _beats_chance(picks, [row.answer for row in rows]) else None


def _beats_chance(picks: Sequence[int | str], answers: Sequence[int]) -> bool:
    """As a model's or a student's picks do, by four standard deviations."""
    times = Counter(answers)
    chances = [times[pick] / len(answers) if isinstance(pick, int) else 0 for pick in picks]
    hits = sum(pick == answer for pick, answer in zip(picks, answers, strict=True))
    return hits - sum(chances) > 4 * sqrt(sum(chance * (1 - chance) for chance in chances))
