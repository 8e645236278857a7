"""Does each batch open as its own seeds do, more often than the other batches do?

An opener is a batch's own where it is clearly commoner among its seeds than among the others' seeds. That depends on
the seeds alone, so nothing is searched for, and the result needs no correction.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from zoe.core.finding import Figure
from zoe.stats.bootstrap import Array, Mask
from zoe.stats.estimates import rate
from zoe.stats.proportions import TAIL, z_of

LEAST_ON_A_SIDE = 15
_CLEARLY_COMMONER = 1.5
_MANY_BATCHES = 10

Codes = NDArray[np.intp]


@dataclass(frozen=True)
class SeededPrompts:
    """Openers, batches and groups are numbered from 0."""

    openers: Codes
    batches: Codes
    groups: Codes
    seeds: Sequence[Counter[int]]  # for each batch, its seeds' openers
    is_judged: Mask  # for each batch. One that is not serves only for the comparison.


class SeedContrast:
    """Its arrays run over the openers, the batches, the prompts, or the pairs of a batch and an opener of its own."""

    def __init__(self, prompts: SeededPrompts) -> None:
        self.prompts = prompts
        self._width = 1 + max(prompts.openers.max(), *(max(seeds, default=0) for seeds in prompts.seeds))
        self.sizes = np.bincount(prompts.batches, minlength=len(prompts.seeds))
        self.pair_batches, self.pair_openers, own_seeds, all_seeds = self._own_openers()
        self.is_own = np.isin(
            prompts.batches * self._width + prompts.openers, self.pair_batches * self._width + self.pair_openers
        )
        self.is_tested = np.isin(prompts.batches, self.pair_batches)

        # For each opener: the prompts of the batches whose own it is, and those of the rest.
        self.shown = self._by_opener(self.pair_openers, self.sizes[self.pair_batches])
        others, (scale, room) = np.maximum(len(prompts.openers) - self.shown, 1), self._crowding()
        self.hits = self._by_opener(prompts.openers, self.is_own)
        self._elsewhere = self._by_opener(prompts.openers, ~self.is_own) / others
        self.otherwise = scale * self._elsewhere
        self.tested = int(self.is_tested.sum())
        self._weights = scale * self.shown / others

        # The effect that there would be if every prompt opened as one of its seeds does.
        copied = own_seeds.sum() - (self.shown / others) @ (all_seeds - own_seeds)
        self.reach = room * float(copied) / max(self.tested, 1)

    def figures(self) -> dict[str, Figure]:
        where_shown = rate(self.is_own[self.is_tested], self.prompts.groups[self.is_tested]).figure()
        otherwise = float(self.shown @ self.otherwise) / self.tested
        value, margin = (where_shown.value or 0) - otherwise, self._margin()
        return {
            "seed_effect": Figure(value, max(value - margin, -1), min(value + margin, 1), self.tested),
            "share_where_shown": where_shown,
            "share_otherwise": Figure(otherwise, n=len(self.is_own)),
        }

    def _own_openers(self) -> tuple[Codes, Codes, Array, Array]:
        """The pairs. Then, for each opener, how many prompts would copy it: in those batches, and in all."""
        found = [
            (batch, opener, count / seeds.total())
            for batch, seeds in enumerate(self.prompts.seeds)
            for opener, count in seeds.items()
        ]
        table = np.array(found).reshape(-1, 3)
        batches, openers, shares = table[:, 0].astype(np.intp), table[:, 1].astype(np.intp), table[:, 2]
        sizes, total = self.sizes[batches], self.sizes.sum()
        copies = self._by_opener(openers, sizes * shares)
        elsewhere = (copies[openers] - sizes * shares) / np.maximum(total - sizes, 1)
        is_own = (shares >= _CLEARLY_COMMONER * elsewhere) & (sizes > 0) & self.prompts.is_judged[batches]
        is_own &= (total - self._by_opener(openers, sizes * is_own))[openers] >= LEAST_ON_A_SIDE
        return batches[is_own], openers[is_own], self._by_opener(openers, sizes * shares * is_own), copies

    def _crowding(self) -> tuple[float, float]:
        """A batch that only compares may copy its own seeds, which leaves it fewer prompts for every other opener.

        That must not count against the judged one. So its shares are scaled to the prompts that open as none of its
        seeds do. This gives that scale, and the part of an effect that still shows.
        """
        prompts = self.prompts
        compares = ~prompts.is_judged[prompts.batches]
        if compares.all() or not compares.any():
            return 1.0, 1.0
        theirs = {opener for seeds in compress(prompts.seeds, ~prompts.is_judged) for opener in seeds}
        is_free = ~np.isin(prompts.openers, list(theirs - set(self.pair_openers.tolist())))
        free = max(int(is_free[compares].sum()), 1)
        by_nature = np.isin(prompts.openers[compares], self.pair_openers).sum() / free
        return float(is_free[~compares].mean() * compares.sum() / free), float(1 - by_nature)

    def _margin(self) -> float:
        """The effect is a weighted sum over the prompts, so its error follows from their residuals.

        Repeats of a prompt count once. Among many batches, so does each batch: its prompts may share a habit.
        """
        prompts, weights = self.prompts, self._weights
        scores = np.where(self.is_own, 1.0, -weights[prompts.openers])
        if_own = self.hits / np.maximum(self.shown, 1) + weights * self._elsewhere
        expected = (
            np.bincount(self.pair_batches, if_own[self.pair_openers], len(self.sizes)) - weights @ self._elsewhere
        )
        residuals = scores - expected[prompts.batches]
        unseen = 1 + weights.max() ** 2  # one more hit on each side: a sample without any would show no error
        margins = []
        for units in (prompts.groups, prompts.batches):
            count = np.count_nonzero(np.bincount(units))
            if units is prompts.groups or count >= _MANY_BATCHES:
                variance = (np.bincount(units, residuals) ** 2).sum() * count / max(count - 1, 1) + unseen
                margins.append(z_of(TAIL, freedom=count - 1) * variance**0.5 / self.tested)
        return float(max(margins))

    def _by_opener(self, openers: Codes, weights: Array | Codes | Mask) -> Array:
        return np.bincount(openers, weights, self._width).astype(float)
