"""Sentences that a site or a template puts around its documents. They are frame, and no place for an answer."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from zoe.records import GroundedExample, Skipped

_FEWEST_DOCUMENTS = 5


def boilerplate_in(records: Iterable[GroundedExample | Skipped], *, headers: bool) -> frozenset[str]:
    """Those of a tenth of the documents, that keep their distance from one end and are next to never evidence.

    Without `headers`, only those at the end: a file's own indices count the sentences at the start.
    """
    examples = [record for record in records if isinstance(record, GroundedExample)]
    documents = {example.document: example.unit_texts for example in examples}
    gold = Counter(documents[example.document][unit] for example in examples for unit in example.evidence_units)
    holders = Counter(text for sentences in documents.values() for text in set(sentences))
    fewest = max(_FEWEST_DOCUMENTS, len(documents) / 10)
    common = {text for text, count in holders.items() if count >= fewest and gold[text] <= count / 50}
    distances: dict[str, Counter[tuple[int, int]]] = defaultdict(Counter)
    for sentences in documents.values():
        for step in (-1, 1) if headers else (-1,):
            for distance, text in enumerate(sentences[::step]):
                if text not in common:
                    break
                distances[text][step, distance] += 1
    return frozenset(text for text, counts in distances.items() if max(counts.values()) >= 0.9 * holders[text])
