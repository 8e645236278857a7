"""What the numbers in a column of winners mean. A wrong guess would flip every verdict, so doubt is a question."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from zoe.corpora.shapes.preferences.names import parts_of, word_set
from zoe.corpora.shapes.preferences.verdicts import FIRST, SECOND, TIE, Numbering, Vote

FROM_0, FROM_1, ONE_IS_FIRST = Numbering(0, 1), Numbering(1, 2), Numbering(1, 0)
# To give the winner's column one of these roles says what its numbers mean.
STATING_ROLES = ("winner_from_0", "winner_from_1", "a_wins", "b_wins")
# And these, where a winner such as A may be a place or a system's name.
BY_PLACE, BY_NAME = "winner_by_place", "winner_by_name"
MEANING_ROLES = (*STATING_ROLES, BY_PLACE, BY_NAME)

_INDEX_WORDS = word_set("index idx id")
_SIGNED_NAMES = (("preference", "strength"), ("overall", "preference"))  # HelpSteer's, where negative is the first
_FEWEST_AGREEING, _AGREEMENT = 10, 0.95


@dataclass(frozen=True)
class NumberClues:
    column: str
    responses: tuple[str, str]  # their names
    marks: tuple[str, str] | None  # by which those names differ
    is_listed: bool  # the responses are the items of one list
    stated: str | None  # the role that the person gave the column
    scored: Sequence[tuple[float, int]] = ()  # some rows' numbers, each with the side whose score is higher


def numbering_of(verdicts: Mapping[Vote, int], clues: NumberClues) -> Numbering | None:
    """From how often each verdict was given. None where they could mean either response."""
    numbers = {verdict.number for verdict in verdicts if verdict.number is not None}
    if clues.stated:
        return _as_stated(numbers, clues.stated)
    return _by_name(numbers, clues) or _by_scores(numbers, clues) or _by_range(numbers, verdicts, clues)


def _as_stated(numbers: Collection[float], role: str) -> Numbering:
    if role in ("winner_from_0", "winner_from_1"):
        return FROM_0 if role == "winner_from_0" else FROM_1
    return _scale(numbers, high_side=FIRST if role == "a_wins" else SECOND)


def _scale(numbers: Collection[float], *, high_side: int) -> Numbering:
    low, high = min(numbers, default=0), max(numbers, default=1)
    if low < 0:
        low, high = -1, 1
    elif high <= 1:
        low, high = 0, 1
    return Numbering(high, low, is_scale=True) if high_side == FIRST else Numbering(low, high, is_scale=True)


def _by_name(numbers: Collection[float], clues: NumberClues) -> Numbering | None:
    parts = parts_of(clues.column)
    if parts[-2:] in _SIGNED_NAMES and clues.marks == ("1", "2") and all(abs(number) <= 3 for number in numbers):
        return Numbering(-1, 1, is_scale=True)
    if not all(0 <= number <= 1 for number in numbers):
        return None
    if parts == ("labels",) and parts_of(clues.responses[0]) == ("human", "ref", "a"):  # SHP
        return ONE_IS_FIRST
    first, second = clues.marks or ("a", "b")
    named = [part for part in parts if part in (first, second, "first", "second")]
    if len(named) == 1 and not {"win", "wins", "won", "winner", "better", "preferred", "prefer"}.isdisjoint(parts):
        is_counted = named[0].isdigit() and parts[-1] == named[0]  # winner_1 may be the first voter's
        return None if is_counted else ONE_IS_FIRST if named[0] in (first, "first") else FROM_0
    return None


def _by_scores(numbers: Collection[float], clues: NumberClues) -> Numbering | None:
    if len(clues.scored) < _FEWEST_AGREEING or len({side for _, side in clues.scored}) < 2:
        return None
    scales = (_scale(numbers, high_side=side) for side in (FIRST, SECOND))
    for numbering in (FROM_0, FROM_1, ONE_IS_FIRST, *scales):
        agreeing = sum(numbering.side_of(number) == side for number, side in clues.scored)
        if agreeing >= _AGREEMENT * len(clues.scored) and None not in map(numbering.side_of, numbers):
            return numbering
    return None


def _by_range(numbers: Collection[float], verdicts: Mapping[Vote, int], clues: NumberClues) -> Numbering | None:
    if any(verdict.is_flag for verdict in verdicts):
        return None
    is_from_1, is_from_0 = (all(low <= number <= low + 1 for number in numbers) for low in (1, 0))
    if clues.marks == ("0", "1") and set(numbers) <= {-1, 0, 0.5, 1} and (-1 not in numbers or _is_index(clues)):
        return FROM_0
    if is_from_1 and (max(numbers) > 1 or clues.marks == ("1", "2")) and clues.marks != ("0", "1"):
        return FROM_1
    given = {number: sum(verdicts[found] for found in verdicts if found.number == number) for number in (1, 2)}
    others = {verdict: count for verdict, count in verdicts.items() if verdict.number not in (None, 1, 1.5, 2)}
    if clues.marks == ("1", "2") and len(others) == 1 and sum(others.values()) < min(given.values()):
        return FROM_1  # with a tie or a slip. A 0 that is as common as the others may be the first response.
    if set(numbers) == {-1, 1, 2}:
        return FROM_1
    are_worded = all(verdict.is_worded for verdict in verdicts if verdict.number is not None)
    if is_from_0 and 0 in numbers and clues.marks != ("1", "2") and (_is_index(clues) or are_worded):
        return FROM_0
    return None


def _is_index(clues: NumberClues) -> bool:
    return clues.is_listed or not _INDEX_WORDS.isdisjoint(parts_of(clues.column))


def meaning(numbering: Numbering, numbers: Collection[float], clues: NumberClues) -> str:
    """For a note."""
    first, second = clues.responses
    if numbering.is_scale and len(numbers) > 3:
        low, high = (first, second) if numbering.first < numbering.second else (second, first)
        middle = (numbering.first + numbering.second) / 2
        return f"In '{clues.column}', a number under {middle:g} is read as a win of {low}, and one over it of {high}."
    ties = " and ".join(f"{number:g}" for number in sorted(numbers) if numbering.side_of(number) == TIE)
    wins = f"{numbering.first:g} is read as a win of {first}, and {numbering.second:g} of {second}"
    return f"In '{clues.column}', {wins}." + (f" A tie is {ties}." if ties else "")


def question(table: str, numbers: Collection[float], clues: NumberClues) -> str:
    listed = ", ".join(f"{number:g}" for number in sorted(numbers)[:8]) + (", …" if len(numbers) > 8 else "")
    first, second = clues.responses
    column = clues.column
    return (
        f"In {table}, '{column}' has {listed}, which could mean either response. "
        f"If 0 is {first} and 1 is {second}, give --column winner_from_0={column}. "
        f"If they are 1 and 2, give --column winner_from_1={column}. "
        f"If true or a high number means that {first} won, give --column a_wins={column}. "
        f"If it means that {second} won, give --column b_wins={column} instead."
    )
