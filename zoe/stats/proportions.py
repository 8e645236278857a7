"""Intervals and exact tests of rates, many at once. A size may be a fraction, as an effective size is."""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from zoe.stats.bootstrap import Z_95, Array, Groups

LEVEL = 0.05
TAIL = LEVEL / 2  # how often each end of a 95% interval errs


@lru_cache(maxsize=1024)
def z_of(tail: float, freedom: float = np.inf) -> float:
    """How many standard errors leave that tail: Student's, where the error is estimated from few groups."""
    from scipy.special import stdtrit

    return -float(stdtrit(max(freedom, 1.0), tail))


def newcombe(
    rate: ArrayLike, size: ArrayLike, other_rate: ArrayLike, other_size: ArrayLike, z: float = Z_95
) -> tuple[Array, Array]:
    """The ends of the interval of one rate minus another, from Wilson's interval of each."""
    below, above = wilson_margins(rate, size, z)
    other_below, other_above = wilson_margins(other_rate, other_size, z)
    difference = np.subtract(rate, other_rate)
    return difference - np.hypot(below, other_above), difference + np.hypot(above, other_below)


def wilson_margins(rate: ArrayLike, size: ArrayLike, z: float = Z_95) -> tuple[Array, Array]:
    """How far Wilson's interval reaches below and above a rate."""
    share, trials = np.clip(np.asarray(rate, dtype=float), 0, 1), np.asarray(size, dtype=float)
    shift = z**2 * (0.5 - share) / (trials + z**2)
    margin = z * np.sqrt(trials * share * (1 - share) + z**2 / 4) / (trials + z**2)
    return margin - shift, margin + shift


def effective_size(groups: Groups) -> float:
    """Kish's: how many independent examples these are worth at the least, if a group's were all the same."""
    sizes = np.unique(groups, return_counts=True)[1]
    return float(sizes.sum() ** 2 / (sizes**2).sum())


def binomial_tail(hits: ArrayLike, trials: ArrayLike, chance: ArrayLike) -> Array:
    """P(at least that many hits). The counts may be fractions, as effective sample sizes are."""
    from scipy.special import betainc

    seen = np.asarray(hits, dtype=float)
    return np.where(seen > 0, betainc(np.maximum(seen, 1e-9), np.asarray(trials) - seen + 1, chance), 1.0)


def stratified_tail(tables: Array) -> float:
    """Fisher's one-sided test over strata. `tables` is (strata, 4): hits and size inside, then outside."""
    from scipy.special import gammaln

    def log_choose(whole: ArrayLike, part: ArrayLike) -> Array:
        return np.asarray(gammaln(np.add(whole, 1)) - gammaln(np.add(part, 1)) - gammaln(np.subtract(whole, part) + 1))

    distribution, above_least = np.ones(1), 0
    for hits_inside, inside, hits_outside, outside in tables.round().astype(int):
        hits = hits_inside + hits_outside
        possible = np.arange(max(0, hits - outside), min(hits, inside) + 1)
        if len(possible) > 1:
            ways = log_choose(inside, possible) + log_choose(outside, hits - possible)
            distribution = np.convolve(distribution, np.exp(ways - log_choose(inside + outside, hits)))
            above_least += hits_inside - possible[0]
    return float(np.clip(distribution[above_least:].sum(), 0, 1))


def corrected(p_values: ArrayLike, tests: int) -> Array:
    """Bonferroni's correction."""
    return np.minimum(np.asarray(p_values, dtype=float) * tests, 1.0)
