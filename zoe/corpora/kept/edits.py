"""Which new records are edited copies of kept ones, as after names were masked."""

from collections import defaultdict
from collections.abc import Collection

from zoe.core.records import Dialogue, Record
from zoe.corpora.contents import details_of, written_words
from zoe.corpora.corpus import Corpus
from zoe.corpora.kept.batches import batches_of
from zoe.stats.coincidence import chance_of_matches

_CHANCE = 1e-4
_LEAST_OVERLAP = 0.5
_RIVALS = 10


def edited_copies(kept: Corpus, batch: Corpus, ids: Collection[str]) -> dict[str, str]:
    """The earlier version's id, for those of `ids` that have its id and most of its words.

    Records from one template share most words too. So a copy must be nearer to its earlier version than to some rivals,
    and there must be more such copies than chance explains.
    """
    if not ids:
        return {}
    in_file = {whole: record_id for earlier in batches_of(kept) for record_id, whole in earlier.ids.items()}
    versions, rivals, step = defaultdict(list), {}, max(1, sum(kept.source.splits.values()) // _RIVALS)
    for number, record in enumerate(kept.usable()):
        if in_file.get(record.id, record.id) in ids:
            versions[in_file.get(record.id, record.id)].append(record)
        if number % step == 0:
            rivals[record.id] = _words(record)
    copies = {}
    for record in batch.usable():
        for version in versions.get(record.id, ()):
            words = _words(record)
            overlap = _overlap(words, _words(version))
            others = (_overlap(words, rival) for rival_id, rival in rivals.items() if rival_id != version.id)
            if overlap >= _LEAST_OVERLAP and all(overlap > other for other in others) and _may_edit(record, version):
                copies[record.id] = version.id
    tried = sum(map(len, versions.values()))
    return copies if copies and chance_of_matches(len(copies), tried, 1 / len(rivals)) < _CHANCE else {}


def _may_edit(record: Record, version: Record) -> bool:
    """A second person's label is no edit of the first's."""
    annotators = {details_of(record).annotator, details_of(version).annotator} - {None}
    return isinstance(record, Dialogue) or len(annotators) < 2


def _words(record: Record) -> set[str]:
    return {word for words in written_words(record) for word in words}


def _overlap(first: set[str], second: set[str]) -> float:
    return len(first & second) / (len(first | second) or 1)
