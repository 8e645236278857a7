"""A file of ids and predictions, in any format that a corpus's table may have."""

import io
import os
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from zoe.core.errors import InputError
from zoe.corpora.files.contents import Contents
from zoe.corpora.files.json_file import tables_in
from zoe.corpora.files.members import Member, members_of
from zoe.corpora.files.table import NO_FILE_HINTS, FileHints, SourceTable, text_of
from zoe.corpora.mapping.column_names import plain_name

# The likeliest names come first. Two columns from one group are a question for the person.
_IDS = ("id ids", "qid uid uuid guid pair_id example_id question_id query_id sample_id custom_id", "idx index")
_EITHER = "output response completion"  # a model's answer, or the right one
_PREDICTIONS = (
    "prediction predictions",
    "prediction_text prediction.text predicted_text pred preds predict predicted y_pred predicted_answer pred_answer"
    " predicted_label pred_label predicted_summary model_answer model_output model_response model_prediction"
    " generated_text generated_answer generated_summary generated generation",
    _EITHER,
)
_ONLY_BESIDE_AN_ID = "answer label summary summary_text"  # in a wider table, these would be the right answers
_FENCED = re.compile(r"^```[\w ]*\r?\n(.*?)^```\s*$", re.MULTILINE | re.DOTALL)
_FENCE_WITHIN = 2000  # bytes, of which a chat model's preamble may take some


@dataclass(frozen=True)
class Predictions:
    name: str
    rows: list[tuple[str, str]]  # id and prediction, in the file's order
    guessed_column: str | None = None  # whose name doesn't say that it is a model's, beside others that may be
    path: str = ""  # as it was given
    has_ids: bool = True  # without, the rows stand in the order of what they answer, and each id is empty
    notes: tuple[str, ...] = ()  # on how the file was read


def read_predictions(source: str | os.PathLike[str], hints: FileHints = NO_FILE_HINTS) -> Predictions:
    path = Path(os.path.expanduser(source))
    if not os.path.isfile(path):
        raise InputError(f"There is no file '{os.fspath(source)[:200]}'. It needs the columns id and prediction.")
    rows, tables = _read(path, hints)
    if not rows and hints.header_row is None and any(map(_may_lack_a_header, tables)):
        rows = _read(path, replace(hints, no_header=True))[0]
    if not rows:
        listed = f" Its columns are: {', '.join(name[:40] for name in tables[0].columns[:30])}." if tables else ""
        raise InputError(f"{path.name} needs rows with the columns id and prediction.{listed}")
    read = [columns[1] for table in tables if len(table.columns) > 2 and (columns := _columns_of(table))]
    guessed = next(iter(_named(tuple(read), (_EITHER,))), None)
    tidy = [(example_id.strip(), " ".join(text.split())) for example_id, text in rows]
    return Predictions(path.name, tidy, guessed, os.fspath(source))


def _read(path: Path, hints: FileHints) -> tuple[list[tuple[str, str]], list[SourceTable]]:
    contents, rows = Contents(hints), []
    for member in members_of(path):
        contents.add(_unfenced(member, hints))
    tables = [*contents.tables, *contents.other_sheets]
    for document in contents.documents:
        if _is_by_id(document.content):
            rows += [(key, _answer_in(value)) for key, value in document.content.items() if value is not None]
        else:
            tables += tables_in(document)
    for table in tables:
        if columns := _columns_of(table):
            rows += [
                (text_of(row.cells.get(columns[0])), _answer_in(row.cells.get(columns[1]))) for row in table.read()
            ]
    return rows, tables


def _unfenced(member: Member, hints: FileHints) -> Member:
    """A chat model puts its table between Markdown's fences. One that opens inside a cell is that cell's text."""
    before, fence, _ = member.head(_FENCE_WITHIN).partition(b"```")
    if not fence or member.suffix in (".xlsx", ".parquet") or any(mark in before for mark in (b'"', b"{", b"\t")):
        return member
    member.require_fits_in_memory()
    decoded = replace(member, named_encoding=hints.encoding)
    with decoded.open_text() as file:
        text = file.read()
    fenced = _FENCED.search(text)
    if fenced is None:
        return member
    # The lines keep their numbers, for messages and for the header's row.
    content = ("\n" * text.count("\n", 0, fenced.start(1)) + fenced[1]).encode(decoded.encoding)
    return replace(member, open_raw=lambda: io.BytesIO(content))


def _columns_of(table: SourceTable) -> tuple[str, str] | None:
    if table.columns == ("1", "2"):
        return "1", "2"
    names = (*_PREDICTIONS, _ONLY_BESIDE_AN_ID) if len(table.columns) == 2 else _PREDICTIONS
    ids, predictions = _named(table.columns, _IDS), _named(table.columns, names)
    if not (ids and predictions):
        return None
    for role, columns in (("id", ids), ("prediction", predictions)):
        if len(columns) > 1:
            raise InputError(f"In {table.name}, {' and '.join(columns)} could each be the {role}. Name one '{role}'.")
    return ids[0], predictions[0]


def _named(columns: tuple[str, ...], groups: tuple[str, ...]) -> list[str]:
    for group in groups:
        names = set(map(plain_name, group.split()))
        if matches := [column for column in columns if plain_name(column) in names]:
            return matches
    return []


def _may_lack_a_header(table: SourceTable) -> bool:
    """Were its first row a header after all, that would only be an extra id."""
    return len(table.columns) == 2 and not _named(table.columns[:1], _IDS) and not _named(table.columns, _PREDICTIONS)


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
