"""Which fields of a row belong to the order of its responses, and so must change with it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from enum import Enum, auto
from typing import Any

from zoe.corpora.files.table import text_of
from zoe.corpora.mapping.rows import as_value
from zoe.corpora.shapes.preferences.agreement import goes_with, marks_agree, telling, words_in
from zoe.corpora.shapes.preferences.names import (
    COMMENT_WORDS,
    RESPONSE_WORDS,
    TEXT_WORDS,
    VERDICT_WORDS,
    VOTER_WORDS,
    Twins,
    parts_of,
    singular,
    twins_among,
    word_set,
)
from zoe.corpora.shapes.preferences.numbering import FROM_0, FROM_1
from zoe.corpora.shapes.preferences.verdicts import FIRST, SECOND, Numbering, verdict_in
from zoe.corpora.shapes.preferences.winners import VOTE_KEYS, PairWinners, are_counts

_OF_A_RESPONSE = RESPONSE_WORDS | word_set("model score rating reward length len token generator policy system rank")
_OF_THE_PAIR = VOTER_WORDS | word_set("prompt question instruction input turn round criterion reference context tag")
_VERDICTS = singular(VERDICT_WORDS) | word_set("loser safer worse win won choice chosen rejected selected")
_AROUND_A_VERDICT = RESPONSE_WORDS | TEXT_WORDS | VOTER_WORDS | word_set("id idx index overall final majority strength")
_HINTS = _VERDICTS | word_set("label prediction pred decision judgment judgement result outcome gold")
_ORDER_WORDS = word_set("order position swap swapped flip flipped a b first second left right")
_LETTERED = word_set("group batch set variant version arm condition cohort team grade tier level class category form")
_DIFFERENCES = word_set("diff difference delta margin gap")
_LONGEST_READ = 1000
_SIGNED = Numbering(-1, 1, is_scale=True)


class Dependence(Enum):
    VERDICT = auto()  # it names a side, and then the other
    SIDE_LIST = auto()  # an item for each response
    MARKED = auto()  # a text in which a lone A, B, 1 or 2 names a side
    UNCLEAR = auto()  # it may belong to the order, in a way that can't be told
    NOTHING = auto()


class Followers:
    """Judged by a sample of rows. A field's name has those of the objects above it, with dots between."""

    def __init__(self, items: Iterable[tuple[Any, int | None]], winners: PairWinners, *, is_listed: bool) -> None:
        """Each row's item comes with its winner, where one response won."""
        self._winners, self._is_listed = winners, is_listed
        self._values: dict[str, list[Any]] = defaultdict(list)
        self._keys: dict[str, dict[str, None]] = defaultdict(dict)
        self._decided: dict[str, list[tuple[str, int]]] = defaultdict(list)
        self.telling_words: dict[str, set[str]] = {}  # of texts that may point at a side in some other way
        for item, winner in items:
            self._collect(item, "", winner)

    def _collect(self, value: Any, name: str, winner: int | None) -> None:
        value = as_value(value)
        if isinstance(value, dict):
            self._keys[name] |= dict.fromkeys(map(str, value))
            for key, inner in value.items():
                self._collect(inner, field_name(name, key), winner)
        elif isinstance(value, list) and any(isinstance(item, dict) for item in value):
            for item in value:
                self._collect(item, name, winner)
        elif text_of(value).strip():
            self._values[name].append(value)
            if winner is not None:
                parts = value if isinstance(value, list) else [value]
                self._decided[name] += [(text_of(part)[:_LONGEST_READ], winner) for part in parts]

    def twins_in(self, above: str, keys: Iterable[str]) -> list[Twins]:
        """Also those of which this object has only one."""
        return [twins for twins in twins_among([*self._keys[above], *keys]) if self._are_sides(twins)]

    def _are_sides(self, twins: Twins) -> bool:
        stem = singular(twins.stem)
        if not stem.isdisjoint(_OF_A_RESPONSE):
            return twins.third is None or self._winners.has_third
        is_voter = twins.marks[0].isdigit() and not stem.isdisjoint(_HINTS)
        if is_voter or not stem.isdisjoint(_OF_THE_PAIR) or (twins.third and not self._winners.has_third):
            return False
        return twins.marks in (self._winners.marks, ("a", "b")) or not stem.isdisjoint(COMMENT_WORDS)

    def following(self, name: str, value: Any) -> tuple[Dependence, Numbering | None]:
        """`value` stands in for the sample where that lacks the field."""
        values = self._values.get(name) or [value]
        *above, last = name.split(".")
        words = [word for part in parts_of(last) for word in singular([part]) if not word.isdigit()]
        if all(isinstance(found, list) and len(found) == 2 for found in values) and _VERDICTS.isdisjoint(words):
            is_known = self._is_listed or not _OF_A_RESPONSE.isdisjoint(words) or words[-1:] == ["ranking"]
            return Dependence.SIDE_LIST if is_known else Dependence.UNCLEAR, None
        if not _VERDICTS.isdisjoint(words) and are_counts(name, values):
            return Dependence.SIDE_LIST, None
        if last in VOTE_KEYS and above and not _VERDICTS.isdisjoint(singular(parts_of(above[-1]))):
            words = ["vote"]
        votes = [vote for found in values for vote in (found if isinstance(found, list) else [found])]
        by_name = self._as_verdicts(words, [text_of(vote) for vote in votes if text_of(vote).strip()])
        if by_name[0] is Dependence.VERDICT or not self._decided[name]:
            return by_name
        if by_name[0] is Dependence.UNCLEAR and not _ORDER_WORDS.isdisjoint(words):
            return by_name
        return self._by_content(name, words) or by_name

    def _by_content(self, name: str, words: Sequence[str]) -> tuple[Dependence, Numbering | None] | None:
        texts, winners = [text for text, _ in self._decided[name]], [winner for _, winner in self._decided[name]]
        verdicts = [(verdict, winner) for text, winner in self._decided[name] if (verdict := verdict_in(text))]
        if len(verdicts) <= 0.9 * len(texts):
            self.telling_words[name] = telling([words_in(text) for text in texts], winners)
            return (Dependence.MARKED, None) if marks_agree(texts, winners) else None
        sides = [(vote.side, winner) for vote, winner in verdicts if vote.side in (FIRST, SECOND)]
        numbers = [(vote.number, winner) for vote, winner in verdicts if vote.number is not None]
        if sides and not numbers:
            is_graded = "C" in texts or not _LETTERED.isdisjoint(words) or len({side for side, _ in sides}) < 2
            return (Dependence.VERDICT, FROM_1) if _agree(sides) or not is_graded else None
        counted = [(number, winner) for number, winner in numbers if number in (1, 2)]
        are_places = {number for number, _ in numbers} <= {-1, 0, 1, 1.5, 2, 3} and len(counted) > 0.8 * len(numbers)
        if are_places and _agree(counted):
            return Dependence.VERDICT, FROM_1
        return (Dependence.UNCLEAR, None) if _agree(numbers) else None

    def _as_verdicts(self, words: Sequence[str], texts: Sequence[str]) -> tuple[Dependence, Numbering | None]:
        verdicts = [verdict for verdict in map(verdict_in, texts) if verdict]
        numbers = {verdict.number for verdict in verdicts if verdict.number is not None}
        has_sides = any(verdict.side in (FIRST, SECOND) for verdict in verdicts)
        if not _DIFFERENCES.isdisjoint(words) and min(numbers, default=0) < 0:
            return Dependence.UNCLEAR, None
        if 2 * len(verdicts) <= len(texts) or not (numbers or has_sides):
            is_about_order = not _ORDER_WORDS.isdisjoint(words) and COMMENT_WORDS.isdisjoint(words)
            return Dependence.UNCLEAR if is_about_order else Dependence.NOTHING, None
        if not numbers or all(verdict.is_worded for verdict in verdicts if verdict.number is not None):
            is_named = not _HINTS.isdisjoint(words) or not VOTER_WORDS.isdisjoint(words) or "first" in words
            names_a_response = any(not RESPONSE_WORDS.isdisjoint(parts_of(text)) for text in texts)
            numbering = FROM_0 if self._winners.marks == ("0", "1") or 0 in numbers else FROM_1
            return (Dependence.VERDICT, numbering) if is_named or names_a_response else (Dependence.UNCLEAR, None)
        if known := self._numbering(words, numbers):
            return Dependence.VERDICT, known
        is_hinted = (not _HINTS.isdisjoint(words) and len(numbers) < 10) or not _ORDER_WORDS.isdisjoint(words)
        return Dependence.UNCLEAR if is_hinted and "strength" not in words else Dependence.NOTHING, None

    def _numbering(self, words: Sequence[str], numbers: set[float]) -> Numbering | None:
        """Only its middle matters here, and not which way it runs."""
        telling = [word for word in words if word not in _AROUND_A_VERDICT]
        if not telling or telling[-1] not in _VERDICTS or ("strength" in words and min(numbers) >= 0):
            return None
        if numbers <= {0, 1} and not set(telling) <= _VERDICTS:  # such as longer_wins
            return None
        if numbers <= self._winners.numbers or (self._winners.numbering == _SIGNED and min(numbers) < 0):
            return self._winners.numbering
        if min(numbers) < -1:
            return _SIGNED
        return FROM_0 if numbers == {0, 1} else FROM_1 if numbers == {1, 2} else None


def _agree(decided: Sequence[tuple[Any, int]]) -> bool:
    return goes_with([number for number, _ in decided], [winner for _, winner in decided])


def field_name(above: str, key: Any) -> str:
    return f"{above}.{key}" if above else str(key)
