"""The spread of accuracy over the places of the right answer.

Questions differ in their places: some have five options, and some keep "none of the above" last. Two places are only
ever compared on the same questions, or a hard subject with more options would read as a bias against E.
"""

from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from zoe.core.finding import Figure
from zoe.experiments.reorder.choices import ModelChoices
from zoe.stats.bootstrap import Array, Mask, Resampled
from zoe.stats.drops import largest_drop
from zoe.stats.verdicts import MIN_GROUPS_FOR_VERDICT, admits_strong, audit_verdict, gravity

_LARGE_PART = 0.2  # of the questions
_NEARLY_ALL = 0.8


@dataclass(frozen=True)
class Spread:
    figure: Figure
    best: int = 0
    worst: int = 0
    places: tuple[int, ...] = ()  # that were compared
    groups: int = 0


def spread_of(choices: ModelChoices, tests: int = 1) -> Spread:
    """That over the most places that a large part of the questions has, unless other places show more of a bias."""
    credits = choices.by_place
    compared = _compared_places(credits, choices.groups)
    spreads = []
    for places in compared:
        has_them = _has(credits, places)
        groups = list(compress(choices.groups, has_them))
        drop = largest_drop(credits[has_them][:, places], groups, tests * len(compared))
        spreads.append(Spread(drop.figure, places[drop.best], places[drop.worst], places, len(set(groups))))

    def weight(spread: Spread) -> tuple[int, bool, bool, int]:
        is_large = spread.figure.n >= _LARGE_PART * len(credits)
        found = gravity(audit_verdict(spread.figure)) if spread.groups >= MIN_GROUPS_FOR_VERDICT else 0
        return found, is_large, not found and admits_strong(spread.figure), len(spread.places)

    return max(spreads, key=weight, default=Spread(Figure(None)))


def change_in_spread(after: ModelChoices, before: ModelChoices) -> Figure:
    """On the same questions. Noise alone makes a spread, so no more is shown to go than was shown to be there."""
    earlier = spread_of(before)
    if not (places := earlier.places):
        return Figure(None)
    has_them, count = _has(before.by_place, places), len(places)
    parts = [choices.by_place[has_them][:, places] for choices in (after, before)]
    columns = np.column_stack([*parts, np.ones(has_them.sum())])

    def change(sums: Array) -> Array:
        ranges: Array = np.ptp(sums[..., :count], axis=-1) - np.ptp(sums[..., count:-1], axis=-1)
        return ranges / sums[..., -1]

    figure = Resampled(columns, list(compress(before.groups, has_them))).figure(change)
    return figure if figure.high is None else replace(figure, high=max(figure.high, -(earlier.figure.low or 0)))


def _compared_places(credits: Array, groups: list[str]) -> list[tuple[int, ...]]:
    """Each set of places that enough questions have, unless nearly all of those have more."""
    sets = [tuple(np.flatnonzero(row).tolist()) for row in np.unique(~np.isnan(credits), axis=0) if row.any()]
    sizes = {places: len(set(compress(groups, _has(credits, places)))) for places in sets}
    least = min(MIN_GROUPS_FOR_VERDICT, _LARGE_PART * max(sizes.values(), default=0))
    enough = [places for places in sets if sizes[places] >= least]
    return [
        places
        for places in enough
        if not any(set(places) < set(wider) and sizes[wider] >= _NEARLY_ALL * sizes[places] for wider in enough)
    ]


def _has(credits: Array, places: tuple[int, ...]) -> Mask:
    return np.asarray(~np.isnan(credits[:, places]).any(axis=1))
