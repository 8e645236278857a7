"""A corpus's own files without the rows of some records."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from zoe.core.errors import InputError
from zoe.corpora.columns.placing import placement_of
from zoe.corpora.corpus import Corpus
from zoe.corpora.mapping.rows import MappedRow, rows_of
from zoe.corpora.writing.originals import unchanged_source
from zoe.corpora.writing.patched_corpus import PatchedCorpus
from zoe.corpora.writing.patches import Patch, Removal


def without_records(corpus: Corpus, ids: Iterable[str]) -> PatchedCorpus:
    """The rows of other splits than a chosen one go too, and those of skipped records stay.

    A row that was skipped as a duplicate goes with its record, whose place it would take in the copy.
    """
    source, ids = with_tables(corpus), list(ids)
    removed: set[int] = set()
    placed: set[int] | None = None
    if ids:
        placement = placement_of(corpus)
        removed = {index for record_id in ids for index in placement.usable[record_id]}
        placed = {index for rows in placement.usable.values() for index in rows}
        placed.update(index for _, rows in placement.skipped for index in rows)
    sizes: Counter[tuple[str, str]] = Counter()
    patches: dict[str, dict[int, Patch]] = defaultdict(dict)
    gone: set[tuple[str, ...]] = set()
    for row in rows_of(source.tables):
        table, split = row.source.table.name, row.split
        sizes[table, split] += 1
        if row.index in removed:
            gone.add(_content(row))
        is_duplicate = placed is not None and row.index not in placed and _content(row) in gone
        if row.index in removed or is_duplicate or source.split not in (None, split):
            patches[table][row.row.number] = Removal()
    return PatchedCorpus(source, sizes, dict(patches))


def with_tables(corpus: Corpus) -> Corpus:
    """Or else why no row of it can be left out."""
    source = unchanged_source(corpus)
    if source.documents:
        raise InputError(
            f"ZOE can't write {corpus.format} with records left out. Save the data as a table or as chats."
        )
    return source


def _content(row: MappedRow) -> tuple[str, ...]:
    return row.split, *(row.text(role).strip() for role in sorted(row.source.columns))
