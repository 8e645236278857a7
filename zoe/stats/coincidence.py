"""How likely two samples are to share what they do, if each was drawn afresh."""

from collections import Counter
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from scipy.special import bdtrc, expit, gammaln, logit, logsumexp

_TILTS = np.geomspace(0.01, 20, 16)
_SHIFTS = np.array([0, 0.1, 0.3, 0.6, 1, 2, 3])


def chance_of_matches(matches: int, trials: int, chance: float) -> float:
    """Of at least so many."""
    return float(bdtrc(matches - 1, trials, chance)) if matches else 1.0


def chance_of_holding(held: Counter[Hashable], holder: Counter[Hashable]) -> float:
    """A Chernoff bound on the chance that so few of `held` are missing, if all were dealt out to the two again.

    Each item is dealt independently, given that `held` gets its size. That holds at any share, so several are tried.
    """
    size, total, missing = held.total(), held.total() + holder.total(), (held - holder).total()
    contents_by_copies = Counter((held + holder).values())
    least = 0.0
    for share in expit(logit(size / total) + _SHIFTS):
        logs = _TILTS * missing - _log_binomial(size, total, share)
        for copies, contents in contents_by_copies.items():
            dealt = np.arange(copies + 1)
            penalties = np.outer(_TILTS, np.maximum(0, 2 * dealt - copies))
            logs += contents * logsumexp(_log_binomial(dealt, copies, share) - penalties, axis=1)
        least = min(least, logs.min())
    return float(np.exp(least))


def _log_binomial(hits: Any, trials: int, share: float) -> Any:
    ways = gammaln(trials + 1) - gammaln(hits + 1) - gammaln(trials - hits + 1)
    return ways + hits * np.log(share) + (trials - hits) * np.log1p(-share)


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
