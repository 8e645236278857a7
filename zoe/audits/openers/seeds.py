"""Seed tasks as a person gives them: files, each perhaps with its batch's name, or the examples in a guideline."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from zoe.audits.openers.cells import entries_by_record
from zoe.core.errors import InputError
from zoe.corpora.columns.names import says_order, words_in
from zoe.corpora.columns.tables import tables_of
from zoe.corpora.corpus import Corpus
from zoe.corpora.guidelines import read_guideline
from zoe.corpora.loading import load_corpus
from zoe.corpora.mapping.column_names import plain_name
from zoe.corpora.views.instructions import instructions_in
from zoe.corpora.views.seeds import read_seeds
from zoe.text.guideline import Guideline
from zoe.text.patterns import without_boilerplate

ID = "id"
_IDS = ("id", "seedid", "taskid", "seedtaskid", "uid", "name")
_SETS = frozenset({"guideline", "set", "pool", "run"})
_GUIDELINES = (".md", ".markdown", ".docx")
_DEMO_SEEDS = "seeds.jsonl"
_ANNOUNCES_EXAMPLES = re.compile(r"(?i)\b(?:examples?|samples?|seeds?)\b")
_ITEM = re.compile(r"(?:[-*+•◦▪‣–·]|\(?\d{1,3}[.):])\s+(.+)")
_FILE_NAME = re.compile(r"\.\w{2,8}\Z")
_SENTENCE_ENDS = tuple(".?!:。？！：")
_LEAST_WORDS = 3


@dataclass(frozen=True)
class Seed:
    prompt: str
    labels: Mapping[str, str] = field(default_factory=dict)  # by column: its `id`, and what may name its batch


@dataclass(frozen=True)
class SeedFile:
    name: str
    seeds: tuple[Seed, ...]
    batch: str | None = None  # that the person says it made
    path: str | None = None  # as a command names it
    made: Corpus | None = field(default=None, repr=False)  # the earlier corpus that it made
    made_key: str = ""  # of that corpus, for the cache

    @property
    def argument(self) -> str:
        path = self.path or "SEEDS"
        return path if self.batch is None else f"{self.batch}={path}"


def seed_files(given: Any) -> tuple[SeedFile, ...]:
    """From a file, `BATCH=FILE`, a list of those or of prompts, a table, or a mapping from batches to any of these."""
    if isinstance(given, SeedFile):
        return (given,)
    if isinstance(given, Mapping):
        return tuple(replace(file, batch=str(batch)) for batch, seeds in given.items() for file in seed_files(seeds))
    if isinstance(given, str | os.PathLike):
        return (_named_file(os.fspath(given)),)
    if isinstance(given, list | tuple) and not any(isinstance(entry, Mapping) for entry in given):
        if _are_prompts(given):
            return (SeedFile("a list", tuple(map(Seed, given))),)
        return tuple(file for entry in given for file in seed_files(entry))
    if isinstance(given, list | tuple) or hasattr(given, "shape"):
        return (SeedFile("a table", tuple(_seeds_in(given))),)
    raise InputError(f"Seeds are a file, a list of files or of prompts, or a mapping from batches, not {given!r:.60}.")


def shipped_seeds(corpus: Corpus) -> tuple[SeedFile, ...]:
    """A demo's. A file beside a person's own data may belong to another corpus, so that is never taken unasked."""
    file = corpus.root / _DEMO_SEEDS if corpus.entry and corpus.entry.synthetic and corpus.root else None
    if file is None or not file.is_file():
        return ()
    return (SeedFile(file.name, tuple(_seeds_in(file))),)


def examples_in(guideline: Guideline) -> SeedFile:
    """Those that it lists as examples, or else what it quotes or gives as an example in passing."""
    return SeedFile(guideline.name, tuple(map(Seed, _listed_examples(guideline) or guideline.example_phrases())))


def _listed_examples(guideline: Guideline) -> list[str]:
    listed, is_announced = [], False
    for line in guideline.lines:
        item = _ITEM.fullmatch(line)
        if item and is_announced:
            listed.append(item[1])
        elif not item:
            is_announced = bool(_ANNOUNCES_EXAMPLES.search(line))
    return listed


def _are_prompts(entries: Sequence[Any]) -> bool:
    """A mistyped file's name must not pass for a seed, so most must be sentences, or several words long."""

    def is_prompt(entry: str) -> bool:
        is_file = _FILE_NAME.search(entry) or os.path.exists(entry) or os.path.exists(entry.partition("=")[2])
        return not is_file and (entry.rstrip().endswith(_SENTENCE_ENDS) or len(entry.split()) >= _LEAST_WORDS)

    return all(isinstance(entry, str) for entry in entries) and 2 * sum(map(is_prompt, entries)) > len(entries)


def _named_file(typed: str) -> SeedFile:
    batch, _, path = typed.partition("=")
    if not (batch.strip() and path) or os.path.exists(os.path.expanduser(typed)):
        return _read_file(typed)
    return replace(_read_file(path), batch=batch.strip())


def _read_file(typed: str) -> SeedFile:
    path = Path(os.path.expanduser(typed))
    lasting = os.path.abspath(path) if os.path.exists(path) else typed
    listed = _listed_examples(read_guideline(path)) if path.suffix.lower() in _GUIDELINES else []
    return SeedFile(path.name, tuple(map(Seed, listed) if listed else _seeds_in(typed)), path=lasting)


def _seeds_in(reference: Any) -> Iterator[Seed]:
    prompts = read_seeds(reference)
    labels = _labels_in(reference)
    for place, prompt in enumerate(without_boilerplate(prompts)):
        yield Seed(prompt, labels[place] if len(labels) == len(prompts) else {})


def _labels_in(reference: Any) -> list[dict[str, str]]:
    """For each seed of a table."""
    try:
        corpus = load_corpus(reference)
        names = tables_of(corpus).names
        wanted = {name: name for name in names if names_batches(name)}
        ids = [name for known in _IDS for name in names if plain_name(name) == known]
        if ids:
            wanted[ID] = ids[0]
        columns = {label: entries_by_record(corpus, name) for label, name in wanted.items()}
    except InputError:  # a plain list
        return []
    return [
        {label: cells[found.id][0] for label, cells in columns.items() if found.id in cells}
        for found in instructions_in(corpus)
    ]


def names_batches(column: str) -> bool:
    """A topic or a category doesn't: its prompts would open as its seeds do, whoever had seen them."""
    return says_order(column) or not _SETS.isdisjoint(words_in(column))


def pooled(files: Sequence[SeedFile]) -> list[Seed]:
    """A file that made several batches counts once."""
    return [seed for file in {(file.name, repr(file.seeds)): file for file in files}.values() for seed in file.seeds]
