"""What a corpus says about its records beside their text: who wrote each, when, and under which guideline."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from zoe.core.errors import InputError
from zoe.corpora.columns.cells import cells_of, folders_of, saved_names
from zoe.corpora.columns.column import ALWAYS_THERE, ANNOTATOR, ASSISTANT, BATCH, FOLDER, GUIDELINE, Column
from zoe.corpora.columns.grown import grown_column
from zoe.corpora.columns.offers import MOST_PARTS, batch_rank, candidates, likelihood
from zoe.corpora.columns.remembering import remembered
from zoe.corpora.columns.tables import distinct_names, tables_of
from zoe.corpora.columns.tidying import tidied
from zoe.corpora.corpus import Corpus
from zoe.corpora.kept.batches import Batch, batches_of
from zoe.text.guideline import Guideline

__all__ = ["ANNOTATOR", "ASSISTANT", "BATCH", "GUIDELINE", "Column", "batch_column", "column_names", "read_column"]

_MOST_LISTED = 40


class _Offer(NamedTuple):
    names: tuple[str, ...]
    batch: str | None


def column_names(corpus: Corpus) -> list[str]:
    """Those that are worth offering, since they put the records into a few parts. The likeliest come first."""
    return list(_offer(corpus).names)


def batch_column(corpus: Corpus) -> str | None:
    """The column that most likely says when each record was collected."""
    return _offer(corpus).batch


def read_column(corpus: Corpus, name: str) -> Column:
    """`annotator`, `guideline`, `assistant`, `file` and `split` are always there, though they may be blank."""
    if corpus.whole:
        return _of_a_part(corpus, read_column(corpus.whole, name))
    return _of_a_whole(corpus, name, _guidelines_of(corpus))


def _guidelines_of(corpus: Corpus) -> tuple[Guideline | None, ...]:
    """The latest batch's may be changed while the corpus is open."""
    return tuple(batch.guideline for batch in batches_of(corpus))


@remembered
def _of_a_whole(corpus: Corpus, name: str, guidelines: tuple[Guideline | None, ...]) -> Column:
    batches = batches_of(corpus)
    if column := _read(corpus, batches, name):
        return column
    for member in _members(corpus, batches):
        tables_of(member).add_late_names()
    if column := _read(corpus, batches, name):
        return column
    raise InputError(_no_such_column(corpus, batches, name))


def _read(corpus: Corpus, batches: Sequence[Batch], name: str) -> Column | None:
    if batches:
        return grown_column(corpus, batches, name)
    cells = cells_of(corpus, name)
    return tidied(cells) if cells else None


def _members(corpus: Corpus, batches: Sequence[Batch]) -> list[Corpus]:
    return [batch.corpus for batch in batches] or [corpus]


def _of_a_part(part: Corpus, column: Column) -> Column:
    values = {record.id: column.values[record.id] for record in part.records() if record.id in column.values}
    present = set(values.values())
    return replace(column, values=values, order=tuple(value for value in column.order if value in present))


def _no_such_column(corpus: Corpus, batches: Sequence[Batch], name: str) -> str:
    members = _members(corpus, batches)
    saved = [column for member in members for column in saved_names(member)][:_MOST_LISTED]
    folder = [FOLDER] if any(map(folders_of, members)) else []
    names = distinct_names([*saved, *([BATCH] if batches else []), *ALWAYS_THERE, *folder])
    message = f"{corpus.name} has no column '{name}'. Its columns are: {', '.join(name[:40] for name in names)}."
    if not batches and not corpus.reopen and corpus.with_files() is None:
        return f"{message} It was kept without its file. For that file's other columns, add it again."
    return message


def _offer(corpus: Corpus) -> _Offer:
    """A page asks each time that it is drawn. The names of files are a column too, and no part of the key."""
    if not corpus.digest:
        return _find_offer(corpus)
    slot = _slot_for((corpus.key, tuple(corpus.read_as), tuple(corpus.files), _guidelines_of(corpus)))
    if not slot:
        slot.append(_find_offer(corpus))
    return slot[0]


@lru_cache(maxsize=64)
def _slot_for(key: tuple[object, ...]) -> list[_Offer]:
    """A cache of `_find_offer` itself would keep each corpus in memory."""
    return []


def _find_offer(corpus: Corpus) -> _Offer:
    whole = corpus
    while whole.whole:
        whole = whole.whole
    batches = batches_of(whole)
    names = [*([BATCH] if batches else []), ANNOTATOR, GUIDELINE]
    for member in _members(whole, batches):
        with suppress(InputError):  # a kept copy that is damaged leaves what the records hold
            names += candidates(member)
    columns = []
    for name in distinct_names(names):
        with suppress(InputError):
            column = _read(whole, batches, name)
            column = _of_a_part(corpus, column) if column and corpus.whole else column
            if column and 2 <= len(set(column.values.values())) <= MOST_PARTS:
                columns.append(replace(column, values={}))
    columns.sort(key=likelihood)
    ranks = {column.name: rank for column in columns if (rank := batch_rank(column))}
    return _Offer(tuple(column.name for column in columns), min(ranks, key=ranks.__getitem__, default=None))
