"""The seed tasks that a batch of instructions was made from."""

import os

from zoe.core.errors import InputError
from zoe.corpora.files.members import file_member
from zoe.corpora.files.table import SAMPLE_ROWS
from zoe.corpora.guidelines import SUFFIXES, read_guideline
from zoe.corpora.loading import is_named, load_corpus
from zoe.corpora.mapping.clues import most
from zoe.corpora.mapping.rows import as_value
from zoe.corpora.origin import Reference, locate
from zoe.corpora.views.instructions import instructions_in

_WHAT_SEEDS_ARE = "Seed tasks are a text file with one task a line, or a file of instructions or prompts."


def read_seeds(reference: Reference | list[str]) -> list[str]:
    """From any corpus with prompts, from a text file with one task a line, or from a list of tasks."""
    tasks = _listed(reference)
    if tasks is None:
        corpus = load_corpus(reference)  # type: ignore[arg-type]
        tasks = [instruction.prompt for instruction in instructions_in(corpus)]
        if not tasks:
            raise InputError(f"{corpus.name} holds {corpus.profile.description}, with no prompts. {_WHAT_SEEDS_ARE}")
    if not (tasks := [task.strip() for task in tasks if task.strip()]):
        raise InputError(f"There are no seed tasks in what was given. {_WHAT_SEEDS_ARE}")
    return tasks


def _listed(reference: Reference | list[str]) -> list[str] | None:
    """None for a table."""
    if isinstance(reference, list | tuple):
        return _if_texts(list(reference))
    if not isinstance(reference, str | os.PathLike) or is_named(reference) or str(reference).startswith("hf:"):
        return None
    path = locate(reference)[1]
    suffix = path.suffix.lower()
    if not path.is_file() or suffix not in (*SUFFIXES, "", ".json"):
        return None
    if suffix in SUFFIXES and suffix != ".txt":
        return read_guideline(path).text.splitlines()
    with file_member(path, None).open_text() as file:
        text = file.read().removeprefix("\ufeff")
    whole = as_value(text)
    if suffix == ".json" or isinstance(whole, list | dict):
        return _if_texts(whole)
    lines = [line for line in text.splitlines() if line.strip()]
    return None if most([isinstance(as_value(line), dict) for line in lines[:SAMPLE_ROWS]]) else lines


def _if_texts(items: object) -> list[str] | None:
    return items if isinstance(items, list) and all(isinstance(item, str) for item in items) else None
