"""Intervals of rates from formulas, for many rates at once. A size may be a fraction, as an effective size is."""

import numpy as np
from numpy.typing import ArrayLike

from zoe.stats.bootstrap import Z_95, Array, Groups


def newcombe(rate: ArrayLike, size: ArrayLike, other_rate: ArrayLike, other_size: ArrayLike) -> tuple[Array, Array]:
    """The ends of the interval of one rate minus another, from Wilson's interval of each."""
    below, above = wilson_margins(rate, size)
    other_below, other_above = wilson_margins(other_rate, other_size)
    difference = np.subtract(rate, other_rate)
    return difference - np.hypot(below, other_above), difference + np.hypot(above, other_below)


def wilson_margins(rate: ArrayLike, size: ArrayLike) -> tuple[Array, Array]:
    """How far Wilson's interval reaches below and above a rate."""
    share, trials = np.clip(np.asarray(rate, dtype=float), 0, 1), np.asarray(size, dtype=float)
    shift = Z_95**2 * (0.5 - share) / (trials + Z_95**2)
    margin = Z_95 * np.sqrt(trials * share * (1 - share) + Z_95**2 / 4) / (trials + Z_95**2)
    return margin - shift, margin + shift


def effective_size(groups: Groups) -> float:
    """Kish's: how many independent examples these are worth at the least, if a group's were all the same."""
    sizes = np.unique(groups, return_counts=True)[1]
    return float(sizes.sum() ** 2 / (sizes**2).sum())
