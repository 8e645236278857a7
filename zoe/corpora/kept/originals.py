"""A kept corpus's copy of the files that it was read from, with how they were read."""

import shutil
from dataclasses import replace
from pathlib import Path

from zoe.corpora.corpus import Corpus
from zoe.corpora.files.table import SourceTable
from zoe.corpora.mapping.arbiter import with_objects_unfolded
from zoe.corpora.mapping.rows import MappedTable
from zoe.corpora.origin import open_origin
from zoe.corpora.reading import Hints
from zoe.corpora.writing import arrow
from zoe.corpora.writing.conversions import rows_content
from zoe.corpora.writing.patched_corpus import item_of
from zoe.store.spec import Frozen

_FOLDER = "original"
_TEXT_FORMATS = ("delimited", "json_lines", "json")


class KeptTable(Frozen):
    place: tuple[str | int, ...]  # its file, and its sheet or keys
    split: str
    digest: str | None = None  # of a file that was copied as it is
    columns: dict[str, str] = {}  # by role  # noqa: RUF012


class Original(Frozen):
    name: str
    tables: tuple[KeptTable, ...] = ()
    documents: tuple[KeptTable, ...] = ()
    split: str | None = None
    assistants: tuple[str, ...] = ()
    encoding: str | None = None
    no_header: bool = False
    header_row: int | None = None
    separator: str | None = None
    denied: tuple[str, ...] = ()  # the roles that the person said no column has

    def path_in(self, folder: Path) -> Path:
        return folder / _FOLDER / Path(self.name).name


def keep_original(corpus: Corpus, folder: Path) -> Original | None:
    if (source := corpus.with_files()) is None:
        return None
    (folder / _FOLDER).mkdir()
    tables = [mapped.table for mapped in source.tables]
    name = _copy(source, tables, folder / _FOLDER)
    how = source.hints
    if len(tables) == 1 and len(source.files) == 1 and tables[0].layout.format in _TEXT_FORMATS:
        # What was guessed is said outright, so that a later release reads the copy in the same way.
        layout = tables[0].layout
        if layout.member and layout.member.name == name:
            how = replace(how, encoding=layout.member.encoding, header_row=layout.header_row or how.header_row)
    return Original(
        name=name,
        tables=tuple(_kept_table(mapped, is_on_disk=source.root is not None) for mapped in source.tables),
        documents=tuple(
            KeptTable(place=(file.name,), split=file.split, digest=file.digest) for file in source.documents
        ),
        split=source.split,
        assistants=how.assistants,
        encoding=how.encoding,
        no_header=how.no_header,
        header_row=how.header_row,
        separator=how.separator,
        denied=tuple(filter(how.denies, how.columns)),
    )


def reopen_original(corpus: Corpus, folder: Path, original: Original) -> Corpus:
    """A LookupError says that the copy is not what was kept."""
    root = original.path_in(folder)
    hints = Hints(
        columns=dict.fromkeys(original.denied, ""),
        assistants=original.assistants,
        separator=original.separator,
        encoding=original.encoding,
        no_header=original.no_header,
        header_row=original.header_row,
    )
    origin = open_origin(root, hints)
    found = {_place(table): table for table in (*origin.tables, *origin.other_sheets)}
    official = (file.member for files in origin.official.values() for file in files)
    members = {member.name: member for member in (*official, *origin.mutual_files)}
    tables = []
    for kept in original.tables:
        # A frame, or a data set without splits, has no place of its own.
        table = origin.tables[0] if kept.digest is None and len(original.tables) == 1 else found[kept.place]
        if kept.digest not in (None, table.digest):
            raise LookupError(table.name)
        if not MappedTable(table, kept.columns).taken <= set(table.columns):
            table = with_objects_unfolded(table)
        tables.append(MappedTable(replace(table, split=kept.split), kept.columns))
    documents = [replace(members[str(kept.place[0])], split=kept.split) for kept in original.documents]
    if [member.digest for member in documents] != [kept.digest for kept in original.documents]:
        raise LookupError(original.name)
    return replace(
        corpus,
        root=root,
        split=corpus.split or original.split,
        hints=hints,
        tables=tables,
        documents=documents,
        reopen=None,
    )


def _copy(source: Corpus, tables: list[SourceTable], folder: Path) -> str:
    """Returns the copy's name."""
    formats = {table.layout.format for table in tables}
    if formats == {"dataset"}:
        arrow.save_dataset([(table, {}) for table in tables], folder / "dataset")
        return "dataset"
    if source.root is None:
        return _copy_frame(tables[0], folder)
    members = [*source.documents, *(table.layout.member for table in tables)]
    for file in filter(None, {*source.files, *(member.path for member in members if member), source.guideline_file}):
        copy = folder / file.relative_to(source.root.parent)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy)
    return source.root.name


def _copy_frame(table: SourceTable, folder: Path) -> str:
    typed = arrow.as_arrow(table, {})
    if typed is not None and (content := arrow.joined_parquet([typed], [None])):
        (folder / "frame.parquet").write_bytes(content)
        return "frame.parquet"
    (folder / "frame.jsonl").write_bytes(rows_content([item_of(row) for row in table.read()], ".jsonl"))
    return "frame.jsonl"


def _kept_table(mapped: MappedTable, *, is_on_disk: bool) -> KeptTable:
    table = mapped.table
    digest = table.digest if table.layout.member and is_on_disk else None
    return KeptTable(place=_place(table), split=table.split, digest=digest, columns=dict(mapped.columns))


def _place(table: SourceTable) -> tuple[str | int, ...]:
    layout = table.layout
    return layout.member.name if layout.member else "", layout.sheet or "", *layout.records_path
