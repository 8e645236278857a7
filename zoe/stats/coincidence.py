"""How likely two samples are to share what they do, if each was drawn afresh."""

from collections import Counter
from collections.abc import Hashable, Sequence

import numpy as np
from scipy.special import bdtr, bdtrc

_TILTS = np.geomspace(0.01, 20, 40)


def chance_of_matches(matches: int, trials: int, chance: float) -> float:
    """Of at least so many."""
    return float(bdtrc(matches - 1, trials, chance)) if matches else 1.0


def chance_of_holding(held: Counter[Hashable], holder: Counter[Hashable]) -> float:
    """A Chernoff bound on the chance that so few of `held` are missing, if all were dealt out to the two again."""
    share = held.total() / (held.total() + holder.total())
    logs = _TILTS * (held - holder).total()
    for copies, contents in Counter((held + holder).values()).items():
        dealt = np.arange(copies + 1)
        chances = np.diff(bdtr(dealt, copies, share), prepend=0)
        missing = np.maximum(0, 2 * dealt - copies)
        logs += contents * np.log(np.maximum(np.exp(-np.outer(_TILTS, missing)) @ chances, 1e-300))
    return float(np.exp(min(0.0, logs.min())))


def longest_overlap(first: Sequence[Hashable], second: Sequence[Hashable]) -> int:
    """The length of the longest end of the first that the second starts with, by Knuth, Morris and Pratt."""
    most = min(len(first), len(second))
    joined = [*second[:most], object(), *first[len(first) - most :]]
    borders = [0] * len(joined)
    for place in range(1, len(joined)):
        length = borders[place - 1]
        while length and joined[place] != joined[length]:
            length = borders[length - 1]
        borders[place] = length + 1 if joined[place] == joined[length] else 0
    return borders[-1]
