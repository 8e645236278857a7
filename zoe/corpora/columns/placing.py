"""The rows that each record of a corpus was read from."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from zoe.core.errors import InputError
from zoe.core.outlines import Outline
from zoe.core.records import Dialogue, GroundedExample, LabelledText, Record, Skipped
from zoe.corpora.columns.remembering import remembered
from zoe.corpora.columns.tables import CorpusTables, tables_of, with_files
from zoe.corpora.corpus import DUPLICATE, Corpus
from zoe.corpora.mapping.rows import rows_of
from zoe.corpora.mapping.traces import Traced
from zoe.corpora.shapes import SHAPES

Rows = Sequence[int]

_ADDED_TO_AN_ID = re.compile(r"~\d+$|_q#\d+$")


class Placement(NamedTuple):
    usable: Mapping[str, Rows]
    skipped: Sequence[tuple[str, Rows]]  # their ids may repeat


class Provenance(NamedTuple):
    """A record as its reader named it, before those that share an id are numbered."""

    id: str
    split: str
    rows: Rows


@remembered
def placement_of(corpus: Corpus) -> Placement:
    tables = tables_of(corpus)
    if corpus.holds(GroundedExample) and (placement := _by_their_rows(corpus, tables)):
        return placement
    return matched(corpus, _provenances(corpus, tables))


@remembered
def quick_placement(corpus: Corpus) -> Placement:
    """A dialogue's rows may be in the file's order. That spares a kept corpus with plain ids a second reading."""
    if not corpus.reopen or not (corpus.holds(Dialogue) or corpus.holds(LabelledText)):
        return placement_of(corpus)
    records, rows = list(corpus.records()), defaultdict[str, list[int]](list)
    holds_dialogues = corpus.holds(Dialogue)
    for row in rows_of(tables_of(corpus).tables):
        dialogue = row.name("dialogue") if holds_dialogues else None
        rows[dialogue or row.id].append(row.index)
    are_unique = len(rows) == len(records) and rows.keys() == {record.id for record in records}
    if not are_unique or not (holds_dialogues or all(len(same) == 1 for same in rows.values())):
        return placement_of(corpus)
    skipped = [(record.id, rows.pop(record.id)) for record in records if isinstance(record, Skipped)]
    return Placement(rows, skipped)


def _by_their_rows(corpus: Corpus, tables: CorpusTables) -> Placement | None:
    """Grounded examples know their row, unless an early release or a plug-in read them."""
    usable, skipped = dict[str, Rows](), list[tuple[str, Rows]]()
    for record in corpus.records_or_outlines():
        if isinstance(record, Skipped):
            if (index := tables.index_at(record.place)) is not None:
                skipped.append((record.id, (index,)))
        elif isinstance(record, Outline):
            usable[record.id] = (record.source,)
        elif isinstance(record, GroundedExample) and record.row is not None:
            usable[record.id] = (record.row,)
        else:
            return None
    return Placement(usable, skipped)


def _provenances(corpus: Corpus, tables: CorpusTables) -> Iterable[Provenance]:
    read, source = corpus.read, with_files(corpus)
    shape = next((name for name, shape in SHAPES.items() if shape.label == corpus.format), None)
    if corpus.reopen and source.tables and shape:
        with SHAPES.blaming(shape):
            read = SHAPES[shape].load()(source.tables, source.hints).records
    if isinstance(read, Traced) and list(read.trace.tables) == list(tables.tables):
        return (Provenance(record.id, record.split, rows) for record, rows in zip(read(), read.trace, strict=True))
    return _named_as(corpus, tables)


def _named_as(corpus: Corpus, tables: CorpusTables) -> list[Provenance]:
    """A reader names its records after their rows or their dialogues: whichever fits their ids better."""
    by_row, by_dialogue = [], []
    for row in rows_of(tables.tables):
        by_row.append(Provenance(row.id, row.split, (row.index,)))
        if row.has("dialogue"):
            by_dialogue.append(Provenance(row.name("dialogue") or row.id, row.split, (row.index,)))
    if not by_dialogue:
        return by_row
    ids = {_as_read(record.id) for record in corpus.records_or_outlines()}
    ways = (by_dialogue, by_row) if corpus.holds(Dialogue) else (by_row, by_dialogue)
    return min(ways, key=lambda found: len(ids ^ {provenance.id for provenance in found}))


def matched(corpus: Corpus, provenances: Iterable[Provenance]) -> Placement:
    split = with_files(corpus).split
    found = [provenance for provenance in provenances if split in (None, provenance.split)]
    records = list(corpus.records_or_outlines())
    in_step = len(records) == len(found) and all(map(_is_named_after, records, found))
    may_join = tables_of(corpus).with_role("dialogue") is not None
    in_order = (provenance.rows for provenance in found)
    pairs = zip(records, in_order, strict=True) if in_step else _by_id(records, found, may_join=may_join)
    usable, skipped = dict[str, Rows](), list[tuple[str, Rows]]()
    for record, rows in pairs:
        if not isinstance(record, Skipped):
            usable[record.id] = rows
        elif record.reason != DUPLICATE:
            skipped.append((record.id, rows))
    lost = (record.id for record in records if not isinstance(record, Skipped) and record.id not in usable)
    if (first := next(lost, None)) is not None:
        way_out = "Remove it, and add it again." if corpus.reopen else "Give each row an id of its own."
        raise InputError(
            f"The records of {corpus.name} can't be matched to the rows of its files, such as '{first[:80]}', "
            f"so its columns can't be read. {way_out}"
        )
    return Placement(usable, skipped)


def _is_named_after(record: Record | Outline | Skipped, provenance: Provenance) -> bool:
    return record.id == provenance.id or record.id.rpartition("~")[0] == provenance.id


def _by_id(
    records: Sequence[Record | Outline | Skipped], provenances: Sequence[Provenance], *, may_join: bool
) -> Iterator[tuple[Record | Outline | Skipped, Rows]]:
    """Where an id has as many records as rows, or one row, or is one dialogue. Anything else is a guess."""
    rows_by_id, records_by_id = defaultdict(list), defaultdict(list)
    for provenance in provenances:
        rows_by_id[provenance.id].append(provenance.rows)
    for record in records:
        records_by_id[record.id if record.id in rows_by_id else _as_read(record.id)].append(record)
    for name, same in records_by_id.items():
        rows = rows_by_id[name]
        if len(rows) == len(same):
            yield from zip(same, rows, strict=True)
        elif len(rows) == 1 or (rows and may_join and len(same) == 1):
            yield from ((record, list(chain.from_iterable(rows))) for record in same)


def _as_read(record_id: str) -> str:
    return _ADDED_TO_AN_ID.sub("", _ADDED_TO_AN_ID.sub("", record_id))
