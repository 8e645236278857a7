"""From a corpus to what its files hold, and from changed cells to the patches for those files."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from zoe.core.errors import InputError
from zoe.core.registry import resolve
from zoe.corpora.corpus import Corpus
from zoe.corpora.files.contents import Contents
from zoe.corpora.files.table import KeyPath, SourceTable
from zoe.corpora.kept.batches import batches_of
from zoe.corpora.mapping.rows import MappedTable, rows_of
from zoe.corpora.official import FORMATS
from zoe.corpora.reordering.holding import Change, Holdings, PlainRow, RowValue
from zoe.corpora.shapes import SHAPES
from zoe.corpora.writing.originals import unchanged_source
from zoe.corpora.writing.patched_corpus import PatchedCorpus
from zoe.corpora.writing.patches import Patches, Removal, put
from zoe.corpora.writing.spooled import Reordered, SpooledPatches
from zoe.corpora.writing.workbooks import formula_cells


def why_not_writable(corpus: Corpus) -> str | None:
    """Without opening its files."""
    if batches := batches_of(corpus):
        refusals = ((batch.name, why_not_writable(batch.corpus)) for batch in batches)
        return next((f"{corpus.name} has the batch {name}. {refusal}" for name, refusal in refusals if refusal), None)
    if not (corpus.reopen or corpus.root or corpus.tables):
        return f"{corpus.name} was kept by an earlier release, without its original file. To repair it, add it again."
    if _mover_of(corpus) is None:
        return (
            f"ZOE can't write {corpus.format} with its evidence moved. It writes tables, chats, QuAC and SQuAD-style "
            "JSON. Save the data as one of those, or train with the method shuffle, which moves the evidence itself."
        )
    return None


def _mover_of(corpus: Corpus) -> object:
    movers = {shape.label: shape.mover for shape in SHAPES.values()}
    return (movers | {known.label: known.mover for known in FORMATS.values()}).get(corpus.format)


class StoredRows:
    """It collects the changes to the tables' rows."""

    def __init__(self, source: Corpus, tables: Sequence[MappedTable], reordered: Reordered | None = None) -> None:
        self._mapped = tables
        self._source = replace(source, tables=[_as_stored(mapped, source) for mapped in self._mapped])
        self._tables = {mapped.table.name: mapped.table for mapped in self._source.tables}
        sheets = (table for table in self._tables.values() if table.layout.format == "workbook")
        self._formulas = {(sheet.name, *cell) for sheet in sheets for cell in formula_cells(sheet)}
        self._patches = {name: SpooledPatches(reordered) for name in self._tables}

    @property
    def split(self) -> str | None:
        return self._source.split

    def computed_among(self, cells: Iterable[RowValue]) -> str | None:
        """The column of a cell that a formula computes, and that can't be changed."""
        for cell in cells if self._formulas else ():
            column = str(self._path(cell)[0])
            if (cell.row.source.table.name, cell.row.row.number, column) in self._formulas:
                return column
        return None

    def add(self, changes: Iterable[Change]) -> None:
        tables: dict[str, Patches] = defaultdict(dict)
        for cell, patch in changes:
            put(tables[cell.row.source.table.name], (cell.row.row.number, *self._path(cell)), patch)
        for name, rows in tables.items():
            for number, patch in rows.items():
                self._patches[name].add(number, patch)

    def reorder(self, row: PlainRow, order: list[int]) -> None:
        self._patches[row.table].reorder(row.number, order)

    def patched(self) -> PatchedCorpus:
        """After the last change. Rows of other splits than a chosen one are removed."""
        sizes: Counter[tuple[str, str]] = Counter()
        if self.split is None and len(self._mapped) == 1:  # nothing depends on the sizes, so no pass is spent on them
            return PatchedCorpus(self._source, sizes, self._patches)
        for row in rows_of(self._mapped):
            sizes[row.source.table.name, row.split] += 1
            if self.split not in (None, row.split):
                self._patches[row.source.table.name].add(row.row.number, Removal())
        return PatchedCorpus(self._source, sizes, self._patches)

    def _path(self, cell: RowValue) -> KeyPath:
        """From the row as the file has it. A column such as `answers.text` may be a key in a cell that spells one."""
        column, paths = str(cell.path[0]), cell.row.row.paths
        stored = self._tables[cell.row.source.table.name].columns if paths is None else paths
        if column in stored:
            return (*(paths[column] if paths else (column,)), *cell.path[1:])
        outer = next(name for name in stored if column.startswith(f"{name}."))
        return (*(paths[outer] if paths else (outer,)), column.removeprefix(f"{outer}."), *cell.path[1:])


class StoredCorpus(StoredRows):
    """With the passages or sentences that its rows hold."""

    def __init__(self, corpus: Corpus) -> None:
        if refusal := why_not_writable(corpus):
            raise InputError(refusal)
        source, mover = unchanged_source(corpus), resolve(_mover_of(corpus))
        self.holdings: Holdings = mover(source.documents) if source.documents else mover(source)
        super().__init__(source, self.holdings.tables or source.tables, self.holdings.reordered)

    def patched(self) -> PatchedCorpus:
        return replace(super().patched(), flat_rows=self.holdings.flat_rows)


def _as_stored(mapped: MappedTable, corpus: Corpus) -> MappedTable:
    """A grid with its own columns, where the objects in its cells were unfolded."""
    layout = mapped.table.layout
    if not (layout.member and layout.column_numbers and any("." in column for column in mapped.table.columns)):
        return mapped
    contents = Contents(corpus.hints)
    contents.add(layout.member)
    table: SourceTable = next(
        table for table in (*contents.tables, *contents.other_sheets) if table.layout.sheet == layout.sheet
    )
    return replace(mapped, table=replace(table, name=mapped.table.name, split=mapped.table.split))
