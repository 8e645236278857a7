"""Open a corpus: by a catalogue name, a kept name, a path, `hf:ID`, or from memory."""

import hashlib
import os
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from zoe.commands import flags
from zoe.corpora import imports
from zoe.corpora.catalogue import catalogue
from zoe.corpora.choices import choices_file
from zoe.corpora.column_names import plain_name
from zoe.corpora.corpus import Corpus
from zoe.corpora.files import hub
from zoe.corpora.files.members import SPLIT_NAMES, Member, files_under
from zoe.corpora.files.table import Table
from zoe.corpora.guidelines import guideline_in
from zoe.corpora.official import FORMATS, canard, mutual
from zoe.corpora.origin import Origin, Reference, locate, open_origin
from zoe.corpora.reading import Hints, Reading
from zoe.corpora.shapes import SHAPES
from zoe.corpora.shapes.mapping import guess_mapping
from zoe.corpora.shapes.rows import MappedTable
from zoe.errors import InputError
from zoe.wording import counts

NO_HINTS = Hints()


def load_corpus(reference: Reference, *, split: str | None = None, hints: Hints = NO_HINTS) -> Corpus:
    """Read it through once, so that a broken file is refused here."""
    if isinstance(reference, str) and (folder := imports.import_folder(reference)):
        if hints != NO_HINTS:
            raise InputError(f"{reference} keeps the columns that it was added with. To change them, add it again.")
        corpus = imports.open_import(folder)
    else:
        corpus = read_origin(open_origin(reference), hints)
    split = SPLIT_NAMES.get(split.lower(), split.lower()) if split else None
    columns = [f"{role}={name}" for role, name in hints.columns.items()]
    separator = hints.separator and hints.separator.replace("\n", "\\n")
    options = flags({"split": split, "column": columns, "assistant": hints.assistants, "separator": separator})
    return checked(replace(corpus, split=split, opened_as=(_lasting_name(reference), *options)))


def _lasting_name(reference: Reference) -> str:
    """One that opens the corpus from any folder."""
    if not isinstance(reference, str | os.PathLike):
        return "CORPUS"
    return os.path.abspath(reference) if os.path.exists(reference) and not is_named(reference) else os.fspath(reference)


def is_named(reference: str | os.PathLike[str]) -> bool:
    return isinstance(reference, str) and (reference.lower() in catalogue() or bool(imports.import_folder(reference)))


def checked(corpus: Corpus) -> Corpus:
    if corpus.split not in (None, *corpus.splits):
        raise InputError(f"{corpus.name} has no split '{corpus.split}'. It has: {', '.join(corpus.splits)}.")
    if not corpus.source.splits:
        reasons = f" ({counts(corpus.source.skipped)})" * bool(corpus.source.skipped)
        raise InputError(" ".join([f"{corpus.name} has no usable records{reasons}.", *corpus.notes]))
    return corpus


def read_origin(origin: Origin, hints: Hints) -> Corpus:
    if not (origin.official or origin.mutual_files):
        return _from_tables(origin, hints)
    if hints.columns:
        raise InputError(f"{origin.name} is in an official format, which has no columns to map.")
    if origin.mutual_files:
        reading, members = mutual.read(origin.mutual_files)
        return _corpus(origin, reading, members, format="MuTual")
    if len(origin.official) > 1:
        mixed = ", ".join(f"{same[0].member.name} is {FORMATS[name].label}" for name, same in origin.official.items())
        raise InputError(f"{origin.name} mixes formats: {mixed}. Give one file, or a folder of one format.")
    ((name, files),) = origin.official.items()
    left_out = [f"{table.name} is not in the format of the other files, and was left out." for table in origin.tables]
    return _corpus(
        replace(origin, notes=origin.notes + left_out),
        FORMATS[name].load()(files, hints),
        [file.member for file in files],
        format=FORMATS[name].label,
        synthetic=all(isinstance(file.content, dict) and file.content.get("synthetic") is True for file in files),
    )


def _from_tables(origin: Origin, hints: Hints) -> Corpus:
    named = {plain_name(name) for name in hints.columns.values() if name}
    fitting = [
        table for table in (*origin.tables, *origin.other_sheets) if named <= set(map(plain_name, table.columns))
    ]
    if fitting and fitting[0] in origin.other_sheets:  # the person's columns say which sheet they mean
        origin = origin.with_sheet(fitting[0])
    mapped, shapes, refusals = [], {}, {}
    for table in origin.tables:
        try:
            guess = guess_mapping(table, hints.columns)
        except InputError as error:
            refusals[table.name] = str(error)
            continue
        if guess.question:
            refusals[table.name] = guess.question
        else:
            mapped.append(MappedTable(table, guess.columns))
            shapes[guess.shape] = table.name
    # A file that names no split may be metadata. One that names a split is data, and must not go missing.
    if blocking := [
        table for table in origin.tables if table.name in refusals and (table.split != "all" or not mapped)
    ]:
        raise InputError(refusals[blocking[0].name])
    if not mapped:
        raise InputError(f"{origin.name} has no records.")
    if len(shapes) > 1:
        mixed = ", ".join(f"{name} has {SHAPES[shape].label.lower()}" for shape, name in shapes.items())
        raise InputError(f"{origin.name} mixes shapes: {mixed}. Give one file, or a folder of one shape.")
    shape = SHAPES[next(iter(shapes))]
    left_out = [f"{name} was left out. {reason}" for name, reason in refusals.items()]
    left_out += [f"{sheet.name} was left out. To read it instead, name its columns." for sheet in origin.other_sheets]
    return _corpus(
        replace(origin, notes=origin.notes + left_out),
        shape.load()(mapped, hints),
        [source.table for source in mapped],
        choices=[repr((sorted(source.columns.items()), hints.assistant, hints.separator)) for source in mapped],
        format=shape.label,
        tables=mapped,
        read_as={source.table.name: _described(source) for source in mapped},
    )


def _described(source: MappedTable) -> str:
    return f"{source.table.kind_of_file}; " + ", ".join(f"{role}={column}" for role, column in source.columns.items())


def _corpus(
    origin: Origin,
    reading: Reading,
    files: Iterable[Member | Table],
    choices: Iterable[str] = (),
    synthetic: bool = False,
    **about: Any,
) -> Corpus:
    contents = sorted(f"{file.split}:{file.digest}" for file in (*files, *reading.joined))
    return Corpus(
        name=origin.name,
        digest=hashlib.sha256(" ".join([*contents, *choices]).encode()).hexdigest(),
        profile=reading.profile,
        read=reading.records,
        entry=origin.entry,
        known_partial=origin.lacks_files or (origin.entry is not None and reading.lacks_fields),
        notes=(*origin.notes, *reading.notes),
        choices_file=choices_file(origin.identity),
        guideline_file=origin.guideline_file,
        files=origin.files,
        synthetic=synthetic or (origin.entry is not None and origin.entry.synthetic),
        **about,
    )


def fingerprint(reference: str) -> str:
    """Changes whenever a file behind the reference does, without reading any. It serves as a cache key."""
    if reference.startswith(hub.PREFIX):
        return reference
    path = imports.import_folder(reference) or locate(reference)[1]
    # CANARD's records also depend on QuAC's files, and Doc2dial's on the file beside them.
    folder = path if path.is_dir() else path.parent
    guideline = guideline_in(path) if path.is_dir() else None
    related = [*filter(None, [guideline]), *canard.quac_paths(folder), *folder.glob("doc2dial_*")]
    states = [(file, file.stat()) for file in (*files_under(path), *related)]
    return repr([(str(file), state.st_size, state.st_mtime_ns, state.st_ctime_ns) for file, state in states])
