"""How far a score falls between the positions at which the same examples were scored."""

from collections.abc import Sequence
from itertools import permutations
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from zoe.core.finding import Figure
from zoe.stats import bootstrap
from zoe.stats.bootstrap import MIN_GROUPS_FOR_INTERVAL, Z_95, Array
from zoe.stats.verdicts import NEGLIGIBLE_BELOW, above_zero

FALSE_ALARMS = 0.03  # shared among the pairs of positions


class LargestDrop(NamedTuple):
    best: int  # the columns with the highest and the lowest mean
    worst: int
    figure: Figure


def clearly_positive(differences: Array, groups: Sequence[str]) -> bool:
    return bool(differences.mean() >= NEGLIGIBLE_BELOW) and above_zero(bootstrap.mean(differences, groups))


def largest_drop(scores: Array, groups: Sequence[str], tests: int = 1) -> LargestDrop:
    """The best position, the worst, and the difference. Noise alone makes that positive, which the interval allows for.

    Often only a few answers change, and a bootstrap is then too sure at both ends. `tests` is how many such drops
    are looked at, which share the false alarms.
    """
    higher, lower = np.array(list(permutations(range(scores.shape[1]), 2))).T
    sums = bootstrap.summed_by_group(np.column_stack([scores, np.ones(len(scores))]), groups)
    drops, sizes = sums[:, higher] - sums[:, lower], sums[:, -1]  # (groups, pairs) and (groups,)
    pair = int(np.argmax(drops.sum(axis=0)))
    value = float(drops[:, pair].sum() / len(scores))
    figure = Figure(value, n=len(scores))
    if len(sizes) >= MIN_GROUPS_FOR_INTERVAL:
        high = min(1.0, max(value, _upper_end(drops, sizes)))
        figure = Figure(value, _lower_end(drops, sizes, tests), high, len(scores))
    return LargestDrop(int(higher[pair]), int(lower[pair]), figure)


def _lower_end(drops: Array, sizes: Array, tests: int) -> float:
    """The least drop that McNemar's test for groups, corrected for continuity and for the pairs, doesn't reject."""
    z_squared = NormalDist().inv_cdf(1 - FALSE_ALARMS / tests / drops.shape[1]) ** 2
    total, excess = sizes.sum(), drops.sum(axis=0) - np.abs(drops).max(axis=0)
    # The smaller root d of: (excess - total * d)² = z² * sum((drops - sizes * d)²)
    a = total**2 - z_squared * (sizes**2).sum()
    b = excess * total - z_squared * (sizes @ drops)
    c = excess**2 - z_squared * (drops**2).sum(axis=0)
    if a <= 0:
        return 0.0
    return max(0.0, float(((b - np.sqrt(np.maximum(b**2 - a * c, 0))) / a).max()))


def _upper_end(drops: Array, sizes: Array) -> float:
    """Agresti and Coull's, for groups: with two more that drop wholly and two that don't.

    It needs no correction for the pairs, since a pass is wrong only if the worst pair's end is too low.
    """
    added = np.full(4, sizes.mean())
    drops = np.vstack([drops, np.outer(added * [1, 1, 0, 0], np.ones(drops.shape[1]))])
    sizes = np.concatenate([sizes, added])
    means = drops.sum(axis=0) / sizes.sum()
    errors = np.sqrt(((drops - np.outer(sizes, means)) ** 2).sum(axis=0)) / sizes.sum()
    return float((means + Z_95 * errors).max())
