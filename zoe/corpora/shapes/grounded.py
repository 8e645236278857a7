"""Tables of grounded examples: a document or a list of passages, with a target."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

from zoe.corpora.grounding import Question, ground, ground_in_passages
from zoe.corpora.reading import Hints, Profile, Reading
from zoe.corpora.shapes.rows import MappedRow, MappedTable, as_list, as_number, as_text, by_dialogue, rows_of
from zoe.errors import InputError
from zoe.records import GroundedExample, Skipped

NOT_A_NUMBER = "evidence offset or index is not a whole number"

_PASSAGE_KEYS = ("text", "content", "passage", "passage_text", "paragraph_text", "page_content")
_GOLD_KEYS = ("is_gold", "isgold", "is_selected", "is_supporting")

Grounder = Callable[[MappedRow, list[Question], str | None], Iterator[GroundedExample | Skipped]]


def read_documents(tables: Sequence[MappedTable], hints: Hints) -> Reading:
    def grounder(
        row: MappedRow, questions: list[Question], dialogue: str | None
    ) -> Iterator[GroundedExample | Skipped]:
        return ground(row.text("document"), questions, split=row.split, dialogue=dialogue)

    return _reading(tables, "document", "sentence", grounder)


def read_passages(tables: Sequence[MappedTable], hints: Hints) -> Reading:
    table, column = tables[0].table, tables[0].columns["passages"]
    if not hints.separator and not any(as_list(row.cells.get(column)) for row in table.sample):
        raise InputError(
            f"In {table.name}, the column '{column}' holds no lists. Say what stands between its passages with "
            f"--separator, or read it as one text with --column document={column}."
        )

    def grounder(
        row: MappedRow, questions: list[Question], dialogue: str | None
    ) -> Iterator[GroundedExample | Skipped]:
        items = as_list(row.cell("passages"))
        if items is None:
            parts = row.text("passages").split(hints.separator) if hints.separator else []
            items = [part for part in parts if part.strip()]
        gold = next((index for index, item in enumerate(items) if _is_gold(item)), None)
        if len(questions) == 1 and questions[0].evidence_index is None:
            questions = [replace(questions[0], evidence_index=gold)]
        return ground_in_passages(list(map(_passage_text, items)), questions, split=row.split, dialogue=dialogue)

    return _reading(tables, "passages", "passage", grounder)


def _reading(tables: Sequence[MappedTable], role: str, unit: str, grounder: Grounder) -> Reading:
    first = tables[0]
    in_one_row = any(isinstance(row.cells.get(first.columns.get("question", "")), list) for row in first.table.sample)
    # Passages that are retrieved afresh for each turn have no position relative to the turn before.
    over_rows = "dialogue" in first.columns and not in_one_row and role == "document"

    def records() -> Iterator[GroundedExample | Skipped]:
        if over_rows:
            for (_, name), rows in by_dialogue(rows_of(tables)).items():
                for _, same in groupby(rows, key=lambda row: row.text(role)):
                    turns = list(same)
                    yield from grounder(turns[0], [question_in(row) for row in turns], name)
            return
        for row in rows_of(tables):
            if in_one_row:
                name = row.name("dialogue") or row.id
                yield from grounder(row, _questions_in(row, name), name)
            else:
                yield from grounder(row, [question_in(row)], None)

    task = "cqa" if "question" in first.columns else "summarization"
    return Reading(records, Profile("grounded", task, unit, has_dialogues=in_one_row or over_rows))


def question_in(row: MappedRow) -> Question:
    return _question(row, row.id, row.cell)


def _questions_in(row: MappedRow, dialogue: str) -> list[Question]:
    """A whole dialogue in parallel lists, as the Hub has CoQA and QuAC."""

    def cells_of(turn: int) -> Callable[[str], Any]:
        return lambda role: next(iter((as_list(row.cell(role)) or [])[turn:]), None)

    turns = range(len(as_list(row.cell("question")) or []))
    questions = [_question(row, f"{dialogue}_q#{turn}", cells_of(turn)) for turn in turns]
    return [
        replace(question, references=())
        if question.evidence_start == -1 or "CANNOTANSWER" in question.references
        else question
        for question in questions
    ]


def _question(row: MappedRow, name: str, cell: Callable[[str], Any]) -> Question:
    targets = as_list(cell("target"))
    answers = [cell("target")] if targets is None else targets
    start, index = _first(cell("evidence_start")), _first(cell("evidence_index"))
    if start is None and answers and isinstance(answers[0], dict):  # SQuAD's answers, in a flat row
        start = answers[0].get("answer_start")
    numbers = [as_number(value) for value in (start, index)]
    is_whole = [
        not as_text(value).strip() or (number is not None and number.is_integer())
        for value, number in zip((start, index), numbers, strict=True)
    ]
    start, index = (None if number is None else int(number) for number in numbers)
    return Question(
        id=name,
        text=as_text(cell("question")) if row.has("question") else None,
        references=tuple(as_text(answer.get("text") if isinstance(answer, dict) else answer) for answer in answers),
        evidence_text=as_text(_first(cell("evidence"))),
        evidence_start=start,
        evidence_index=index,
        unusable=None if all(is_whole) else NOT_A_NUMBER,
        split=row.split,
        group=row.name("group") or (row.name("dialogue") if row.has("passages") else None),
        annotator=row.name("annotator"),
        place=row.place,
    )


def _first(cell: Any) -> Any:
    listed = as_list(cell)
    return cell if listed is None else next(iter(listed), None)


def _passage_text(item: Any) -> str:
    if isinstance(item, dict):
        return next((as_text(item[key]) for key in _PASSAGE_KEYS if key in item), "")
    return as_text(item)


def _is_gold(item: Any) -> bool:
    return isinstance(item, dict) and any(item.get(key) in (True, 1) for key in _GOLD_KEYS)
