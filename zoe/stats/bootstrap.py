"""Percentile bootstrap intervals that resample whole groups.

Examples of one document are not independent, so resampling examples would give intervals that are too narrow.
A resample holds only what was seen, so where all values are equal, or only a handful differ, the bootstrap is too
sure. Such an interval is widened for the examples that a sample of its size may have missed.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from zoe.core.finding import Figure

RESAMPLES = 2000
MIN_GROUPS_FOR_INTERVAL = 5
Z_95 = 1.959964
_MANY_GROUPS = 1000
_MOST_DRAWS_AT_ONCE = 4_000_000

Array = NDArray[np.float64]
Mask = NDArray[np.bool_]
Groups = Sequence[str] | NDArray[Any]
Bounds = tuple[float, float]

# What one example can be worth.
SHARE: Bounds = (0.0, 1.0)  # a share or a score
DIFFERENCE: Bounds = (-1.0, 1.0)  # of two of those


class Resampled:
    """The sums of some columns over the examples, as they are and in each resample of the groups."""

    def __init__(self, columns: Any, groups: Groups) -> None:
        """`columns` has the shape (examples, columns), and may be sparse."""
        sums = summed_by_group(columns, groups)
        self.examples, self.groups, self._group_of = len(groups), sums.shape[0], np.asarray(groups)
        self.totals: Array = np.asarray(sums.sum(axis=0)).ravel()
        self.resamples: Array = _resampled_sums(sums)

    def figure(
        self, statistic: Callable[[Array], Array], *subsets: NDArray[np.bool_], within: Bounds | None = DIFFERENCE
    ) -> Figure:
        """`statistic` maps sums of shape (..., columns) to shape (...).

        If it rests on `subsets` of the examples, each needs enough groups for an interval. `within` is None for what no
        unseen example could move, such as a chance level, and for what is no mean: that interval is never widened.
        """
        value, resampled = self._apply(statistic)
        if not np.isfinite(value):
            return Figure(None, n=self.examples)
        groups_in_subsets = [len(np.unique(self._group_of[subset])) for subset in subsets]
        if min([self.groups, *groups_in_subsets]) < MIN_GROUPS_FOR_INTERVAL:
            return Figure(float(value), n=self.examples)
        low, high = np.nanpercentile(resampled, [2.5, 97.5])  # a resample may miss a rare subset
        figure = Figure(float(value), float(low), float(high), self.examples)
        fewest = min([self.examples, *(int(subset.sum()) for subset in subsets)])
        return _widened(figure, fewest, within) if within else figure

    def largest(self, statistics: Callable[[Array], Array]) -> tuple[int, Figure]:
        """Which of several statistics, along the last axis, is the largest, and its figure.

        The largest of many looks good by luck, so its interval is one that holds for all of them at once.
        """
        values, resampled = self._apply(statistics)
        best = int(np.argmax(values))
        if self.groups < MIN_GROUPS_FOR_INTERVAL:
            return best, Figure(float(values[best]), n=self.examples)
        errors = np.maximum(np.nanstd(resampled, axis=0), 1e-12)
        z = float(np.nanpercentile((np.abs(resampled - values) / errors).max(axis=1), 95))
        value, margin = float(values[best]), z * float(errors[best])
        figure = Figure(value, value - margin, value + margin, self.examples)
        return best, _widened(figure, self.examples, DIFFERENCE, max(z, Z_95))

    def _apply(self, statistic: Callable[[Array], Array]) -> tuple[Array, Array]:
        with np.errstate(invalid="ignore", divide="ignore"):
            return statistic(self.totals), statistic(self.resamples)


def _widened(figure: Figure, examples: int, within: Bounds, z: float = Z_95) -> Figure:
    """Each margin is at least half of itself, plus the pull of unseen examples at that end of the range.

    Their share is Wilson's upper limit for none in so many. For yes-or-no values this follows the exact tests, and
    it leaves a margin alone once that is twice their pull.
    """
    if figure.value is None or figure.low is None or figure.high is None:
        return figure
    unseen, value = z**2 / (examples + z**2), figure.value
    low = (value + figure.low) / 2 - unseen * max(value - within[0], 0)
    high = (value + figure.high) / 2 + unseen * max(within[1] - value, 0)
    return replace(figure, low=min(figure.low, low), high=max(figure.high, high))


def summed_by_group(columns: Any, groups: Groups) -> Any:
    """Shape (groups, columns), with the groups in the order of their names."""
    from scipy.sparse import csr_array  # slow to import, and `--help` shouldn't wait for it

    membership = np.unique(groups, return_inverse=True)[1]
    return csr_array((np.ones(len(membership)), (membership, np.arange(len(membership))))) @ columns


def mean(values: Sequence[float] | Array, groups: Groups, *, within: Bounds | None = DIFFERENCE) -> Figure:
    """The mean over examples. For a paired difference, pass the differences; for scores, pass `within=SHARE`."""
    if not len(values):
        return Figure(None)
    columns = np.column_stack([values, np.ones(len(values))])
    return Resampled(columns, groups).figure(lambda sums: sums[..., 0] / sums[..., 1], within=within)


def stratified_mean(values: Array, weights: Array, groups: Groups, strata: Sequence[Mask]) -> Figure:
    """A weighted mean, where the sample was made to hold these strata in the shares that it does.

    Resampling would vary those shares, and so count how the strata differ as noise. That part is taken out first.
    """
    levelled, in_any = values.astype(float), np.logical_or.reduce(strata)
    for stratum in filter(np.any, strata):
        overall, within = (np.average(values[mask], weights=weights[mask]) for mask in (in_any, stratum))
        levelled[stratum] += overall - within
    columns = np.column_stack([weights * levelled, weights])
    return Resampled(columns, groups).figure(lambda sums: sums[..., 0] / sums[..., 1])


def share(hits: ArrayLike, groups: Groups) -> Figure:
    """The mean of yes-or-no values. Near 0 and 1 the bootstrap is too sure, so Wilson's interval is the least."""
    values = np.asarray(hits, dtype=float)
    resampled, least = mean(values, groups, within=None), wilson(int(values.sum()), len(values))
    if resampled.low is None or resampled.high is None:
        return resampled
    return replace(resampled, low=min(resampled.low, least.low or 0), high=max(resampled.high, least.high or 1))


def wilson(hits: int, trials: int) -> Figure:
    """A share of independent trials."""
    if not trials:
        return Figure(None)
    centre = (hits + Z_95**2 / 2) / (trials + Z_95**2)
    margin = Z_95 * (hits * (trials - hits) / trials + Z_95**2 / 4) ** 0.5 / (trials + Z_95**2)
    value = hits / trials
    return Figure(value, min(value, max(centre - margin, 0.0)), max(value, min(centre + margin, 1.0)), trials)


def contrast(values: ArrayLike, inside: ArrayLike, groups: Groups) -> Figure:
    """The mean of the examples inside a subset minus that of the rest, which may share groups."""
    scores, mask = np.asarray(values, dtype=float), np.asarray(inside, dtype=bool)
    if mask.all() or not mask.any():
        return Figure(None, n=len(scores))
    columns = np.column_stack([scores * mask, mask, scores * ~mask, ~mask])
    resampled = Resampled(columns, groups)
    return resampled.figure(lambda sums: sums[..., 0] / sums[..., 1] - sums[..., 2] / sums[..., 3], mask, ~mask)


def _resampled_sums(sums: Any) -> Array:
    groups = sums.shape[0]
    if groups > _MANY_GROUPS and isinstance(sums, np.ndarray):
        # Equal groups need not be told apart, and most are equal where a group is one yes or no.
        distinct, copies = np.unique(sums, axis=0, return_counts=True)
        if len(distinct) <= _MOST_DRAWS_AT_ONCE // RESAMPLES:
            return np.asarray(np.random.default_rng(0).multinomial(groups, copies / groups, RESAMPLES) @ distinct)
    draws = _kept_draws(groups) if groups * RESAMPLES <= _MOST_DRAWS_AT_ONCE // 2 else _fresh_draws(groups)
    return np.concatenate([counts @ sums for counts in draws])


@lru_cache(maxsize=6)
def _kept_draws(groups: int) -> list[Array]:
    return list(_fresh_draws(groups))


def _fresh_draws(groups: int) -> Iterator[Array]:
    """How often each resample holds each group, in blocks of shape (resamples, groups)."""
    random, block = np.random.default_rng(0), max(1, min(250, _MOST_DRAWS_AT_ONCE // groups))
    for start in range(0, RESAMPLES, block):
        rows = min(block, RESAMPLES - start)
        drawn = random.integers(0, groups, (rows, groups)) + groups * np.arange(rows)[:, None]
        yield np.bincount(drawn.ravel(), minlength=rows * groups).reshape(rows, groups).astype(float)
