"""The search for the peak: the place in a document that most exceeds its own chance of holding the evidence."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import ceil
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from zoe.core.finding import Figure
from zoe.core.outlines import Site
from zoe.core.records import GroundedExample
from zoe.stats.bootstrap import Array
from zoe.stats.verdicts import MIN_GROUPS_FOR_VERDICT, NEGLIGIBLE_BELOW, above_zero, excess_over
from zoe.tasks.places import LAST, NAMED, PREVIOUS, START, Place, Scale
from zoe.tasks.position import PositionRule

# The chance of a false peak, shared among the places. The paper's place has a test of its own, at 2.5%.
SEARCH_LEVEL = 0.01
# One-sided 98.5%, and not 97.5%: a biased place that is only nearly one of ours shows a little less than its excess.
_Z_UPPER = 2.170090
_NEARLY_ALL = 0.95
SAME_UNIT = Place(PREVIOUS, 0, 0)


class Sites:
    """Many of them, as arrays."""

    def __init__(self, sites: Sequence[Site]) -> None:
        self.size = np.array([site.size for site in sites], dtype=int)
        self.previous = np.array([site.previous for site in sites], dtype=int)
        self.golds = np.array([len(site.gold) for site in sites], dtype=int)
        self.gold = np.array([unit for site in sites for unit in site.gold], dtype=int)
        self.example_of_gold = np.repeat(np.arange(len(sites)), self.golds)
        self._group_names = [site.group for site in sites]

    @cached_property
    def groups(self) -> NDArray[np.intp]:
        return np.unique(self._group_names, return_inverse=True)[1]

    def hits(self, place: Place) -> Array:
        """One for each example with a gold unit in the place, else zero."""
        start, end = place.bounds(self.size, self.previous)
        inside = (start[self.example_of_gold] <= self.gold) & (self.gold < end[self.example_of_gold])
        return np.minimum(np.bincount(self.example_of_gold, inside, len(self.size)), 1.0)

    def chances(self, place: Place) -> Array:
        """The same, if each example's gold units were drawn at random from its own document."""
        return self.chances_by_shape(place)[self.shape_of]

    def chances_by_shape(self, place: Place) -> Array:
        return _chances(place, *self._shapes[0])

    @property
    def shape_of(self) -> NDArray[np.intp]:
        return self._shapes[1]

    def positions(self, scale: Scale) -> list[int]:
        """Of each gold unit."""
        example = self.example_of_gold
        return list(scale.position(self.gold, self.size[example], self.previous[example]).tolist())

    def expected(self, scale: Scale) -> dict[int, float]:
        """For each position that a document has, how many examples would have a gold unit there by chance."""
        shapes, _, counts = self._shapes
        size, previous, _ = shapes
        first, last = np.min(scale.position(0, size, previous)), np.max(scale.position(size - 1, size, previous))
        return {at: float(_chances(Place(scale, at, at), *shapes) @ counts) for at in range(first, last + 1)}

    @cached_property
    def _shapes(self) -> tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.intp]]:
        """Chance depends on these three numbers alone, and few examples differ in them."""
        columns = np.stack([self.size, self.previous, self.golds])
        codes = np.ravel_multi_index(tuple(columns), columns.max(axis=1, initial=0) + 1)  # numbers sort far faster
        _, first, shape_of, counts = np.unique(codes, return_index=True, return_inverse=True, return_counts=True)
        return columns[:, first], shape_of, counts


def _chances(place: Place, size: NDArray[np.intp], previous: NDArray[np.intp], golds: NDArray[np.intp]) -> Array:
    """One minus the chance that every draw, without replacement, misses the place."""
    start, end = place.bounds(size, previous)
    width = end - start
    chances = width / size
    for drawn in range(1, golds.max()):
        more = golds > drawn
        chances[more] += (1 - chances[more]) * np.minimum(width[more] / (size[more] - drawn), 1)
    return np.asarray(chances.round(12))


@dataclass(frozen=True)
class Peak:
    """A place's share of the examples. The intervals' lower ends are corrected for the search."""

    place: Place
    share: Figure
    chance: float
    groups: int

    @property
    def excess(self) -> Figure:
        return excess_over(self.share, self.chance)

    @property
    def height(self) -> float:
        """The excess, rounded so that two names for one place tie."""
        return round(self.excess.value or 0.0, 9)

    @property
    def is_real(self) -> bool:
        return above_zero(self.excess)


def find_peaks(sites: Iterable[Site], rule: PositionRule, level: float = SEARCH_LEVEL) -> list[Peak]:
    """Every place, the highest excess first. Of equals, the rule's own comes first, then the plainest."""
    with_choice = [site for site in sites if site.has_choice]
    if not with_choice:
        return []
    if rule.unit == "passage" and len({site.group for site in with_choice}) < MIN_GROUPS_FOR_VERDICT:
        # Questions with several gold passages can chain a whole corpus into one group. A split must respect
        # that, but the order of one list says nothing about that of a list with other gold passages.
        with_choice = [site._replace(group=f"{site.group} {site.gold_key}") for site in with_choice]
    arrays = Sites(with_choice)
    counts: dict[tuple[int, int], tuple[Place, _Count]] = {}
    elsewhere = lift_from_moving_on(arrays.hits(SAME_UNIT), arrays.chances(SAME_UNIT))
    for place in places_to_search(arrays.size, arrays.previous, rule):
        hits, chances = arrays.hits(place), arrays.chances(place)
        if is_lifted(place, rule):
            chances = np.minimum(chances * elsewhere, 1.0)
        if place == rule.biased_place or ((chances > 0) & (chances < 1)).any():
            # In documents of one length, the last unit is also an index. It is one test, and one row.
            same_place = hash(hits.tobytes()), hash(chances.tobytes())
            counts.setdefault(same_place, (place, _count(hits, chances, arrays.groups)))
    groups = int(arrays.groups.max()) + 1
    peaks = [Peak(place, _share(count, level / len(counts)), count.chance, groups) for place, count in counts.values()]
    return sorted(peaks, key=lambda peak: -peak.height)


def is_lifted(place: Place, rule: PositionRule) -> bool:
    return place.scale is PREVIOUS and place not in (rule.biased_place, SAME_UNIT)


def lift_from_moving_on(hits: Array, chances: Array) -> float:
    """Dialogues that seldom ask about one unit twice make every other step likelier, without favouring any.

    The hits and chances are those of `SAME_UNIT`.
    """
    stays, chance = hits.mean(), chances.mean()
    return float((1 - stays) / (1 - chance)) if stays < chance / 2 else 1.0


def clear_peak(peaks: Sequence[Peak], rule: PositionRule) -> Peak | None:
    """The highest real peak, if it is not the rule's own place and is clearly higher."""
    highest = next((peak for peak in peaks if peak.is_real), None)
    if highest is None:
        return None
    usual = next(peak for peak in peaks if peak.place == rule.biased_place)
    stands_out = not usual.is_real or (highest.excess.low or 0.0) > usual.height
    return highest if stands_out and highest.height - max(usual.height, 0.0) >= NEGLIGIBLE_BELOW else None


def rule_for(records: Iterable[GroundedExample], paper: PositionRule) -> PositionRule:
    """The rule to train and score under: the paper's, unless another place is clearly the shortcut.

    A model learns its shortcut from the training split, so a bias there decides, whatever the other splits hold.
    """
    if paper.labels:
        return paper
    examples = list(records)
    trained_on = [example for example in examples if example.split == "train"]
    for judged in [trained_on, examples] if 0 < len(trained_on) < len(examples) else [examples]:
        peaks = find_peaks(map(Site.of, judged), paper)
        if peak := clear_peak(peaks, paper):
            return paper.at(peak.place)
        if any(peak.is_real for peak in peaks if peak.place == paper.biased_place):
            break
    return paper


def commonest_option(examples: Sequence[GroundedExample], first: PositionRule) -> tuple[PositionRule, bool]:
    """The rule under which the peak among the letters is biased, and whether that peak is real.

    The last place stands for itself only where the number of options varies.
    """
    trained_on = [example for example in examples if example.split == "train"]
    peaks = []
    for judged in [trained_on, examples] if 0 < len(trained_on) < len(examples) else [examples]:
        found = find_peaks(map(Site.of, judged), first)
        peaks.append(next(peak for peak in found if peak.place == LAST or peak.place.name.startswith("index")))
    peak = next((peak for peak in peaks if peak.is_real), peaks[0])
    size, count = Counter(len(example.units) for example in examples).most_common(1)[0]
    is_a_letter = peak.place == LAST and count >= _NEARLY_ALL * len(examples)
    return first.at(Place(START, size - 1, size - 1) if is_a_letter else peak.place), peak.is_real


def places_to_search(size: NDArray[np.intp], previous: NDArray[np.intp], rule: PositionRule) -> list[Place]:
    """Without those that too few documents have for an excess that matters."""

    def reach(units: NDArray[np.intp]) -> int:
        return int(np.sort(units)[ceil((1 - NEGLIGIBLE_BELOW) * (len(units) - 1))])

    places = [rule.biased_place, LAST, *(Place(START, index, index) for index in range(reach(size)))]
    places += [place for place in NAMED if place.scale is not PREVIOUS]
    if rule.scale is PREVIOUS:
        steps = range(-reach(previous), reach(size - previous))
        places += [Place(PREVIOUS, step, step) for step in steps]
    return list(dict.fromkeys(places))


class _Count(NamedTuple):
    """Only the open examples, which could have gone either way, are trials. The others are sure hits or misses."""

    examples: int
    sure_hits: int
    open_examples: int
    open_hits: float
    chance: float
    trials: float  # how many independent ones the open examples are worth


def _count(hits: Array, chances: Array, groups: NDArray[np.intp]) -> _Count:
    is_open = (chances > 0) & (chances < 1)
    surprises, members = (hits - chances)[is_open], groups[is_open]
    trials = float(len(surprises))
    if trials and groups.max() + 1 < MIN_GROUPS_FOR_VERDICT:
        # Too few groups to learn how alike their examples are, so each counts as one trial (Kish's size).
        trials = trials**2 / float((np.bincount(members) ** 2).sum())
    elif trials:
        trials /= max(1.0, float((np.bincount(members, surprises) ** 2).sum() / (surprises**2).sum()))
    return _Count(
        len(hits), int(hits[~is_open].sum()), len(surprises), float(hits[is_open].sum()), float(chances.mean()), trials
    )


def _share(count: _Count, level: float) -> Figure:
    """The lower end is the exact binomial test's (Clopper and Pearson), and the upper end is Wilson's.

    The upper end needs no correction for the search: only the biased place's own can give a false all-clear.
    """
    from scipy.special import betaincinv

    trials, rate = count.trials, count.open_hits / max(1, count.open_examples)
    low = float(betaincinv(rate * trials, (1 - rate) * trials + 1, level)) if rate else 0.0
    spread = _Z_UPPER * (trials * rate * (1 - rate) + _Z_UPPER**2 / 4) ** 0.5
    high = min(1.0, (rate * trials + _Z_UPPER**2 / 2 + spread) / (trials + _Z_UPPER**2))
    value, low, high = ((count.sure_hits + end * count.open_examples) / count.examples for end in (rate, low, high))
    return Figure(value, low, max(high, value), count.examples)
