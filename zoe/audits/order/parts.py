"""The guideline's effect in any part of the dialogues, with an interval at any level."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from zoe.audits.order.precedence import Contrast, Orders, Pair
from zoe.audits.order.verdict import LEAST_UNDER_A_GUIDELINE
from zoe.stats.bootstrap import Array, Mask
from zoe.stats.estimates import Estimate, weighted_sum
from zoe.stats.rates import shifted, weighted_rates

Indices = NDArray[np.intp]


@dataclass(frozen=True)
class PartEffect:
    estimate: Estimate
    by_contrast: Array  # 0 for those that the part says nothing of
    is_borrowed: bool  # some of its dialogues are held against the whole's


class Contrasts:
    """Each contrast has a side that asks for its order, and may have one that asks for the reverse."""

    def __init__(self, data: Orders, contrasts: Sequence[Contrast]) -> None:
        self.data, self.count, self.is_compared = data, len(contrasts), bool(contrasts[0].opposing)
        sides = [(contrast.pair, contrast.asking) for contrast in contrasts]
        if self.is_compared:
            sides += [(contrast.reversed().pair, contrast.opposing) for contrast in contrasts]
        self.every = np.arange(len(data.ids))
        self.groups = np.unique(data.groups.astype(str), return_inverse=True)[1]
        self._guideline = np.searchsorted(data.names, data.guidelines.astype(str))
        self._asks = np.array([[name in names for _, names in sides] for name in data.names])  # (guidelines, sides)
        self._follows = np.column_stack([data.before(pair) for pair, _ in sides])  # (dialogues, sides)
        inside = self._asks[self._guideline]
        self._shares = (self._follows * inside).sum(axis=0) / np.maximum(inside.sum(axis=0), 1)
        self._borrowed: dict[bytes, Estimate] = {}

    def effect(self, rows: Indices, flipped: Mask | None = None) -> PartEffect | None:
        """A side that the part lacks is taken from the whole. The `flipped` contrasts count the other way round."""
        inside = self._asks[self._guideline[rows]]
        sizes = inside.sum(axis=0)
        has_side = sizes >= max(1, min(LEAST_UNDER_A_GUIDELINE, len(rows) / 10))
        has_contrast = has_side.reshape(-1, self.count).any(axis=0)
        if not has_contrast.any():
            return None
        copies, chance = (2, 1.0) if self.is_compared else (1, 0.5)
        flips = np.tile(np.zeros(self.count, dtype=bool) if flipped is None else flipped, copies)
        lacked = np.tile(has_contrast, copies) & ~has_side
        sums = [self._summed_shares(rows, has_side, flips)]
        if lacked.any():
            key = lacked.tobytes() + (flips & lacked).tobytes()
            if key not in self._borrowed:
                self._borrowed[key] = self._summed_shares(self.every, lacked, flips)
            sums.append(self._borrowed[key])
        mean = weighted_sum(sums, [1 / has_contrast.sum()] * len(sums), len(rows))
        shares = np.where(has_side, (self._follows[rows] * inside).sum(axis=0) / np.maximum(sizes, 1), self._shares)
        by_contrast = np.where(has_contrast, shares.reshape(-1, self.count).sum(axis=0) - chance, 0)
        return PartEffect(shifted(mean, -chance), by_contrast, bool(lacked.any()))

    def strongest(self, rows: Indices, effect: PartEffect) -> PartEffect:
        """With each pair taken in the order that the part prefers. The lower margin allows for that choice."""
        found = self.effect(rows, effect.by_contrast < 0) or effect
        return replace(found, estimate=found.estimate.best_of(2**self.count))

    def keeps_to(self, rows: Indices, flipped: Mask) -> Mask:
        """Whether each dialogue has every pair in the order of its side."""
        inside = self._asks[self._guideline[rows]]
        wanted = ~np.resize(flipped, inside.shape[1])
        return np.asarray(inside.any(axis=1) & ((self._follows[rows] == wanted) | ~inside).all(axis=1))

    def _summed_shares(self, rows: Indices, sides: Mask, flips: Mask) -> Estimate:
        guideline = self._guideline[rows]
        counts = np.bincount(guideline, minlength=len(self._asks))[:, None] * (self._asks & sides)
        weights = counts / np.maximum(counts.sum(axis=0), 1)  # of each guideline in each side
        follows = np.where(flips, 1 - self._follows[rows], self._follows[rows])
        totals = weights.sum(axis=1)
        values = (follows * weights[guideline]).sum(axis=1) / np.maximum(totals, 1e-12)[guideline]
        return weighted_rates(values, guideline, totals, self.groups[rows])


def every_pair(data: Orders) -> list[Pair]:
    return list(combinations(range(len(data.goals)), 2))


def pooled(data: Orders) -> Contrasts:
    """Every pair against a half, whatever the guideline."""
    merged = replace(data, guidelines=np.full(len(data.ids), "", dtype=object))
    return Contrasts(merged, [Contrast(pair, ("",)) for pair in every_pair(data)])
