"""The seed tasks that a batch of instructions was made from."""

import os
import re
from pathlib import Path
from typing import Any

from zoe.core.errors import InputError
from zoe.core.records import LabelledText
from zoe.corpora.files import hub
from zoe.corpora.files.json_file import parse_json
from zoe.corpora.files.members import file_member
from zoe.corpora.files.table import SAMPLE_ROWS, FileHints
from zoe.corpora.guidelines import SUFFIXES, read_guideline
from zoe.corpora.loading import is_named, load_corpus
from zoe.corpora.mapping.clues import most
from zoe.corpora.mapping.column_names import is_known
from zoe.corpora.mapping.rows import as_text, as_value
from zoe.corpora.origin import Reference, locate, open_origin
from zoe.corpora.shapes.dialogues.templates import templated_parts
from zoe.corpora.shapes.dialogues.tuning import prompt_among
from zoe.corpora.views.instructions import instructions_in
from zoe.text.words import words

_WHAT_SEEDS_ARE = "Seed tasks are a text file with one task a line, or a file of instructions, prompts or chats."
_LIST_ITEM = re.compile(r"(?:-|\d+\.) (.+)")
_TITLE_ROWS = 10
_GRIDS = (".csv", ".tsv", ".xlsx")


def read_seeds(reference: Reference | list[str]) -> list[str]:
    """From any corpus with prompts, from a text file with one task a line, or from a list of tasks."""
    path, name = None, "the list"
    if isinstance(reference, str | os.PathLike):
        is_path = not (is_named(reference) or os.fspath(reference).startswith(hub.PREFIX))
        path, name = locate(reference)[1] if is_path else None, os.path.basename(reference)
    tasks = _in_file(path) if path and path.is_file() else _if_texts(reference)
    if tasks is None:
        tasks = _in_corpus(reference, name)
    if not (tasks := [task.strip() for task in tasks if task.strip()]):
        raise InputError(f"There are no seed tasks in {name}. {_WHAT_SEEDS_ARE}")
    return tasks


def _in_corpus(reference: Any, name: str) -> list[str]:
    try:
        corpus = load_corpus(reference)
    except InputError as error:
        if not re.search("--column|--no-header", str(error)):  # those would apply to the corpus, and not to its seeds
            raise
        raise InputError(
            f"There are no seed tasks in {name}: no column is called 'instruction' or 'prompt'. {_WHAT_SEEDS_ARE}"
        ) from None
    if corpus.holds(LabelledText):
        return [text.text for text in corpus.usable() if isinstance(text, LabelledText) and text.label is None]
    return [instruction.prompt for instruction in instructions_in(corpus)]


def _in_file(path: Path) -> list[str] | None:
    """None where it is a table with columns."""
    suffix = path.suffix.lower()
    if suffix in _GRIDS:
        return _only_column(path)
    if suffix in SUFFIXES and suffix != ".txt":  # beside a list, other lines are its headings
        lines = read_guideline(path).text.splitlines()
        return [item[1] for line in lines if (item := _LIST_ITEM.fullmatch(line.strip()))] or lines
    if suffix in (".jsonl", ".ndjson"):
        return _json_strings(path)
    if suffix not in (".txt", ".json", ""):
        return None
    with file_member(path, None).open_text() as file:
        text = file.read().removeprefix("\ufeff").rstrip("\x1a")
    whole = as_value(text)
    if suffix == ".json" or isinstance(whole, list | dict):
        return _only_list(whole) if isinstance(whole, dict) else _if_texts(whole) or _json_strings(path)
    lines = [line for line in text.splitlines() if line.strip()]
    return None if most([isinstance(as_value(line), dict) for line in lines[:SAMPLE_ROWS]]) else lines


def _json_strings(path: Path) -> list[str] | None:
    """One a line."""
    tasks = []
    with file_member(path, None).open_text() as file:
        for number, line in enumerate(file, start=1):
            if text := line.removeprefix("\ufeff").strip().rstrip("\x1a"):
                if not text.startswith('"'):
                    return None
                tasks.append(parse_json(text, path.name, number))
    return tasks


def _only_list(fields: dict[str, Any]) -> list[str] | None:
    """Under any name. Beside a field such as `instruction`, it is only a part of one task."""
    lists = [name for name, value in fields.items() if isinstance(value, list)]
    if len(lists) != 1 or prompt_among([name for name in fields if name != lists[0]]):
        return None
    return _if_texts(fields[lists[0]])


def _only_column(path: Path) -> list[str] | None:
    """Under any name, or under none."""
    tables = open_origin(path, FileHints(no_header=True)).tables
    if len(tables) != 1 or len(tables[0].columns) != 1:
        return None
    cells = [as_text(cell) for row in tables[0].read() for cell in row.cells.values()]
    if most([as_value(cell) is not cell or templated_parts(cell) for cell in cells[1:SAMPLE_ROWS]]):  # chats
        return None
    named = [number for number, cell in enumerate(cells[:_TITLE_ROWS]) if is_known(cell)]
    if named:
        return cells[named[0] + 1 :]
    return cells[1:] if cells and len(words(cells[0])) < 3 else cells


def _if_texts(items: object) -> list[str] | None:
    return list(items) if isinstance(items, list | tuple) and all(isinstance(item, str) for item in items) else None
