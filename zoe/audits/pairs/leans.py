"""Shares that are a half where length and order make no difference, and how far each leans from that."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from numpy.typing import NDArray

from zoe.stats.bootstrap import Array, Bounds, Mask
from zoe.stats.estimates import Estimate
from zoe.stats.proportions import binomial_tail, wilson_margins, z_of
from zoe.stats.verdicts import MIN_GROUPS_FOR_VERDICT, above_zero, size_verdict

Indices = NDArray[np.intp]

HALF = 0.5


@dataclass(frozen=True)
class Trait:
    name: str
    ways: tuple[str, str]  # the response that does better where the share is above a half, and below
    claim: str  # what the share says, of the {way} and the {share} of the time

    def way(self, share: float) -> str:
        return self.ways[share < HALF]


_WINS = "the {way} response wins {share} of the time"
LONGER = Trait("longer_share", ("longer", "shorter"), _WINS)
FIRST = Trait("first_share", ("first", "second"), _WINS)
LENGTH_AUC = Trait("length_auc", ("longer", "shorter"), "a good response is {way} than a bad one {share} of the time")
UNUSUAL_AUC = Trait(
    "unusual_length_auc",
    ("unusually long or short", "middling"),
    "a good response is more {way} than a bad one {share} of the time",
)
TRAITS = {trait.name: trait for trait in (LONGER, FIRST, LENGTH_AUC, UNUSUAL_AUC)}


@dataclass(frozen=True)
class Lean:
    trait: Trait
    share: Estimate
    groups: int
    exact_p_value: Callable[[], float]  # two-sided
    rows: Indices  # the records that it rests on
    hits: Mask  # whether each of them raises the share
    among: str = ""  # where they are not all: "in the split 'test'"

    @property
    def way(self) -> str:
        return self.trait.way(self.share.value)

    @property
    def is_enough(self) -> bool:
        return self.groups >= MIN_GROUPS_FOR_VERDICT

    @property
    def going_its_way(self) -> Mask:
        return self.hits if self.share.value >= HALF else ~self.hits

    @cached_property
    def distance(self) -> Estimate:
        """From a half, in the share's own direction."""
        share = self.share
        if share.value >= HALF:
            return Estimate(share.value - HALF, share.n, share.margins)
        return Estimate(HALF - share.value, share.n, lambda tail: share.margins(tail)[::-1])

    def verdict(self, level: float) -> str | None:
        """`level` is how often it may err, in both directions together. Of few groups, only a bias is told."""
        if self.is_enough:
            return size_verdict(self.distance.figure()) if above_zero(self.distance.figure(level / 2)) else "none"
        is_decisive = 2 * HALF**self.groups < level and self.exact_p_value() < level
        verdict = size_verdict(self.distance.figure()) if is_decisive else None
        return None if verdict == "negligible" else verdict


def lean_of_hits(trait: Trait, rows: Indices, hits: Mask, groups: Indices) -> Lean | None:
    """`hits` and `groups` have an entry for each of the rows."""
    if not len(rows):
        return None
    members = _numbered(groups)
    sizes, wins = np.bincount(members), _sums(hits, members)
    return Lean(trait, _share(wins, sizes), len(sizes), partial(_sign_test, wins, sizes), rows, hits)


def share_of(hits: Mask, groups: Indices) -> Estimate:
    members = _numbered(groups)
    return _share(_sums(hits, members), np.bincount(members))


def lean_of_scores(trait: Trait, rows: Indices, scores: Array, is_good: Mask, groups: Indices) -> Lean | None:
    """The AUC, with DeLong's error over whole groups. A tie counts half."""
    if is_good.all() or not is_good.any():
        return None
    members = _numbered(groups)
    count = int(members.max()) + 1
    of_good = placed_among(scores[is_good], scores[~is_good])
    of_bad = 1 - placed_among(scores[~is_good], scores[is_good])
    value, pulls, counts, freedoms = float(of_good.mean()), np.zeros(count), [], []
    for placements, theirs in ((of_good, members[is_good]), (of_bad, members[~is_good])):
        sizes = np.bincount(theirs, minlength=count)
        pulls = pulls + _left_out(_sums(placements - value, theirs, count), sizes)
        counts.append(int(np.count_nonzero(sizes)))
        freedoms.append(_kish(sizes))
    # Without a bias, the variance is that of a share of so many trials.
    good, bad = int(is_good.sum()), int((~is_good).sum())
    most = 3 * good * bad / (good + bad + 1)
    if min(counts) < MIN_GROUPS_FOR_VERDICT / 2 or not 0 < value < 1:
        most = min(most, 3 * freedoms[0] * freedoms[1] / (sum(freedoms) + 1))
    worth = min(most, _worth(value, pulls)) if 0 < value < 1 else most
    share = Estimate(value, len(rows), partial(_margins, value, worth, min(freedoms) - 1))
    enough = min(count, 2 * min(counts))  # a thousand good responses say little beside three bad ones
    hits = (scores > np.median(scores)) == is_good
    return Lean(trait, share, enough, partial(_rank_test, scores, is_good, members), rows, hits)


def placed_among(scores: Array, others: Array) -> Array:
    """The share of the others that each score is above. A tie counts half."""
    ordered = np.sort(others)
    below, up_to = np.searchsorted(ordered, scores, "left"), np.searchsorted(ordered, scores, "right")
    return np.asarray((below + up_to) / (2 * len(ordered)))


def _numbered(groups: Indices) -> Indices:
    return np.unique(groups, return_inverse=True)[1]


def _sums(values: Array | Mask, members: Indices, groups: int = 0) -> Array:
    return np.asarray(np.bincount(members, values, groups), dtype=float)


def _share(wins: Array, sizes: Indices) -> Estimate:
    """Wilson's interval, for as many independent records as the groups are worth."""
    total = int(sizes.sum())
    value, worth = float(wins.sum() / total), _kish(sizes)
    if 0 < value < 1 and len(sizes) > 1:  # else nothing shows how alike a group's records are
        worth = min(total, _worth(value, _left_out(wins - value * sizes, sizes)))
    freedom = _kish(sizes) - 1 if len(sizes) < total else np.inf
    return Estimate(value, total, partial(_margins, value, worth, freedom))


def _left_out(surprises: Array, sizes: Indices) -> Array:
    """How far a mean moves without each group. A large group has pulled the mean its way, and so looks usual."""
    return np.asarray(surprises / np.maximum(sizes.sum() - sizes, 1))


def _worth(value: float, pulls: Array) -> float:
    return value * (1 - value) / max(float((pulls**2).sum()), 1e-18)


def _kish(sizes: Indices) -> float:
    return float(sizes.sum()) ** 2 / float((sizes.astype(float) ** 2).sum())


def _margins(value: float, worth: float, freedom: float, tail: float) -> Bounds:
    below, above = wilson_margins(value, worth, z_of(tail, freedom))
    return min(max(float(below), 0.0), value), min(max(float(above), 0.0), 1 - value)


def _sign_test(wins: Array, sizes: Indices) -> float:
    """Each group has one vote, that of its majority. They must lean as the records do."""
    above, below = int((2 * wins > sizes).sum()), int((2 * wins < sizes).sum())
    agreeing = above if 2 * wins.sum() >= sizes.sum() else below
    return min(1.0, 2 * float(binomial_tail(agreeing, above + below, HALF)))


def _rank_test(scores: Array, is_good: Mask, members: Indices) -> float:
    """Mann and Whitney's, on one record of each group."""
    from scipy.stats import mannwhitneyu

    shuffled = np.random.default_rng(0).permutation(len(members))
    drawn = shuffled[np.unique(members[shuffled], return_index=True)[1]]
    good, bad = scores[drawn][is_good[drawn]], scores[drawn][~is_good[drawn]]
    return float(mannwhitneyu(good, bad).pvalue) if len(good) and len(bad) else 1.0
