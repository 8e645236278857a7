"""Open a corpus: by a catalogue name, a kept name, a path, `hf:ID`, or from memory."""

import hashlib
import os
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from zoe.core.errors import InputError
from zoe.core.prompted import OPTIONS_LISTED, UnlabelledPair
from zoe.core.records import Dialogue
from zoe.core.wording import Command, counts, flags
from zoe.corpora.catalogue import catalogue
from zoe.corpora.corpus import Corpus
from zoe.corpora.files import hub
from zoe.corpora.files.members import SPLIT_NAMES, Member, files_under
from zoe.corpora.files.table import SourceTable
from zoe.corpora.guidelines import guideline_in
from zoe.corpora.kept import imports
from zoe.corpora.kept.choices import choices_file
from zoe.corpora.mapping.arbiter import guess_mapping, with_objects_unfolded
from zoe.corpora.mapping.clues import Clues
from zoe.corpora.mapping.column_names import IGNORE, columns_in, plain_name
from zoe.corpora.mapping.other_texts import unread_texts
from zoe.corpora.mapping.rows import MappedTable
from zoe.corpora.mapping.unread import large_parts, prose_sizes
from zoe.corpora.official import FORMATS, canard, mutual
from zoe.corpora.origin import Origin, Reference, locate, open_origin
from zoe.corpora.reading import Hints, Reading
from zoe.corpora.shapes import SHAPES
from zoe.corpora.shapes.choices.chats import with_questions

NO_HINTS = Hints()


def load_corpus(reference: Reference, *, split: str | None = None, hints: Hints = NO_HINTS) -> Corpus:
    """Read it through once, so that a broken file is refused here."""
    if isinstance(reference, str) and (folder := imports.import_folder(reference)):
        if hints != NO_HINTS:
            raise InputError(f"{reference} is read as it was when it was added. To change that, add it again.")
        corpus = imports.open_import(folder)
    else:
        corpus = read_origin(open_origin(reference, hints), hints)
    split = SPLIT_NAMES.get(split.lower(), split.lower()) if split else None
    columns = [f"{role}={name}" for role, name in hints.columns.items()]
    separator = hints.separator and hints.separator.replace("\n", "\\n")
    given = {"split": split, "column": columns, "assistant": hints.assistants, "separator": separator}
    options = (*flags(given), *_file_flags(hints))
    return checked(replace(corpus, split=split, opened_as=(_lasting_name(reference), *options)))


def load_beside(reference: Reference, other: Corpus) -> Corpus:
    """Another batch of the same collection: a file is read as the other's was, and the same split is chosen."""
    is_kept = isinstance(reference, str) and is_named(reference)
    corpus = load_corpus(reference, hints=NO_HINTS if is_kept else other.hints)
    return checked(replace(corpus, split=other.split)) if other.split in corpus.splits else corpus


def _file_flags(hints: Hints) -> Command:
    return flags({"encoding": hints.encoding, "no_header": hints.no_header, "header_row": hints.header_row})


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
    if not corpus.source.splits and not any(isinstance(record, UnlabelledPair) for record in corpus.skipped()):
        reasons = f" ({counts(corpus.source.skipped)})" if corpus.source.skipped else ""
        raise InputError(
            " ".join([f"{corpus.name} has no usable records{reasons}.", *corpus.notes, *_on_yes_and_no(corpus)])
        )
    return corpus


def _on_yes_and_no(corpus: Corpus) -> list[str]:
    """As in BoolQ, whose answers stand nowhere in the passages."""
    columns = [
        Clues(source.table).texts(source.columns["target"]) for source in corpus.tables if "target" in source.columns
    ]
    answers = {answer.casefold() for column in columns for answer in column}
    if not answers or not answers <= {"yes", "no", "maybe", "true", "false"}:
        return []
    return [f"Its answers are yes or no. To be read as multiple choice, as for rotating, it needs {OPTIONS_LISTED}."]


def read_origin(origin: Origin, hints: Hints) -> Corpus:
    if not (origin.official or origin.mutual_files):
        return _from_tables(origin, hints)
    if hints.columns:
        raise InputError(f"{origin.name} is in an official format, which has no columns to map.")
    if origin.mutual_files:
        reading, members = mutual.read(origin.mutual_files)
        return _corpus(origin, hints, reading, members, format=mutual.FORMAT, documents=members)
    if len(origin.official) > 1:
        mixed = ", ".join(f"{same[0].member.name} is {FORMATS[name].label}" for name, same in origin.official.items())
        raise InputError(f"{origin.name} mixes formats: {mixed}. Give one file, or a folder of one format.")
    ((name, files),) = origin.official.items()
    left_out = [f"{table.name} is not in the format of the other files, and was left out." for table in origin.tables]
    reading, members = FORMATS[name].load()(files, hints), [file.member for file in files]
    sizes = (len(str(file.content)) // 2 for file in files)  # about half of a JSON document is running text
    return _corpus(
        replace(origin, notes=origin.notes + left_out),
        hints,
        _with_unread(reading, large_parts(origin.tables, sizes)),
        members,
        format=FORMATS[name].label,
        documents=members,
        synthetic=all(isinstance(file.content, dict) and file.content.get("synthetic") is True for file in files),
    )


def _from_tables(origin: Origin, hints: Hints) -> Corpus:
    fitting = [table for table in (*origin.tables, *origin.other_sheets) if _has_named_columns(table, hints)]
    if fitting and fitting[0] in origin.other_sheets:  # the person's columns say which sheet they mean
        origin = origin.with_sheet(fitting[0])
    mapped, shapes, refusals = [], {}, {}
    for table in origin.tables:
        try:
            shape_name, source = _mapped(table, hints)
        except InputError as error:
            refusals[table.name] = str(error)
        else:
            mapped.append(source)
            shapes[shape_name] = table.name
    refused = [table for table in origin.tables if table.name in refusals]
    # A file that names no split may be metadata. One that names a split is data, and must not go missing.
    if blocking := [table for table in refused if table.split != "all" or not mapped]:
        raise InputError(refusals[blocking[0].name])
    if not mapped:
        raise InputError(f"{origin.name} has no records.")
    if len(shapes) > 1:
        mixed = ", ".join(f"{name} has {SHAPES[shape].label.lower()}" for shape, name in shapes.items())
        raise InputError(f"{origin.name} mixes shapes: {mixed}. Give one file, or a folder of one shape.")
    (shape_name,) = shapes
    shape = SHAPES[shape_name]
    left_out = [f"{name} was left out. {reason}" for name, reason in refusals.items()]
    left_out += [f"{sheet.name} was left out. To read it instead, name its columns." for sheet in origin.other_sheets]
    with SHAPES.blaming(shape_name):
        reading, tables = shape.load()(mapped, hints), [source.table for source in mapped]
    if ignored := dict.fromkeys(name for source in mapped for name in source.ignored):
        left_out.append(f"Left out, since you said that no model sees them: {', '.join(map(repr, ignored))}.")
    # Where the file is known to be for options or passages, that says more than a list of their columns.
    unmapped = [replace(source, ignored=[*source.ignored, *reading.also_read]) for source in mapped]
    purposes = dict.fromkeys(reading.profile.records.unread(unmapped, reading, hints))
    texts: dict[str, str] = {}
    for source in () if purposes else unmapped:
        texts |= unread_texts(shape, source, hints)
    unread = (*purposes, *texts, *large_parts([*refused, *origin.other_sheets], prose_sizes(tables)))
    assistants = ", ".join(sorted(hints.assistants)) or None
    reading = _with_unread(reading, unread)
    if reading.profile.holds(Dialogue):
        reading = with_questions(reading)
    return _corpus(
        replace(origin, notes=[*origin.notes, *left_out, *texts.values()]),
        hints,
        reading,
        tables,
        choices=[repr((sorted(source.columns.items()), assistants, hints.separator)) for source in mapped],
        format=shape.label,
        tables=mapped,
        read_as={source.table.name: _described(source) for source in mapped},
    )


def _has_named_columns(table: SourceTable, hints: Hints) -> bool:
    named = (listed for role, listed in hints.columns.items() if listed and role != IGNORE)
    wanted = {plain_name(name) for listed in named for name in columns_in(listed, table.columns)}
    return wanted <= set(map(plain_name, table.columns))


def _mapped(table: SourceTable, hints: Hints) -> tuple[str, MappedTable]:
    """With the name of its shape."""
    if table.header_may_be_record:
        row = table.layout.header_row
        raise InputError(
            f"In {table.name}, row {row} looks like a record, not like column names. "
            f"Give --no-header, or --header-row {row} if it is the header."
        )
    unfolded = with_objects_unfolded(table)
    guess = guess_mapping(unfolded, hints.columns)
    if guess.question:
        raise InputError(guess.question)
    source = MappedTable(unfolded, guess.columns, guess.ignored)
    is_unfolded = not source.taken & set(unfolded.columns) <= set(table.columns)
    return guess.shape, source if is_unfolded else replace(source, table=table)


def _with_unread(reading: Reading, unread: Iterable[str]) -> Reading:
    return replace(reading, profile=replace(reading.profile, unread=(*reading.profile.unread, *unread)))


def _described(source: MappedTable) -> str:
    return f"{source.table.kind_of_file}; " + ", ".join(f"{role}={column}" for role, column in source.columns.items())


def _corpus(
    origin: Origin,
    hints: Hints,
    reading: Reading,
    files: Iterable[Member | SourceTable],
    choices: Iterable[str] = (),
    synthetic: bool = False,
    **about: Any,
) -> Corpus:
    contents = sorted(f"{file.split}:{file.digest}" for file in (*files, *reading.joined))
    return Corpus(
        name=origin.name,
        digest=hashlib.sha256(" ".join([*contents, *choices, *_file_flags(hints)]).encode()).hexdigest(),
        profile=reading.profile,
        read=reading.records,
        entry=origin.entry,
        known_partial=origin.lacks_files or (origin.entry is not None and reading.lacks_fields),
        notes=(*origin.notes, *reading.notes),
        choices_file=choices_file(origin.identity),
        guideline_file=origin.guideline_file,
        files=origin.files,
        root=origin.path,
        hints=hints,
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
