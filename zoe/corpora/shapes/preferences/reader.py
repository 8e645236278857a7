"""Rows to pairs. One pass keeps an outline of each, and the texts are read again where they are wanted."""

from array import array
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import pairwise

from zoe.core.errors import InputError
from zoe.core.progress import counted
from zoe.core.prompted import PreferencePair, UnlabelledPair
from zoe.core.records import Skipped
from zoe.corpora.files.members import SPLIT_NAMES
from zoe.corpora.files.table import TableRow
from zoe.corpora.mapping.rows import MappedTable, as_text, has_cells
from zoe.corpora.mapping.shape import ANY_TABLE
from zoe.corpora.mapping.traces import RowTrace
from zoe.corpora.reading import Hints, Outlined, Profile, Reading
from zoe.corpora.shapes.preferences.dittos import DittoCells, with_dittos_filled
from zoe.corpora.shapes.preferences.other_sides import unread_sides
from zoe.corpora.shapes.preferences.outcomes import OUTCOME_ROLES
from zoe.corpora.shapes.preferences.outlines import PairOutline, pair_key_of, prompt_key_of
from zoe.corpora.shapes.preferences.sides import PairSides
from zoe.corpora.shapes.preferences.unread import beside_the_pairs
from zoe.corpora.shapes.preferences.verdicts import FIRST, SECOND, TIE
from zoe.corpora.shapes.preferences.winners import NO_WINNER, Outcome, PairWinners

MISSING_RESPONSE, TOO_MANY = "missing response", "more than two responses"
ONLY_FOR_A_JUDGE = "No pair has a winner, so these pairs serve only to test a judge, with `zoe perturb swap`."

_CHOSEN_WINS: Outcome = (FIRST, None)


def read(tables: Sequence[MappedTable], hints: Hints) -> Reading:
    rows = PairRows(tables)
    notes = dict.fromkeys(note for table in rows.tables if table.verdicts for note in table.verdicts.notes())
    also_read = [name for table in rows.tables for name in (*table.sides.columns, *beside_the_pairs(table.source))]
    others = {name: held for table in rows.tables for name, held in table.unread.items()}
    unread = [f"{held} in '{name}'" for name, held in others.items()]
    notes |= dict.fromkeys(
        f"If '{name}' says nothing about the votes or the responses, give --column ignore={name} to leave it out."
        for name in others
    )
    notes |= dict.fromkeys(_notes_on_no_winner(rows))
    if rows.dittos:
        notes[f"Rows without responses that are read as further votes on the pair above them: {rows.dittos:,}."] = None
    if any(table.sides.has_further_responses for table in rows.tables):
        unread.append("the responses after the first in its lists")
    also_read += others
    reading = Reading(rows, Profile("preferences", unread=tuple(unread)), notes=list(notes), also_read=also_read)
    return RowTrace.of_single_rows(tables, range(len(rows.outlines()))).behind(reading)


def _notes_on_no_winner(rows: "PairRows") -> Iterator[str]:
    if {UnlabelledPair, PairOutline}.intersection(map(type, rows.outlines())) == {UnlabelledPair}:
        yield ONLY_FOR_A_JUDGE
    for table in rows.tables:
        has_no_outcome = table.verdicts and table.source.columns.keys().isdisjoint(OUTCOME_ROLES)
        if has_no_outcome and any(name not in table.sides.columns for name in table.source.free):
            yield (
                f"{table.source.table.name} has no winner column. If it has one under another name, give "
                "--column winner=NAME."
            )


class PairTable:
    def __init__(self, source: MappedTable) -> None:
        self.source, self.filled = source, with_dittos_filled(source)
        self.sides = PairSides(self.filled)
        self.verdicts = None if "chosen" in source.columns else PairWinners(self.filled, self.sides)
        # Only where the responses stand in the order that a voter saw. Elsewhere the winner is put first.
        self.winners = self.verdicts if self.verdicts and self.verdicts.has_order else None
        self._naming = [(role, source.columns[role]) for role in ANY_TABLE if role in source.columns]

    @cached_property
    def unread(self) -> dict[str, str]:
        return unread_sides(self.filled, self.sides, self.verdicts)

    def rows(self) -> Iterator[tuple[int, TableRow]]:
        """Numbered as `rows_of` does."""
        return enumerate(filter(has_cells, self.filled.table.read()), start=1)

    def judged(self, row: TableRow) -> tuple[str, str, str, Outcome | str]:
        """The prompt, the responses, and who won or else why the row is skipped."""
        prompt, first, second = self.sides.texts(row.cells)
        if not (first and second):
            return prompt, first, second, TOO_MANY if self.sides.has_too_many(row.cells) else MISSING_RESPONSE
        outcome = self.verdicts.outcome(row.cells, (first, second)) if self.verdicts else _CHOSEN_WINS
        if self.winners or isinstance(outcome, str) or outcome[0] != SECOND:
            return prompt, first, second, outcome
        votes = outcome[1]
        return prompt, second, first, (FIRST, votes and (votes[1], votes[0], votes[2]))

    def outline(self, row: TableRow, number: int, index: int) -> PairOutline | Skipped:
        prompt, first, second, outcome = self.judged(row)
        # As a `MappedRow` names it, in a third of the time.
        named = {role: as_text(row.cells.get(column)).strip() for role, column in self._naming}
        name = named.get("id") or f"{self.source.table.split}-{number}"
        split = _split_named(named.get("split") or self.source.table.split)
        if isinstance(outcome, str) and outcome != NO_WINNER:
            return Skipped(name, split, outcome, self._place_of(row))
        side, votes = (TIE, None) if isinstance(outcome, str) else outcome
        prompt_key, pair_key = prompt_key_of(prompt), pair_key_of(prompt, first, second)
        outline = PairOutline(
            id=name,
            split=split,
            group=named.get("group") or prompt_key or f"{pair_key:016x}",
            lengths=(len(first), len(second)),
            winner=None if side == TIE else side,
            has_order=self.winners is not None,
            are_equal=first == second,
            prompt_key=prompt_key,
            pair_key=pair_key,
            votes=votes,
            annotator=named.get("annotator") or None,
            is_reversed=first > second,
            source=index,
        )
        if outcome == NO_WINNER:
            return UnlabelledPair(name, split, NO_WINNER, self._place_of(row), pair=self.pair(row, outline))
        return outline

    def _place_of(self, row: TableRow) -> str:
        return f"{self.source.table.name}, {row.place}"

    def pair(self, row: TableRow, outline: PairOutline) -> PreferencePair:
        prompt, first, second = self.sides.texts(row.cells)
        if pair_key_of(prompt, first, second) != outline.pair_key:
            raise _changed(self)
        whole = self.sides.conversation(row.cells, (prompt, first, second))
        if self.verdicts is not self.winners and (first > second) != outline.is_reversed:
            first, second, whole = second, first, whole and (whole[0], whole[2], whole[1])
        return PreferencePair(
            id=outline.id,
            split=outline.split,
            group=outline.group,
            prompt=prompt,
            responses=(first, second),
            winner=outline.winner,
            has_order=outline.has_order,
            votes=outline.votes,
            annotator=outline.annotator,
            conversation=whole,
        )


class PairRows(Outlined[PairOutline, PreferencePair]):
    """Each row is one record, so an outline's place in `outlines` is its row's index."""

    def __init__(self, tables: Sequence[MappedTable]) -> None:
        self.tables = [PairTable(source) for source in tables]
        self._outlines: list[PairOutline | Skipped] = []
        self._numbers = array("q")  # of each row's line
        self._starts, self.dittos = [0], 0
        for table in self.tables:
            self.dittos += self._add(table)
            if table.verdicts and not table.verdicts.settle():  # its first rows didn't show what its numbers mean
                del self._outlines[self._starts[-1] :], self._numbers[self._starts[-1] :]
                self._add(table)
            self._starts.append(len(self._outlines))

    def _add(self, table: PairTable) -> int:
        """Says how many rows have the pair above them."""
        dittos = 0
        for number, row in counted(table.rows(), "Reading"):
            self._outlines.append(table.outline(row, number, len(self._outlines)))
            self._numbers.append(row.number)
            if isinstance(row.cells, DittoCells):
                dittos += 1
        return dittos

    def __call__(self) -> Iterator[PreferencePair | Skipped]:
        for table, row, outline in self.rows():
            yield outline if isinstance(outline, Skipped) else table.pair(row, outline)

    def rows(self) -> Iterator[tuple[PairTable, TableRow, PairOutline | Skipped]]:
        for table, (start, end) in zip(self.tables, pairwise(self._starts), strict=True):
            count = 0
            for count, row in table.rows():
                if start + count > end:
                    break
                yield table, row, self._outlines[start + count - 1]
            if start + count != end:
                raise _changed(table)

    def outlines(self) -> list[PairOutline | Skipped]:
        return self._outlines

    def examples(self, outlines: Sequence[PairOutline]) -> list[PreferencePair]:
        """Of a file of lines, no other line is parsed."""
        found = {}
        for table, (start, end) in zip(self.tables, pairwise(self._starts), strict=True):
            wanted = {self._numbers[outline.source]: outline for outline in outlines if start <= outline.source < end}
            lines = table.source.table.lines
            rows = (
                lines.rows(line for line in lines.read() if line[0] in wanted) if lines else table.filled.table.read()
            )
            for row in rows if wanted else ():
                if outline := wanted.pop(row.number, None):
                    found[outline.source] = table.pair(row, outline)
                if not wanted:
                    break
            if wanted:
                raise _changed(table)
        return [found[outline.source] for outline in outlines]


@lru_cache(maxsize=256)
def _split_named(name: str) -> str:
    return SPLIT_NAMES.get(name.lower(), name.lower())


def _changed(table: PairTable) -> InputError:
    return InputError(f"{table.source.table.name} has changed since it was read. Open it again.")
