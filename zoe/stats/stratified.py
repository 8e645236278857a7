"""A difference between two rates that compares like with like: Mantel and Haenszel's, over strata."""

from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import NDArray

from zoe.finding import Figure
from zoe.stats.bootstrap import Array, Resampled
from zoe.stats.exact import stratified_tail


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
    def z(self) -> float:
        """Cochran, Mantel and Haenszel's score, with its spread taken over groups, whose examples are alike."""
        hits_exposed, exposed, hits_others, others = self.tables.T
        exposure, rate = exposed / (exposed + others), (hits_exposed + hits_others) / (exposed + others)
        scores = np.bincount(self.group, (self.exposed - exposure[self.stratum]) * (self.hit - rate[self.stratum]))
        spread = np.sqrt((scores**2).sum())
        return float(scores.sum() / spread) if spread else 0.0

    @cached_property
    def p_value(self) -> float:
        """One-sided, and the larger of two: the exact test guards against rare hits, the score against groups."""
        return max(stratified_tail(self.tables), NormalDist().cdf(-self.z))

    def figures(self) -> tuple[Figure, Figure, Figure]:
        """The rate among the exposed, that among the others, and their difference, with the strata weighted alike."""
        from scipy.sparse import csr_array

        rows = np.tile(np.arange(len(self.hit)), 4)
        places = np.concatenate([4 * self.stratum + cell for cell in range(4)])
        resampled = Resampled(csr_array((np.concatenate(self._cells).astype(float), (rows, places))), self.group)

        def rates(sums: Array) -> tuple[Array, Array]:
            return _rates(sums.reshape(*sums.shape[:-1], -1, 4))

        return (
            resampled.figure(lambda sums: rates(sums)[0], self.exposed),
            resampled.figure(lambda sums: rates(sums)[1], ~self.exposed),
            resampled.figure(lambda sums: np.subtract(*rates(sums)), self.exposed, ~self.exposed),
        )

    @property
    def _cells(self) -> list[NDArray[Any]]:
        return [self.exposed & self.hit, self.exposed, ~self.exposed & self.hit, ~self.exposed]


def _weights(tables: Array) -> Array:
    exposed, others = tables[..., 1], tables[..., 3]
    return exposed * others / np.maximum(exposed + others, 1)


def _rates(tables: Array) -> tuple[Array, Array]:
    weights = _weights(tables)
    exposed, others = (tables[..., hits] / np.maximum(tables[..., hits + 1], 1) for hits in (0, 2))
    return (weights * exposed).sum(axis=-1) / weights.sum(axis=-1), (weights * others).sum(axis=-1) / weights.sum(
        axis=-1
    )
