"""Intervals that cover training seeds as well as test examples, and verdicts among many comparisons."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from math import inf, sqrt

import numpy as np

from zoe.finding import Figure
from zoe.stats.bootstrap import Z_95, Array


@dataclass(frozen=True)
class Estimate:
    figure: Figure
    p_value: float = 1.0  # two-sided, against zero


def over_seeds(estimate: Callable[[Array], Figure], *parts: Array) -> Estimate:
    """Of the sum of independent parts, each of shape (seeds, examples). `estimate` is linear in the examples' values.

    A bootstrap over three seeds would be far too sure. So their variance is added to that of the bootstrap over
    examples, and the interval is Student's, with Welch and Satterthwaite's degrees of freedom.
    """
    from scipy.special import stdtr, stdtrit

    figure = estimate(np.sum([part.mean(axis=0) for part in parts], axis=0))
    if figure.value is None or figure.low is None or figure.high is None:
        return Estimate(figure)
    of_seeds = [
        (float(np.var([estimate(row).value or 0.0 for row in part], ddof=1)) / len(part), len(part) - 1)
        for part in parts
        if len(part) > 1
    ]
    variance = ((figure.high - figure.low) / (2 * Z_95)) ** 2 + sum(own for own, _ in of_seeds)
    unsure = sum(own**2 / freedom for own, freedom in of_seeds)
    freedom = variance**2 / unsure if unsure else inf
    if of_seeds:
        margin = float(stdtrit(freedom, 0.975)) * sqrt(variance)
        figure = replace(figure, low=figure.value - margin, high=figure.value + margin)
    size = abs(figure.value or 0.0)
    return Estimate(figure, float(2 * stdtr(freedom, -size / sqrt(variance))) if variance else float(not size))


def holm(p_values: Sequence[float]) -> list[float]:
    """Corrected, so that the chance of any false verdict among them stays at the level."""
    order = np.argsort(p_values, kind="stable")
    corrected = np.maximum.accumulate(np.asarray(p_values)[order] * np.arange(len(order), 0, -1))
    return list(map(float, np.minimum(corrected, 1)[np.argsort(order)]))
