"""Exact tests. Where many words are tested, z-scores find bias in random labels, and these do not."""

import numpy as np
from numpy.typing import ArrayLike

from zoe.stats.bootstrap import Array

LEVEL = 0.05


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
