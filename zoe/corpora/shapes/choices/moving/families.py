"""Fields whose names differ only in an option's letter or number, wherever it stands in them."""

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import takewhile
from string import ascii_lowercase
from typing import NamedTuple

from zoe.corpora.mapping.column_names import plain_name

_MARK = re.compile(r"\d+|[a-z]")
_NUMBERS = tuple(map(str, range(27)))


class FieldFamily(NamedTuple):
    stem: str  # the name without its letter or number
    names: list[str]
    is_lettered: bool


def families_among(names: Iterable[str]) -> list[FieldFamily]:
    """Two or more that count up from A, 0 or 1. The largest come first."""
    by_rest: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for name in names:
        lower = name.lower()
        for mark in _MARK.finditer(lower):
            by_rest[lower[: mark.start()], lower[mark.end() :]][mark[0].lstrip("0") or "0"] = name
    families = []
    for (before, after), named in by_rest.items():
        marks = ascii_lowercase if "a" in named else _NUMBERS if "0" in named else _NUMBERS[1:]
        members = [named[mark] for mark in takewhile(named.__contains__, marks)]
        if len(members) > 1:
            families.append(FieldFamily(plain_name(before + after), members, "a" in named))
    return sorted(families, key=lambda family: -len(family.names))
