"""The mark that says whether a chat's last response is good, as KTO's files have it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

from zoe.corpora.files.table import text_of
from zoe.corpora.mapping.clues import Clues, ColumnRole, Groups, most
from zoe.corpora.mapping.column_names import plain_name
from zoe.corpora.mapping.speakers import without_zero_fraction

# With what Excel writes for true and false in German, French, Spanish, Portuguese, Italian and Dutch.
_TRUE = "true 1 +1 yes y wahr vrai verdadero verdadeiro vero waar"
_FALSE = "false 0 no n falsch faux falso onwaar"
_GOOD = "good desirable up thumbsup like liked 👍 chosen accepted preferred helpful"
_BAD = "bad undesirable down thumbsdown dislike disliked 👎 rejected dispreferred unhelpful"
_JUDGEMENTS = dict.fromkeys(_GOOD.split(), True) | dict.fromkeys(_BAD.split(), False)
_MARKS = dict.fromkeys(_TRUE.split(), True) | dict.fromkeys(_FALSE.split(), False) | _JUDGEMENTS
# These may be a cell's text too, so they must not mark a row as the header, as a role's names do.
_OTHER_NAMES = (
    *("good", "desirable", "liked", "helpful", "ishelpful", "chosen", "ischosen", "accepted", "preferred"),
    *("vote", "feedback", "userfeedback", "rating", "quality"),
)


def is_good(cell: Any) -> bool | None:
    text = without_zero_fraction(text_of(cell).strip())
    return False if text == "-1" else _MARKS.get(plain_name(text))


def are_marks(counts: Mapping[str, int]) -> bool:
    """From how often a column has each text. A few may be mistyped, but a third value is a scale or a class."""
    if {"0", "-1"} <= counts.keys():
        return False
    return sum(count for text, count in counts.items() if is_good(text) is not None) > 0.97 * sum(counts.values())


def _holds_marks(clues: Clues, column: str) -> bool:
    """The first rows may have none yet."""
    texts = clues.texts(column) or [text_of(row.cells.get(column)).strip() for row in clues.table.spread_sample]
    return are_marks(Counter(filter(None, texts)))


def holds_judgements(clues: Clues, column: str) -> bool:
    """Words such as good and bad. True and false may say anything of a row."""
    return most([plain_name(text[:20]) in _JUDGEMENTS for text in clues.texts(column)], 0.97)


def _choose(clues: Clues, named: Groups, free: Sequence[str]) -> list[str]:
    """The likeliest, and any others that contradict it, so that the person is asked."""
    fields = {name: plain_name(name).rpartition(".")[2] for name in clues.without_controls(free)}
    called = (name for name, field in fields.items() if field in (*_OTHER_NAMES, *set().union(*RATING.ranked)))
    found = [*chain.from_iterable(named), *(name for name in called if _holds_marks(clues, name))]
    if not found:
        return []
    others = dict.fromkeys([*found, *(name for name in fields if holds_judgements(clues, name))])
    return [found[0], *(name for name in others if _disagree(clues, found[0], name))]


def _disagree(clues: Clues, first: str, second: str) -> bool:
    """Also where only the second has a mark, which would be lost."""
    marks = ((is_good(row.cells.get(first)), is_good(row.cells.get(second))) for row in clues.table.spread_sample)
    return any(other not in (None, mark) for mark, other in marks)


RATING = ColumnRole("kto_tag kto_label | label | thumbs thumbs_up thumb is_good is_desirable", _holds_marks, _choose)
