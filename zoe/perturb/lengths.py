"""Subsets of preferences in which length doesn't tell what is preferred."""

from collections import defaultdict
from collections.abc import Sequence
from heapq import heapify, heappop, heappush
from random import Random
from typing import NamedTuple

from zoe.core.prompted import RatedResponse

_MOST_BINS = 10
_FEWEST_IN_A_BIN = 40


class LengthLead(NamedTuple):
    """Of the votes on one pair, which stay or go together."""

    difference: int  # between the lengths
    lead: int  # the longer response's wins, less the shorter one's


def surplus_pairs(pairs: Sequence[LengthLead], random: Random) -> set[int]:
    """The places of the fewest that even the wins out. They come from the differences at which one side leads most."""
    total = sum(pair.lead for pair in pairs)
    sign, surplus = (1 if total > 0 else -1), abs(total)
    places = [place for place, pair in enumerate(pairs) if pair.lead]
    random.shuffle(places)
    bins = []
    for number, same in enumerate(_binned(places, [pair.difference for pair in pairs])):
        lead, size = sum(sign * pairs[place].lead for place in same), sum(abs(pairs[place].lead) for place in same)
        leading = [place for place in same if sign * pairs[place].lead > 0]
        random.shuffle(leading)
        bins.append((-lead / size, number, lead, size, leading))
    heapify(bins)
    dropped = set()
    while surplus and bins:
        _, number, lead, size, leading = heappop(bins)
        if not leading:
            continue
        place = leading.pop()
        if (votes := abs(pairs[place].lead)) <= surplus:
            dropped.add(place)
            surplus, lead, size = surplus - votes, lead - votes, size - votes
        heappush(bins, (-lead / max(size, 1), number, lead, size, leading))
    return dropped


def surplus_ratings(ratings: Sequence[RatedResponse], random: Random) -> list[str]:
    """The ids without which good responses have the same share at every length. That share keeps the most."""
    places = list(range(len(ratings)))
    random.shuffle(places)
    bins = []
    for same in _binned(places, [len(rating.response) for rating in ratings]):
        random.shuffle(same)
        good = [place for place in same if ratings[place].is_good]
        bins.append((good, [place for place in same if not ratings[place].is_good]))
    if not all(any(side) for side in zip(*((len(good), len(bad)) for good, bad in bins), strict=True)):
        return []  # with one label, length predicts nothing

    def kept(share: float) -> list[float]:
        return [min(len(good) / share, len(bad) / (1 - share)) for good, bad in bins]

    shares = [len(good) / (len(good) + len(bad)) for good, bad in bins if good and bad] or [0.5]
    share = max(shares, key=lambda share: sum(kept(share)))
    return [
        ratings[place].id
        for (good, bad), size in zip(bins, kept(share), strict=True)
        for place in (*good[round(size * share) :], *bad[round(size * (1 - share)) :])
    ]


def _binned(places: Sequence[int], sizes: Sequence[int]) -> list[list[int]]:
    """Into about equal parts, from the smallest size up. Equal sizes stay together."""
    count = max(2, min(_MOST_BINS, len(places) // _FEWEST_IN_A_BIN))
    bins, bin_of = defaultdict(list), dict[int, int]()
    for rank, place in enumerate(sorted(places, key=sizes.__getitem__)):
        bins[bin_of.setdefault(sizes[place], rank * count // len(places))].append(place)
    return list(bins.values())
