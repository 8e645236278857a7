"""Preferences as columns of numbers. The rest of the audit asks these, and never whether they are pairs or ratings."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import Any

import numpy as np

from zoe.audits.pairs import MOST_EXAMPLES, BarRow
from zoe.audits.pairs.leans import HALF, Indices, Lean, placed_among, share_of
from zoe.core.finding import Figure, Row, columns_of
from zoe.stats.bootstrap import Array, Mask

LEAST_PART = 0.05  # of the records. A shortcut in fewer teaches a model little.
_MOST_KNOTS = 6
_RECORDS_FOR_A_KNOT = 60


@dataclass(frozen=True)
class Outcomes:
    """Of some records, for the search for cues. A pair is taken from its winner's side, so its outcome is always 1."""

    values: Array
    known: Array  # (records, terms): what length and order say of each
    uncertainty: float  # what a cue that decides every record would explain, times two


@dataclass(frozen=True)
class PromptAndResponses:
    prompt: str
    responses: tuple[str, ...]  # the winner's first


class Preferences(ABC):
    noun: str  # of its records
    records: Sequence[Any]  # each has an id, a split, a group and an annotator
    prompt_keys: Sequence[str]
    characters: Indices  # in each record's responses

    @abstractmethod
    def leans(self, rows: Indices) -> list[Lean]:
        """Those that the verdict is the worst of."""

    @abstractmethod
    def narrower_leans(self, rows: Indices) -> Iterator[Lean | None]:
        """Those that the others can hide."""

    @abstractmethod
    def deciding(self, rows: Indices) -> Indices:
        """The ones that prefer something."""

    @abstractmethod
    def gaps(self, rows: Indices) -> Iterator[str]:
        """Why no lean in these would be no all-clear, in sentences."""

    @abstractmethod
    def why_no_lean(self) -> str:
        """Asked only where there is none."""

    @abstractmethod
    def figures(self, leans: Sequence[Lean]) -> dict[str, Figure]: ...

    @abstractmethod
    def tables(self) -> dict[str, list[Row]]: ...

    @abstractmethod
    def flawed(self) -> dict[str, list[str]]:
        """Ids, by their flaw."""

    @abstractmethod
    def in_words(self, figures: dict[str, Figure]) -> list[str]:
        """The figures, for the summary."""

    @abstractmethod
    def texts(self, ids: Sequence[str]) -> list[PromptAndResponses]:
        """Each call may go through a large file."""

    @abstractmethod
    def outcomes(self, rows: Indices) -> Outcomes: ...

    @cached_property
    def every(self) -> Indices:
        return np.arange(len(self.records))

    @cached_property
    def groups(self) -> Indices:
        """A column of groups can join prompts, but never part the repeats of one."""
        from scipy.sparse import coo_array
        from scipy.sparse.csgraph import connected_components

        named = numbered(record.group for record in self.records)[0]
        keyed = zip(self.prompt_keys, self.records, strict=True)
        prompts = numbered(key or record.group for key, record in keyed)[0]
        if np.array_equal(named, prompts):
            return named
        size = len(named)
        links = coo_array((np.ones(size), (named, size + prompts)), shape=(2 * size, 2 * size))
        return np.asarray(connected_components(links, directed=False)[1][named], dtype=np.intp)

    @cached_property
    def by_split(self) -> dict[Any, Indices]:
        return rows_by(record.split for record in self.records)

    @cached_property
    def by_annotator(self) -> dict[Any, Indices]:
        return rows_by(record.annotator for record in self.records)

    def ids_of(self, rows: Indices) -> list[str]:
        return [self.records[row].id for row in rows.tolist()]

    def bar(self, label: str, rows: Indices, hits: Mask, examples: Indices | None = None) -> BarRow:
        """Without `examples` it lists its own records, and those with the commoner outcome first."""
        share = share_of(hits, self.groups[rows])
        if examples is None:
            examples = rows[np.argsort(hits != (share.value >= HALF), kind="stable")]
        return {"label": label, **columns_of(share.figure()), "examples": self.ids_of(examples[:MOST_EXAMPLES])}


def numbered(keys: Iterable[Hashable]) -> tuple[Indices, list[Any]]:
    """A number for each key, and the different keys."""
    numbers: dict[Hashable, int] = defaultdict(count().__next__)
    return np.fromiter(map(numbers.__getitem__, keys), dtype=np.intp), list(numbers)


def rows_by(keys: Iterable[Hashable]) -> dict[Any, Indices]:
    numbers, names = numbered(keys)
    parts = np.split(np.argsort(numbers, kind="stable"), np.cumsum(np.bincount(numbers))[:-1])
    return dict(zip(names, parts, strict=False))


def curve_terms(values: Array) -> Array:
    """Shape (values, knots). Their weighted sums are the lines that bend at the values' quantiles."""
    knots = min(_MOST_KNOTS, max(2, len(values) // _RECORDS_FOR_A_KNOT))
    places = placed_among(values, values)[:, None] * (knots - 1)
    return np.asarray(np.maximum(0, 1 - np.abs(places - np.arange(knots))))
