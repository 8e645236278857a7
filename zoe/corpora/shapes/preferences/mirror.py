"""A row with its two responses in the other order, and all that belongs to their order with them."""

from collections.abc import Sequence
from contextlib import suppress
from functools import reduce
from operator import getitem
from typing import Any, NamedTuple

from zoe.corpora.files.table import TableRow, text_of
from zoe.corpora.mapping.column_names import plain_name
from zoe.corpora.mapping.rows import as_value
from zoe.corpora.shapes.preferences.agreement import marks_in, words_in
from zoe.corpora.shapes.preferences.dittos import DittoCells
from zoe.corpora.shapes.preferences.followers import Dependence, Followers, field_name
from zoe.corpora.shapes.preferences.mentions import names_both_places, points_at_a_place, relabelled
from zoe.corpora.shapes.preferences.names import COMMENT_WORDS, parts_of
from zoe.corpora.shapes.preferences.reader import PairTable
from zoe.corpora.shapes.preferences.verdicts import FIRST, SECOND, TIE, Numbering, mirrored_verdict, verdict_in
from zoe.corpora.shapes.preferences.winners import NO_WINNER, VOTE_KEYS, count_keys
from zoe.corpora.writing.patched_corpus import item_of
from zoe.corpora.writing.patches import ItemMoves, NewValue, Patch, Patches, Replacement, patched
from zoe.corpora.writing.workbooks import formula_cells, merged_cells

_SHORTEST_QUOTES = 40
_OTHER_SIDE = {FIRST: SECOND, SECOND: FIRST, TIE: TIE}


class OrderHeld(Exception):
    """The row would no longer be true in the other order. The message says why, and fits after "since"."""


class _Shown(NamedTuple):
    prompt: str
    responses: tuple[str, str]
    names: Sequence[str]  # of the responses, where the winner is one of them


class PairMirror:
    def __init__(self, table: PairTable) -> None:
        assert table.winners, "chosen and rejected have no order"
        self._table, self._winners, source = table, table.winners, table.source
        rows = {row.number: row for row in (*source.table.sample, *source.table.spread_sample)}.values()
        decided = ((item_of(row), _winner_of(table, row)) for row in rows)
        self._followers = Followers(decided, self._winners, is_listed=bool(table.sides.listed))
        names = [source.columns.get(role, "") for role in ("id", "group", "split", "annotator")]
        self._fixed = set(map(plain_name, [*table.sides.columns, *names]))
        self._voters = set(map(plain_name, self._winners.voters))
        self._lists = {plain_name(table.sides.listed or "")}
        if len(self._winners.scores) == 1:
            self._lists.add(plain_name(self._winners.scores[0]))
        pairs = [[source.columns.get(f"{role}_{side}") for side in "ab"] for role in ("response", "score", "votes")]
        self._role_twins = [(first, second) for first, second in pairs if first and second]
        self._is_sheet = source.table.layout.format == "workbook"
        self._formulas = formula_cells(source.table) if self._is_sheet else set()
        self.merged = merged_cells(source.table) if self._is_sheet else []
        self._partners: dict[tuple[str, tuple[Any, ...]], dict[Any, Any]] = {}
        self._followings: dict[str, tuple[Dependence, Numbering | None]] = {}
        self.followed: dict[str, None] = {}  # the fields that changed in any row
        self.unclear: dict[str, None] = {}
        self.relabelled: dict[str, None] = {}

    def has_sides(self, column: str) -> bool:
        """Known once the rows have been patched."""
        return column in self.followed or any(column in partners for partners in self._partners.values())

    def patch(self, row: TableRow, above: TableRow | None = None) -> Patches:
        """`above` has the responses of a row that leaves them blank, and turns with it. Raises OrderHeld."""
        table = self._table.source.table
        if table.layout.column_numbers and len(table.layout.column_numbers) != len(table.columns):
            raise OrderHeld("its columns are fields of objects inside its cells")
        whole = self._filled(row, above)
        prompt, first, second, outcome = self._table.judged(whole)
        if isinstance(outcome, str) and outcome != NO_WINNER:
            raise OrderHeld("one of its rows has a vote that can't be read")
        if _shows_both(prompt, (first, second)):
            raise OrderHeld("the prompt shows both responses in their order")
        item = item_of(row)
        patches = self._of_object(item, "", _Shown(prompt, (first, second), self._winners.names_in(whole.cells)))
        if computed := next((column for column in patches if (row.number, column) in self._formulas), None):
            raise OrderHeld(f"a formula computes '{computed}'")
        if not isinstance(outcome, str):
            side, votes = outcome
            outcome = _OTHER_SIDE[side], votes and (votes[1], votes[0], votes[2])
        turned_above = above and _as_read(above, patched(item_of(above), self.patch(above)))
        turned = self._filled(_as_read(row, patched(item, patches)), turned_above)
        if self._table.judged(turned) != (prompt, second, first, outcome):
            raise OrderHeld("the row would not read as the same pair in the other order")
        inherited = row.cells.inherited if isinstance(row.cells, DittoCells) else ()
        return {key: patch for key, patch in patches.items() if key not in inherited}

    def _filled(self, row: TableRow, above: TableRow | None) -> TableRow:
        if above is None:
            return row
        sides = self._table.sides
        columns = [*sides.columns, sides.listed or "", *(self._winners.names or ())]
        blank = (column for column in columns if not text_of(row.cells.get(column)).strip())
        return row._replace(cells={**row.cells, **{column: above.cells.get(column) for column in blank}})

    def _of_object(self, item: dict[Any, Any], above: str, shown: _Shown) -> Patches:
        partners, patches = self._partners_in(item, above), Patches()
        for key, value in item.items():
            name = field_name(above, key)
            if key not in partners:
                if patch := self._of_value(value, name, shown):
                    patches[key] = patch
            elif partners[key] in item:
                is_comment = isinstance(value, str) and not COMMENT_WORDS.isdisjoint(parts_of(str(key)))
                new = self._relabelled(value, name, shown) if is_comment else value
                if new != item[partners[key]] or (self._is_sheet and new):  # equal cells may differ in comments
                    patches[partners[key]] = Replacement(new, key if new == value else None)
                    self.followed[name] = None
            elif text_of(value):
                raise OrderHeld(f"'{name}' has no '{partners[key]}' beside it")
        return patches

    def _partners_in(self, item: dict[Any, Any], above: str) -> dict[Any, Any]:
        cached = above, tuple(item)
        if cached not in self._partners:
            found = self._followers.twins_in(above, map(str, item))
            named = [_keys_under(above, item, columns) for columns in self._role_twins]
            partners: dict[Any, Any] = {}
            for first, second in (*filter(None, named), *(twins[:2] for twins in found)):
                is_vote = plain_name(field_name(above, first)) in self._voters
                if partners.keys().isdisjoint((first, second)) and not is_vote:
                    partners |= {first: second, second: first}
            self._partners[cached] = partners
        return self._partners[cached]

    def _of_value(self, cell: Any, name: str, shown: _Shown) -> Patch | None:
        plain, value = plain_name(name), as_value(cell)
        if plain in self._fixed or value is None or value == "":
            return None
        if plain in self._voters:
            patch = None if self._winners.is_text else self._of_winner(value, name, shown)
        elif plain in self._lists:
            patch = _exchanging_two(value)
        elif isinstance(value, dict):
            return self._of_object(value, name, shown)
        elif isinstance(value, list) and any(isinstance(item, dict) for item in value):
            return _of_items([self._of_value(item, name, shown) for item in value])
        else:
            return self._of_other(value, name, shown)
        if patch:
            self.followed[name] = None
        return patch

    def _of_winner(self, value: Any, name: str, shown: _Shown) -> Patch | None:
        winners = self._winners
        if winners.lists_counts and isinstance(value, dict):
            keys = count_keys(value)
            sides = [keys[side] for side in (FIRST, SECOND) if side in keys]
            return {key: Replacement(value[other]) for key, other in zip(sides, reversed(sides), strict=True)}
        if winners.lists_counts:
            return _exchanging_two(value)
        if isinstance(value, list):
            return _of_items([self._of_winner(item, name, shown) for item in value])
        if isinstance(value, dict):
            key = next((key for key in VOTE_KEYS if value.get(key) is not None), None)
            rest = self._of_object({other: value[other] for other in value if other != key}, name, shown)
            vote = self._of_winner(value.get(key), name, shown)
            return rest | ({key: vote} if vote else {})
        if winners.class_names and isinstance(value, int):
            return self._of_class(value, winners.class_names, winners.numbering)
        return _of_verdict(value, winners.numbering, shown)

    @staticmethod
    def _of_class(number: int, names: Sequence[str], numbering: Numbering | None) -> Patch | None:
        other = mirrored_verdict(names[number], numbering)
        return NewValue(names.index(other)) if other in names and other != names[number] else None

    def _of_other(self, value: Any, name: str, shown: _Shown) -> Patch | None:
        if name not in self._followings:
            self._followings[name] = self._followers.following(name, value)
        following, numbering = self._followings[name]
        if following is Dependence.UNCLEAR:
            self.unclear[name] = None
        if following is Dependence.SIDE_LIST:
            self.followed[name] = None
            return _exchanging_two(value)
        if isinstance(value, list):
            return _of_items([self._of_other(item, name, shown) for item in value])
        if following is Dependence.VERDICT and verdict_in(text_of(value)):
            self.followed[name] = None
            return _of_verdict(value, numbering, shown)
        if following is Dependence.UNCLEAR or not isinstance(value, str):
            return None
        new = self._relabelled(value, name, shown)
        if not _is_shown(value, shown):
            if following is Dependence.MARKED and marks_in(value):
                raise OrderHeld(f"'{name}' names a response by a letter or number, in a way that ZOE can't follow")
            telling = self._followers.telling_words.get(name)
            if telling and new == value and not telling.isdisjoint(words_in(value)):
                self.unclear[name] = None
        return None if new == value else NewValue(new)

    def _relabelled(self, text: str, name: str, shown: _Shown) -> str:
        if _is_shown(text, shown):
            return text
        if _shows_both(text, shown.responses):
            raise OrderHeld(f"'{name}' shows both responses in their order")
        is_comment = not COMMENT_WORDS.isdisjoint(parts_of(name))
        if not (is_comment or (" " in text and points_at_a_place(text))):
            return text
        digits = ("0", "1") if self._winners.marks == ("0", "1") else ("1", "2")
        new = relabelled(text, digits, "\n".join([shown.prompt, *shown.responses]))
        if new is None:
            raise OrderHeld(f"'{name}' may name a response by its place, in a way that ZOE can't follow")
        if new != text:
            self.relabelled[name] = None
        return new


def _winner_of(table: PairTable, row: TableRow) -> int | None:
    outcome = table.judged(row)[3]
    return None if isinstance(outcome, str) or outcome[0] == TIE else outcome[0]


def _is_shown(text: str, shown: _Shown) -> bool:
    return text.strip() in (shown.prompt, *shown.responses) or text.strip().casefold() in shown.names


def _shows_both(text: str, responses: tuple[str, str]) -> bool:
    """As a prompt for a judge does. Short ones, such as "yes" and "no", may stand in any text."""
    shorter, longer = sorted(responses, key=len)
    if longer not in text or shorter not in text.replace(longer, "", 1):
        return False
    return len(shorter) + len(longer) >= _SHORTEST_QUOTES or names_both_places(text)


def _of_verdict(value: Any, numbering: Numbering | None, shown: _Shown) -> Patch | None:
    text = text_of(value).strip()
    new = value if text.casefold() in shown.names else mirrored_verdict(value, numbering)
    return None if new == value else NewValue(new)


def _exchanging_two(value: Any) -> Patch | None:
    """The first two items. A third is the count of ties."""
    return ItemMoves([1, 0, *range(2, len(value))]) if isinstance(value, list) and len(value) > 1 else None


def _of_items(patches: Sequence[Patch | None]) -> Patches:
    return {place: patch for place, patch in enumerate(patches) if patch}


def _keys_under(above: str, item: dict[Any, Any], columns: tuple[str, str]) -> tuple[Any, Any] | None:
    """The keys of this object under which two columns part."""
    keys = []
    for column in map(plain_name, columns):
        names = ((key, plain_name(field_name(above, key))) for key in item)
        keys.append(next((key for key, name in names if column == name or column.startswith(f"{name}.")), None))
    return (keys[0], keys[1]) if None not in keys and keys[0] != keys[1] else None


def _as_read(row: TableRow, item: Any) -> TableRow:
    if row.paths is None:
        return row._replace(cells=item)
    cells = {}
    for column, path in row.paths.items():
        with suppress(LookupError, TypeError):  # the other side's object had other fields
            cells[column] = reduce(getitem, path, item)
    return row._replace(cells=cells)
