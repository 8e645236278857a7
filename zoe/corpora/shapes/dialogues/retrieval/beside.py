"""Passages, or a document, in a column beside the messages."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from zoe.corpora.documents.passage_lists import passage_text, without_flags
from zoe.corpora.mapping.clues import Clues, most
from zoe.corpora.mapping.column_names import by_likelihood, plain_name
from zoe.corpora.mapping.rows import MappedRow, MappedTable, as_list, as_text, whole_text
from zoe.corpora.mapping.unread import is_long
from zoe.corpora.shapes.dialogues.retrieval.chats import ChatTurn, GivenText
from zoe.corpora.shapes.dialogues.tuning import remarks_in

_OTHER_NAMES = ("sources", "searchresults", "references", "snippets", "retrieveddocuments", "retrieveddocs")


class Beside(NamedTuple):
    column: str
    is_listed: bool

    def items(self, row: MappedRow) -> list[Any]:
        return as_list(row.row.cells.get(self.column)) or []

    def prompt(self, row: MappedRow) -> GivenText | None:
        """A list is spelt out, without the flags that would give its gold passages away."""
        cell = row.row.cells.get(self.column)
        if self.is_listed:
            items = [without_flags(item) for item in self.items(row) if passage_text(item).strip()]
            cell = json.dumps(items, ensure_ascii=False, default=str) if items else ""
        text = as_text(cell)
        return (
            GivenText(text, [0], [ChatTurn("tool", text, [whole_text(self.column, cell)], row, {})]) if text else None
        )


def column_beside(source: MappedTable) -> Beside | None:
    clues = Clues(source.table)
    free = [column for column in source.free if plain_name(column) not in ("text", "options", "candidates")]
    free = [column for column in free if column not in remarks_in(clues)]
    named = [name for role in ("passages", "document") for group in by_likelihood(role, free) for name in group]
    for column in (*named, *(name for name in free if plain_name(name) in _OTHER_NAMES)):
        cells: Sequence[Any] = clues.cells(column)
        if cells and is_long(clues, column):
            return Beside(column, most([as_list(cell) is not None for cell in cells]))
    return None
