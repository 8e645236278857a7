"""A sheet with a row for each judge, in which the pair stands only in the first: merged, or left blank under it."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from zoe.corpora.files.table import TableRow, text_of
from zoe.corpora.mapping.column_names import plain_name
from zoe.corpora.mapping.rows import MappedTable, has_cells
from zoe.corpora.shapes.preferences.names import SYSTEM_WORDS, twins_among
from zoe.corpora.shapes.preferences.sides import prompt_columns


class DittoCells(dict[str, Any]):
    """With those of the row above, which are not this row's to change."""

    def __init__(self, cells: Mapping[str, Any], inherited: Mapping[str, Any]) -> None:
        super().__init__({**cells, **inherited})
        self.inherited = set(inherited)


def with_dittos_filled(source: MappedTable) -> MappedTable:
    table, columns = source.table, source.columns
    responses = [columns[role] for role in ("response_a", "response_b", "responses") if role in columns]
    if not responses or table.lines or any(row.paths for row in table.sample[:1]):  # objects have nothing above them
        return source
    prompts = prompt_columns(source)
    shared = [*prompts, *filter(None, map(columns.get, ("split", "group")))]
    shared += [name for name in source.free if plain_name(name) == "turn"]
    systems = [twins[:2] for twins in twins_among(source.free) if not SYSTEM_WORDS.isdisjoint(twins.stem)]
    together = [responses, *systems, *([name] for name in shared)]

    def read() -> Iterator[TableRow]:
        above: Mapping[str, Any] = {}
        for row in table.read():
            cells = row.cells
            if not all(_is_blank(cells.get(name)) for name in responses):
                above = cells
            elif any(not _is_blank(cells.get(name)) and cells[name] != above.get(name) for name in prompts):
                above = {}  # another pair, whose responses are missing
            elif above and has_cells(row):
                blank = [names for names in together if all(_is_blank(cells.get(name)) for name in names)]
                taken = {name: above.get(name) for names in blank for name in names}
                row = row._replace(cells=DittoCells(cells, taken))
            yield row

    return replace(source, table=replace(table, read=read))


def _is_blank(cell: Any) -> bool:
    return not (cell if isinstance(cell, str) else text_of(cell)).strip()
