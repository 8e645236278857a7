"""A file's new records, with the ids and groups that they get among those of a kept corpus."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace

from zoe.core.errors import InputError
from zoe.core.records import GroundedExample, LabelledText, Record, Skipped
from zoe.corpora.corpus import Corpus
from zoe.corpora.documents.grounding import digest_of
from zoe.corpora.kept.batches import batches_of
from zoe.corpora.kept.edits import edited_copies
from zoe.corpora.sameness import Sameness, sameness_of

_DIGEST = re.compile(r"[0-9a-f]{16}")  # a reader names a group so after its document


class Joining:
    """What the file would add. Nothing is stored here."""

    def __init__(self, kept: Corpus, batch: Corpus) -> None:
        if unlabelled := [corpus.name for corpus in (kept, batch) if not corpus.source.splits]:
            raise InputError(f"No pair of {unlabelled[0]} has a winner. Keep {batch.name} as a corpus of its own.")
        if (held := _described(kept)) != (brought := _described(batch)):
            raise InputError(
                f"{kept.name} holds {held}, and {batch.name} holds {brought}. "
                "Check its columns, or keep it as a corpus of its own."
            )
        self.kept, self.batch = kept, batch
        self.sameness: Sameness = sameness_of(kept, batch)
        self.new_ids = [record_id for record_id in batch.usable_ids() if record_id not in self.sameness.same]
        self._taken = {record.id for record in kept.records()}
        usable = set(kept.usable_ids())
        self.reused_ids = [record_id for record_id in self.new_ids if record_id in usable]
        self.edited = edited_copies(kept, batch, set(self.new_ids) - self.sameness.by_another_annotator)
        # Where the other records came again with their ids, the ids have not started again.
        came_again = len(self.edited) + (len(self.sameness.same) if self.sameness.keeps_ids else 0)
        self.are_redone = came_again > 0 and len(set(self.reused_ids) - self.edited.keys()) <= came_again

    @property
    def new(self) -> int:
        return len(self.new_ids)

    def ids(self, label: str) -> dict[str, str]:
        """By their ids in the file, skipped ones too."""
        skipped = (record.id for record in self._new_skipped() if record.id not in self.sameness.same)
        return _free_names([*self.new_ids, *skipped], self._taken, label)

    def records(self, label: str) -> Iterator[Record | Skipped]:
        ids, groups, dialogues = self.ids(label), self._groups(label), self._dialogues(label)
        skipped = Counter(self._new_skipped())
        for record in self.batch.records():
            if isinstance(record, Skipped):
                skipped[record] -= 1
                if skipped[record] >= 0:
                    found = record.candidates
                    candidates = found and found._replace(group=groups.get(found.group, found.group))
                    yield replace(record, id=ids.get(record.id, record.id), candidates=candidates)
            elif record.id not in self.sameness.same:
                added = replace(record, id=ids[record.id], group=groups[record.group])
                if isinstance(added, GroundedExample):  # a row's number means nothing in the whole
                    added = replace(added, dialogue=added.dialogue and dialogues[added.dialogue], row=None)
                yield added

    def _new_skipped(self) -> list[Skipped]:
        """A skipped record has no content to compare. It came again where the usable ones of its batch did."""
        came_again = set(self.sameness.same.values())
        usable = set(self.kept.usable_ids())
        everything = {record_id: record_id for record_id in self._taken}
        in_file: dict[str, str] = {}
        wholly_held: set[str] = set()
        for ids in [batch.ids for batch in batches_of(self.kept)] or [everything]:
            theirs = usable.intersection(ids.values())
            if not theirs.isdisjoint(came_again):
                in_file |= {in_whole: record_id for record_id, in_whole in ids.items()}
            if 2 * len(theirs & came_again) > len(theirs):
                wholly_held.update(ids.values())
        if self.sameness.keeps_ids:
            known = {(in_file.get(record.id), record.reason) for record in self.kept.skipped()}
            return [record for record in self.batch.skipped() if (record.id, record.reason) not in known]
        reasons = Counter(record.reason for record in self.kept.skipped() if record.id in wholly_held)
        new = []
        for record in self.batch.skipped():
            reasons[record.reason] -= 1
            if reasons[record.reason] < 0:
                new.append(record)
        return new

    def _groups(self, label: str) -> dict[str, str]:
        """A group goes on where it shares a record or a document. A name alone may have started again."""
        earlier = {record.id: record.group for record in self.kept.usable()}
        earlier_in_file = {
            record_id: earlier[in_whole]
            for batch in batches_of(self.kept)
            for record_id, in_whole in batch.ids.items()
            if in_whole in earlier
        }
        same, by_text = self.sameness.same, _groups_by_text(self.kept)
        is_given = any("group" in table.columns for table in self.batch.tables)
        groups = {group: by_text[text] for text, group in _groups_by_text(self.batch).items() if text in by_text}
        for record in self.batch.usable():
            if record.id in same:
                groups[record.group] = earlier[same[record.id]]
            elif _DIGEST.fullmatch(record.group) or (is_given and record.group != record.id):
                groups.setdefault(record.group, record.group)
            elif record.id in self.edited:
                groups.setdefault(record.group, earlier[self.edited[record.id]])
            elif self.are_redone and record.id in earlier:
                groups.setdefault(record.group, earlier_in_file.get(record.id, earlier[record.id]))
        others = (record.group for record in self.batch.usable() if record.group not in groups)
        return groups | _free_names(others, set(earlier.values()), label)

    def _dialogues(self, label: str) -> dict[str, str]:
        """The names that hold a conversation's examples together."""
        earlier = {example.id: example.dialogue for example in self.kept.examples() if example.dialogue}
        named = {example.id: example.dialogue for example in self.batch.examples() if example.dialogue}
        same = self.sameness.same
        going_on = {name: earlier[same[found]] for found, name in named.items() if same.get(found) in earlier}
        return _free_names(named.values(), set(earlier.values()), label) | going_on


def _described(corpus: Corpus) -> str:
    """Records that differ in this can't be audited together."""
    profile, first = corpus.profile, next(corpus.usable())
    if profile.has_primes:
        return "responses to primes"
    if isinstance(first, LabelledText):
        texts = "texts" if first.text_pair is None else "pairs of texts"
        return f"{texts} without labels" if first.label is None else f"labelled {texts}"
    if isinstance(first, GroundedExample):
        return f"{profile.description} (by {profile.unit}, for the task {profile.task})"
    return profile.description


def _free_names(names: Iterable[str], taken: Collection[str], label: str) -> dict[str, str]:
    """A name that is taken gets the batch's label in front."""
    free = {name: name for name in names}
    for name in free:
        while free[name] in taken or (free[name] != name and free[name] in free):
            free[name] = f"{label}/{free[name]}"
    return free


def _groups_by_text(corpus: Corpus) -> dict[str, str]:
    """By the digest of a document or a gold passage. One that several groups have, as an option does, joins none."""
    groups = defaultdict(set)
    document_of, last, digest = corpus.profile.records.document, None, ""
    for record in corpus.usable():
        if isinstance(record, LabelledText):
            groups[digest_of(record.text)].add(record.group)
        elif document_of:
            if document_of(record) != last:  # a document's questions follow each other
                last = document_of(record)
                digest = digest_of(last)
            groups[digest].add(record.group)
        if isinstance(record, GroundedExample) and corpus.profile.unit == "passage":
            texts = record.moving_texts
            for unit in record.evidence_units:
                groups[digest_of(texts[unit])].add(record.group)
    return {text: min(found) for text, found in groups.items() if len(found) == 1}
