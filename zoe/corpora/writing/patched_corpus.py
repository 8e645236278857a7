"""A corpus's texts, each with its place in the corpus's own files, and the patches for their rows."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

from zoe.core.finding import Row
from zoe.core.records import Dialogue, Span
from zoe.corpora.corpus import Corpus
from zoe.corpora.files.json_file import JsonFile, open_json
from zoe.corpora.files.members import Member
from zoe.corpora.files.table import KeyPath, Layout, SourceTable, TableRow, object_table
from zoe.corpora.mapping.rows import MappedTable, Writer, as_value
from zoe.corpora.official import wizard
from zoe.corpora.writing.patches import Removal, RowPatches
from zoe.corpora.writing.workbooks import formula_cells


@dataclass(frozen=True, slots=True)
class Said:
    path: KeyPath  # from the row to a string, also through a cell that spells out a list
    whole: str  # that string, which may be a transcript
    span: Span


@dataclass(frozen=True, slots=True)
class TextRow:
    table: str
    number: int
    id: str
    split: str
    item: Any
    texts: Sequence[Said]


def item_of(row: TableRow) -> Any:
    """What a patch's paths start from: a row's object, or a grid's cells."""
    return row.cells if row.item is None else row.item


def text_rows(corpus: Corpus, writer: Writer) -> tuple[Corpus, list[TextRow]]:
    """Every row of every split, and the corpus with the tables that they are in."""
    if not corpus.documents:
        return corpus, list(_table_rows(corpus, writer))
    files = [open_json(member) for member in corpus.documents]
    tables = [document_table(file) for file in files]
    rows = ((table, row) for table in tables for row in table.read())
    records = wizard.read(files, corpus.hints).records()
    found = [
        TextRow(table.name, row.number, record.id, record.split, row.item, list(_utterances(row.item, record)))
        for (table, row), record in zip(rows, records, strict=True)
    ]
    return replace(corpus, tables=[MappedTable(table, {}) for table in tables]), found


def _table_rows(corpus: Corpus, writer: Writer) -> Iterator[TextRow]:
    sheets = (source.table for source in corpus.tables if source.table.layout.format == "workbook")
    formulas = {(sheet.name, *cell) for sheet in sheets for cell in formula_cells(sheet)}
    for mapped, places in writer(corpus.tables, corpus.usable()):
        name, row, texts = mapped.source.table.name, mapped.row, []
        for place in places:
            if (name, row.number, place.column) in formulas or not any(map(str.isalpha, place.text)):
                continue
            whole = row.cells[place.column]
            for key in place.path:
                whole = (as_value(whole) if isinstance(whole, str) else whole)[key]
            path = row.paths[place.column] if row.paths else (place.column,)
            texts.append(Said((*path, *place.path), whole, Span(place.start, place.end)))
        yield TextRow(name, row.number, mapped.id, mapped.split, item_of(row), texts)


def document_table(file: JsonFile) -> SourceTable:
    """A file in an official format, with a row for each item of its list, or else one for all of it."""
    is_list = isinstance(file.content, list)
    return object_table(
        partial(enumerate, file.content if is_list else [file.content], start=1),
        name=file.member.name,
        layout=Layout(format="json", member=file.member, orient="records" if is_list else "single"),
        split=file.split,
        digest=file.member.digest,
        kind_of_file="JSON",
    )


def _utterances(conversation: dict[str, Any], record: object) -> Iterator[Said]:
    for index, turn in enumerate(record.turns if isinstance(record, Dialogue) else ()):
        text = conversation["utterances"][index].get("text")
        if turn.role != "system" and isinstance(text, str):
            yield Said(("utterances", index, "text"), text, Span(0, len(text)))


@dataclass(frozen=True)
class PatchedFile:
    member: Member
    tables: Sequence[tuple[SourceTable, RowPatches]]  # several, where it has sheets or a list for each split
    is_emptied: bool  # every row is removed, so a copy goes without the file

    @property
    def format(self) -> str:
        return self.tables[0][0].layout.format

    @property
    def is_changed(self) -> bool:
        return any(rows for _, rows in self.tables)

    @property
    def is_cut_workbook(self) -> bool:
        patches = (patch for _, rows in self.tables for patch in rows.values())
        return self.format == "workbook" and any(isinstance(patch, Removal) for patch in patches)


@dataclass(frozen=True)
class PatchedCorpus:
    corpus: Corpus  # with its tables
    sizes: Mapping[tuple[str, str], int]  # how many rows each table has in each split
    patches: Mapping[str, RowPatches]  # by a table's name
    # For a table that is made of an official format: each dialogue's id and split by its place, or a file's rows.
    dialogues: Mapping[tuple[str, int], tuple[str, str]] = field(default_factory=dict)
    flat_rows: Callable[[Row], Iterator[Row]] | None = None

    def patches_of(self, table: SourceTable) -> RowPatches:
        return self.patches.get(table.name, {})

    def stays(self, table: str, number: int) -> bool:
        return not isinstance(self.patches.get(table, {}).get(number), Removal)

    @property
    def is_dataset(self) -> bool:
        return self.corpus.tables[0].table.layout.format == "dataset"

    @property
    def is_folder(self) -> bool:
        return self.is_dataset or (self.corpus.root is not None and self.corpus.root.is_dir())

    @cached_property
    def staying(self) -> dict[tuple[str, str], int]:
        """The `sizes` of what is in the chosen split."""
        return {
            (table, split): size for (table, split), size in self.sizes.items() if self.corpus.split in (None, split)
        }

    @cached_property
    def sources(self) -> list[MappedTable]:
        """Those that still have rows, or never had any."""
        emptied = {table for table, _ in self.sizes} - {table for table, _ in self.staying}
        return [source for source in self.corpus.tables if source.table.name not in emptied]

    @cached_property
    def all_files(self) -> list[PatchedFile]:
        members: dict[str, Member] = {}
        tables: dict[str, list[tuple[SourceTable, RowPatches]]] = defaultdict(list)
        for table in (source.table for source in self.corpus.tables):
            if member := table.layout.member:
                members[member.name] = member
                tables[member.name].append((table, self.patches_of(table)))
        staying = {source.table.name for source in self.sources}
        return [
            PatchedFile(members[name], held, not any(table.name in staying for table, _ in held))
            for name, held in tables.items()
        ]

    @cached_property
    def files(self) -> list[PatchedFile]:
        return [file for file in self.all_files if not file.is_emptied]


@dataclass(frozen=True)
class Balanced:
    """What an audit's `repair` gives."""

    patched: PatchedCorpus = field(repr=False)
    counts: dict[str, int]
    summary: str
    notes: Sequence[str]
    limits: Sequence[str]  # why a bias may remain
    held: Sequence[str]  # those of the notes that say what was left as it is
