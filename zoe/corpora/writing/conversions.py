"""A corpus as rows in another format than its own."""

import json
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime
from typing import Any

from zoe.core.errors import InputError
from zoe.core.finding import Row
from zoe.corpora.files.table import SourceTable
from zoe.corpora.mapping.rows import rows_of
from zoe.corpora.writing import arrow
from zoe.corpora.writing.patched_corpus import PatchedCorpus, item_of
from zoe.corpora.writing.patches import patched as patched_value
from zoe.store.tables import table_bytes

_IDS = ("conversationId", "conversation_id", "id")
_GRIDS = (".csv", ".tsv", ".xlsx")


def plain_rows(patched: PatchedCorpus) -> Iterator[Row]:
    """Official dialogues become one row a turn, and SQuAD-style JSON one row a question."""
    unmarked = _without_split_column(patched)
    for (table, number), item in _items(patched):
        if patched.dialogues:
            rows: Iterable[Row] = _turn_rows(item, *patched.dialogues[table.name, number])
        else:
            rows = patched.flat_rows(item) if patched.flat_rows else [item]
        yield from ({**row, "split": table.split} if table.name in unmarked else row for row in rows)


def conversion(patched: PatchedCorpus, suffix: str) -> Iterable[bytes]:
    _require_distinct_dialogues(patched)
    if suffix == ".jsonl":
        return (rows_content([row], suffix) for row in plain_rows(patched))
    return [_whole_conversion(patched, suffix)]


def _whole_conversion(patched: PatchedCorpus, suffix: str) -> bytes:
    if suffix == ".json" and patched.dialogues:
        return rows_content([item for _, item in _items(patched)], suffix)
    tables = [source.table for source in patched.sources]
    if suffix == ".parquet":
        typed = [arrow.as_arrow(table, patched.patches_of(table)) for table in tables]
        unmarked = _without_split_column(patched)
        splits = [table.split if table.name in unmarked else None for table in tables]
        if all(table is not None for table in typed) and (content := arrow.joined_parquet(typed, splits)):
            return content
    grids = (table for table in tables if table.layout.format in ("delimited", "workbook"))
    columns = [column for table in grids for column in table.columns]
    return rows_content(list(plain_rows(patched)), suffix, columns, has_header=not stays_headerless(patched, suffix))


def stays_headerless(patched: PatchedCorpus, ending: str) -> bool:
    """Whoever reads such a table, as MMLU's, would take a row of column numbers for a record."""
    layouts = [source.table.layout for source in patched.sources]
    have_none = all(layout.format in ("delimited", "workbook") and not layout.header_row for layout in layouts)
    return have_none and ending.removesuffix(".gz") in _GRIDS and not _without_split_column(patched)


def _items(patched: PatchedCorpus) -> Iterator[tuple[tuple[SourceTable, int], Row]]:
    """With its table and its number. Also a row whose every field is empty, which has no texts and no id."""
    for table in (source.table for source in patched.sources):
        for row in table.read():
            if patched.stays(table.name, row.number):
                item = patched_value(item_of(row), patched.patches_of(table).get(row.number, {}))
                yield (table, row.number), item if isinstance(item, dict) else {"messages": item}


def _without_split_column(patched: PatchedCorpus) -> set[str]:
    """The tables whose split only their file's name says, where that tells rows apart."""
    if patched.dialogues or len({split for _, split in patched.staying}) < 2:
        return set()
    unmarked = (source for source in patched.sources if "split" not in (*source.columns, *source.table.columns))
    return {source.table.name for source in unmarked}


def _require_distinct_dialogues(patched: PatchedCorpus) -> None:
    """In one table, turns with the same id would be one dialogue."""
    first_in: dict[tuple[str, str], str] = {}
    for row in rows_of([source for source in patched.sources if "speaker" in source.columns]):
        name, dialogue = row.source.table.name, row.name("dialogue")
        if not dialogue or not patched.stays(name, row.row.number):
            continue
        if (other := first_in.setdefault((row.split, dialogue), name)) != name:
            better = "Write a folder or .zip" if patched.is_folder else "Write the original's format"
            raise InputError(
                f"{other} and {name} each have a dialogue {dialogue}, and one table would join the two. "
                f"{better}, which keeps them apart."
            )


def rows_content(rows: Sequence[Row], suffix: str, columns: Sequence[str] = (), *, has_header: bool = True) -> bytes:
    """In a grid, a nested object's fields are columns such as `meta.source`, and a list is JSON."""
    if suffix in _GRIDS:
        rows = [dict(_flattened(row)) for row in rows]
    elif suffix == ".parquet":
        rows = _for_parquet(rows)
    return table_bytes(rows, suffix, for_spreadsheet=False, columns=columns, has_header=has_header)


def _flattened(row: Row, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, cell in row.items():
        is_taken = isinstance(cell, dict) and any(f"{key}.{inner}" in row for inner in cell)
        if isinstance(cell, dict) and cell and not is_taken:
            yield from _flattened(cell, f"{prefix}{key}.")
        else:
            is_plain = isinstance(cell, str | int | float | list | dict | date | None)
            has_zone = isinstance(cell, datetime) and cell.tzinfo is not None  # which a workbook can't hold
            yield f"{prefix}{key}", cell if is_plain and not has_zone else str(cell)


def _for_parquet(rows: Sequence[Row]) -> list[Row]:
    """A column that Parquet can't hold, as one of objects without fields, is spelt out as JSON."""
    import pyarrow as pa

    def fits(name: str) -> bool:
        try:
            return "struct<>" not in str(pa.array([row.get(name) for row in rows]).type)
        except (pa.ArrowException, OverflowError, UnicodeError):
            return False

    def spelt_out(cell: Any) -> str | None:
        if cell is None:
            return None
        text = cell if isinstance(cell, str) else json.dumps(cell, ensure_ascii=False, default=str)
        return text.encode(errors="backslashreplace").decode()

    misfits = {name for name in dict.fromkeys(name for row in rows for name in row) if not fits(name)}
    return [{name: spelt_out(cell) if name in misfits else cell for name, cell in row.items()} for row in rows]


def _turn_rows(conversation: Row, record_id: str, split: str) -> list[Row]:
    """One row for each turn of a CCPE-M or Taskmaster-1 conversation, with the fields of both."""
    names = {"instruction_id": "guideline"}
    about = {names.get(key, key): cell for key, cell in conversation.items() if key not in (*_IDS, "utterances")}
    rows = []
    utterances: list[Row] = conversation["utterances"] or [{}]
    for number, utterance in enumerate(utterances):
        row: Row = {"dialogue_id": record_id, "turn": number}
        for key, cell in utterance.items():
            if key == "segments" and cell:
                row["spans"] = [span for segment in cell for span in _spans(segment)]
            elif key != "segments" and (key, cell) != ("index", number):
                row[f"turn_{key}" if key in about or key in row else key] = cell
        rows.append(row | {"split": split, "group": record_id} | about)
    return rows


def _spans(segment: Row) -> Iterator[Row]:
    names = {"startIndex": "start", "start_index": "start", "endIndex": "end", "end_index": "end"}
    names |= {"name": "label", "entityType": "label"}
    for annotation in segment.get("annotations") or [{}]:
        fields = {**segment, **annotation}
        yield {names.get(key, key): cell for key, cell in fields.items() if key != "annotations"}
