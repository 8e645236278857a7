"""The numbers that are given to each response: scores, ranks, counts and ticks."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from zoe.corpora.files.table import text_of
from zoe.corpora.mapping.rows import as_number, as_value
from zoe.corpora.shapes.preferences.names import parts_of, singular, word_set
from zoe.corpora.shapes.preferences.verdicts import FIRST, SECOND, TIE, verdict_in

RANK_WORDS = word_set("rank ranking")

_FRACTION = re.compile(r"(\d+(?:\.\d+)?) ?(?:/|of|out of) ?([1-9]\d*)")
_TICKS = word_set("x y ✓ ✔ ✔️ ☑ ✅")
_FLAG_KEYS = ("preferred", "is_preferred", "chosen", "is_chosen", "selected")
_ITEM_KEYS = (*_FLAG_KEYS, "rank", "overall_score", "score", "rating", "reward")


def score_in(cell: Any) -> float | None:
    text = text_of(cell).strip()
    verdict = verdict_in(text)
    if verdict and not verdict.is_worded and verdict.number is not None:
        return verdict.number
    if fraction := _FRACTION.fullmatch(text):
        return float(fraction[1]) / float(fraction[2])
    return 1 if text.casefold() in _TICKS else as_number(cell)


def score_key(cells: Sequence[Any]) -> str | None:
    """Where a list's responses are objects, each with its own score or flag."""
    lists = [value for value in map(as_value, cells) if isinstance(value, list)]
    items = [item for value in lists for item in value if isinstance(item, dict)]
    return next((key for key in _ITEM_KEYS if 2 * sum(key in item for item in items) > len(items)), None)


class PairScores:
    """Two columns, or one that lists two scores or two scored responses."""

    def __init__(self, columns: Sequence[str], first_cells: Sequence[Any]) -> None:
        self._columns, self._key = columns, score_key(first_cells)
        self._names = [self._key] if self._key else columns
        self._are_ranks = any(RANK_WORDS & singular(parts_of(name)[-3:]) for name in self._names)

    def side(self, cells: Mapping[str, Any]) -> int | None:
        listed = [cells.get(name) for name in self._columns]
        scores = as_value(listed[0]) if len(listed) == 1 else listed
        if not isinstance(scores, list) or len(scores) != 2:
            return None
        first, second = (score_in(score.get(self._key) if isinstance(score, dict) else score) for score in scores)
        if first is None or second is None:
            return None
        return TIE if first == second else FIRST if (first > second) != self._are_ranks else SECOND

    def note(self) -> str:
        best, names = "lower" if self._are_ranks else "higher", " and ".join(map(repr, self._names))
        return f"The response with the {best} number in {names} is read as the winner."
