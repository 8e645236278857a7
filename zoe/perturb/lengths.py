"""Subsets of preferences in which length doesn't tell what is preferred."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from heapq import heappop, heappush
from itertools import product
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from zoe.core.prompted import RatedResponse
from zoe.corpora.shapes.preferences.outlines import prompt_key_of

_MOST_BINS = 10
_FEWEST_IN_A_BIN = 40
_LARGEST_SET = 4  # of one prompt's responses, where it has enough of both kinds to be cut up
_STEPS = 500
_CLEAR_LEAD = 2.5  # standard errors


class LengthLead(NamedTuple):
    """Of the votes on one pair, which stay or go together."""

    difference: int  # between the lengths
    lead: int  # the longer response's wins, less the shorter one's
    must_stay: bool = False


def surplus_pairs(pairs: Sequence[LengthLead], random: Random) -> set[int]:
    """The places of the fewest that even the wins out. They come from the differences at which one side leads most.

    At a difference where the other side clearly leads, that is evened out first, or one lean would hide the other.
    """
    places = [place for place, pair in enumerate(pairs) if pair.lead]
    bins = _binned(places, [pair.difference for pair in pairs])
    sign, dropped = 1 if sum(pair.lead for pair in pairs) > 0 else -1, set[int]()
    for same in bins:
        leads = [pairs[place].lead for place in same]
        if -sign * sum(leads) > _CLEAR_LEAD * math.hypot(*leads):
            dropped |= _evening_out([same], pairs, random)
    return dropped | _evening_out([[place for place in same if place not in dropped] for same in bins], pairs, random)


def _evening_out(bins: Sequence[Sequence[int]], pairs: Sequence[LengthLead], random: Random) -> set[int]:
    total = sum(pairs[place].lead for same in bins for place in same)
    sign, surplus, waiting = 1 if total > 0 else -1, abs(total), list[tuple[float, int, int, int, list[int]]]()
    for number, same in enumerate(filter(None, bins)):
        leads = [sign * pairs[place].lead for place in same]
        lead, size = sum(leads), sum(map(abs, leads))
        leading = [place for place in same if sign * pairs[place].lead > 0 and not pairs[place].must_stay]
        random.shuffle(leading)
        heappush(waiting, (-lead / size, number, lead, size, leading))
    dropped = set()
    while surplus and waiting:
        _, number, lead, size, leading = heappop(waiting)
        if not leading:
            continue
        place = leading.pop()
        if (votes := abs(pairs[place].lead)) <= surplus:
            dropped.add(place)
            surplus, lead, size = surplus - votes, lead - votes, size - votes
        heappush(waiting, (-lead / max(size, 1), number, lead, size, leading))
    return dropped


def surplus_ratings(ratings: Sequence[RatedResponse], random: Random) -> list[str]:
    """The ids without which length tells nothing, overall or within prompts. Good responses keep their share."""
    share = sum(rating.is_good for rating in ratings) / len(ratings)
    if share in (0, 1):  # length then predicts nothing
        return []
    bins = _binned(range(len(ratings)), [len(rating.response) for rating in ratings])
    bin_of = {place: number for number, same in enumerate(bins) for place in same}
    sets = list(_rated_sets(ratings, random))
    random.shuffle(sets)
    # What each set adds to the excess of good responses in each bin, and last to the longer one's lead.
    excesses = np.zeros((len(sets), len(bins) + 1))
    for number, (places, lead) in enumerate(sets):
        excesses[number, -1] = lead
        for place in places:
            excesses[number, bin_of[place]] += ratings[place].is_good - share
    return [ratings[place].id for number in _cancelling(excesses) for place in sets[number][0]]


def _rated_sets(ratings: Sequence[RatedResponse], random: Random) -> Iterator[tuple[list[int], float]]:
    """Places that stay or go together, with the longer response's lead among them. Each prompt weighs the same."""
    prompts = defaultdict[str | int, list[int]](list)
    for place, rating in enumerate(ratings):
        prompts[prompt_key_of(rating.prompt) or place].append(place)
    for places in prompts.values():
        random.shuffle(places)
        good, bad = ([place for place in places if ratings[place].is_good == kind] for kind in (True, False))
        count = min(len(good), len(bad), math.ceil(len(places) / _LARGEST_SET))
        if not count:
            yield from (([place], 0) for place in places)
        for start in range(count):
            better, worse = good[start::count], bad[start::count]
            lengths = ([len(ratings[place].response) for place in side] for side in (better, worse))
            signs = [(first > second) - (first < second) for first, second in product(*lengths)]
            yield [*better, *worse], sum(signs) / len(signs) / count


def _cancelling(excesses: NDArray[np.float64]) -> list[int]:
    """The rows without which each column sums to about 0. Those that add most to the sums go first, a few at a time."""
    staying, step = np.arange(len(excesses)), 1 + len(excesses) // _STEPS
    sizes = np.square(excesses).sum(axis=1)
    while len(staying):
        rows = excesses[staying]
        total = rows.sum(axis=0)
        gains = (2 * rows @ total - sizes[staying]) / np.sqrt(np.maximum(sizes[staying], 1e-9))
        best = np.argsort(-gains, kind="stable")[:step]
        left = np.square(total - rows[best].cumsum(axis=0)).sum(axis=1)
        if left.min() >= total @ total - 1e-9:
            break
        staying = np.delete(staying, best[: left.argmin() + 1])
    return sorted(set(range(len(excesses))) - set(staying.tolist()))


def _binned(places: Sequence[int], sizes: Sequence[int]) -> list[list[int]]:
    """Into about equal parts, from the smallest size up. Equal sizes stay together."""
    count = max(2, min(_MOST_BINS, len(places) // _FEWEST_IN_A_BIN))
    bins, bin_of = defaultdict(list), dict[int, int]()
    for rank, place in enumerate(sorted(places, key=sizes.__getitem__)):
        bins[bin_of.setdefault(sizes[place], rank * count // len(places))].append(place)
    return list(bins.values())
