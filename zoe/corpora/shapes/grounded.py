"""Tables of grounded examples: a document or a list of passages, with a target."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import Any

from zoe.corpora.column_names import plain_name
from zoe.corpora.grounding import Question, ground, ground_in_passages
from zoe.corpora.parallel import in_parallel
from zoe.corpora.reading import Hints, Profile, Reading
from zoe.corpora.shapes.rows import MappedRow, MappedTable, as_list, as_number, as_text, by_dialogue, rows_of, split_at
from zoe.errors import InputError
from zoe.records import GroundedExample, Skipped

NOT_A_NUMBER = "evidence offset or index is not a whole number"

_PASSAGE_KEYS = ("text", "content", "passage", "passage_text", "paragraph_text", "page_content", "body", "chunk")
_GOLD_KEYS = ("is_gold", "isgold", "is_selected", "is_supporting")

Records = Iterator[GroundedExample | Skipped]
Job = Callable[[], Records]  # splitting and locating, which another process may do
Grounder = Callable[[MappedRow, list[Question], str | None], Job]


def read_documents(tables: Sequence[MappedTable], hints: Hints) -> Reading:
    if hints.separator or _holds_lists(tables[0], "document"):
        return _reading(tables, "document", "passage", partial(_in_passages, "document", hints.separator))
    reading = _reading(tables, "document", "sentence", _in_sentences)
    if "rank" in map(plain_name, tables[0].table.columns):
        note = "Each row is read as a document of its own. To audit ranks, put a question's passages in one list."
        return replace(reading, notes=[note])
    return reading


def read_passages(tables: Sequence[MappedTable], hints: Hints) -> Reading:
    if not hints.separator and not _holds_lists(tables[0], "passages"):
        column = tables[0].columns["passages"]
        raise InputError(
            f"In {tables[0].table.name}, the column '{column}' holds no lists. Say what stands between its passages "
            f"with --separator, or read it as one text with --column document={column}."
        )
    return _reading(tables, "passages", "passage", partial(_in_passages, "passages", hints.separator))


def _holds_lists(source: MappedTable, role: str) -> bool:
    cells = [cell for row in source.table.sample if (cell := row.cells.get(source.columns[role]))]
    return 2 * sum(as_list(cell) is not None for cell in cells) > len(cells)


def _in_sentences(row: MappedRow, questions: list[Question], dialogue: str | None) -> Job:
    return partial(ground, row.text("document"), questions, split=row.split, dialogue=dialogue)


def _in_passages(
    role: str, separator: str | None, row: MappedRow, questions: list[Question], dialogue: str | None
) -> Job:
    items = as_list(row.cell(role))
    if items is None:
        items = [
            part for part in (split_at(row.text(role), separator) if separator else [row.text(role)]) if part.strip()
        ]
    # MS MARCO keeps its flags in a list beside the texts.
    flags = as_list(row.row.cells.get("passages.is_selected")) or list(map(_is_gold, items))
    if len(questions) == 1 and questions[0].evidence_index is None and 1 in flags:
        questions = [replace(questions[0], evidence_index=flags.index(1))]
    return partial(ground_in_passages, list(map(_passage_text, items)), questions, split=row.split, dialogue=dialogue)


def _reading(tables: Sequence[MappedTable], role: str, unit: str, grounder: Grounder) -> Reading:
    first = tables[0]
    in_one_row = any(isinstance(row.cells.get(first.columns.get("question", "")), list) for row in first.table.sample)
    # Passages that are retrieved afresh for each turn have no position relative to the turn before.
    over_rows = "dialogue" in first.columns and not in_one_row and unit == "sentence"

    def jobs() -> Iterator[Job]:
        if over_rows:
            for name, rows in by_dialogue(rows_of(tables)):
                for _, same in groupby(rows, key=lambda row: row.text(role)):
                    turns = list(same)
                    yield grounder(turns[0], [question_in(row) for row in turns], name)
            return
        for row in rows_of(tables):
            if in_one_row:
                name = row.name("dialogue") or row.id
                yield grounder(row, _questions_in(row, name), name)
            else:
                yield grounder(row, [question_in(row)], None)

    task = "cqa" if "question" in first.columns else "summarization"
    return Reading(lambda: in_parallel(jobs()), Profile("grounded", task, unit, has_dialogues=in_one_row or over_rows))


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
    # The text "[0, 1]" is one answer, and not two.
    is_one = targets is None or (
        isinstance(cell("target"), str) and not all(isinstance(t, str | dict) for t in targets)
    )
    answers = [cell("target")] if is_one else targets or []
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
        texts = [value for value in item.values() if isinstance(value, str)]
        return _passage_text(next((item[key] for key in _PASSAGE_KEYS if key in item), max(texts, key=len, default="")))
    if isinstance(item, list):  # as in HotpotQA: a title and its sentences
        return " ".join(_passage_text(part).strip() for part in item)
    return as_text(item)


def _is_gold(item: Any) -> bool:
    return isinstance(item, dict) and any(item.get(key) in (True, 1) for key in _GOLD_KEYS)
