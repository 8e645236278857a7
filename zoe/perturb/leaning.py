"""Rows that leave cells blank to mean "as above", such as a row for each judge under one pair of responses."""

from dataclasses import dataclass, field

from zoe.corpora.files.table import TableRow
from zoe.corpora.mapping.rows import has_cells
from zoe.corpora.shapes.preferences.reader import PairRows, PairTable


@dataclass
class LeaningRows:
    """A row and those right under it that need it."""

    head_index: int
    head: TableRow
    votes: dict[int, TableRow] = field(default_factory=dict)  # by index, those with no response of their own
    sharing: list[int] = field(default_factory=list)  # those with one response, which may mean its other one
    lends_prompt: bool = False  # to a row with other responses

    @property
    def indices(self) -> list[int]:
        return [self.head_index, *self.votes, *self.sharing]


def leaning_rows(rows: PairRows) -> list[LeaningRows]:
    index, found = 0, list[LeaningRows]()
    for table in rows.tables:
        above = None
        for row in filter(has_cells, table.source.table.read()):
            if not (above and _joins(table, above, index, row)):
                found += [above] if above and _is_needed(above) else []
                above = LeaningRows(index, row)
            index += 1
        found += [above] if above and _is_needed(above) else []
    return found


def _is_needed(rows: LeaningRows) -> bool:
    return bool(rows.votes or rows.sharing or rows.lends_prompt)


def _joins(table: PairTable, above: LeaningRows, index: int, row: TableRow) -> bool:
    prompt, *responses = table.sides.texts(row.cells)
    if prompt and all(responses):
        return False
    prompt_above = table.sides.texts(above.head.cells)[0]
    if all(responses):
        above.lends_prompt = bool(prompt_above and table.sides.prompt_columns)
        return False
    if prompt not in ("", prompt_above) or table.sides.has_too_many(row.cells):
        return False
    if any(responses):
        above.sharing.append(index)
    else:
        above.votes[index] = row
    return True
