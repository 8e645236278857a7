"""Which seeds made which prompts, from whatever says so: the person, the files' names, or a column."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePath

from zoe.audits.openers.cells import Entries, entries_by_record
from zoe.audits.openers.seeds import ID, Seed, SeedFile, examples_in, names_batches, pooled
from zoe.audits.results import listed
from zoe.core.errors import InputError
from zoe.corpora.columns import BATCH, GUIDELINE, Column, column_names, read_column
from zoe.corpora.columns.column import FILE
from zoe.corpora.columns.tables import tables_of
from zoe.corpora.corpus import Corpus
from zoe.corpora.kept.batches import batches_of
from zoe.corpora.mapping.column_names import plain_name
from zoe.corpora.mapping.speakers import name_key
from zoe.text.words import words

_SEED_COLUMN = re.compile(r"(?:.*\.)?seed(?:s|(?:task|instruction|prompt|question|example|text)s?)?(?P<id>ids?)?")
_LEAST_WORDS = 3  # of a seed's text. A shorter cell is a topic, or the seed of a random generator.
_MOSTLY = 0.5


@dataclass(frozen=True)
class Seeding:
    """A batch is the prompts that had the same seeds."""

    batch_of: Mapping[str, str]  # by a record's id
    seeds: Mapping[str, Sequence[str]]  # the prompts that each batch was made from, where they are known
    by: str  # the column that tells the batches
    is_guessed: bool = False  # that these texts are seed tasks


def seeding_of(corpus: Corpus, files: Sequence[SeedFile]) -> Seeding | None:
    """None where nothing ties seeds to batches."""
    while corpus.whole:
        corpus = corpus.whole
    if any(file.batch is not None for file in files):
        return _as_named(corpus, files)
    by_rows = _by_rows(corpus, pooled(files))
    if not files:
        return by_rows or _by_guidelines(corpus)
    return by_rows if by_rows and not by_rows.is_guessed else _by_labels(corpus, files) or _by_files(corpus, files)


def _as_named(corpus: Corpus, files: Sequence[SeedFile]) -> Seeding:
    if unnamed := [file.name for file in files if file.batch is None]:
        raise InputError(f"Some seeds name their batch, and {listed(unnamed)} doesn't. Name each one's, or none.")
    names = list(dict.fromkeys(str(file.batch) for file in files))
    columns = sorted(_columns(corpus, column_names(corpus)), key=lambda column: not _tells_batches(column.name))
    for column in columns:
        values = _spellings(column)
        if all(name_key(name) in values for name in names):
            named = [(values[name_key(str(file.batch))], seed) for file in files for seed in file.seeds]
            return _seeding(column, named)
    known = " ".join(f"Its '{column.name}' has {listed(list(column.parts()))}." for column in columns[:3])
    lack = "It has no column that parts it into batches."
    raise InputError(f"No column of {corpus.name} has the seeds' batches, {listed(names)}. {known or lack}")


def _by_labels(corpus: Corpus, files: Sequence[SeedFile]) -> Seeding | None:
    """A column of the seeds names batches that a column of the data has too."""
    seeds = pooled(files)
    for label in dict.fromkeys(label for seed in seeds for label in seed.labels if label != ID):
        for column in _columns(corpus, [label, *filter(_tells_batches, column_names(corpus))]):
            values = _spellings(column)
            keys = ((name_key(seed.labels.get(label, "")), seed) for seed in seeds)
            named = [(values[key], seed) for key, seed in keys if key in values]
            if len({batch for batch, _ in named}) > 1:
                shared = [seed for seed in seeds if label not in seed.labels]  # a blank stands for every batch
                return _seeding(column, [*named, *((batch, seed) for batch in dict(named) for seed in shared)])
    return None


def _by_files(corpus: Corpus, files: Sequence[SeedFile]) -> Seeding | None:
    """Each file has its batch in its name, as `seeds-week-2.jsonl` has."""
    for column in _columns(corpus, list(filter(_tells_batches, column_names(corpus)))) if len(files) > 1 else ():
        batches = [_batch_in(file.name, column) for file in files]
        if None not in batches and len(set(batches)) > 1:
            named = zip(batches, files, strict=True)
            return _seeding(column, [(str(batch), seed) for batch, file in named for seed in file.seeds])
    return None


def _batch_in(file_name: str, column: Column) -> str | None:
    def spaced(name: str) -> str:
        parts = re.findall(r"[^\W\d_]+|\d+", name.casefold())
        return f" {' '.join(parts)} "

    names = {value: spaced(PurePath(value).stem if column.name == FILE else value) for value in column.parts()}
    found = [value for value, name in names.items() if name.strip() and name in spaced(PurePath(file_name).stem)]
    return found[0] if len(found) == 1 else None


def _by_guidelines(corpus: Corpus) -> Seeding | None:
    """A kept corpus knows the guideline that each batch was collected under."""
    batch_of, seeds, names = dict[str, str](), dict[str, list[str]](), dict[str, str]()
    for batch in batches_of(corpus):
        if batch.guideline and (examples := examples_in(batch.guideline).seeds):
            name = names.setdefault(batch.guideline.text, batch.name)
            seeds[name] = [seed.prompt for seed in examples]
            batch_of |= dict.fromkeys(batch.ids.values(), name)
    return Seeding(batch_of, seeds, GUIDELINE) if len(seeds) > 1 else None


def _by_rows(corpus: Corpus, given: Sequence[Seed]) -> Seeding | None:
    """Each row names its seed or its seeds, by id or in full."""
    by_id = {name_key(seed.labels[ID]): seed.prompt for seed in given if ID in seed.labels}
    known = {name_key(seed.prompt): seed.prompt for seed in given} | by_id
    for name, cells in _seed_columns(corpus).items():
        is_id = plain_name(name).endswith(("id", "ids"))
        entries = {entry for cell in set(cells.values()) for entry in cell}
        found = {entry: known.get(name_key(entry)) for entry in entries if is_id or not entry.isdigit()}
        is_guessed = not (is_id or _are_mostly_known(found, entries))
        if is_guessed:
            found = {entry: entry for entry in entries if len(words(entry[:200])) >= _LEAST_WORDS}
        if _are_mostly_known(found, entries):
            names = {cell: "; ".join(sorted(cell)) for cell in set(cells.values())}
            whole = (cell for cell in names if all(map(found.get, cell)))
            seeds = {names[cell]: [str(found[entry]) for entry in cell] for cell in whole}
            batch_of = {record: names[cell] for record, cell in cells.items() if names[cell] in seeds}
            return Seeding(batch_of, seeds, name, is_guessed)
    return None


def _are_mostly_known(found: Mapping[str, str | None], entries: Collection[str]) -> bool:
    return sum(map(bool, found.values())) > _MOSTLY * len(entries)


def _seed_columns(corpus: Corpus) -> dict[str, dict[str, Entries]]:
    """By column and record."""
    columns: dict[str, dict[str, Entries]] = defaultdict(dict)
    members: list[tuple[Corpus, Mapping[str, str] | None]] = [(batch.corpus, batch.ids) for batch in batches_of(corpus)]
    for member, ids in members or [(corpus, None)]:
        with suppress(InputError):  # a damaged copy leaves what the records hold
            for name in tables_of(member).names:
                if _SEED_COLUMN.fullmatch(plain_name(name)):
                    cells = entries_by_record(member, name)
                    columns[name] |= cells if ids is None else {ids[key]: cells[key] for key in cells if key in ids}
    return columns


def _tells_batches(name: str) -> bool:
    return name in (BATCH, GUIDELINE, FILE) or names_batches(name) or "seed" in name.casefold()


def _columns(corpus: Corpus, names: Sequence[str]) -> Iterator[Column]:
    for name in dict.fromkeys(names):
        try:
            yield read_column(corpus, name)
        except InputError:
            continue


def _spellings(column: Column) -> dict[str, str]:
    """A file may be named without its ending."""
    stems = {name_key(PurePath(value).stem): value for value in column.parts()} if column.name == FILE else {}
    return stems | {name_key(value): value for value in column.parts()}


def _seeding(column: Column, named: Sequence[tuple[str, Seed]]) -> Seeding:
    seeds = defaultdict(list)
    for batch, seed in named:
        seeds[batch].append(seed.prompt)
    return Seeding(column.values, dict(seeds), column.name)
