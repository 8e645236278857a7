"""Which rows each record was read from, at a few bytes a row, so that any column can be looked up later."""

from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, pairwise

from zoe.core.records import Record, Skipped
from zoe.corpora.mapping.rows import MappedRow, MappedTable
from zoe.corpora.reading import Reading


@dataclass(frozen=True)
class RowTrace:
    """A reader adds to it once for each record, skipped ones too, in their order."""

    tables: Sequence[MappedTable]
    indices: "array[int]" = field(default_factory=lambda: array("I"))
    ends: "array[int]" = field(default_factory=lambda: array("I"))  # where each record's indices end

    @classmethod
    def of_single_rows(cls, tables: Sequence[MappedTable], indices: Iterable[int]) -> "RowTrace":
        listed = array("I", indices)
        return cls(tables, listed, array("I", range(1, len(listed) + 1)))

    def add(self, rows: Iterable[MappedRow]) -> None:
        self.indices.extend([row.index for row in rows])
        self.ends.append(len(self.indices))

    def __iter__(self) -> Iterator[Sequence[int]]:
        return (self.indices[start:end] for start, end in pairwise(chain([0], self.ends)))

    def behind(self, reading: Reading) -> Reading:
        return replace(reading, records=Traced(reading.records, self))


@dataclass(frozen=True, eq=False)
class Traced:
    """A reading's `records`, with their rows."""

    records: Callable[[], Iterator[Record | Skipped]]
    trace: RowTrace

    def __call__(self) -> Iterator[Record | Skipped]:
        return self.records()
