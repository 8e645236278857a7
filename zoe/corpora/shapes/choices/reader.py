"""From the rows of a table to questions."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any, NamedTuple
from zlib import crc32

from zoe.core.errors import InputError
from zoe.core.progress import counted
from zoe.core.prompted import ChoiceQuestion
from zoe.core.records import Skipped
from zoe.corpora.files.table import TableRow, text_of
from zoe.corpora.mapping.clues import most
from zoe.corpora.mapping.rows import MappedRow, MappedTable, as_text, has_cells
from zoe.corpora.mapping.traces import RowTrace
from zoe.corpora.reading import Hints, Profile, Reading
from zoe.corpora.shapes.choices import names
from zoe.corpora.shapes.choices.endings import endings_of, listing_of
from zoe.corpora.shapes.choices.groups import group_of
from zoe.corpora.shapes.choices.keys import (
    TEXT_OR_LABEL,
    WITHHELD,
    ZERO_OR_ONE,
    Answer,
    AnswerStyle,
    Labels,
    Options,
    answer_in,
    key_in,
    style_of,
)
from zoe.corpora.shapes.choices.layouts import Cells, OptionLayout, layout_of, letters, name_places
from zoe.corpora.shapes.choices.listings import listing_in

FEW_OPTIONS = "fewer than two options"
UNCLEAR_OPTIONS = "options that can't be told apart"
EMPTY_OPTION = "an empty option"
NO_ORDER = "The file has the right answer and the wrong ones apart, so it shows no order of the options."

# The roles by which a person says how the answers are meant.
STYLES = {
    "answer_from_0": AnswerStyle(0),
    "answer_from_1": AnswerStyle(1),
    "answer_as_text": AnswerStyle(is_text=True),
    "answer_as_label": AnswerStyle(is_label=True),
}

_RowNames = tuple[str, str, str | None, str | None, int]  # its id, split, group, annotator and number

_SHORTEST_PASSAGE = 12  # "N/A" is none
_FEWEST_TO_BE_A_PREAMBLE = 50


class QuestionDraft(NamedTuple):
    """A question whose answer is still as the file has it."""

    answer: Answer
    options: Options
    labels: Labels
    question: str
    passage: str


@dataclass(frozen=True)
class QuestionTable:
    source: MappedTable
    is_a_trial: bool = False  # on the table's first rows, and no others are read

    @cached_property
    def layout(self) -> OptionLayout:
        columns = self.source.columns
        layout, sample = (
            layout_of(self.source.table, columns["options"], columns.get("question")),
            self.source.table.sample,
        )
        is_one_text = len(layout.columns) == 1 and layout.separator is None
        if not is_one_text or not any(isinstance(layout.value_in(row.cells), str) for row in sample):
            return layout
        cells = (row.cells.get(layout.columns[0]) for row in (sample if self.is_a_trial else self.rows()))
        return replace(layout, endings=endings_of([as_text(cell).strip() for cell in cells]))

    @cached_property
    def has_order(self) -> bool:
        columns = self.layout.columns
        has_the_right_one = len(columns) > 1 and self.source.columns.get("answer") in columns
        return not has_the_right_one and not all(map(names.are_wrong_answers, columns))

    @cached_property
    def classes(self) -> Sequence[str]:
        """The letters that the answers' numbers stand for, where the file says so."""
        named = self.source.table.label_names.get(self.source.columns.get("answer", ""), ())
        return named if all(len(name) == 1 and name.isalpha() for name in named) else ()

    @property
    def first(self) -> int | None:
        """Where the file says that its numbers count from 0: by its classes, or by a column such as `ending0`."""
        parts = names.counted(self.layout.columns[0]) if len(self.layout.columns) > 1 else None
        has_classes = self.source.columns.get("answer") in self.source.table.label_names
        return 0 if has_classes or (parts and parts[0] and parts[1] == "0") else None

    @property
    def said(self) -> AnswerStyle | None:
        if not self.has_order:
            return AnswerStyle()
        return next((style for role, style in STYLES.items() if role in self.source.columns), None)

    def rows(self) -> Iterator[TableRow]:
        return filter(has_cells, self.source.table.read())

    def draft(self, cells: Cells) -> QuestionDraft:
        question_column, answer_column, passage_column = self._columns
        question = as_text(cells.get(question_column)).strip()
        passage = as_text(cells.get(passage_column)).strip() if passage_column else ""
        if self.layout.is_in_question:
            listing = self.layout.listing(question)
            options, labels, flagged = (listing.options(question), listing.labels, None) if listing else ((), (), None)
            question = listing.question(question) if listing else question
        else:
            options, labels, flagged = self.layout.offered(cells)
            listing = listing_of(options, listing_in, question) if self._repeats_options else None
            if listing and listing.options(question) == options:
                question = listing.question(question)
        if not self.has_order:
            return _in_no_order(
                QuestionDraft(as_text(cells.get(answer_column)).strip(), options, (), question, passage), self
            )
        if answer_column == self.layout.columns[0]:
            return QuestionDraft(flagged or (), options, labels, question, passage)
        return QuestionDraft(answer_in(self.answer_cell(cells), len(options)), options, labels, question, passage)

    def answer_cell(self, cells: Cells) -> Any:
        cell = cells.get(self._columns[1])
        is_class = self.classes and isinstance(cell, int) and 0 <= cell < len(self.classes)
        return self.classes[cell] if is_class else cell  # type: ignore[index]

    @cached_property
    def _columns(self) -> tuple[str, str, str | None]:
        columns = self.source.columns
        return columns.get("question", "\0"), columns.get("answer", "\0"), columns.get("document")

    @cached_property
    def _repeats_options(self) -> bool:
        """A prompt may spell out the options that a list holds too."""
        return most([listing_in(text_of(row.cells.get(self._columns[0]))) for row in self.source.table.sample], 0.2)


def _in_no_order(draft: QuestionDraft, table: QuestionTable) -> QuestionDraft:
    """The right one gets a place by its question's text, so that a model that is shown them can't go by the place."""
    right, wrong = str(draft.answer), list(draft.options)
    if not right:
        return draft._replace(answer=(), options=draft.options or ("", ""))
    if table.source.columns.get("answer") in table.layout.columns and right in wrong:
        wrong.remove(right)
    place = crc32(f"{draft.question} {right}".encode()) % (len(wrong) + 1)
    return draft._replace(answer=(place,), options=(*wrong[:place], right, *wrong[place:]))


def position_in(draft: QuestionDraft, style: AnswerStyle) -> int | str:
    """Of the right option, or the reason why the question can't be used."""
    if len(draft.options) < 2:
        return FEW_OPTIONS
    position = style.position(draft.answer, draft.options, draft.labels)
    return EMPTY_OPTION if "" in draft.options and position != WITHHELD else position


def styles_of(tables: Sequence[QuestionTable], drafts: Sequence[Sequence[QuestionDraft]]) -> list[AnswerStyle]:
    """A file that leaves a doubt is read as all the files together are."""
    styles, of_all = [], None
    for table, held in zip(tables, drafts, strict=True):
        style = table.said or style_of(held, table.first)
        if isinstance(style, str) and len(tables) > 1:
            of_all = of_all or style_of([draft for some in drafts for draft in some])
            style = of_all if of_all in STYLES.values() else style
        if isinstance(style, str):
            raise InputError(_question_about(table.source, style))
        styles.append(style)
    return styles


def _question_about(source: MappedTable, doubt: str) -> str:
    name, column = source.table.name, source.columns["answer"]
    if doubt == ZERO_OR_ONE:
        return (
            f"In {name}, the numbers in '{column}' could count the options from 0 or from 1. "
            f"Say which with --column answer_from_0={column} or --column answer_from_1={column}."
        )
    if doubt == TEXT_OR_LABEL:
        return (
            f"In {name}, each answer in '{column}' could be an option's text or its label, as A is the first option's. "
            f"Say which with --column answer_as_text={column} or --column answer_as_label={column}."
        )
    return (
        f"In {name}, each answer in '{column}' could be an option's text or its place. "
        f"Say which with --column answer_as_text={column}, "
        f"--column answer_from_0={column} or --column answer_from_1={column}."
    )


def read(tables: Sequence[MappedTable], hints: Hints) -> Reading:
    readers = list(map(QuestionTable, tables))
    drafts, names_of_rows = [], []
    for reader in readers:
        held, named = _drafts(reader, _id_prefix(reader.source, tables))
        drafts.append(held)
        names_of_rows.append(named)
    styles = styles_of(readers, drafts)
    preamble = _preamble(drafts)
    records: list[ChoiceQuestion | Skipped] = []
    for reader, style, held, named in zip(readers, styles, drafts, names_of_rows, strict=True):
        records += _records(reader, style, held, named, preamble)
    reading = Reading(
        records.__iter__,
        Profile("choices"),
        notes=list(dict.fromkeys(note for reader in readers for note in _notes(reader, hints))),
        # An explanation or a title moves no option. What could, the shape's `unread` names.
        also_read=[column for source in tables for column in source.free],
    )
    return RowTrace.of_single_rows(tables, range(len(records))).behind(reading)


def _id_prefix(source: MappedTable, tables: Sequence[MappedTable]) -> str:
    """Several files of one split, as MMLU's subjects, each count their own rows."""
    table = source.table
    if table.layout.member and sum(other.table.split == table.split for other in tables) > 1:
        return table.layout.sheet or PurePosixPath(table.layout.member.name).name.partition(".")[0]
    return table.split


def _drafts(reader: QuestionTable, prefix: str) -> tuple[list[QuestionDraft], list[_RowNames]]:
    source, drafts, named = reader.source, [], []
    split = MappedRow(source, TableRow("", {}), 0).split
    has_names = not source.columns.keys().isdisjoint(("id", "split", "group", "annotator"))
    splits: dict[str, str] = {}  # so that a million rows share a few strings
    for number, row in enumerate(counted(reader.rows(), "Reading"), start=1):
        drafts.append(reader.draft(row.cells))
        if has_names:
            mapped = MappedRow(source, row, number)
            in_split = splits.setdefault(mapped.split, mapped.split) if mapped.has("split") else split
            record_id = mapped.name("id") or f"{prefix}-{number}"
            named.append((record_id, in_split, mapped.name("group"), mapped.name("annotator"), row.number))
        else:
            named.append((f"{prefix}-{number}", split, None, None, row.number))
    return drafts, named


def _preamble(drafts: Sequence[Sequence[QuestionDraft]]) -> str:
    """A passage that most of a large file shares is an instruction, and makes no group."""
    passages = Counter([draft.passage for held in drafts for draft in held])
    passage, count = next(iter(passages.most_common(1)), ("", 0))
    return passage if count >= _FEWEST_TO_BE_A_PREAMBLE and 2 * count > passages.total() else ""


def _records(
    reader: QuestionTable, style: AnswerStyle, drafts: list[QuestionDraft], named: list[_RowNames], preamble: str
) -> Iterator[ChoiceQuestion | Skipped]:
    """It empties the lists, so that a large file is not held twice."""
    table, has_order = reader.source.table, reader.has_order
    unit = table.sample[0].place.rpartition(" ")[0] if table.sample else ""
    is_lettered = _is_lettered(style, drafts)
    shared: dict[Any, Any] = {}
    drafts.reverse()
    named.reverse()
    while drafts:
        draft, (record_id, split, group, annotator, number) = drafts.pop(), named.pop()
        position = position_in(draft, style)
        if isinstance(position, str):
            position = UNCLEAR_OPTIONS if position == FEW_OPTIONS and reader.layout.most_options else position
            yield Skipped(record_id, split, position, f"{table.name}, {unit} {number}")
            continue
        _, options, labels, question, passage = draft
        makes_group = len(passage) >= _SHORTEST_PASSAGE and passage != preamble
        yield ChoiceQuestion(
            id=record_id,
            split=split,
            group=group or group_of(question, options, passage if makes_group else ""),
            question=question,
            options=tuple(options),
            padded=getattr(options, "padded", ()),
            answer=position,
            labels=_shown(labels, shared) if labels else letters(len(options)) if is_lettered else (),
            passage=passage and shared.setdefault(passage, passage),
            has_order=has_order,
            annotator=annotator,
        )


def _shown(labels: Labels, shared: dict[Any, Labels]) -> Labels:
    return shared.setdefault(labels, labels) if name_places(labels) else ()


def _is_lettered(style: AnswerStyle, drafts: Sequence[QuestionDraft]) -> bool:
    keys = [key_in(draft.answer) for draft in drafts[:200] if isinstance(draft.answer, str) and draft.answer]
    return not style.is_text and most([key and key.name.isalpha() for key in keys])


def _notes(reader: QuestionTable, hints: Hints) -> Iterator[str]:
    if not reader.has_order:
        yield NO_ORDER
    answer = reader.source.columns.get("answer")
    if answer is None:
        yield f"{reader.source.table.name} has no column with a usual name for the answer."
        return
    is_plain = answer.isdigit() or answer in reader.layout.columns or names.says_answer(answer)
    if not is_plain and hints.columns.keys().isdisjoint(("answer", *STYLES)):
        yield f"The column '{answer}' was taken for the right answers, since its cells name options."
