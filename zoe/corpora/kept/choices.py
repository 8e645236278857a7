"""What the person has said about a corpus, kept with it: its guideline, its goals, and the words they dismissed."""

import hashlib
from pathlib import Path
from typing import Any

from filelock import FileLock

from zoe.core.errors import InputError
from zoe.corpora.corpus import Corpus
from zoe.corpora.guidelines import GuidelineSource, read_guideline
from zoe.store import files
from zoe.store.paths import home
from zoe.store.spec import Frozen
from zoe.text.guideline import Guideline
from zoe.text.terms import dismissed_name

CHOICES_FORMAT = 1
IN_AN_IMPORT = "choices.json"


class Choices(Frozen):
    format: int = CHOICES_FORMAT
    guideline_name: str | None = None
    guideline: str | None = None
    dismissed: tuple[str, ...] = ()
    goals: tuple[tuple[str, str | None], ...] = ()  # name and pattern
    orders: dict[str, tuple[str, ...]] = {}  # noqa: RUF012


def choices_file(identity: str) -> Path:
    """For a corpus that ZOE holds no copy of. It goes by name or path, so that choices outlast a change to the data."""
    return home() / "choices" / f"{hashlib.sha256(identity.encode(errors='replace')).hexdigest()[:24]}.json"


def choices_of(corpus: Corpus) -> Choices:
    path = corpus.choices_file
    if path is None or not path.exists():
        return Choices()
    try:
        stored = files.read_json(path)
        if stored["format"] <= CHOICES_FORMAT:
            return Choices.model_validate(stored)
    except (OSError, ValueError, KeyError, TypeError):
        raise InputError(
            f"The choices kept for {corpus.name} are damaged. Remove {path}, and make them again."
        ) from None
    raise InputError(f"{path} has format {stored['format']}, from a newer ZOE. Upgrade ZOE to open it.")


def guideline_of(corpus: Corpus, given: GuidelineSource | None = None) -> Guideline | None:
    """The given one, else the one that is kept with the corpus, else the file beside its data."""
    if given is not None:
        return read_guideline(given)
    if (kept := choices_of(corpus)).guideline is not None:
        return Guideline(kept.guideline_name or "the guideline", kept.guideline)
    return read_guideline(corpus.guideline_file) if corpus.guideline_file else None


def with_guideline(guideline: Guideline | None) -> dict[str, Any]:
    return {"guideline_name": guideline and guideline.name, "guideline": guideline and guideline.text}


def choose(corpus: Corpus, **changes: Any) -> None:
    if corpus.choices_file is None:
        raise InputError(f"{corpus.name} is not kept anywhere, so nothing can be kept with it.")
    with lock():
        files.write_json(corpus.choices_file, Choices(**choices_of(corpus).model_dump() | changes).model_dump())


def dismiss(corpus: Corpus, words: list[str], *, restore: list[str] | None = None) -> None:
    with lock():
        kept = {*choices_of(corpus).dismissed, *(dismissed_name(word) for word in words)}
        restored = {dismissed_name(word) for word in restore or ()}
        if unknown := restored - kept:
            raise InputError(f"'{min(unknown)}' is not dismissed for {corpus.name}, so it can't be restored.")
        choose(corpus, dismissed=sorted(kept - restored))


def lock() -> FileLock:
    """Whoever holds it may take it again."""
    return FileLock(home() / ".choices.lock", is_singleton=True)
