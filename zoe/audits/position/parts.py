"""The search for the peak in any part of a corpus: `find_peaks`, for all places at once and at any level."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray

from zoe.core.outlines import Site
from zoe.stats.bootstrap import Array, Bounds, Mask
from zoe.stats.estimates import Estimate
from zoe.stats.proportions import wilson_margins, z_of
from zoe.stats.rates import exact_margin
from zoe.stats.verdicts import MIN_GROUPS_FOR_VERDICT
from zoe.tasks.peak import SAME_UNIT, Sites, is_lifted, lift_from_moving_on, places_to_search
from zoe.tasks.places import Place
from zoe.tasks.position import PositionRule

Indices = NDArray[np.intp]

_MOST_CELLS_AT_ONCE = 2_000_000
_UPPER_TAIL = 0.6  # of the lower one, as in the audit's own intervals


@dataclass(frozen=True)
class PlaceCounts:
    """Of some examples, with an entry for each place. Open examples are those that could have gone either way."""

    places: list[Place]
    examples: int
    groups: int
    excess: Array
    open_share: Array
    open_rate: Array  # of hits
    trials: Array  # how many independent ones the open examples are worth

    @cached_property
    def _top(self) -> int:
        heights = np.where(self.open_share > 0, self.excess.round(9), -1)
        return int(heights.argmax())

    @property
    def top(self) -> Place:
        return self.places[self._top]

    def excess_at(self, place: Place) -> float:
        return float(self.excess[self.places.index(place)]) if place in self.places else 0.0

    def estimate_at(self, place: Place) -> Estimate:
        """Its excess, with no allowance for the search."""
        if place not in self.places:  # next to no document has it
            return Estimate(0.0, self.examples, lambda _: (0.0, 0.0))
        at = self.places.index(place)
        rates = np.array([self.open_rate[at], 1 - self.open_rate[at]])

        def margins(tail: float) -> Bounds:
            below, above = self.open_share[at] * exact_margin(rates, self.trials[at], tail)
            return float(below), float(above)

        return Estimate(float(self.excess[at]), self.examples, margins)

    def peak(self, known: Place | None = None) -> Estimate:
        """The highest excess. It is at least that of a `known` place, which needs no allowance for the search."""
        value = float(self.excess[self._top])
        searched = len(set(zip(self.excess.round(9).tolist(), self.open_rate.tolist(), strict=True)))
        tests = [(self._top, searched)]
        if known in self.places:
            tests.append((self.places.index(known), 1))

        def low(at: int, tail: float) -> float:
            margin = exact_margin(self.open_rate[at], self.trials[at], tail)
            return float(self.excess[at] - self.open_share[at] * margin)

        @cache
        def margins(tail: float) -> Bounds:
            above = self.open_share * wilson_margins(self.open_rate, self.trials, z_of(_UPPER_TAIL * tail))[1]
            return value - max(low(at, tail / count) for at, count in tests), float((self.excess + above).max()) - value

        return Estimate(value, self.examples, margins)


class PeakSearch:
    """Each place's hits and chances are worked out once, for all the sites, which must have a choice."""

    def __init__(self, sites: Sequence[Site]) -> None:
        self._sites, self._arrays = sites, Sites(sites)
        self._columns: dict[Place, tuple[Mask, Array]] = {}

    def hits(self, place: Place, rows: Indices) -> Mask:
        return self._column(place)[0][rows]

    def count(self, rows: Indices, rule: PositionRule) -> PlaceCounts:
        """`rows` is not empty."""
        groups = self._arrays.groups[rows]
        if rule.unit == "passage" and len(np.unique(groups)) < MIN_GROUPS_FOR_VERDICT:
            groups = self._groups_by_gold[rows]
        order = np.argsort(groups, kind="stable")
        rows, starts = rows[order], np.unique(groups[order], return_index=True)[1]
        shapes = self._arrays.shape_of[rows]
        places = places_to_search(self._arrays.size[rows], self._arrays.previous[rows], rule)
        lift = lift_from_moving_on(self.hits(SAME_UNIT, rows).astype(float), self._column(SAME_UNIT)[1][shapes])
        blocks, step = [], max(1, _MOST_CELLS_AT_ONCE // len(rows))
        for first in range(0, len(places), step):
            block = places[first : first + step]
            columns = [self._column(place) for place in block]
            hits = np.array([hit[rows] for hit, _ in columns])
            chances = np.array([chance[shapes] for _, chance in columns])
            if lift > 1:
                lifted = [is_lifted(place, rule) for place in block]
                chances[lifted] = np.minimum(chances[lifted] * lift, 1.0)
            blocks.append(_tally(hits, chances, starts))
        return PlaceCounts(places, len(rows), len(starts), *np.hstack(blocks))

    def _column(self, place: Place) -> tuple[Mask, Array]:
        column = self._columns.get(place)
        if column is None:
            column = self._columns[place] = self._arrays.hits(place) > 0, self._arrays.chances_by_shape(place)
        return column

    @cached_property
    def _groups_by_gold(self) -> Indices:
        """Questions with several gold passages can chain a whole corpus into one group."""
        return np.unique([f"{site.group} {site.gold_key}" for site in self._sites], return_inverse=True)[1]


def _tally(hits: Mask, chances: Array, starts: Indices) -> Array:
    """The arrays of `PlaceCounts`, from two of the shape (places, examples). Each group begins at one of `starts`."""
    is_open = (chances > 0) & (chances < 1)
    surprises, count = hits - chances, np.maximum(is_open.sum(axis=1), 1e-9)
    excess, rate = surprises.mean(axis=1), (hits & is_open).sum(axis=1) / count
    trials = count
    if len(starts) < hits.shape[1]:
        # With too few groups to learn how alike their examples are, each counts as one trial.
        pulls = is_open.astype(float) if len(starts) < MIN_GROUPS_FOR_VERDICT else np.where(is_open, surprises, 0)
        together, apart = (np.add.reduceat(pulls, starts, axis=1) ** 2).sum(axis=1), (pulls**2).sum(axis=1)
        trials = count / np.maximum(together / np.maximum(apart, 1e-12), 1)
    return np.array([excess, is_open.mean(axis=1), rate, trials])
