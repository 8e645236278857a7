"""Corpora that the person keeps under a name."""

import filecmp
import os
import re
import shutil
from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path
from typing import Any

from filelock import FileLock
from pydantic import TypeAdapter

from zoe.core.errors import InputError
from zoe.corpora.catalogue import catalogue
from zoe.corpora.corpus import Corpus
from zoe.corpora.guidelines import GuidelineSource
from zoe.corpora.kept.batches import BATCHES_FORMAT, BatchList, batches_of, open_batches
from zoe.corpora.kept.choices import choices_of, guideline_of, with_guideline
from zoe.corpora.kept.folders import ABOUT, IMPORT_FORMAT, open_folder, reporting_damage, write
from zoe.corpora.kept.originals import Original
from zoe.corpora.reading import Hints
from zoe.store import files
from zoe.store.paths import home

_LONGEST_STEM = 56
_NAME = re.compile(r"[^\W_][\w.-]{0,63}(?<!\.)")


def import_names() -> list[str]:
    return sorted(folder.name for folder in (home() / "imports").glob("[!.]*") if folder.is_dir())


def import_folder(name: str) -> Path | None:
    """Names differ by more than their case, as on macOS and Windows."""
    return next((home() / "imports" / kept for kept in import_names() if kept.casefold() == name.casefold()), None)


def check_new_name(name: str) -> None:
    if not _NAME.fullmatch(name):
        raise InputError(f"'{name}' can't be a name. Use up to 64 letters, digits, dots, hyphens and underscores.")
    if name.lower() in catalogue():
        raise InputError(f"'{name}' is a catalogue name. Choose another.")
    if import_folder(name):
        raise InputError(
            f"A corpus is already kept as '{name}'. Choose another name, or remove it first. "
            f"To add a batch to it, use `zoe data append {name} PATH`."
        )


def free_name(file_name: str) -> str:
    """A name after the file's, which no corpus has."""
    stem = re.sub(r"\W+", "-", file_name.partition(".")[0])[:_LONGEST_STEM].strip("-_") or "corpus"
    names = chain([stem], (f"{stem}-{number}" for number in count(2)))
    return next(name for name in names if name.lower() not in catalogue() and not import_folder(name))


def keep(name: str, corpus: Corpus, guideline: GuidelineSource | None = None) -> None:
    choices = choices_of(corpus).model_dump() | with_guideline(guideline_of(corpus, guideline))
    sources = [*corpus.sources, guideline] if isinstance(guideline, str | os.PathLike) else corpus.sources
    with lock():
        check_new_name(name)
        if batches_of(corpus):
            _copy_with_batches(corpus, home() / "imports" / name, choices)
        else:
            write(home() / "imports" / name, corpus, choices, sources)


def _copy_with_batches(corpus: Corpus, folder: Path, choices: dict[str, Any]) -> None:
    source = required_folder(corpus.name)
    latest = open_import(source).choices_file
    assert latest, "a kept corpus has choices"
    with files.folder_written_aside(folder) as aside:
        shutil.copytree(source, aside, dirs_exist_ok=True)
        files.write_json(aside / latest.relative_to(source), choices)


def lock() -> FileLock:
    """For a change to the kept corpora. Whoever holds it may take it again."""
    return FileLock(home() / ".imports.lock", is_singleton=True)


def open_import(folder: Path) -> Corpus:
    with reporting_damage(folder.name):
        about = files.read_json(folder / ABOUT)
        if about["format"] <= IMPORT_FORMAT:
            return open_folder(folder, about, folder.name)
        if about["format"] == BATCHES_FORMAT:
            return open_batches(folder, BatchList.model_validate(about).batches)
    raise InputError(f"{folder.name} has format {about['format']}, from a newer ZOE. Upgrade ZOE to open it.")


def required_folder(name: str) -> Path:
    if (folder := import_folder(name)) is None:
        raise InputError(f"No corpus is kept as '{name}'. The kept ones are: {', '.join(import_names()) or 'none'}.")
    return folder


def is_kept(corpus: Corpus) -> bool:
    """A file may have the name of a kept corpus."""
    folder = import_folder(corpus.name)
    return folder is not None and corpus.choices_file is not None and corpus.choices_file.is_relative_to(folder)


def remove(name: str) -> None:
    with lock():
        files.remove_folder(required_folder(name))


@dataclass(frozen=True)
class KeptFile:
    path: Path  # of ZOE's copy
    hints: Hints
    sheet: str | None


def kept_file(name: str) -> KeptFile | None:
    """None where there is no such corpus, it has batches, or it was kept without what it takes to read it again."""
    folder = import_folder(name)
    if folder is None:
        return None
    try:
        about = files.read_json(folder / ABOUT)
        original, hints = Original.model_validate(about["original"]), TypeAdapter(Hints).validate_python(about["hints"])
    except (OSError, ValueError, KeyError, TypeError):
        return None
    sheet = str(original.tables[0].place[1]) if original.tables else None
    return KeptFile(original.path_in(folder), hints, sheet or None)


def name_of_copy(path: Path) -> str | None:
    """The corpus that was kept from these bytes, at best under this file's name."""
    copies = {name: kept.path for name in import_names() if (kept := kept_file(name))}
    same = [name for name, copy in copies.items() if _is_same(path, copy)]
    return min(same, key=lambda name: copies[name].name != path.name, default=None)


def keep_file(corpus: Corpus) -> str:
    """Returns its name: a free one, unless the same records are kept already."""
    with lock():
        name = next((name for name in import_names() if _holds(name, corpus)), None)
        if name is None:
            name = free_name(corpus.name)
            keep(name, corpus)
        return name


def read_again(name: str, corpus: Corpus) -> None:
    """`corpus` is a new reading of the kept copy. The name, the guideline and the other choices stay."""
    with lock():
        folder = import_folder(name)
        if folder is None:
            raise InputError(f"No corpus is kept as '{name}' any more.")
        before = open_import(folder)
        if batches_of(before):
            raise InputError(f"{name} has batches now, so it is read as they were when they were added.")
        choices = choices_of(before).model_dump()
        write(folder, corpus, choices, before.kept_from)


def _is_same(path: Path, copy: Path) -> bool:
    """The ending says how the bytes are read."""
    return path.suffix.lower() == copy.suffix.lower() and copy.is_file() and filecmp.cmp(path, copy, shallow=False)


def _holds(name: str, corpus: Corpus) -> bool:
    kept, folder = kept_file(name), import_folder(name)
    if kept is None or folder is None or kept.hints != corpus.hints:
        return False
    return bool(files.read_json(folder / ABOUT).get("digest") == corpus.digest)
