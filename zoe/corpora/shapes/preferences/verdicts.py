"""The ways in which people write which response won, and the same verdict with the sides exchanged."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from zoe.corpora.files.table import text_of
from zoe.corpora.shapes.preferences.names import RESPONSE_WORDS, TEXT_WORDS, word_set

FIRST, SECOND, TIE = 0, 1, 2  # also the places in a pair's `votes`

_LONGEST = 60
_WORD = re.compile(r"(?:left|right|tie)(?=vote)|[A-Z]{2,}(?![a-z])|[A-Z]?[a-z]+|[A-Z]|\d+|[^\W\d_]+|[<>=~]")
_NUMBER = re.compile(r"[-+−]?\d+(?:[.,]\d+)?(?:[eE][-+]?\d\d?)?")
_BRACKETED = re.compile(r"\[\[[ABC](?:[<>=]+[AB])?\]\]")
_SIDES = (("a", "b"), ("first", "second"), ("left", "right"), ("one", "two"))
_SIDE_OF = {word: side for words in _SIDES for side, word in enumerate(words)}
_FLAGS = (("true", "false"), ("yes", "no"))
_OPPOSITE = {word: words[1 - side] for words in (*_SIDES, *_FLAGS) for side, word in enumerate(words)}
_TIES = word_set("tie tied ties draw drawn equal equally same both bothbad bothgood neither neutral even similar = ~")
_TIE_PHRASES = (("no", "preference"), ("no", "winner"), ("no", "difference"), ("none",), ("c",), ("t",), ("e",))
_FILLERS = RESPONSE_WORDS | TEXT_WORDS | word_set("system sys the is was i much slightly somewhat strongly clearly far")
_FILLERS |= word_set("significantly strong slight better best wins win won winner prefer prefers preferred choose than")
_FILLERS |= {"vote"}


@dataclass(frozen=True, slots=True)
class Vote:
    """A side, or else a number that only the whole file can explain."""

    side: int | None = None
    number: float | None = None
    is_worded: bool = False  # as "Response 1" is, which can't mean "true"
    is_flag: bool = False  # "true" or "no", which can't be an index


@lru_cache(maxsize=4096)
def verdict_in(text: str) -> Vote | None:
    text = text.strip()
    if len(text) > _LONGEST:
        return None
    if _NUMBER.fullmatch(text):
        return Vote(number=float(text.replace(",", ".").replace("−", "-")))
    words = tuple(word.casefold() for word in _WORD.findall(text))
    if len(words) == 1 and any(words[0] in flags for flags in _FLAGS):
        return Vote(number=1 if words[0] in ("true", "yes") else 0, is_flag=True)
    named = [word for word in words if word in _SIDE_OF or word.isdigit()]
    is_tie = not _TIES.isdisjoint(words) and len(set(named)) != 1 and "not" not in words
    if is_tie or words in _TIE_PHRASES:
        return Vote(TIE)
    is_compared = len(named) == 2 and not {"<", ">", "than"}.isdisjoint(words)
    if not (len(named) == 1 or is_compared) or not set(words) - {*named, "<", ">"} <= _FILLERS:
        return None
    winner = named[-1] if "<" in words else named[0]
    return Vote(number=int(winner), is_worded=True) if winner.isdigit() else Vote(_SIDE_OF[winner])


def closing_verdict(text: str) -> str:
    """The [[A]] with which a judge ends its reasons, or else the whole text."""
    marks = set(_BRACKETED.findall(text)) if "[[" in text else ()
    return min(marks) if len(marks) == 1 else text


@dataclass(frozen=True)
class Numbering:
    """What a table's numbers mean."""

    first: float
    second: float
    is_scale: bool = False  # every number on one side of the middle favours that response

    def side_of(self, number: float) -> int | None:
        middle = (self.first + self.second) / 2
        if self.is_scale or min(self.first, self.second) <= number <= max(self.first, self.second):
            return TIE if number == middle else FIRST if (number < middle) == (self.first < middle) else SECOND
        return TIE if number in (-1, 0, max(self.first, self.second) + 1) else None

    def mirrored(self, number: float) -> float:
        if self.side_of(number) not in (FIRST, SECOND):
            return number
        return round(self.first + self.second - number, 15)


def mirrored_verdict(cell: Any, numbering: Numbering | None) -> Any:
    """With its own spelling and type. The cell itself where it is a tie or no verdict."""
    text = text_of(cell)
    verdict = verdict_in(text)
    if verdict is None or verdict.side == TIE or (verdict.number is not None and numbering is None):
        return cell
    if isinstance(cell, bool):
        return not cell
    if verdict.number is not None and numbering and not (verdict.is_worded or verdict.is_flag):
        number = numbering.mirrored(verdict.number)
        if isinstance(cell, str):
            return _NUMBER.sub(lambda old: _spelt_like(old[0], number), cell)
        return int(number) if isinstance(cell, int) and number.is_integer() else number + 0.0

    def opposite(word: re.Match[str]) -> str:
        if word[0].isdigit() and numbering:
            return str(int(numbering.mirrored(int(word[0]))))
        return cased_like(word[0], _OPPOSITE.get(word[0].casefold(), word[0]))

    return _WORD.sub(opposite, text)


def cased_like(old: str, new: str) -> str:
    if old.casefold() == new.casefold():
        return old
    return new.upper() if old.isupper() else new.capitalize() if old[0].isupper() else new


def _spelt_like(old: str, number: float) -> str:
    digits, notation, _ = re.split("([eEf])", f"{old}f", maxsplit=1)
    decimals = len(re.split("[.,]", f"{digits}.")[1])
    spelt = f"{number + 0.0:.{decimals}{notation}}"
    return spelt.replace(".", ",") if "," in old else spelt
