"""Weighted sums of rates, and the highest of several figures, with margins that hold far into the tail."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from zoe.stats.bootstrap import Array, Bounds
from zoe.stats.estimates import Estimate

# Values between 0 and 1 may spread less than yes-or-no ones. This many of those stand for what a sample has missed.
_UNSEEN = 2
# Margins that are added up are only nearly right, so each is taken at this part of the tail.
_SPARE = 0.6


def exact_margin(rate: ArrayLike, trials: ArrayLike, tail: float) -> Array:
    """How far Clopper and Pearson's interval reaches below a rate. For the reach above, pass one minus the rate."""
    from scipy.special import betaincinv

    hits = np.multiply(rate, trials)
    low = betaincinv(np.maximum(hits, 1e-3), np.subtract(trials, hits) + 1, tail)
    return np.asarray(np.maximum(rate - low, 0))


def weighted_rates(values: ArrayLike, cells: NDArray[np.intp], weights: Array, groups: NDArray[np.intp]) -> Estimate:
    """The sum over the cells of each one's weight times the mean of its values, which are from 0 to 1.

    A cell without examples adds nothing. A group's examples, in any cells, count for as many as they are worth.
    """
    used, cell, sizes = np.unique(cells, return_inverse=True, return_counts=True)
    weights, member = weights[used], np.unique(groups, return_inverse=True)[1]
    rates = np.clip(np.bincount(cell, np.asarray(values, dtype=float)) / sizes, 0, 1)
    surprises = np.subtract(values, rates[cell])
    pulls = surprises * (weights / sizes)[cell]
    if not pulls.any():  # nothing shows how alike a group's examples are
        pulls = np.ones(len(cell))
    design_effect = max(1.0, (np.bincount(member, pulls) ** 2).sum() / (pulls**2).sum())
    widest = rates * (1 - rates) + 1e-12
    spread = (np.bincount(cell, surprises**2) + (_UNSEEN * widest + 1e-12 * sizes)) / (sizes + _UNSEEN)
    trials = sizes * widest / spread / design_effect

    @cache
    def margins(tail: float) -> Bounds:
        reaches = exact_margin(np.array([rates, 1 - rates]), trials, _SPARE * tail)
        below, above = np.linalg.norm(weights * np.where(weights > 0, reaches, reaches[::-1]), axis=1)
        return float(below), float(above)

    return Estimate(float(weights @ rates), len(cell), margins)


def shifted(estimate: Estimate, by: float) -> Estimate:
    return replace(estimate, value=estimate.value + by)


def among(estimate: Estimate, tests: int) -> Estimate:
    """Both ends hold for that many at once, as they must where it was picked for how it differs from another."""
    return replace(estimate, margins=lambda tail: estimate.margins(tail / tests))


def highest(estimates: Sequence[Estimate]) -> Estimate:
    """The highest is at least what any of them is sure to be. Each lower end must allow for its own search."""
    top = max(estimates, key=lambda estimate: estimate.value)

    def margins(tail: float) -> Bounds:
        low = max(estimate.value - estimate.margins(tail)[0] for estimate in estimates)
        high = max(estimate.value + estimate.margins(tail)[1] for estimate in estimates)
        return top.value - low, high - top.value

    return replace(top, margins=margins)
