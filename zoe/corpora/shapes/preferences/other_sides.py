"""Columns that speak of a pair's sides, though no role reads them: another vote, the order shown, or reasoning."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from zoe.corpora.files.table import text_of
from zoe.corpora.mapping.clues import Clues, most
from zoe.corpora.mapping.column_names import plain_name, says_when
from zoe.corpora.mapping.rows import MappedTable
from zoe.corpora.mapping.unread import is_long
from zoe.corpora.shapes.preferences.names import RESPONSE_WORDS, TEXT_WORDS, parts_of, twins_among, word_set
from zoe.corpora.shapes.preferences.sides import PairSides
from zoe.corpora.shapes.preferences.texts import plain_text
from zoe.corpora.shapes.preferences.verdicts import TIE, closing_verdict, verdict_in
from zoe.corpora.shapes.preferences.winners import PairWinners

_ORDER_WORDS = word_set(
    "order ordering position positions side slot shown displayed presented swap swapped flip flipped reversed shuffled"
    " permutation"
)
_PLACE_WORDS = word_set("first second left right top a b pos place")
_CHOSEN_WORDS = word_set("chosen rejected preferred winner")
_AROUND_A_PLACE = RESPONSE_WORDS | TEXT_WORDS | _CHOSEN_WORDS | word_set("is was on the original")
_REASONING_WORDS = word_set("reasoning thinking thought thoughts cot calls")


def names_sides(clues: Clues, column: str) -> bool:
    """In words or letters, which need no name of the column to explain them."""
    verdicts = [verdict_in(closing_verdict(text)) for text in clues.texts(column)]
    has_sides = any(found and (found.is_worded or found.side not in (None, TIE)) for found in verdicts)
    return has_sides and most(verdicts, 0.7)


def names_an_order(column: str) -> bool:
    parts = set(parts_of(column))
    telling = parts - _AROUND_A_PLACE
    places = _PLACE_WORDS | {"index", "idx"} if parts & _CHOSEN_WORDS else _PLACE_WORDS
    return bool(parts & _ORDER_WORDS) or (bool(telling) and telling <= places)


def without_twins(columns: Sequence[str]) -> list[str]:
    """Twins, such as `grade_a` and `grade_b`, each describe one response."""
    paired = {name for twins in twins_among(columns) for name in twins[:2]}
    return [name for name in columns if name not in paired]


def recorded_orders(source: MappedTable) -> list[str]:
    """The columns that say in which order the responses were shown. A row's own number is none."""
    clues = Clues(source.table)
    named = [name for name in without_twins(source.free) if names_an_order(name) and not says_when(name)]
    return [name for name in named if 0 < 2 * len(set(clues.texts(name))) <= len(clues.texts(name))]


def unread_sides(source: MappedTable, sides: PairSides, winners: PairWinners | None) -> dict[str, str]:
    """What each holds, by its column."""
    if not all(map(Clues(source.table).cells, source.free)):  # a second voter may have started further down
        source = replace(source, table=replace(source.table, read=source.table.spread_sample.__iter__))
    clues = Clues(source.table)
    read = {*sides.columns, *((*winners.voters, *(winners.names or ())) if winners else ())}
    free = [name for name in source.free if name not in read and clues.cells(name)]
    found = {name: "the order" for name in recorded_orders(source) if name in free}
    rows = [(row.cells, sides.texts(row.cells)[1:]) for row in source.table.sample] if free else []
    outcomes = [winners.outcome(cells, responses) if winners else (0, None) for cells, responses in rows]
    winning = [None if isinstance(outcome, str) or outcome[0] == TIE else outcome[0] for outcome in outcomes]
    single = without_twins(free) if winners else free
    for name in single:
        if names_sides(clues, name):
            said: list[object] = [verdict_in(closing_verdict(text_of(cells.get(name)))) for cells, _ in rows]
        elif winners and winners.is_by_scores and _may_number_sides(clues, name):
            said = [text_of(cells.get(name)) or None for cells, _ in rows]
        else:
            quoted = [(plain_text(cells.get(name)), responses) for cells, responses in rows]
            said = [
                texts.index(text) if text and text in texts and len(set(texts)) > 1 else None for text, texts in quoted
            ]
            if 2 * sum(side is not None for side in said) <= len(clues.cells(name)):
                continue
        seen = {(side, won) for side, won in zip(said, winning, strict=True) if side is not None and won is not None}
        # A copy of the winner, or the loser, says nothing new.
        if len(seen) > len({side for side, _ in seen}) or (not winners and (len(seen) > 1 or names_sides(clues, name))):
            found.setdefault(name, "the verdicts" if winners else "the order")
    return found | dict.fromkeys(_reasoning_of_both(clues, free), "the reasoning")


def _may_number_sides(clues: Clues, column: str) -> bool:
    verdicts = [verdict_in(text) for text in set(clues.texts(column))]
    are_few = 1 < len(verdicts) <= 3 and plain_name(column) != "turn"
    return are_few and all(found and abs(found.number or 0) <= 3 for found in verdicts)


def _reasoning_of_both(clues: Clues, free: Sequence[str]) -> Iterator[str]:
    """It may be the model's own, and so part of its response, or else a judge's."""
    named = [name for name in free if not _REASONING_WORDS.isdisjoint(parts_of(name)) and is_long(clues, name)]
    single = without_twins(named)
    return (name for name in named if name not in single or not _CHOSEN_WORDS.isdisjoint(parts_of(name)))
