"""A corpus with batches, of which each was written anew and read back, as by a repair."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

from zoe.core.errors import InputError
from zoe.core.records import GroundedExample, Record, Skipped
from zoe.corpora.corpus import Corpus
from zoe.corpora.kept import folders, imports
from zoe.corpora.kept.appending import list_batches, write_batch
from zoe.corpora.kept.batches import IDS, Batch, KeptBatch, batches_of, profile_of
from zoe.corpora.kept.choices import IN_AN_IMPORT, choices_of
from zoe.store import files
from zoe.store.paths import home


class CopiedBatches:
    """Records that were there already are left out again, though they may no longer equal the earlier ones."""

    def __init__(self, corpus: Corpus, batches: Sequence[Batch], copies: Sequence[Corpus]) -> None:
        self._corpus, self._pairs = corpus, list(zip(batches, copies, strict=True))
        self._originals = {record.id: record for record in corpus.records() if not isinstance(record, Skipped)}
        self.profile = profile_of([copy.profile for copy in copies])

    def records(self) -> Iterator[Record | Skipped]:
        return chain.from_iterable((record for _, record in self._added(*pair)) for pair in self._pairs)

    def keep(self, name: str) -> str:
        """Under that name, unless it is kept already. Returns the name that it has."""
        if self._corpus.split:
            raise InputError(f"Only a whole copy of {self._corpus.name} can be kept with its batches, not one split.")
        with imports.lock():
            if kept := next(filter(self._is_kept_as, imports.import_names()), None):
                return kept
            with files.folder_written_aside(home() / "imports" / name) as folder:
                stored: list[KeptBatch] = []
                for batch, copy in self._pairs:
                    added = list(self._added(batch, copy))
                    ids = {id_in_file: record.id for id_in_file, record in added}
                    if stored:
                        place, about = write_batch(folder, copy, (record for _, record in added), ids, ())
                    else:
                        place, about = "", folders.fill(folder, copy, ())
                        # With the groups that it shares with later batches.
                        folders.write_records(folder / folders.RECORDS, (record for _, record in added), copy.profile)
                        files.write_json(folder / IDS, ids)
                    guideline = (batch.guideline.name, batch.guideline.text) if batch.guideline else None
                    stored.append(
                        KeptBatch(
                            label=batch.name,
                            folder=place,
                            about=about,
                            guideline=guideline,
                            new=batch.new,
                            already_there=batch.already_there,
                            goes_before=dict(batch.goes_before),
                            is_late=batch.is_late,
                        )
                    )
                files.write_json(stored[-1].folder_in(folder) / IN_AN_IMPORT, choices_of(self._corpus).model_dump())
                list_batches(folder, stored)
        return name

    def _is_kept_as(self, name: str) -> bool:
        try:
            batches = batches_of(imports.open_import(imports.required_folder(name)))
        except InputError:  # a damaged one blocks no other work
            return False
        return [batch.corpus.digest for batch in batches] == [copy.digest for _, copy in self._pairs]

    def _added(self, batch: Batch, copy: Corpus) -> Iterator[tuple[str, Record | Skipped]]:
        """With its id in the copy. Ids that count rows differ once a split is cut out, so the order pairs them."""
        before, after = list(batch.corpus.records()), list(copy.records())
        known = {record.id for record in before}
        for was, record in zip(before if len(before) == len(after) else after, after, strict=True):
            if was.id in known and was.id not in batch.ids:
                continue
            in_whole = batch.ids.get(was.id, f"{batch.name}/{was.id}")
            added, original = replace(record, id=in_whole), self._originals.get(in_whole)
            if original and not isinstance(added, Skipped):
                added = replace(added, group=original.group)
            if isinstance(added, GroundedExample) and isinstance(original, GroundedExample):
                added = replace(added, dialogue=original.dialogue, row=original.row)
            yield record.id, added
