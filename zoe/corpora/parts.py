"""Some of a corpus's records, as a corpus."""

from collections.abc import Collection, Iterator
from dataclasses import replace

from zoe.core.records import Record, Skipped
from zoe.corpora.corpus import Corpus
from zoe.store import cache


def part_of(corpus: Corpus, ids: Collection[str], name: str) -> Corpus:
    """It has the corpus's choices and columns. It is for audits: its files still hold every record."""
    wanted = set(ids)

    def read() -> Iterator[Record | Skipped]:
        return (record for record in corpus.records() if record.id in wanted)

    digest = corpus.digest and cache.digest_of((corpus.digest, sorted(wanted)))
    return replace(corpus, name=name, digest=digest, read=read, whole=corpus)
