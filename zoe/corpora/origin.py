"""What a reference to a corpus leads to: files in an official format, or tables."""

import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Protocol

from zoe.core.errors import InputError
from zoe.corpora.catalogue import CatalogueEntry, catalogue
from zoe.corpora.files import hub
from zoe.corpora.files.contents import Contents
from zoe.corpora.files.json_file import JsonFile, tables_in
from zoe.corpora.files.listed import listed_table
from zoe.corpora.files.members import UNSPLIT, Member, members_of
from zoe.corpora.files.table import NO_FILE_HINTS, FileHints, SourceTable
from zoe.corpora.guidelines import guideline_in
from zoe.corpora.official import mutual, recognise
from zoe.store.access import is_allowed, require_allowed
from zoe.store.paths import corpus_folders

_SEED_FILES = ("seeds", "seed_tasks")


class InMemory(Protocol):
    """A pandas frame, or a `Dataset` or `DatasetDict`."""

    @property
    def shape(self) -> Any: ...


Reference = str | os.PathLike[str] | InMemory | Sequence[Mapping[str, Any]]


@dataclass(frozen=True, kw_only=True)
class Origin:
    name: str
    entry: CatalogueEntry | None = None
    lacks_files: bool = False
    identity: str = ""  # the same whenever this corpus is opened
    path: Path | None = None  # the file or folder, where it is one
    guideline_file: Path | None = None
    files: tuple[Path, ...] = ()
    official: dict[str, list[JsonFile]] = field(default_factory=dict)  # by format
    mutual_files: list[Member] = field(default_factory=list)
    tables: list[SourceTable] = field(default_factory=list)
    other_sheets: list[SourceTable] = field(default_factory=list)  # of a workbook, which look less like the corpus
    notes: list[str] = field(default_factory=list)

    def with_sheet(self, sheet: SourceTable) -> "Origin":
        rest = [table for table in (*self.tables, *self.other_sheets) if table is not sheet]
        return replace(self, tables=[sheet], other_sheets=rest)


def locate(reference: str | os.PathLike[str]) -> tuple[CatalogueEntry | None, Path]:
    """The file or folder behind a catalogue name or a path."""
    if isinstance(reference, str) and (entry := catalogue().get(reference.lower())):
        if (folder := entry.local_folder()) is None:
            raise InputError(f"{entry.title} is not on this machine. {entry.how_to_get()}")
        return entry, folder
    path = Path(os.path.expanduser(reference))
    for place in filter(is_allowed, (path, *(folder / path for folder in corpus_folders()))):
        if os.fspath(reference) and (os.path.isfile(place) or os.path.isdir(place)):
            return None, Path(os.path.abspath(place))
    require_allowed(path)
    raise InputError(f"'{reference}' is neither a file, a folder nor a name that `zoe data list` shows.")


def open_origin(reference: Reference, hints: FileHints = NO_FILE_HINTS) -> Origin:
    if isinstance(reference, list | tuple):
        listed = listed_table(reference)
        return Origin(name=listed.name, identity=listed.digest, tables=[listed])
    if not isinstance(reference, str | os.PathLike):
        title, held = hub.tables_of(reference)
        return Origin(name=title, identity=" ".join(table.digest for table in held), tables=held)
    if isinstance(reference, str) and reference.startswith(hub.PREFIX):
        return Origin(name=reference, identity=reference, tables=hub.read_dataset(reference.removeprefix(hub.PREFIX)))
    entry, path = locate(reference)
    if entry is None and hub.is_saved_dataset(path):
        return Origin(name=path.name, identity=str(path), path=path, tables=hub.read_dataset(path))
    members, lacks_files = entry.members_in(path) if entry else (members_of(path), False)
    guideline = guideline_in(path) if path.is_dir() else None
    members = [member for member in members if member.path != guideline]
    seeds = [member for member in members if member.name.partition(".")[0].lower() in _SEED_FILES]
    seeds = seeds if len(seeds) < len(members) else []
    members = [member for member in members if member not in seeds]
    origin = Origin(
        name=entry.name if entry else path.name,
        identity=entry.name if entry else str(path),
        path=path,
        entry=entry,
        lacks_files=lacks_files,
        guideline_file=guideline,
        files=tuple(dict.fromkeys(member.path for member in members)),
    )
    if not members:
        advice = entry.how_to_get() if entry else "It reads CSV, TSV, xlsx, JSON, JSON Lines and Parquet."
        raise InputError(f"{path} holds no file that ZOE reads. {advice}")
    if mutual.is_mutual(members):
        return replace(origin, mutual_files=members)

    # Beside other data, a .txt file is a guideline or the same data again.
    others = [member for member in members if member.suffix != ".txt"]
    if all(member.split == UNSPLIT for member in others):
        others += [member for member in members if member.suffix == ".txt" and member.split != UNSPLIT]
    contents = Contents(hints)
    for member in members if entry or not others else others:
        contents.add(member)
    notes = ["The .txt files beside the data were left out."] if not entry and 0 < len(others) < len(members) else []
    notes += [f"{member.name} was left out, since seed tasks are no part of the data." for member in seeds]
    official: dict[str, list[JsonFile]] = defaultdict(list)
    for file in contents.documents:
        if name := recognise(file):
            official[name].append(file)
        else:
            contents.tables += tables_in(file)
    if "canard" in official:
        official.pop("quac", None)  # its reader joins them
    tables = [replace(table, in_catalogue=True) for table in contents.tables] if entry else contents.tables
    if entry and entry.label_names:
        tables = [replace(table, label_names={"label": entry.label_names, **table.label_names}) for table in tables]
    return replace(origin, official=dict(official), tables=tables, other_sheets=contents.other_sheets, notes=notes)
