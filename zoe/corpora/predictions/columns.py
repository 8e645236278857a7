"""Predictions in a table, or in a JSON document that is a list of them or an object by id."""

from collections.abc import Sequence
from typing import Any

from zoe.core.errors import InputError
from zoe.corpora.files.json_file import texts_in
from zoe.corpora.files.table import SourceTable, TableRow, text_of
from zoe.corpora.mapping.column_names import plain_name
from zoe.corpora.predictions.outputs import FAILED, FileOutputs, ModelOutput

# The likeliest names come first. Two columns from one group are a question for the person.
_IDS = ("id ids", "qid uid uuid guid pair_id example_id question_id query_id sample_id custom_id", "idx index")
_ROW_NUMBERS = ("row row_id row_number doc_id",)
_INDEX = ("(column1) unnamed:0",)  # of pandas and R, saved and read again
_EITHER = "output response completion"  # a model's answer, or the right one
_PREDICTIONS = (
    "prediction predictions",
    "prediction_text prediction.text predicted_text pred preds predict predicted y_pred predicted_answer pred_answer"
    " predicted_label pred_label predicted_summary model_answer model_output model_response model_prediction"
    " generated_text generated_answer generated_summary generated generation",
    _EITHER,
)
_ONLY_BESIDE_AN_ID = "answer label summary summary_text"  # in a wider table, these would be the right answers
_ONLY_ALONE = "answers labels outputs responses completions choice letter option reply text result verdict winner"
_QUESTIONS = ("question query prompt",)
_ERRORS = ("error error.message exception",)
_NO_ERROR = ("", "false", "none", "null", "nan", "0", "no")


def names_predictions(name: str) -> bool:
    """As the header of a lone column."""
    return bool(_named([name], (*_PREDICTIONS, _ONLY_BESIDE_AN_ID, _ONLY_ALONE)))


def names_a_role(name: str) -> bool:
    return bool(_named([name], (*_IDS, *_ROW_NUMBERS, *_PREDICTIONS, *_QUESTIONS)))


def may_lack_a_header(table: SourceTable) -> bool:
    """Were its first row a header after all, that would only be an extra id."""
    if len(table.columns) == 1:
        return table.layout.format == "workbook" and not names_a_role(table.columns[0])
    return len(table.columns) == 2 and not _named(table.columns[:1], _IDS) and not _named(table.columns, _PREDICTIONS)


def outputs_in_table(table: SourceTable) -> FileOutputs | None:
    columns = table.columns
    id_column, column = _roles_of(table)
    if column is None:
        return None
    rows = list(table.read())
    if id_column is None and (index := _named(columns, _INDEX)):
        # An index that runs straight through says nothing, but one of a shuffled frame does.
        numbers = [text_of(row.cells.get(index[0])) for row in rows]
        straight = list(map(str, range(len(rows) + 1)))
        id_column = None if numbers in (straight[:-1], straight[1:]) else index[0]
    others = [name for name in columns if name not in (id_column, column)]
    errors, has_question = _named(columns, _ERRORS), bool(_named(columns, _QUESTIONS))

    def output(row: TableRow) -> ModelOutput:
        cell = row.cells.get(column)
        is_null = cell is None and table.layout.format not in ("delimited", "workbook")
        has_error = any(text_of(row.cells.get(name)).strip().lower() not in _NO_ERROR for name in errors)
        return ModelOutput(
            id=text_of(row.cells.get(id_column or "")),
            text=_answer_in(cell),
            failure=FAILED if is_null or (has_error and not _answer_in(cell).strip()) else None,
            beside=tuple(texts_in([row.cells.get(name) for name in others])),
            has_question=has_question,
        )

    outputs: list[ModelOutput] = []
    has_gaps = id_column is None and len(columns) == 1 and table.layout.format in ("workbook", "json")
    for row in rows:
        if has_gaps:  # tables pass over an empty row, which here is a blank prediction
            outputs += [ModelOutput()] * (row.number - (table.layout.header_row or 0) - 1 - len(outputs))
        outputs.append(output(row))
    may_be_right_answers = len(columns) > 2 or (id_column is None and len(columns) == 2)
    guessed = _named([column], (_EITHER, _ONLY_BESIDE_AN_ID)) if may_be_right_answers else []
    return FileOutputs(outputs, id_column is not None, next(iter(guessed), None))


def _roles_of(table: SourceTable) -> tuple[str | None, str | None]:
    """The columns of the ids and of the predictions."""
    columns = table.columns
    if columns == ("1", "2"):
        return "1", "2"
    if len(columns) == 1:
        return None, columns[0] if columns == ("1",) or names_predictions(columns[0]) else None
    ids = _named(columns, (*_IDS, *_ROW_NUMBERS))
    is_narrow = len(columns) == 2 and bool(ids or _named(columns, (*_QUESTIONS, *_INDEX)))
    predictions = _named(columns, (*_PREDICTIONS, _ONLY_BESIDE_AN_ID) if is_narrow else _PREDICTIONS)
    if not predictions:
        return None, None
    for role, named in (("id", ids), ("prediction", predictions)):
        if len(named) > 1:
            raise InputError(f"In {table.name}, {' and '.join(named)} could each be the {role}. Name one '{role}'.")
    return next(iter(ids), None), predictions[0]


def outputs_in_document(content: Any) -> FileOutputs | None:
    """None where it holds a table."""
    if isinstance(content, dict) and len(held := [key for key in content if names_predictions(key)]) == 1:
        others = (value for key, value in content.items() if key not in held)
        if isinstance(content[held[0]], list | dict) and not any(isinstance(value, list | dict) for value in others):
            return outputs_in_document(content[held[0]])
    if isinstance(content, list) and not any(isinstance(item, dict) for item in content):
        if content and all(isinstance(item, list) and len(item) == 2 for item in content):
            return None  # ids with their answers, or the two best answers
        outputs = [ModelOutput(text=_answer_in(item), failure=FAILED if item is None else None) for item in content]
        return FileOutputs(outputs, has_ids=False)
    if _is_by_id(content):
        answered = {key: value for key, value in content.items() if value is not None}
        return FileOutputs([ModelOutput(id=key, text=_answer_in(value)) for key, value in answered.items()])
    return None


def _named(columns: Sequence[str], groups: tuple[str, ...]) -> list[str]:
    for group in groups:
        names = set(map(plain_name, group.split()))
        if matches := [column for column in columns if plain_name(column) in names]:
            return matches
    return []


def _is_by_id(content: object) -> bool:
    """One object from ids to answers, as SQuAD's scorer takes it. A failed call to an API often leaves a null."""
    if not isinstance(content, dict) or _named(tuple(content), (*_IDS, *_PREDICTIONS)):
        return False
    answers = (value[0] if isinstance(value, list) and value else value for value in content.values())
    return all(
        _answer_key(answer) and not _named(tuple(answer), _IDS) for answer in answers if isinstance(answer, dict)
    )


def _answer_in(cell: Any) -> str:
    """Of a list the first, as in a list of the n best. A pipeline's object has its text under a usual name."""
    if isinstance(cell, list):
        return _answer_in(cell[0]) if cell else ""
    if isinstance(cell, dict) and (key := _answer_key(cell)):
        return _answer_in(cell[key])
    return text_of(cell)


def _answer_key(cell: dict[str, Any]) -> str | None:
    return next(iter(_named(tuple(cell), (*_PREDICTIONS, _ONLY_BESIDE_AN_ID, "text"))), None)
