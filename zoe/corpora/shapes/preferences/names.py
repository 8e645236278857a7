"""What the names of columns say about the two sides of a pair."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

_PART = re.compile(r"[A-Z]{2,}(?![a-z])|[A-Z]?[a-z]+|[A-Z]|\d+|[^\W\d_]+")
# What stands for the first side, the second, and a third that would make them no pair.
_MARKS = (
    ("a", "b", "c"),
    ("0", "1", "2"),
    ("1", "2", "3"),
    ("first", "second", "third"),
    ("one", "two", "three"),
    ("left", "right", "middle"),
)


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


RESPONSE_WORDS = word_set("response resp output completion conversation generation reply summary ref assistant")
# Questions with options and pairs of sentences have these too.
TEXT_WORDS = word_set("answer text content value message messages model option candidate translation human ai llm")
VERDICT_WORDS = word_set("winner winners winning preference preferences preferred pref better best vote votes verdict")
VOTER_WORDS = word_set("annotator judge voter rater worker labeler labeller reviewer")
LOSER_WORDS = word_set("loser losing lost worse worst weaker inferior rejected dispreferred unpreferred nonpreferred")
SYSTEM_WORDS = word_set("model system sys generator policy name id source variant")
# A judge's own words about the responses.
COMMENT_WORDS = word_set(
    "rationale reason reasoning reasons explanation justification feedback critique statement elaboration comment"
    " comments analysis evaluation judgment judgement note notes review thinking"
)


@lru_cache(maxsize=4096)
def parts_of(name: str) -> tuple[str, ...]:
    """`response_a`, `Response A` and `responseA` have the same ones."""
    return tuple(part.casefold() for part in _PART.findall(name))


class Twins(NamedTuple):
    """Two names that differ only in the side that they name."""

    first: str
    second: str
    marks: tuple[str, str]
    stem: tuple[str, ...]  # the other parts, without those of the objects that hold both
    third: str | None


def twins_among(names: Iterable[str]) -> list[Twins]:
    by_parts = {parts_of(name): name for name in names}
    return [twins for name in by_parts.values() for twins in _led_by(name, by_parts)]


def _led_by(name: str, by_parts: dict[tuple[str, ...], str]) -> Iterator[Twins]:
    parts = parts_of(name)
    for place, part in enumerate(parts):
        before, after = parts[:place], parts[place + 1 :]
        for first, second, third in _MARKS:
            if part != first or (*before, second, *after) not in by_parts:
                continue
            if first == "1" and (*before, "0", *after) in by_parts:
                continue
            stem = (*before[_holders(name, place) :], *after)
            yield Twins(
                name, by_parts[(*before, second, *after)], (first, second), stem, by_parts.get((*before, third, *after))
            )


def _holders(name: str, place: int) -> int:
    """How many parts name the objects above the field with a mark at that place. In `responses.a`, none do."""
    done, above = 0, 0
    for field in name.split("."):
        size = len(parts_of(field))
        if place < done + size:
            return done if size > 1 else above
        done, above = done + size, done
    return 0


def singular(parts: Iterable[str]) -> set[str]:
    return {re.sub("ies$", "y", part).removesuffix("s") or part for part in parts}
