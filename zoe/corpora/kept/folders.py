"""The folder of a kept corpus, or of one of its batches.

It stores the records, so a later release's guesses can't change them, and the files, so a repair loses nothing.
"""

import gzip
import json
import os
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from zoe.core.errors import InputError
from zoe.core.records import Record, Skipped
from zoe.corpora.corpus import Corpus
from zoe.corpora.kept.choices import IN_AN_IMPORT
from zoe.corpora.kept.originals import Original, keep_original, reopen_original
from zoe.corpora.mapping.shape import SKIPPED, SKIPPED_ADAPTER
from zoe.corpora.reading import Profile
from zoe.store import files

IMPORT_FORMAT = 2
ABOUT = "corpus.json"
RECORDS = "records.jsonl.gz"

About = dict[str, Any]  # what `ABOUT` holds


def write(folder: Path, corpus: Corpus, choices: dict[str, Any], sources: Iterable[str | os.PathLike[str]]) -> None:
    """Whole or not at all, in the place of whatever is there."""
    with files.folder_written_aside(folder) as aside:
        files.write_json(aside / ABOUT, fill(aside, corpus, sources))
        files.write_json(aside / IN_AN_IMPORT, choices)


def fill(folder: Path, corpus: Corpus, sources: Iterable[str | os.PathLike[str]]) -> About:
    """With the records and the files."""
    write_records(folder / RECORDS, corpus.records(), corpus.profile)
    original = keep_original(corpus, folder)
    # The catalogue, a split or an earlier import each add something that the copy and the hints don't say.
    follows_from_hints = original and not (corpus.entry or corpus.split or corpus.reopen)
    return {
        "format": IMPORT_FORMAT,
        "read_from": corpus.format,
        "read_as": corpus.read_as,
        "digest": corpus.digest,
        "profile": asdict(corpus.profile),
        "synthetic": corpus.synthetic,
        "partial": corpus.source.partial,
        "notes": corpus.notes,
        "sources": [os.path.abspath(path) for path in sources],
        "original": original and original.model_dump(mode="json"),
        "hints": asdict(corpus.hints) if follows_from_hints else None,
    }


def open_folder(folder: Path, about: About, name: str) -> Corpus:
    """`name` is the kept corpus's."""

    def reopen(corpus: Corpus) -> Corpus:
        try:
            earlier = {"separator": (about.get("hints") or {}).get("separator")}  # it was once kept there alone
            return reopen_original(corpus, folder, Original.model_validate(earlier | about["original"]))
        except (InputError, OSError, ValueError, LookupError):
            raise _damaged(name) from None

    profile = TypeAdapter(Profile).validate_python(about["profile"])
    return Corpus(
        name=name,
        format=about["read_from"],
        digest=about["digest"],
        profile=profile,
        read=lambda: read_records(folder / RECORDS, profile, name),
        read_as=about["read_as"],
        synthetic=about["synthetic"],
        known_partial=about["partial"],
        notes=tuple(about["notes"]),
        choices_file=folder / IN_AN_IMPORT,
        reopen=reopen if about.get("original") else None,
        kept_from=tuple(map(Path, about.get("sources", ()))),
    )


def write_records(path: Path, records: Iterable[Record | Skipped], profile: Profile) -> None:
    adapters = _adapters(profile)
    with gzip.open(path, "wt", encoding="utf-8", compresslevel=3) as stored:
        for record in records:
            kind = SKIPPED if isinstance(record, Skipped) else profile.kind
            print(json.dumps({"kind": kind, **adapters[kind].dump_python(record, mode="json")}), file=stored)


def read_records(path: Path, profile: Profile, name: str) -> Iterator[Record | Skipped]:
    adapters = _adapters(profile)
    with reporting_damage(name), gzip.open(path, "rt", encoding="utf-8") as stored:
        for fields in map(json.loads, stored):
            yield adapters[fields.pop("kind")].validate_python(fields)


@contextmanager
def reporting_damage(name: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (OSError, EOFError, ValueError, KeyError, TypeError, zlib.error):
        raise _damaged(name) from None


def _damaged(name: str) -> InputError:
    return InputError(f"The kept corpus {name} is damaged. Remove it, and add it again.")


def _adapters(profile: Profile) -> dict[str, TypeAdapter[Any]]:
    return {SKIPPED: SKIPPED_ADAPTER, profile.kind: profile.records.adapter}
