"""A column's cells as they were saved. `read_column` refuses those that seldom repeat, and takes one of a list."""

from typing import Any

from zoe.corpora.columns.placing import quick_placement
from zoe.corpora.columns.tables import CellReader, tables_of
from zoe.corpora.corpus import Corpus
from zoe.corpora.files.table import text_of
from zoe.corpora.mapping.rows import as_list, has_cells

Entries = tuple[str, ...]


def entries_by_record(corpus: Corpus, column: str) -> dict[str, Entries]:
    """A list's entries, or the cell as the only one. A blank is left out."""
    cells: list[Any] = []
    for source in tables_of(corpus).tables:
        cells += map(CellReader(source.table, column).cell, filter(has_cells, source.table.read()))
    entries = ((record, _entries(cells[rows[0]])) for record, rows in quick_placement(corpus).usable.items() if rows)
    return {record: found for record, found in entries if found}


def _entries(cell: Any) -> Entries:
    listed = as_list(cell)
    entries = [cell] if listed is None else listed
    return tuple(filter(None, (text_of(entry).strip() for entry in entries if not isinstance(entry, dict))))
