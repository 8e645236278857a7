"""Subsets of preferences in which length doesn't tell what is preferred."""

import math
from collections import defaultdict
from collections.abc import Sequence
from heapq import heappop, heappush
from random import Random
from typing import NamedTuple

from zoe.core.prompted import RatedResponse

_MOST_BINS = 10
_FEWEST_IN_A_BIN = 40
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
    """The ids without which good responses have the same share at every length. That share keeps the most."""
    if len({rating.is_good for rating in ratings}) < 2:  # length then predicts nothing
        return []
    bins = []
    for same in _binned(range(len(ratings)), [len(rating.response) for rating in ratings]):
        random.shuffle(same)
        good = [place for place in same if ratings[place].is_good]
        bins.append((good, [place for place in same if not ratings[place].is_good]))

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
