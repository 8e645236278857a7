"""Add a batch to a kept corpus, or take the last one back."""

import os
import shutil
import unicodedata
import uuid
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path

from zoe.core.errors import InputError
from zoe.core.records import Record, Skipped
from zoe.corpora.columns.grown import late_note
from zoe.corpora.columns.timeline import PlaceInTime, place_in_time
from zoe.corpora.corpus import Corpus
from zoe.corpora.guidelines import GuidelineSource, read_guideline
from zoe.corpora.kept import choices, folders, imports
from zoe.corpora.kept.batches import (
    ADDED,
    IDS,
    LATER_BATCHES,
    BatchList,
    KeptBatch,
    batches_of,
    file_name_in,
    latest_of,
)
from zoe.corpora.kept.joining import Joining
from zoe.store import files
from zoe.text.guideline import Guideline

_LONGEST_LABEL = 64


@dataclass(frozen=True)
class Appended:
    """What a batch adds, before or after it is stored."""

    corpus: str
    batch: str | None  # None where nothing is new
    new: int
    already_there: int
    skipped: int  # in its file
    guideline: str | None
    guideline_changed: bool
    notes: tuple[str, ...]
    edited: int = 0  # of the new ones
    is_late: bool = False  # then `guideline` is its own, and the current one stays

    @property
    def counts(self) -> str:
        skipped = f" Skipped: {self.skipped:,}." if self.skipped else ""
        edited = f", of which {self.edited:,} are edited copies of old ones" if self.edited else ""
        return f"New records: {self.new:,}{edited}. Already there: {self.already_there:,}.{skipped}"

    @property
    def summary(self) -> str:
        if self.batch is None:
            return f"Nothing was added: every record is in {self.corpus} already. {self.counts}"
        said = [f"Added the batch {self.batch} to {self.corpus}.", self.counts]
        if self.is_late and self.guideline:
            said.append(f"Its guideline is {self.guideline}. The current one has not changed.")
        elif self.guideline_changed:
            said.append(f"The guideline changed: it is now {self.guideline}. Earlier batches keep theirs.")
        elif self.guideline:
            said.append(f"The guideline is still {self.guideline}.")
        return " ".join(said)


def preview(joining: Joining, label: str | None = None, guideline: GuidelineSource | None = None) -> Appended:
    kept, batch = joining.kept, joining.batch
    if batches_of(batch):
        raise InputError(f"{batch.name} has batches of its own. Add their files one by one.")
    current, given = choices.guideline_of(kept), _new_guideline(joining, guideline)
    already_there, skipped = len(joining.sameness.same), sum(batch.source.skipped.values())
    used = given if given and joining.new else current
    in_force = used.name if used else None
    if not joining.new:
        unused = ("The guideline was not changed either.",) if given else ()
        return Appended(kept.name, None, 0, already_there, skipped, in_force, False, unused)
    label = _checked_label(label, kept) if label and label.strip() else free_label(batch.name, kept)
    place = _place(joining, label, guideline)
    notes = (*_notes(joining, label), *(late_note(*pair) for pair in place.goes_before.items()))
    in_force, is_changed = place.guideline.name if place.guideline else None, bool(given) and not place.is_late
    counts = (joining.new, already_there, skipped)
    return Appended(kept.name, label, *counts, in_force, is_changed, notes, len(joining.edited), place.is_late)


def _place(joining: Joining, label: str, given: GuidelineSource | None) -> PlaceInTime:
    """With the guideline that the batch gets."""
    kept = joining.kept
    first = _stored(imports.required_folder(kept.name), kept)[0]
    place = place_in_time(kept, first.label, joining.batch, label, joining.new_ids)
    if not place.is_late:
        return place._replace(guideline=_new_guideline(joining, given) or choices.guideline_of(kept))
    source = given or joining.batch.guideline_file
    return place._replace(guideline=read_guideline(source)) if source else place


def append(name: str, batch: Corpus, label: str | None = None, guideline: GuidelineSource | None = None) -> Appended:
    """Whole or not at all. A file with nothing new changes nothing."""
    sources = [*batch.sources, guideline] if isinstance(guideline, str | os.PathLike) else batch.sources
    guideline = None if guideline is None else read_guideline(guideline)
    with imports.lock():
        folder = imports.required_folder(name)
        kept = imports.open_import(folder)
        joining = Joining(kept, batch)
        appended = preview(joining, label, guideline)
        if appended.batch is None:
            return appended
        earlier = _stored(folder, kept)
        _tidy(folder, earlier)
        label = appended.batch
        place, about = write_batch(folder, batch, joining.records(label), joining.ids(label), sources)
        if joining.edited:  # whoever reviews the batch must know too
            about["notes"] = (*about["notes"], _edited_note(joining))
        added = KeptBatch(label=label, folder=place, about=about, new=joining.new, already_there=appended.already_there)
        if len(earlier) == 1:
            files.write_json(folder / IDS, {record.id: record.id for record in kept.records()})
        with choices.lock():  # or a word that is dismissed meanwhile would be lost
            current, in_time = choices.guideline_of(kept), _place(joining, label, guideline)
            added = added.model_copy(update={"goes_before": in_time.goes_before, "is_late": in_time.is_late})
            chosen = choices.with_guideline(current if added.is_late else in_time.guideline)
            chosen = choices.choices_of(kept).model_dump() | chosen
            files.write_json(added.folder_in(folder) / choices.IN_AN_IMPORT, chosen)
            closed, its_guideline = (added, in_time.guideline) if added.is_late else (latest_of(earlier), current)
            list_batches(folder, _with_guideline([*earlier, added], closed, its_guideline))
    return appended


def take_back(name: str, label: str) -> None:
    """The guideline is that of the latest batch that is left. The other choices stay."""
    with imports.lock(), choices.lock():
        folder = imports.required_folder(name)
        kept = imports.open_import(folder)
        *earlier, last = _stored(folder, kept)
        if not earlier:
            raise InputError(f"No batch was added to {kept.name}, so none can be taken back.")
        if label.strip().casefold() != last.label.casefold():
            raise InputError(
                f"Only the last batch can be taken back, since each was compared with those before it. "
                f"The batches of {kept.name} are: {', '.join(batch.label for batch in (*earlier, last))}."
            )
        latest = latest_of(earlier)
        guideline = choices.guideline_of(kept) if last.is_late else latest.guideline and Guideline(*latest.guideline)
        chosen = choices.choices_of(kept).model_dump() | choices.with_guideline(guideline)
        files.write_json(earlier[-1].folder_in(folder) / choices.IN_AN_IMPORT, chosen)
        list_batches(folder, _with_guideline(earlier, latest, None))
        _tidy(folder, earlier)
        if len(earlier) == 1:
            (folder / IDS).unlink(missing_ok=True)


def _with_guideline(batches: Sequence[KeptBatch], changed: KeptBatch, guideline: Guideline | None) -> list[KeptBatch]:
    update = {"guideline": guideline and (guideline.name, guideline.text)}
    return [batch.model_copy(update=update) if batch is changed else batch for batch in batches]


def free_label(file_name: str, kept: Corpus) -> str:
    """After the file, and unlike the other batches'."""
    stem, taken = _label_after(file_name), _labels(kept)
    labels = chain([stem], (f"{stem}-{number}" for number in count(2)))
    return next(label for label in labels if label.casefold() not in taken)


def _label_after(file_name: str) -> str:
    """The dots of `2027.01.08.csv` stay."""
    stem = file_name
    while Path(stem).suffix[1:].isalpha():
        stem = stem.removesuffix(Path(stem).suffix)
    printable = "".join(letter if letter.isprintable() else " " for letter in stem)
    return " ".join(printable[: _LONGEST_LABEL - 4].split()) or "batch"


def _labels(kept: Corpus) -> Collection[str]:
    return {batch.label.casefold() for batch in _stored(imports.required_folder(kept.name), kept)}


def _checked_label(typed: str, kept: Corpus) -> str:
    label = " ".join(unicodedata.normalize("NFC", typed).split())
    if len(label) > _LONGEST_LABEL or not label.isprintable():
        raise InputError(f"A batch's label is up to {_LONGEST_LABEL} printable characters.")
    if label.casefold() in _labels(kept):
        raise InputError(f"{kept.name} already has a batch '{label}'. Choose another label.")
    return label


def _new_guideline(joining: Joining, given: GuidelineSource | None) -> Guideline | None:
    """The given one, or the one beside the batch's data, unless the corpus has that text already."""
    source, current = given or joining.batch.guideline_file, choices.guideline_of(joining.kept)
    guideline = read_guideline(source) if source else None
    return None if guideline and current and guideline.text.split() == current.text.split() else guideline


def _notes(joining: Joining, label: str) -> list[str]:
    sameness, notes = joining.sameness, [_edited_note(joining)] if joining.edited else []
    if by_another := sameness.by_another_annotator:
        notes.append(
            f"New records with the id and the text of an earlier one, where only the annotator differs: "
            f"{len(by_another):,}. Both count."
        )
    if unexplained := set(joining.reused_ids) - by_another - joining.edited.keys():
        why = "were edited or redone, and both versions count" if joining.are_redone else "are other records"
        notes.append(f"New records with the id of an earlier one: {len(unexplained):,}. They {why}.")
    if notes and joining.reused_ids:
        notes[-1] += f" Their ids start with the batch's label, as in {joining.ids(label)[joining.reused_ids[0]]}."
    if sameness.renamed:
        notes.append(
            f"Annotators whose records came again under another name: {sameness.renamed:,}. "
            "Earlier batches keep the old names, so a table by annotator lists both."
        )
    if alike := joining.sameness.alike:
        notes.append(f"New records that read like an earlier one: {alike:,}. That may be chance, so they count as new.")
    return notes


def _edited_note(joining: Joining) -> str:
    return (
        f"Edited copies of old records, under the same ids: {len(joining.edited):,}. "
        "Both versions count, so the batch's figures mix old work with new. "
        "To judge the new work alone, add a file of only that in its place."
    )


def _stored(folder: Path, kept: Corpus) -> Sequence[KeptBatch]:
    """A corpus without batches is its own first one."""
    about = files.read_json(folder / folders.ABOUT)
    if "batches" in about:
        return BatchList.model_validate(about).batches
    label = _label_after(file_name_in(about) or kept.name)
    return [KeptBatch(label=label, about=about, new=sum(kept.source.splits.values()))]


def write_batch(
    folder: Path,
    batch: Corpus,
    added: Iterable[Record | Skipped],
    ids: Mapping[str, str],
    sources: Sequence[str | os.PathLike[str]],
) -> tuple[str, folders.About]:
    """With the name of its folder. It counts only once it is listed."""
    name = uuid.uuid4().hex[:12]
    with files.folder_written_aside(folder / LATER_BATCHES / name) as aside:
        about = folders.fill(aside, batch, sources)
        folders.write_records(aside / ADDED, added, batch.profile)
        files.write_json(aside / IDS, ids)
    return name, about


def list_batches(folder: Path, batches: Sequence[KeptBatch]) -> None:
    """With one batch left, the corpus is in its first format again."""
    about = batches[0].about
    if len(batches) > 1:
        sources = tuple(source for batch in batches for source in batch.about.get("sources", ()))
        about = BatchList(sources=sources, batches=tuple(batches)).model_dump(mode="json")
    files.write_json(folder / folders.ABOUT, about)


def _tidy(folder: Path, listed: Sequence[KeptBatch]) -> None:
    """Of a batch that was taken back, or whose adding was cut short."""
    for found in set((folder / LATER_BATCHES).glob("*")) - {batch.folder_in(folder) for batch in listed}:
        shutil.rmtree(found, ignore_errors=True)
