"""A difference between two rates that compares like with like: Mantel and Haenszel's, over strata."""

from dataclasses import dataclass, replace
from functools import cached_property
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import NDArray

from zoe.core.finding import Figure
from zoe.stats.bootstrap import SHARE, Array, Bounds, Mask, Resampled, summed_by_group
from zoe.stats.estimates import Estimate
from zoe.stats.proportions import newcombe, stratified_tail, z_of

_MOST_CELLS_AT_ONCE = 4_000_000


@dataclass(frozen=True)
class Stratified:
    """One value an example: whether it is exposed, whether it is a hit, and its stratum and group as numbers."""

    exposed: NDArray[np.bool_]
    hit: NDArray[np.bool_]
    stratum: NDArray[np.intp]
    group: NDArray[np.intp]

    @cached_property
    def tables(self) -> Array:
        """(strata, 4): hits and size among the exposed, then among the others."""
        return np.column_stack([np.bincount(self.stratum, weights=cell) for cell in self._cells])

    @property
    def weight(self) -> float:
        """About the size of the smaller side, counting only strata that have both."""
        return float(_weights(self.tables).sum())

    @cached_property
    def effective_groups(self) -> float:
        """How many equally heavy groups the weight is spread over. Two very long dialogues may hold it all."""
        weights = np.bincount(self.group, self._residuals[0] ** 2)
        return float(weights.sum() ** 2 / (weights**2).sum()) if self.weight else 0.0

    @cached_property
    def z(self) -> float:
        """Cochran, Mantel and Haenszel's score, with its spread taken over groups, whose examples are alike."""
        scores = np.bincount(self.group, np.multiply(*self._residuals))
        spread = np.sqrt((scores**2).sum())
        return float(scores.sum() / spread) if spread else 0.0

    @cached_property
    def p_value(self) -> float:
        """One-sided, and the larger of two: the exact test guards against rare hits, the score against groups."""
        return max(stratified_tail(self.tables), NormalDist().cdf(-self.z))

    @cached_property
    def difference(self) -> Figure:
        return self.estimate.figure() if self.estimate else Figure(None, n=len(self.hit))

    @cached_property
    def estimate(self) -> Estimate | None:
        """The difference, with an interval that is quick enough for a search of many words. It is the wider of two.

        The spread between groups, by Student's t, knows that a few long dialogues may carry all the weight.
        Newcombe's interval knows that rates near 0 and 1 are less sure than they look.
        """
        if not self.weight:
            return None
        exposed, others = (float(rate) for rate in _rates(self.tables))
        value, sizes = exposed - others, self.tables[:, [1, 3]]
        centred, surprise = self._residuals
        scores = np.bincount(self.group, centred * (surprise - value * centred))
        error, freedom = float(np.sqrt((scores**2).sum())) / self.weight, self.effective_groups - 1
        worth = self.weight**2 / (_weights(self.tables)[:, None] ** 2 / np.maximum(sizes, 1)).sum(axis=0)

        def margins(tail: float) -> Bounds:
            low, high = (float(end) for end in newcombe(exposed, worth[0], others, worth[1], z_of(tail)))
            margin = z_of(tail, freedom) * error
            return min(max(value - low, margin), 1 + value), min(max(high - value, margin), 1 - value)

        return Estimate(value, len(self.hit), margins)

    def figures(self) -> tuple[Figure, Figure, Figure]:
        """The rate among the exposed, that among the others, and their difference, with the strata weighted alike."""
        from scipy.sparse import csr_array

        rows = np.tile(np.arange(len(self.hit)), 4)
        places = np.concatenate([4 * self.stratum + cell for cell in range(4)])
        resampled = Resampled(csr_array((np.concatenate(self._cells).astype(float), (rows, places))), self.group)
        compared = (_weights(self.tables) > 0)[self.stratum]
        exposed, others = compared & self.exposed, compared & ~self.exposed

        def rates(sums: Array) -> tuple[Array, Array]:
            return _rates(sums.reshape(*sums.shape[:-1], -1, 4))

        difference = resampled.figure(lambda sums: np.subtract(*rates(sums)), exposed, others, within=None)
        if difference.low is not None and difference.high is not None:
            least = self.difference
            ends = [end for end in (difference.low, difference.high, least.low, least.high) if end is not None]
            difference = replace(difference, low=min(ends), high=max(ends))
        return (
            resampled.figure(lambda sums: rates(sums)[0], exposed, within=SHARE),
            resampled.figure(lambda sums: rates(sums)[1], others, within=SHARE),
            difference,
        )

    @cached_property
    def _residuals(self) -> tuple[Array, Array]:
        """Each example's exposure and hit, minus the means of its stratum."""
        hits_exposed, exposed, hits_others, others = self.tables[self.stratum].T
        size = exposed + others
        return self.exposed - exposed / size, self.hit - (hits_exposed + hits_others) / size

    @property
    def _cells(self) -> list[NDArray[Any]]:
        return [self.exposed & self.hit, self.exposed, ~self.exposed & self.hit, ~self.exposed]


def z_scores(exposed: Mask, hit: Mask, stratum: NDArray[np.intp], group: NDArray[np.intp]) -> Array:
    """`Stratified.z` for each column of `exposed` and `hit`, which have the shape (examples, columns)."""
    if not exposed.size:
        return np.zeros(exposed.shape[1])
    strata = np.unique(stratum, return_inverse=True)[1]
    sizes = np.bincount(strata)[:, None]
    blocks, step = [], max(1, _MOST_CELLS_AT_ONCE // len(group))
    for start in range(0, exposed.shape[1], step):
        sides = (side[:, start : start + step].astype(float) for side in (exposed, hit))
        centred, surprise = (side - (summed_by_group(side, strata) / sizes)[strata] for side in sides)
        scores = summed_by_group(centred * surprise, group)
        blocks.append(scores.sum(axis=0) / np.maximum(np.linalg.norm(scores, axis=0), 1e-9))
    return np.concatenate(blocks)


def _weights(tables: Array) -> Array:
    exposed, others = tables[..., 1], tables[..., 3]
    return exposed * others / np.maximum(exposed + others, 1)


def _rates(tables: Array) -> tuple[Array, Array]:
    weights = _weights(tables)
    exposed, others = (tables[..., hits] / np.maximum(tables[..., hits + 1], 1) for hits in (0, 2))
    total = weights.sum(axis=-1)
    return (weights * exposed).sum(axis=-1) / total, (weights * others).sum(axis=-1) / total
