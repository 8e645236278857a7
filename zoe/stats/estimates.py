"""Figures whose intervals can be had at any level, and the sums and products of independent ones.

A bootstrap can't reach the tails that a correction for many comparisons needs, so these intervals come from formulas.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from math import hypot, inf

import numpy as np
from numpy.typing import ArrayLike

from zoe.core.finding import Figure
from zoe.stats.bootstrap import Z_95, Bounds, Groups
from zoe.stats.proportions import TAIL, wilson_margins, z_of


@dataclass(frozen=True)
class Estimate:
    value: float
    n: int
    margins: Callable[[float], Bounds]  # how far the interval reaches below and above, if each end errs that often

    def figure(self, tail: float = TAIL) -> Figure:
        below, above = self.margins(tail)
        reach = 1.0 if abs(self.value) <= 1 else inf  # only a sum of several figures passes 1
        return Figure(self.value, max(self.value - below, -reach), min(self.value + above, reach), self.n)

    def best_of(self, tests: int) -> "Estimate":
        """The best of many looks good by luck, so its lower end must hold for all of them at once."""
        return replace(self, margins=lambda tail: (self.margins(tail / tests)[0], self.margins(tail)[1]))

    def minus(self, other: "Estimate") -> "Estimate":
        return weighted_sum([self, other], [1, -1], self.n + other.n)

    def times(self, share: "Estimate") -> "Estimate":
        """Where the share is small, it is far less sure upwards, and that widens all that it multiplies."""

        def margins(tail: float) -> Bounds:
            (below, above), (less, more) = self.margins(tail), share.margins(tail)
            down, up = (less, more) if self.value > 0 else (more, less)
            reach_below, reach_above = hypot(share.value * below, self.value * down), (share.value + more) * above
            if self.value > below:  # neither factor can be zero
                reach_below = min(reach_below, self.value * share.value - (self.value - below) * (share.value - less))
            return reach_below, hypot(reach_above, self.value * up)

        return Estimate(self.value * share.value, share.n, margins)


def from_figure(figure: Figure) -> Estimate | None:
    """Its 95% margins, stretched as a normal distribution's are. None where it has no interval."""
    if figure.value is None or figure.low is None or figure.high is None:
        return None
    below, above = figure.value - figure.low, figure.high - figure.value
    return Estimate(figure.value, figure.n, lambda tail: (below * z_of(tail) / Z_95, above * z_of(tail) / Z_95))


def weighted_sum(estimates: Sequence[Estimate], weights: Sequence[float], n: int) -> Estimate:
    """The margins add as errors do, each on its own side, as in Newcombe's interval."""

    def margins(tail: float) -> Bounds:
        sides = [
            np.multiply(weight, estimate.margins(tail)[:: 1 if weight > 0 else -1])
            for estimate, weight in zip(estimates, weights, strict=True)
        ]
        below, above = np.linalg.norm(sides, axis=0)
        return float(below), float(above)

    return Estimate(float(np.dot([estimate.value for estimate in estimates], weights)), n, margins)


def rate(hits: ArrayLike, groups: Groups) -> Estimate:
    """The mean of values from 0 to 1. Wilson's interval, for as many independent examples as these are worth."""
    values = np.asarray(hits, dtype=float)
    mean, members = float(values.mean()), np.unique(groups, return_inverse=True)[1]
    together = (np.bincount(members, values - mean) ** 2).sum()
    count = int(members.max()) + 1
    if 0 < mean < 1 and count > 1:
        worth = min(len(values), mean * (1 - mean) * len(values) ** 2 / max(together * count / (count - 1), 1e-12))
    else:  # nothing shows how alike a group's examples are
        worth = len(values) ** 2 / float((np.bincount(members) ** 2).sum())

    def margins(tail: float) -> Bounds:
        below, above = wilson_margins(mean, worth, z_of(tail, freedom=count - 1))
        return float(below), float(above)

    return Estimate(mean, len(values), margins)
