"""The columns of a kept corpus that grew batch by batch, from those of its batches."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from zoe.core.errors import InputError
from zoe.corpora.columns.cells import cells_of, held_by_records
from zoe.corpora.columns.column import ANNOTATOR, BATCH, GUIDELINE, Column, RecordCells
from zoe.corpora.columns.tidying import tidied
from zoe.corpora.corpus import Corpus
from zoe.corpora.kept.batches import Batch
from zoe.corpora.mapping.column_names import plain_name


def grown_column(corpus: Corpus, batches: Sequence[Batch], name: str) -> Column | None:
    plain = plain_name(name)
    if plain == BATCH:
        return column_of_batches(batches)
    if plain == GUIDELINE:
        return tidied(_guidelines(batches))
    if plain == ANNOTATOR and not corpus.source.skipped and (values := held_by_records(corpus, ANNOTATOR)):
        return tidied(RecordCells(ANNOTATOR, values))
    cells = joined_cells(batches, name)
    return tidied(cells) if cells else None


def joined_cells(batches: Sequence[Batch], name: str) -> RecordCells | None:
    found = [(batch, cells) for batch in batches if (cells := cells_of(batch.corpus, name))]
    if not found:
        return None
    return RecordCells(
        found[0][1].name,
        _joined([(batch, cells.values) for batch, cells in found], batches),
        sum(cells.mixed for _, cells in found),
        sum(cells.of_several_rows for _, cells in found),
        sum(cells.two_sided for _, cells in found),
    )


def _joined(values_by_batch: Sequence[tuple[Batch, Mapping[str, str]]], batches: Sequence[Batch]) -> dict[str, str]:
    """By the ids of the whole. Where a skipped record has the id of another batch's usable one, that one counts."""
    holders: dict[str, Batch] = {}
    for batch in batches:
        shared = [record for record, whole in batch.ids.items() if holders.setdefault(whole, batch) is not batch]
        usable = set(batch.corpus.usable_ids()) if shared else set()
        holders |= {batch.ids[record]: batch for record in shared if record in usable}
    return {
        whole: values[record]
        for batch, values in values_by_batch
        for record, whole in batch.ids.items()
        if record in values and holders[whole] is batch
    }


def column_of_batches(batches: Sequence[Batch]) -> Column:
    """A file that has several batches of its own keeps them."""
    values_by_batch, order, notes = [], list[str](), list[str]()
    for batch in batches:
        inner = _batches_inside(batch)
        values = {record: inner.values.get(record, batch.name) for record in batch.ids}
        values_by_batch.append((batch, values))
        present = set(values.values()) - set(order)
        for name in dict.fromkeys([*(inner.order or inner.values.values()), batch.name]):
            if name in present and batch.goes_before.get(name) in order:
                order.insert(order.index(batch.goes_before[name]), name)
                notes.append(late_note(name, batch.goes_before[name]))
            elif name in present:
                order.append(name)
        notes += inner.notes
    values = _joined(values_by_batch, batches)
    present = set(values.values())
    return Column(BATCH, values, tuple(name for name in order if name in present), tuple(notes))


def late_note(name: str, following: str) -> str:
    return f"The batch {name} was added after {following}, but goes before it, by their labels or their dates."


def _batches_inside(batch: Batch) -> Column:
    with suppress(InputError):  # its name still tells the batch
        cells = cells_of(batch.corpus, BATCH)
        column = tidied(cells) if cells else None
        if column and len(set(column.values.values())) > 1:
            return column
    return Column(BATCH, {})


def _guidelines(batches: Sequence[Batch]) -> RecordCells:
    values_by_batch = []
    for batch, name in zip(batches, _guideline_names(batches), strict=True):
        cells = cells_of(batch.corpus, GUIDELINE)
        values = dict.fromkeys(batch.ids, name) if name else {}
        values_by_batch.append((batch, values | dict(cells.values if cells else {})))
    return RecordCells(GUIDELINE, _joined(values_by_batch, batches))


def _guideline_names(batches: Sequence[Batch]) -> Iterator[str | None]:
    """A guideline is its text, under the name that it first had."""
    names: dict[str, str] = {}
    for batch in batches:
        if batch.guideline is None:
            yield None
            continue
        name, text = batch.guideline.name, " ".join(batch.guideline.text.split())
        is_taken = name.casefold() in map(str.casefold, names.values())
        yield names.setdefault(text, f"{name} (from {batch.name})" if is_taken else name)
