"""Read a batch's file as the kept corpus's was, where that fits it."""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import asdict, replace
from typing import Any

from pydantic import TypeAdapter

from zoe.core.errors import InputError
from zoe.corpora.corpus import Corpus
from zoe.corpora.kept import imports
from zoe.corpora.kept.folders import ABOUT, reporting_damage
from zoe.corpora.loading import NO_HINTS, is_named, load_corpus
from zoe.corpora.origin import Reference
from zoe.corpora.reading import Hints
from zoe.store import files


def path_first(reference: str) -> str:
    """A folder often has the name of the corpus that was kept from it."""
    return os.path.abspath(reference) if is_named(reference) and os.path.exists(reference) else reference


def read_batch(name: str, reference: Reference, given: Hints = NO_HINTS) -> Corpus:
    """What the person says of this file comes before what they said of earlier ones."""
    folder = imports.required_folder(name)
    kind = imports.open_import(folder).profile.kind
    if isinstance(reference, str) and is_named(reference):
        return load_corpus(reference, hints=given)
    with reporting_damage(name):
        about = files.read_json(folder / ABOUT)
        latest_first = [batch["about"] for batch in reversed(about.get("batches", ()))] or [about]
        readings = [(_said_in(stored), _columns_in(stored)) for stored in latest_first]
    tried = []
    for said, columns in readings:
        for hints in _ways(said, columns, given):
            if hints not in tried:
                tried.append(hints)
                with suppress(InputError):
                    corpus = _read(reference, hints, keeps_encoding=bool(given.encoding))
                    if corpus.profile.kind == kind and _agrees(corpus, {**columns, **given.columns}):
                        return corpus
    return load_corpus(reference, hints=given)


def _said_in(about: Mapping[str, Any]) -> Hints:
    return TypeAdapter(Hints).validate_python(about.get("hints") or {})


def _columns_in(about: Mapping[str, Any]) -> dict[str, str]:
    """By role, the guessed ones too. Format 1 has them only in words."""
    if tables := (about.get("original") or {}).get("tables"):
        return dict(tables[0]["columns"])
    described = next(iter(about["read_as"].values()), "").rpartition("; ")[2]
    return dict(pair.split("=", 1) for pair in described.split(", ") if "=" in pair)


def _ways(said: Hints, columns: Mapping[str, str], given: Hints) -> Iterator[Hints]:
    """The nearest to the earlier reading first. To name a guessed column would also vouch for it."""
    stated = {field: value for field, value in asdict(given).items() if value != getattr(NO_HINTS, field)}
    taken = set(filter(None, given.columns.values()))
    if given.no_header or given.header_row:
        said = replace(said, no_header=False, header_row=None)
    for layout in (said, replace(said, no_header=False, header_row=None), NO_HINTS):
        for named in (said.columns, {**said.columns, **columns}, {}):
            free = {role: column for role, column in named.items() if column not in taken}
            yield replace(replace(layout, **stated), columns=free | given.columns)


def _read(reference: Reference, hints: Hints, *, keeps_encoding: bool) -> Corpus:
    """A code page fits any bytes, so an earlier file's is not forced on one in Unicode."""
    if hints.encoding and not keeps_encoding:
        with suppress(InputError):
            corpus = load_corpus(reference, hints=replace(hints, encoding=None))
            layouts = [mapped.table.layout for mapped in corpus.tables]
            texts = [layout.member for layout in layouts if layout.format not in ("workbook", "parquet")]
            if all(member.encoding.startswith("utf") for member in filter(None, [*texts, *corpus.documents])):
                return corpus
    return load_corpus(reference, hints=hints)


def _agrees(corpus: Corpus, columns: Mapping[str, str]) -> bool:
    """Each column that the file has too has the same role."""
    return all(
        mapped.columns.get(role) == column
        for mapped in corpus.tables
        for role, column in columns.items()
        if column in mapped.table.columns and role != "ignore"
    )
