"""A kept corpus that grew batch by batch.

The first batch stays where it was kept, and each later one has a folder beside it. One file lists them, so a batch is
added or taken back by replacing that file. The last added batch's folder has the corpus's choices.
"""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import Field

from zoe.core.errors import InputError
from zoe.core.records import Record, Skipped
from zoe.corpora.corpus import Corpus
from zoe.corpora.kept.choices import guideline_of
from zoe.corpora.kept.folders import RECORDS, open_folder, read_records, reporting_damage
from zoe.corpora.reading import Profile
from zoe.store import files
from zoe.store.spec import Frozen
from zoe.text.guideline import Guideline

BATCHES_FORMAT = 3
LATER_BATCHES = "batches"
ADDED = "added.jsonl.gz"  # a later batch's new records, as the whole has them
IDS = "ids.json"


@dataclass(frozen=True)
class Batch:
    name: str
    guideline: Guideline | None  # that it was collected under
    corpus: Corpus  # its own file, kept as a corpus is
    ids: Mapping[str, str]  # of its records in the whole, by their ids in `corpus`. Those there before are left out.
    file_name: str = ""
    new: int = 0  # usable records
    already_there: int = 0
    goes_before: Mapping[str, str] = field(default_factory=dict)  # in the `batch` column, for its values that came late
    is_late: bool = False


class KeptBatch(Frozen):
    label: str
    folder: str = Field(default="", pattern=r"^[0-9a-f]*$")  # the first batch has none of its own
    about: dict[str, Any]  # as for a corpus without batches
    new: int
    already_there: int = 0
    guideline: tuple[str, str] | None = None  # its name and text, unless it is the latest batch in time
    goes_before: dict[str, str] = Field(default_factory=dict)
    is_late: bool = False  # one that was added before it is later in time

    def folder_in(self, kept: Path) -> Path:
        return kept / LATER_BATCHES / self.folder if self.folder else kept


class BatchList(Frozen):
    format: int = BATCHES_FORMAT
    sources: tuple[str, ...]  # of every batch, where the guard of inputs looks for them
    batches: tuple[KeptBatch, ...] = Field(min_length=2)


def batches_of(corpus: Corpus) -> list[Batch]:
    """In the order of adding. Empty unless a batch was added to it. A part has those of its whole."""
    if corpus.whole:
        return batches_of(corpus.whole)
    return corpus.read.batches() if isinstance(corpus.read, _Joined) else []


def latest_of(stored: Sequence[KeptBatch]) -> KeptBatch:
    """In time. Its guideline is the corpus's current one."""
    return next(batch for batch in reversed(stored) if not batch.is_late)


def lacks_files(corpus: Corpus) -> bool:
    """Whether a kept corpus, or a batch of it, was kept in format 1."""
    return not all(part.reopen for part in [batch.corpus for batch in batches_of(corpus)] or [corpus])


def open_batches(folder: Path, stored: Sequence[KeptBatch]) -> Corpus:
    """It has no files of its own: each batch has."""
    joined = _Joined(folder, stored)
    corpora = joined.corpora
    decisive = [(batch.label, batch.about["digest"], batch.new, batch.guideline) for batch in stored]
    return Corpus(
        name=folder.name,
        format=corpora[0].format,
        digest=hashlib.sha256(json.dumps(decisive).encode()).hexdigest(),
        profile=profile_of([corpus.profile for corpus in corpora]),
        read=joined,
        read_as={f"{corpus.name}/{table}": how for corpus in corpora for table, how in corpus.read_as.items()},
        synthetic=any(corpus.synthetic for corpus in corpora),
        known_partial=any(corpus.known_partial for corpus in corpora),
        notes=tuple(notes_of({corpus.name: corpus.notes for corpus in corpora})),
        choices_file=corpora[-1].choices_file,
        kept_from=tuple(path for corpus in corpora for path in corpus.kept_from),
    )


def file_name_in(about: Mapping[str, Any]) -> str:
    """Format 1 names only its tables, and an official format has none."""
    return str((about.get("original") or {}).get("name") or next(iter(about["read_as"]), ""))


class _Joined:
    """The records of all the batches."""

    def __init__(self, folder: Path, stored: Sequence[KeptBatch]) -> None:
        self._folder, self._stored, self._name = folder, stored, folder.name
        self.corpora = [
            replace(open_folder(batch.folder_in(folder), batch.about, self._name), name=batch.label) for batch in stored
        ]

    def __call__(self) -> Iterator[Record | Skipped]:
        for batch, corpus in zip(self._stored, self.corpora, strict=True):
            path, usable = batch.folder_in(self._folder) / (ADDED if batch.folder else RECORDS), 0
            try:
                for record in read_records(path, corpus.profile, self._name):
                    usable += not isinstance(record, Skipped)
                    yield record
            except InputError:
                raise self._damaged(batch) from None
            if usable < batch.new:
                raise self._damaged(batch)

    def _damaged(self, batch: KeptBatch) -> InputError:
        mend = "Take back the batches from that one on" if batch.folder else "Remove the corpus with its batches"
        return InputError(f"The batch {batch.label} of {self._name} is damaged. {mend}, and add them again.")

    def batches(self) -> list[Batch]:
        latest, current = latest_of(self._stored), guideline_of(self.corpora[-1])
        return [
            Batch(
                batch.label,
                current if batch is latest else batch.guideline and Guideline(*batch.guideline),
                corpus,
                ids,
                file_name_in(batch.about),
                batch.new,
                batch.already_there,
                batch.goes_before,
                batch.is_late,
            )
            for batch, corpus, ids in zip(self._stored, self.corpora, self._ids, strict=True)
        ]

    @cached_property
    def _ids(self) -> list[dict[str, str]]:
        with reporting_damage(self._name):
            return [files.read_json(batch.folder_in(self._folder) / IDS) for batch in self._stored]


def profile_of(profiles: Sequence[Profile]) -> Profile:
    """A doubt about one batch is a doubt about the whole."""
    return replace(
        profiles[0],
        has_dialogues=any(profile.has_dialogues for profile in profiles),
        unread=tuple(dict.fromkeys(part for profile in profiles for part in profile.unread)),
        also_holds=tuple(dict.fromkeys(kind for profile in profiles for kind in profile.also_holds)),
        order_is_guessed=any(profile.order_is_guessed for profile in profiles),
        roles_are_guessed=any(profile.roles_are_guessed for profile in profiles),
        label_columns=next((profile.label_columns for profile in profiles if profile.label_columns), ()),
    )


def notes_of(by_label: Mapping[str, Sequence[str]]) -> list[str]:
    """Each note once, with its batches unless all have it."""
    labels = defaultdict(list)
    for label, notes in by_label.items():
        for note in dict.fromkeys(notes):
            labels[note].append(label)
    return [note if len(noted) == len(by_label) else f"In {', '.join(noted)}: {note}" for note, noted in labels.items()]
