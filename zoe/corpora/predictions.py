"""A file of ids and predictions, in any format that a corpus's table may have."""

import os
from dataclasses import dataclass
from pathlib import Path

from zoe.corpora.column_names import plain_name
from zoe.corpora.files.contents import Contents
from zoe.corpora.files.json_tables import tables_in
from zoe.corpora.files.members import members_of
from zoe.corpora.files.table import Table, text_of
from zoe.errors import InputError


@dataclass(frozen=True)
class Predictions:
    name: str
    rows: list[tuple[str, str]]  # id and prediction, in the file's order


def read_predictions(source: str | os.PathLike[str]) -> Predictions:
    path = Path(os.path.expanduser(source))
    if not os.path.isfile(path):
        raise InputError(f"There is no file '{os.fspath(source)[:200]}'. It needs the columns id and prediction.")
    contents, rows = Contents(), []
    for member in members_of(path):
        contents.add(member)
    tables = [*contents.tables, *contents.other_sheets]
    for document in contents.documents:
        if _is_by_id(document.content):
            rows += [(key.strip(), text_of(value)) for key, value in document.content.items() if value is not None]
        else:
            tables += tables_in(document)
    for table in tables:
        if all(names := [_column(table, "id"), _column(table, "prediction")]):
            cells = ([text_of(row.cells.get(name or "")).strip() for name in names] for row in table.read())
            rows += [(example_id, prediction) for example_id, prediction in cells]
    if not rows:
        columns = f" Its columns are: {', '.join(one[:40] for one in tables[0].columns[:30])}." if tables else ""
        raise InputError(f"{path.name} needs rows with the columns id and prediction.{columns}")
    return Predictions(path.name, [(example_id, " ".join(text.split())) for example_id, text in rows])


def _column(table: Table, name: str) -> str | None:
    return next((column for column in table.columns if plain_name(column) in (name, f"{name}s")), None)


def _is_by_id(content: object) -> bool:
    """One object from ids to answers, as SQuAD's scorer takes it. A failed call to an API often leaves a null."""
    if not isinstance(content, dict) or "prediction" in map(plain_name, content):
        return False
    return not any(isinstance(value, dict | list) for value in content.values())
