"""Intervals that cover training seeds as well as test examples, and verdicts among many comparisons."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from math import inf, sqrt

import numpy as np

from zoe.core.finding import Figure
from zoe.stats.bootstrap import Z_95, Array, Groups, summed_by_group

FEW_GROUPS = 16
_ROUNDING = 1e-30


@dataclass(frozen=True)
class SeedEstimate:
    figure: Figure
    p_value: float = 1.0  # two-sided, against zero
    is_exact: bool = False


def over_seeds(estimate: Callable[[Array], Figure], *parts: Array) -> SeedEstimate:
    """Of the sum of independent parts, each of shape (seeds, examples). `estimate` is linear in the examples' values.

    A bootstrap over three seeds would be far too sure. So their variance is added to that of the bootstrap over
    examples, and the interval is Student's, with Welch and Satterthwaite's degrees of freedom.
    """
    from scipy.special import stdtr, stdtrit

    figure = estimate(np.sum([part.mean(axis=0) for part in parts], axis=0))
    if figure.value is None or figure.low is None or figure.high is None:
        return SeedEstimate(figure)
    of_seeds = [
        (float(np.var([estimate(row).value or 0.0 for row in part], ddof=1)) / len(part), len(part) - 1)
        for part in parts
        if len(part) > 1
    ]
    value, between_seeds = figure.value, sum(variance for variance, _ in of_seeds)
    # The two sides keep their own errors, since near the end of a scale only one side has any room.
    below, above = (sqrt(((end - value) / Z_95) ** 2 + between_seeds) for end in (figure.low, figure.high))
    unsure = sum(variance**2 / freedom for variance, freedom in of_seeds)
    freedom = ((below + above) / 2) ** 4 / unsure if unsure > _ROUNDING else inf
    if of_seeds:
        t = float(stdtrit(freedom, 0.975))
        figure = replace(figure, low=value - t * below, high=value + t * above)
    towards_zero = below if value > 0 else above
    p_value = float(2 * stdtr(freedom, -abs(value) / towards_zero)) if towards_zero else float(not value)
    return SeedEstimate(figure, p_value)


def estimate_of(figure: Figure) -> SeedEstimate:
    """With the p that its interval implies."""
    return over_seeds(lambda _: figure, np.zeros((1, 1)))


def tested(estimate: SeedEstimate, differences: Array, groups: Groups, *, one_seed: bool = True) -> SeedEstimate:
    """The mean of paired differences, with an exact test where only a few groups differ."""
    if not len(differences):
        return estimate
    exact = exact_p(differences, groups)
    if exact is not None and one_seed:  # it doesn't see how seeds drift
        return replace(estimate, p_value=exact, is_exact=True)
    p_value = students_p(estimate.p_value, len(np.unique(groups)))
    return replace(estimate, p_value=max(p_value, exact or 0))


def exact_p(differences: Array, groups: Groups) -> float | None:
    """Two-sided, from every way to flip the signs of the groups that differ. None where they are too many to need it.

    For yes-or-no scores with a group to each example, it is McNemar's exact test.
    """
    sums = summed_by_group(differences, groups)
    differing = sums[np.abs(sums) > 1e-12]
    if len(differing) > FEW_GROUPS:
        return None
    totals = np.zeros(1)
    for difference in differing:
        totals = np.concatenate([totals + difference, totals - difference])
    return float(np.mean(np.abs(totals) >= abs(differing.sum()) - 1e-12))


def students_p(p_value: float, groups: int) -> float:
    """A bootstrap takes its sample's spread for the truth, which makes its p too small over few groups."""
    from scipy.special import ndtri, stdtr

    return float(2 * stdtr(groups - 1, ndtri(p_value / 2) * sqrt(1 - 1 / groups))) if groups > 1 else 1.0


def holm(p_values: Sequence[float]) -> list[float]:
    """Corrected, so that the chance of any false verdict among them stays at the level."""
    order = np.argsort(p_values, kind="stable")
    corrected = np.maximum.accumulate(np.asarray(p_values)[order] * np.arange(len(order), 0, -1))
    return list(map(float, np.minimum(corrected, 1)[np.argsort(order)]))
