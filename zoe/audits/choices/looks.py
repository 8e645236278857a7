"""How an option looks, apart from its words. The names stand in angle brackets, which no word has.

A right option that was copied from a source often differs in these from wrong ones that were written.
"""

import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np

from zoe.audits.choices.ranks import ranks_of
from zoe.core.prompted import ChoiceQuestion
from zoe.stats.bootstrap import Mask

_NUMBER_RANKS = ("largest", "smallest", "second-largest", "second-smallest")
_NO_LETTER = re.compile(r"[^a-zA-Z ]")
_ONE_NUMBER = re.compile(r"\D*?(-?(?:\d[\d,.]*|\.\d+))(?:/(\d+))?\D*")
_THOUSANDS = re.compile(r",(?=\d{3}(?!\d))")
_LONGEST_WITH_A_NUMBER = 80
_SIDES = ("<white space at the start>", "<white space at the end>")
_NEARLY_ALWAYS = 0.98


def shapes_of(option: str, most: int) -> list[str]:
    """Of its first `most` characters, and its last. A mark at an end differs from the same mark inside."""
    first, last = option[:1], option[-1:]
    shapes = ["<a capital first letter>"] if first.isupper() else []
    if first and not first.isalnum():
        shapes.append(f"<'{first}' at the start>")
        option = option[1:]
    if last and not last.isalnum():
        shapes.append(f"<'{last}' at the end>")
        option = option[:-1]
    option, rest = option[:most], option[1:most]
    shapes += map(_kind_of, dict.fromkeys(_NO_LETTER.findall(option)))
    if rest != rest.lower():
        shapes.append("<only capitals>" if option.isupper() else "<a capital after the first letter>")
    if " " in option:
        shapes += ["<a space>", "<a double space>"] if "  " in option else ["<a space>"]
    return shapes


@lru_cache(maxsize=8192)
def _kind_of(character: str) -> str:
    if character.isdecimal():
        return "<a digit>"
    if unicodedata.category(character)[0] in "LM":
        return "<a letter other than A to Z>"
    return f"<'{character}' inside>" if character.isprintable() else f"<the character U+{ord(character):04X}>"


def number_ranks(records: Sequence[ChoiceQuestion]) -> dict[str, Mask]:
    """For each option. Only where each of its question's options holds one number."""
    values = np.array([number for record in records for number in _numbers_in(record.options)])
    ranks = ranks_of(values, np.array([len(record.options) for record in records]))
    return {f"<the {name} number>": rank for name, rank in zip(_NUMBER_RANKS, ranks, strict=True)}


def _numbers_in(options: Sequence[str]) -> list[float]:
    numbers = []
    for option in options:
        if math.isnan(number := _number_in(option)):
            return [math.nan] * len(options)
        numbers.append(number)
    return numbers


def _number_in(option: str) -> float:
    found = len(option) <= _LONGEST_WITH_A_NUMBER and _ONE_NUMBER.fullmatch(option.replace("\N{MINUS SIGN}", "-"))
    if not found:
        return math.nan
    try:
        return float(_THOUSANDS.sub("", found[1].rstrip(",.")).replace(",", ".")) / int(found[2] or 1)
    except (ValueError, ZeroDivisionError):
        return math.nan


def paddings(records: Sequence[ChoiceQuestion]) -> dict[str, Mask]:
    """For each option. What nearly every question has at one position is the file's layout, and marks no option."""
    if not any(record.padded for record in records):
        return {}
    places = np.array([place for record in records for place in range(len(record.options))])
    has_space = np.array([sides for record in records for sides in _padded_sides(record)])
    found = {}
    for name, is_padded in zip(_SIDES, has_space.T, strict=True):
        is_layout = np.bincount(places, is_padded) >= _NEARLY_ALWAYS * np.bincount(places)
        found[name] = is_padded & ~is_layout[places]
    return found


def _padded_sides(record: ChoiceQuestion) -> Iterator[tuple[bool, bool]]:
    as_saved = {text.strip(): text for text in record.padded}
    for option in record.options:
        text = as_saved.get(option, option)
        yield text[:1].isspace(), text[-1:].isspace()
