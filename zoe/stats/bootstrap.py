"""Percentile bootstrap intervals that resample whole groups.

Examples of one document are not independent, so resampling examples would give intervals that are too narrow.
"""

import warnings
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from zoe.finding import Figure

RESAMPLES = 2000
MIN_GROUPS_FOR_INTERVAL = 5

Array = NDArray[np.float64]


def mean(values: Sequence[float], groups: Sequence[str]) -> Figure:
    """The mean over examples. For a paired difference, pass the differences."""
    if not values:
        return Figure(None)
    return _estimate(_ratio, [values, [1.0] * len(values)], groups)


def contrast(values: Sequence[float], inside: Sequence[bool], groups: Sequence[str]) -> Figure:
    """The mean of the examples inside a subset minus that of the rest, which may share groups."""
    if all(inside) or not any(inside):
        return Figure(None, n=len(values))
    scores, mask = np.asarray(values, dtype=float), np.asarray(inside, dtype=float)

    def difference(total_in: Array, count_in: Array, total_out: Array, count_out: Array, axis: int = -1) -> Array:
        return _ratio(total_in, count_in, axis) - _ratio(total_out, count_out, axis)

    return _estimate(difference, [scores * mask, mask, scores * (1 - mask), 1 - mask], groups)


def _ratio(totals: Array, counts: Array, axis: int = -1) -> Array:
    return totals.sum(axis=axis) / counts.sum(axis=axis)


def _estimate(
    statistic: Callable[..., Array], columns: Sequence[Sequence[float] | Array], groups: Sequence[str]
) -> Figure:
    from scipy.stats import DegenerateDataWarning, bootstrap  # slow to import, and `--help` shouldn't wait for it

    names, membership = np.unique(groups, return_inverse=True)
    sums = [np.bincount(membership, weights=column) for column in columns]
    value = float(statistic(*sums))
    if len(names) < MIN_GROUPS_FOR_INTERVAL:
        return Figure(value, n=len(groups))
    # A resample may miss a rare subset. Such resamples are left out below.
    with np.errstate(invalid="ignore"), warnings.catch_warnings(action="ignore", category=DegenerateDataWarning):
        resampled = bootstrap(
            sums, statistic, paired=True, n_resamples=RESAMPLES, batch=250, method="percentile", rng=0
        ).bootstrap_distribution
    low, high = np.nanpercentile(resampled, [2.5, 97.5])
    return Figure(value, float(low), float(high), len(groups))
