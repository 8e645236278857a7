"""How one table says who won: by a verdict, a name, a text, several votes or two scores."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from zoe.core.errors import InputError
from zoe.corpora.files.table import text_of
from zoe.corpora.mapping.clues import Clues, most
from zoe.corpora.mapping.rows import MappedTable, as_list, as_number, as_value
from zoe.corpora.shapes.preferences.names import SYSTEM_WORDS, VERDICT_WORDS, VOTER_WORDS, parts_of, twins_among
from zoe.corpora.shapes.preferences.numbering import (
    BY_NAME,
    BY_PLACE,
    STATING_ROLES,
    NumberClues,
    meaning,
    numbering_of,
    question,
)
from zoe.corpora.shapes.preferences.scores import PairScores, score_in
from zoe.corpora.shapes.preferences.sides import Cells, PairSides
from zoe.corpora.shapes.preferences.texts import plain_text, prompt_text
from zoe.corpora.shapes.preferences.verdicts import FIRST, SECOND, TIE, Numbering, Vote, closing_verdict, verdict_in

NO_WINNER, UNKNOWN_WINNER = "no winner", "unknown winner"
VOTE_KEYS = ("winner", "vote", "preference", "choice", "label", "verdict", "preferred", "score", "value")
_NAME_KEYS = ("id", "response_id", "model", "name")

Votes = tuple[int, int, int]
Outcome = tuple[int, Votes | None]  # FIRST, SECOND or TIE


class PairWinners:
    def __init__(self, source: MappedTable, sides: PairSides) -> None:
        self._source, self._sides, columns = source, sides, source.columns
        self._stated = next((role for role in STATING_ROLES if role in columns), None)
        self.column = columns.get(self._stated or "winner") or columns.get("loser")
        self._names_the_loser = self.column == columns.get("loser", "") and self._stated not in ("a_wins", "b_wins")
        self.voters = _with_other_voters(self.column, source) if self.column else []
        self.counts = [columns[role] for role in ("votes_a", "votes_b", "votes_tie") if role in columns]
        self.scores = [columns[role] for role in ("score_a", "score_b") if role in columns]
        self._scores = PairScores(self.scores, Clues(source.table).cells(self.scores[0]) if self.scores else ())
        self.is_by_scores = bool(self.scores) and not (self.column or self.counts)
        twins = twins_among([columns.get("response_a", ""), columns.get("response_b", ""), *source.free])
        named = [found for found in twins if found[:2] == (columns.get("response_a"), columns.get("response_b"))]
        self.marks = named[0].marks if named else None
        self.has_third = bool(named and named[0].third)
        self.class_names = source.table.label_names.get(self.column or "", ())
        cells = Clues(source.table).cells(self.column) if self.column else []
        self.lists_counts = are_counts(self.column or "", [as_value(cell) for cell in cells])
        if most([closing_verdict(text) != text and not verdict_in(text) for text in map(text_of, cells)]):
            self.voters = []  # a judge's reasons, which a repair treats as it does any comment
        self._is_spelt = most([as_value(cell) is not cell for cell in cells], 0.8)
        self.is_text = self._quotes_the_responses()
        self.names = self._name_columns()
        self._name_key = self._key_of_names()
        self.headings = headings_named(cells, [columns.get("response_a", ""), columns.get("response_b", "")])
        # A column for each system shows no order, and nor does Gemini's file for tuning.
        self.has_order = not self.headings and not (self.is_by_scores and columns.get("prompt") == "contents")
        self._seen: Counter[Vote] = Counter()
        self.numbering: Numbering | None = None
        for row in source.table.sample:
            self.outcome(row.cells, sides.texts(row.cells)[1:])
        self.numbering = self._numbering()
        self._seen.clear()

    def outcome(self, cells: Cells, responses: Sequence[str]) -> Outcome | str:
        """Or else the reason why the row has none."""
        outcome = self._as_written(cells, responses)
        if not self._names_the_loser or isinstance(outcome, str):
            return outcome
        side, votes = outcome
        return (side if side == TIE else 1 - side), votes and (votes[1], votes[0], votes[2])

    def _as_written(self, cells: Cells, responses: Sequence[str]) -> Outcome | str:
        counts = [score_in(cells.get(name)) or 0 for name in self.counts] if self.counts else []
        if not self.column:
            return _counted(counts) if counts else self._by_scores(cells)
        cell = as_value(cells.get(self.column)) if self._is_spelt else cells.get(self.column)
        if self.lists_counts:
            return _counted(_counts_in(cell))
        if len(self.voters) > 1:
            return self._voted([cells.get(name) for name in self.voters], cells, responses)
        if isinstance(cell, list) and not self.is_text:
            return self._voted([vote_in(item) for item in cell], cells, responses)
        side = self._side(cell, cells, responses)
        if side is None:
            return UNKNOWN_WINNER if text_of(cell).strip() else NO_WINNER
        return side, _as_votes(counts) if counts else None

    def settle(self) -> bool:
        """After the last row, when all its numbers are known. Says whether the rows were read with their meaning."""
        before, self.numbering = self.numbering, self._numbering()
        if self.numbering is None and self.numbers:
            raise InputError(question(self._source.table.name, self.numbers, self._clues()))
        return before == self.numbering

    def notes(self) -> list[str]:
        if self._names_the_loser:
            return [f"'{self.column}' is read as the loser, and the other response as the winner."]
        if self.numbering and self.numbers:
            return [meaning(self.numbering, self.numbers, self._clues())]
        if self.is_by_scores:
            return [self._scores.note()]
        if self.lists_counts:
            return [f"'{self.column}' is read as the numbers of votes for the first response, the second and a tie."]
        if self.scores and self.column and VERDICT_WORDS.isdisjoint(parts_of(self.column)):
            return [f"'{self.column}' is read as the winner, and not the scores."]
        return []

    @property
    def numbers(self) -> set[float]:
        return {verdict.number for verdict in self._seen if verdict.number is not None}

    def _numbering(self) -> Numbering | None:
        return numbering_of(self._seen, self._clues()) if self.numbers else None

    def _side(self, cell: Any, cells: Cells, responses: Sequence[str]) -> int | None:
        if self.is_text and (side := _among(quoted_text(cell, responses), responses)) is not None:
            return side
        text = self._verdict_text(cell)
        if (self.names or self._name_key) and (side := _among(text.casefold(), self.names_in(cells))) is not None:
            return side
        if self.headings and text in self.headings:
            return self.headings[text]
        verdict = verdict_in(text)
        if verdict is None:
            return _among(quoted_text(cell, responses), responses)
        if verdict.number is None:
            return None if self.has_third and text.strip("[]() ") in ("c", "C") else verdict.side
        if self.is_text or self.names or self._name_key:
            return None
        if self.has_third and verdict.number == (2 if self.marks == ("0", "1") else 3):
            return None
        self._seen[verdict] += 1
        return self.numbering.side_of(verdict.number) if self.numbering else None

    def names_in(self, cells: Cells) -> list[str]:
        return self._listed_names(cells, self._name_key) if self._name_key else _names_in(cells, self.names or ())

    def _listed_names(self, cells: Cells, key: str) -> list[str]:
        items = as_list(cells.get(self._sides.listed or "")) or ()
        return [text_of(item.get(key) if isinstance(item, dict) else None).strip().casefold() for item in items]

    def _key_of_names(self) -> str | None:
        """Such as `id`, where the responses are objects in a list and the winner is one's id, and no index."""
        rows = self._decided_rows() if self._sides.listed else []
        if all(text in ("0", "1") for text, _ in rows):
            return None
        fitting = (key for key in _NAME_KEYS if most([text in self._listed_names(row, key) for text, row in rows], 0.8))
        return next(fitting, None)

    def _decided_rows(self) -> list[tuple[str, Cells]]:
        rows = [(self._verdict_text(row.cells.get(self.column or "")), row.cells) for row in self._source.table.sample]
        return [(text.casefold(), cells) for text, cells in rows if text and verdict_in(text) != Vote(TIE)]

    def _verdict_text(self, cell: Any) -> str:
        is_class = self.class_names and isinstance(cell, int)
        if is_class:
            return self.class_names[cell] if 0 <= cell < len(self.class_names) else ""
        return closing_verdict(text_of(cell).strip())

    def _voted(self, votes: Sequence[Any], cells: Cells, responses: Sequence[str]) -> Outcome | str:
        sides = [self._side(vote, cells, responses) for vote in votes if text_of(vote).strip()]
        return UNKNOWN_WINNER if None in sides else _counted([sides.count(side) for side in (FIRST, SECOND, TIE)])

    def _by_scores(self, cells: Cells) -> Outcome | str:
        side = self._scores.side(cells) if self.scores else None
        return NO_WINNER if side is None else (side, None)

    def _quotes_the_responses(self) -> bool:
        found = []
        for row in self._source.table.sample if self.column and not self.class_names else ():
            cell, responses = row.cells.get(self.column or ""), self._sides.texts(row.cells)[1:]
            if text_of(cell).strip() and verdict_in(text_of(cell)) != Vote(TIE):
                found.append(quoted_text(as_value(cell) if self._is_spelt else cell, responses) in responses)
        return most(found, 0.9)

    def _name_columns(self) -> tuple[str, str] | None:
        """Such as `model_a` and `model_b`, where the winner is one of their cells."""
        rows, columns = self._decided_rows(), self._source.columns
        if self.is_text or self._stated or BY_PLACE in columns:
            return None
        verdicts = {verdict_in(text) for text, _ in rows}
        are_small_numbers = all(found and not found.is_worded and abs(found.number or 0) < 10 for found in verdicts)
        is_lettered = all(found and found.side is not None for found in verdicts)
        may_be_places = self.marks == ("a", "b") if is_lettered else are_small_numbers
        for twins in twins_among(self._source.free):
            names = (twins.first, twins.second)
            if not most([text in _names_in(cells, names) for text, cells in rows], 0.8):
                continue
            if BY_NAME in columns or not may_be_places:
                return names
            are_shuffled = any(first > second for first, second in (_names_in(cells, names) for _, cells in rows))
            if are_shuffled and not SYSTEM_WORDS.isdisjoint(twins.stem):
                raise InputError(
                    f"In {self._source.table.name}, '{self.column}' could mean a response's place, or the name that "
                    f"stands in '{twins.first}' or '{twins.second}'. If it is the place, give --column "
                    f"winner_by_place={self.column}. If it is the name, give --column winner_by_name={self.column} "
                    "instead."
                )
        return None

    def _clues(self) -> NumberClues:
        columns, scored = self._source.columns, []
        for row in self._source.table.sample if self.scores else ():
            verdict, outcome = verdict_in(text_of(row.cells.get(self.column or ""))), self._by_scores(row.cells)
            if verdict and verdict.number is not None and not isinstance(outcome, str) and outcome[0] != TIE:
                scored.append((verdict.number, 1 - outcome[0] if self._names_the_loser else outcome[0]))
        names = ("the first response", "the second")
        if not self._sides.listed:
            names = (f"'{columns['response_a']}'", f"'{columns['response_b']}'")
        return NumberClues(self.column or "", names, self.marks, bool(self._sides.listed), self._stated, scored)


def vote_in(item: Any) -> Any:
    """A vote may be an object, with its voter."""
    return next((item[key] for key in VOTE_KEYS if item.get(key) is not None), "?") if isinstance(item, dict) else item


def quoted_text(cell: Any, responses: Sequence[str]) -> str:
    """Of a winner that is given as a response, or as its whole conversation."""
    if isinstance(cell, list) and cell:
        return plain_text(cell[-1]) if plain_text(cell[-1]) in responses else prompt_text(cell, ())
    return plain_text(cell)


def count_keys(cell: Mapping[Any, Any]) -> dict[int | None, Any]:
    """The keys of an object such as {"a": 3, "b": 1, "tie": 0}, by their sides."""
    verdicts = {key: verdict_in(str(key)) for key in cell}
    return {verdict.side if verdict else None: key for key, verdict in verdicts.items()}


def _counts_in(cell: Any) -> list[float]:
    if isinstance(cell, dict):
        keys = count_keys(cell)
        cell = [cell.get(keys.get(side)) for side in (FIRST, SECOND, TIE)]
    return [as_number(count) or 0 for count in cell] if isinstance(cell, list) and len(cell) in (2, 3) else []


def are_counts(column: str, values: Sequence[Any]) -> bool:
    """[2, 1] may be two votes or three."""
    if values and all(isinstance(value, dict) and count_keys(value).keys() & {FIRST, SECOND} for value in values):
        return True
    if not values or not all(isinstance(value, list) and len(value) in (2, 3) for value in values):
        return False
    if not all(isinstance(count, int | float) and count >= 0 for value in values for count in value):
        return False
    has_one_total = len({sum(value) for value in values}) == 1 and len(set(map(tuple, values))) > 2
    is_named = not {"count", "counts", "tally", "distribution"}.isdisjoint(parts_of(column))
    return is_named or has_one_total or max(map(max, values)) > 3


def _counted(counts: Sequence[float]) -> Outcome | str:
    first, second, ties = (*counts, 0, 0, 0)[:3]
    if not (first or second or ties):
        return NO_WINNER
    is_tie = first == second or ties > max(first, second)
    return (TIE if is_tie else FIRST if first > second else SECOND), _as_votes(counts)


def _as_votes(counts: Sequence[float]) -> Votes | None:
    """None for a single vote, and for probabilities."""
    first, second, ties = (*counts, 0, 0, 0)[:3]
    are_whole = all(count == int(count) for count in counts)
    return (int(first), int(second), int(ties)) if are_whole and first + second + ties > 1 else None


def _names_in(cells: Cells, columns: Sequence[str]) -> list[str]:
    return [text_of(cells.get(name)).strip().casefold() for name in columns]


def headings_named(winners: Sequence[Any], columns: Sequence[str]) -> dict[str, int]:
    """Where each system has its own column, as `gpt4` has `gpt4_response`. The winners' names, with their sides."""
    texts = [text_of(cell).strip() for cell in winners]
    names = [name for name in set(texts) if len(name) < 60 and not verdict_in(name)]
    found = {}
    for name in names:
        fits = [set(parts_of(name)) <= set(parts_of(column)) for column in columns]
        if sum(fits) == 1:
            found[name] = fits.index(True)
    return found if most([text in found for text in texts if verdict_in(text) != Vote(TIE)]) else {}


def _among(text: str, sides: Sequence[str]) -> int | None:
    if not text or text not in sides:
        return None
    return TIE if sides[0] == sides[1] else sides.index(text)


def _with_other_voters(column: str, source: MappedTable) -> list[str]:
    """As in `annotator1`, `annotator2` and `annotator3`."""
    *stem, number = parts_of(column) or ("",)
    if not number.isdigit() or {*VOTER_WORDS, *VERDICT_WORDS, "label"}.isdisjoint(stem):
        return [column]
    pattern = re.compile(rf"{' '.join(stem)} \d+")
    return [column, *(name for name in source.free if pattern.fullmatch(" ".join(parts_of(name))))]
