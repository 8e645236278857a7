"""Which columns are worth reading for a select box, by a sample of their cells, and which are likeliest."""

from collections.abc import Iterator, Sequence

from zoe.core.records import Dialogue, LabelledText
from zoe.corpora.columns.annotated import annotation_names
from zoe.corpora.columns.cells import folders_of
from zoe.corpora.columns.column import (
    ALWAYS_THERE,
    ANNOTATOR,
    ASSISTANT,
    BATCH,
    FILE,
    FOLDER,
    GUIDELINE,
    LABEL,
    SPLIT,
    Column,
)
from zoe.corpora.columns.dates import look_like_dates
from zoe.corpora.columns.names import says_batch, says_order, says_people, says_time
from zoe.corpora.columns.tables import CellReader, tables_of
from zoe.corpora.corpus import Corpus
from zoe.corpora.mapping.column_names import columns_in, likeliest, plain_name
from zoe.corpora.mapping.rows import MappedTable, as_value

MOST_PARTS = 300
_MOST_CANDIDATES = 30
_MOST_WORDS = 8
_FEWEST_TO_TELL = 20
_MOSTLY_DISTINCT = 0.85  # of a sample of 200 from the most parts, about three quarters are
_OFFERED_ROLES = ("group", "time", "prime")  # the others are a record's content, or are offered by the role's name


def candidates(corpus: Corpus) -> list[str]:
    """Their cells are fetched in one pass, since all will be asked for."""
    tables = tables_of(corpus)
    taken = {
        plain_name(column)
        for source in tables.tables
        for role, listed in source.columns.items()
        if role not in _OFFERED_ROLES
        for column in columns_in(listed, source.table.columns)
    }
    taken |= set(map(plain_name, [*ALWAYS_THERE, *likeliest(GUIDELINE, tables.names)[:1]]))
    free = sorted((name for name in tables.names if plain_name(name) not in taken), key=_rank_by_name)
    names = [name for name in free if _may_make_groups(name, tables.tables)][:_MOST_CANDIDATES]
    if names:
        tables.scan(names)
    return [
        *(name for name in ALWAYS_THERE if name != ASSISTANT or corpus.holds(Dialogue)),
        *([LABEL] if corpus.holds(LabelledText) and not corpus.profile.has_primes else []),
        *names,
        *([FOLDER] if folders_of(corpus) else []),
        *(name for name in annotation_names(corpus) if plain_name(name) not in taken),
    ]


def _may_make_groups(name: str, tables: Sequence[MappedTable]) -> bool:
    texts = []
    for cell, text in _sampled(name, tables):
        if isinstance(as_value(cell), list | dict):
            return False
        texts.append(text)
    if look_like_dates(name, set(texts)):
        return True
    is_prose = 2 * sum(len(text.split()) > _MOST_WORDS or len(text) > 100 for text in texts) > len(texts)
    return not is_prose and (len(texts) < _FEWEST_TO_TELL or len(set(texts)) <= _MOSTLY_DISTINCT * len(texts))


def _sampled(name: str, tables: Sequence[MappedTable]) -> Iterator[tuple[object, str]]:
    for source in tables:
        reader = CellReader(source.table, name)
        yield from ((reader.cell(row), text) for row in source.table.spread_sample if (text := reader.text(row)))


def _rank_by_name(name: str) -> int:
    return 0 if says_batch(name) else 1 if says_time(name) or says_order(name) else 2 if says_people(name) else 3


def likelihood(column: Column) -> tuple[int, int]:
    """The lower, the sooner a person looks for it."""
    fixed = {ANNOTATOR: 0, BATCH: 1, GUIDELINE: 4, ASSISTANT: 5, FILE: 7, LABEL: 8, SPLIT: 9}
    by_content = 2 if says_batch(column.name) else 3 if column.order else 6
    return fixed.get(plain_name(column.name), by_content), _rank_by_name(column.name)


def batch_rank(column: Column) -> tuple[int, bool] | None:
    """The lower, the likelier it says when a record was collected. None if it doesn't."""
    name, is_unordered = column.name, not column.order
    if says_batch(name):
        return 0, is_unordered
    if is_unordered:
        return None
    if plain_name(name) in (FILE, GUIDELINE):
        return 2 if plain_name(name) == FILE else 3, False
    days = [value.removeprefix("week of ") for value in column.order]
    is_time = says_time(name) or "month" in plain_name(name) or look_like_dates(name, days)
    return (1, not says_time(name)) if is_time else None
