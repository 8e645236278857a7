"""Fields that go with the winner across a file, and so may point at a side, whatever their name or language."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from statistics import StatisticsError, correlation

from zoe.corpora.shapes.preferences.mentions import without_mentions
from zoe.corpora.shapes.preferences.verdicts import FIRST, SECOND

# Also "R2" and "回答B", but not "1.5", "12" or "B2B".
_LONE_MARK = re.compile(r"(?<![A-Za-zÀ-ɏ\d])[ABb](?![A-Za-zÀ-ɏ\d])|(?<!\d)(?<!\d[.,])[12](?![.,]?\d|[A-Za-z])")
_WORD = re.compile(r"[\u3040-\u9fff]|\w+|[^\w\s]")
_SIDE_OF = {"A": FIRST, "1": FIRST, "B": SECOND, "b": SECOND, "2": SECOND}
_LEAST_CORRELATION = 0.3
_CLEAR = 4  # standard errors, since every word of every field is tried


def marks_in(text: str) -> set[str]:
    """Without those of "Response A" and the like, which are followed anyway."""
    return set(_LONE_MARK.findall(without_mentions(text)))


def words_in(text: str) -> set[str]:
    return set(_WORD.findall(without_mentions(text).casefold()))


def goes_with(numbers: Sequence[float], winners: Sequence[int]) -> bool:
    """Or against them, as a loser does."""
    try:
        found = abs(correlation(numbers, winners))
    except StatisticsError:  # nothing varies
        return False
    return found >= max(_LEAST_CORRELATION, min(_CLEAR / len(winners) ** 0.5, 0.99)) and len(winners) >= 10


def telling(features: Sequence[Collection[str]], winners: Sequence[int]) -> set[str]:
    """Those whose presence in a row goes with its winner."""
    counts = Counter(feature for found in features for feature in found)
    common = (feature for feature, count in counts.most_common(200) if count > 2)
    return {feature for feature in common if goes_with([feature in found for found in features], winners)}


def marks_agree(texts: Sequence[str], winners: Sequence[int]) -> bool:
    """A few notes are too few for a correlation, and count where all of them name the winner."""
    marks = [marks_in(text) for text in texts]
    sides = [({_SIDE_OF[mark] for mark in found}, winner) for found, winner in zip(marks, winners, strict=True)]
    naming = [(named, winner) for named, winner in sides if len(named) == 1]
    is_varied = len(naming) > 3 and len({winner for _, winner in naming}) > 1
    if naming and all(winner in named for named, winner in naming) and (is_varied or {"B"} in marks):
        return True
    # Where a note names both, the winner mostly has the same place in it.
    leading = [_LONE_MARK.findall(without_mentions(text))[:1] for text in texts]
    return bool(telling(marks, winners) or telling(leading, winners))
