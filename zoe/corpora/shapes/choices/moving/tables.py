"""The questions in tables of them, with their cells."""

from collections.abc import Iterator, Sequence
from typing import Any

from zoe.corpora.files.table import text_of
from zoe.corpora.mapping.rows import MappedTable, as_value, rows_of
from zoe.corpora.reordering.holding import RowValue
from zoe.corpora.shapes.choices.keys import AnswerStyle, Labels
from zoe.corpora.shapes.choices.layouts import (
    OptionLayout,
    are_in_a_row,
    fields_of,
    keys_in_order,
    name_places,
    texts_of,
)
from zoe.corpora.shapes.choices.listings import prefixes_of
from zoe.corpora.shapes.choices.moving.followers import OptionFollowers, SampledQuestion, followers_in, keys_by_option
from zoe.corpora.shapes.choices.moving.habits import NO_HABIT
from zoe.corpora.shapes.choices.moving.mentions import Lettering, Voice
from zoe.corpora.shapes.choices.moving.questions import UNWRITABLE, Order, StoredQuestion, cell_in
from zoe.corpora.shapes.choices.reader import QuestionTable, position_in, styles_of
from zoe.corpora.writing.patches import ItemMoves, NewValue, Patch, Patches


class TableQuestions:
    def __init__(self, tables: Sequence[MappedTable]) -> None:
        self._readers = list(map(QuestionTable, tables))
        self.has_order = all(reader.has_order for reader in self._readers)
        drafts = [[reader.draft(row.cells) for row in reader.rows()] for reader in self._readers]
        self.styles = styles_of(self._readers, drafts)
        self.followers = [_followers(*pair) for pair in zip(self._readers, self.styles, strict=True)]

    def __iter__(self) -> Iterator[StoredQuestion]:
        for reader, style, followers in zip(self._readers, self.styles, self.followers, strict=True):
            for row in rows_of([reader.source]):
                draft = reader.draft(row.row.cells)
                answer = position_in(draft, style)
                if isinstance(answer, int):
                    labels = draft.labels if name_places(draft.labels) else ()
                    lettering = Lettering(
                        f"{draft.passage}\n{draft.question}", draft.options, labels, style.first, answer
                    )
                    question = StoredQuestion(row, lettering)
                    _add_own_cells(question, reader, style, draft.labels if not labels else ())
                    add_followers(question, followers)
                    yield question


def _followers(reader: QuestionTable, style: AnswerStyle) -> OptionFollowers:
    sample = []
    for row in reader.source.table.spread_sample:
        draft = reader.draft(row.cells)
        if isinstance(answer := position_in(draft, style), int):
            sample.append(SampledQuestion(row.cells, draft.options, draft.labels, answer))
    source = reader.source
    free = [name for name in source.table.columns if name not in source.taken and name != reader.layout.label_column]
    return followers_in(free, sample)


def add_followers(question: StoredQuestion, followers: OptionFollowers) -> None:
    row, count = question.row, len(question.lettering.options)
    for column, style in followers.pointers.items():
        if text_of(row.row.cells.get(column)).strip():
            question.add_pointer(cell_in(row, column), style)
    for cell in (cell_in(row, column) for column in followers.lists):
        value = as_value(cell.value)
        if isinstance(value, list) and len(value) == count:
            question.add_list(cell)
        elif isinstance(value, dict) and len(value) == count:
            question.add_slots([cell.inner(key, value[key]) for key in keys_by_option(value) or value])
        elif value:
            question.held = UNWRITABLE
    for columns in followers.sets:
        cells = [cell_in(row, column) for column in columns[:count]]
        if any(text_of(cell.value) for cell in cells):
            question.add_slots(cells)
    for column in followers.texts:
        question.add_other_texts(column, followers.habits.get(column, NO_HABIT))


def _add_own_cells(question: StoredQuestion, reader: QuestionTable, style: AnswerStyle, ids: Labels) -> None:
    """The options' `ids` move with them, so an answer that is one stays."""
    row, columns = question.row, reader.source.columns
    for role in ("question", "document"):
        if isinstance(row.cell(role), str):
            is_listed = question.add_text(cell_in(row, columns[role]), Voice.ASKS)
            if role == "question" and reader.layout.is_in_question and not is_listed:
                question.held = UNWRITABLE
    if not reader.layout.is_in_question:
        _add_options(question, reader.layout)
    if ids and reader.layout.label_column:
        question.add_list(cell_in(row, reader.layout.label_column))
    if columns["answer"] not in reader.layout.columns and row.text("answer").strip() not in ids:
        question.add_pointer(cell_in(row, columns["answer"]), style, reader.classes)


def _add_options(question: StoredQuestion, layout: OptionLayout) -> None:
    count = len(question.lettering.options)
    cells = [cell_in(question.row, column) for column in layout.all_columns]
    whole, value = cells[0], layout.value_in(question.row.row.cells)
    if len(cells) == 1:
        if isinstance(value, str):
            if not question.add_text(whole, Voice.ASKS, find=layout.listing):
                question.held = UNWRITABLE
            return
        keys = keys_in_order(value) if isinstance(value, dict) else range(len(value))
        if keys is None:
            question.add_keys(whole, value)
            return
        cells = [whole.inner(key, value[key]) for key in keys]
    if isinstance(cells[0].value, dict):
        _add_objects(question, whole, value, layout)
    elif (prefixes := _prefixes(question, [cell.value for cell in cells[:count]], layout)) or not isinstance(
        value, list
    ):
        question.add_slots(cells[:count], prefixes)
    elif len(layout.columns) > 1:  # the first option only looks like a list
        question.add_slots(cells[:count])
    else:
        question.add_list(whole)


def _add_objects(question: StoredQuestion, cell: RowValue, items: list[dict[Any, Any]], layout: OptionLayout) -> None:
    """Each moves with all that it says of itself, and its label stays."""
    fields, count = fields_of(items), len(question.lettering.options)
    texts = [item[fields.text] for item in items[:count]]
    prefixes = _prefixes(question, texts, layout)
    keys = [key for key in items[0] if key not in (fields.text, fields.flag)]
    marks = {key: texts_of([item.get(key) for item in items[:count]]) for key in keys}
    staying = [
        (key,) for key in keys if key != fields.label and len(marks[key]) == count > 2 and are_in_a_row(marks[key])
    ]
    if fields.label is not None and question.lettering.labels and len(marks[fields.label]) == count:
        staying.append((fields.label,))

    def patch_of(order: Order) -> Patch:
        relabelled: Patches = {
            option: {fields.text: NewValue(texts[slot][: prefixes[slot]] + texts[option][prefixes[option] :])}
            for slot, option in enumerate(order if prefixes else ())
        }
        return ItemMoves([*order, *range(count, len(items))], staying, relabelled)

    question.add(cell, patch_of)


def _prefixes(question: StoredQuestion, values: Sequence[Any], layout: OptionLayout) -> list[int]:
    """How many characters at the start of each are its label."""
    marks = prefixes_of(texts_of(values))
    if marks and not layout.has_prefixes:  # they may be labels, and may be "A. thaliana" and "B. subtilis"
        question.held = UNWRITABLE
    return [len(value) - len(value.lstrip()) + mark.end() for value, mark in zip(values, marks or (), strict=False)]
