"""What a repair changes in a value. Whatever a patch doesn't name stays as it is.

Text that spells out a value, as JSON or as Python prints it, is edited in place, so its spacing, escapes, order of
keys and spelling of numbers stay.
"""

import ast
import json
import re
import warnings
from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any, NamedTuple

from zoe.core.errors import RunError
from zoe.core.records import Span
from zoe.corpora.files.table import KeyPath
from zoe.text.edits import Edit, edited

_BETWEEN = re.compile(r"[\s,:\ufeff]*")
_STRING = re.compile(r"""(?s)"(?:[^"\\]++|\\.)*+"|'(?:[^'\\]++|\\.)*+'""")
_WORD = re.compile(r"""[^\s,:()\[\]{}"']*""")
_WRAPPERS = re.compile(r"(?:[\w.]+\(\s*)*")  # as in array([np.int64(7)])
_COLON = re.compile(r"\s*:")
_JSON_ESCAPE = re.compile(r"(?is)\\ud[89ab]..\\ud[c-f]..|\\u....|\\.")
_PYTHON_ESCAPE = re.compile(r"(?s)\\(?:U.{8}|u.{4}|x..|N\{.*?\}|[0-7]{1,3}|.)")
_DECODER = json.JSONDecoder(strict=False)


@dataclass(frozen=True)
class TextEdits:
    before: str
    edits: Sequence[Edit]

    def for_text(self, found: str) -> list[Edit]:
        """A writer finds each text anew, and must never edit another than the reader saw."""
        if found != self.before:
            raise RunError(f"The text '{self.before[:40]}' is not where it was read, so nothing was written.")
        return sorted(edit for edit in self.edits if found[edit.start : edit.end] != edit.text)


class Move(NamedTuple):
    start: int
    end: int
    pieces: Sequence[Span | str]  # what stands there instead: other parts of the same text, or new text


@dataclass(frozen=True)
class TextMoves:
    """It holds no copy of the text, so it is small, and what moves keeps the file's own escapes."""

    length: int
    moves: Sequence[Move]

    def spelt(self, text: str, written_at: Callable[[int], int], escaped: Callable[[str], str]) -> list[Edit]:
        def piece_of(piece: Span | str) -> str:
            return escaped(piece) if isinstance(piece, str) else text[written_at(piece.start) : written_at(piece.end)]

        return sorted(
            Edit(written_at(start), written_at(end), "".join(map(piece_of, pieces)))
            for start, end, pieces in self.moves
        )

    def require_length(self, found: int) -> None:
        if found != self.length:
            raise RunError("A text is not where it was read, so nothing was written.")


@dataclass(frozen=True)
class ItemMoves:
    """Of a list."""

    order: Sequence[int]  # each place's new item
    staying: Sequence[KeyPath] = ()  # fields of the items that keep their place
    patches: "Patches" = field(default_factory=dict)  # by an item's old place


@dataclass(frozen=True)
class NewValue:
    value: Any


@dataclass(frozen=True)
class Replacement:
    """Unlike a `NewValue`, which is written into a text that stands there, it brings its own type."""

    value: Any
    source: Any = None  # the key beside it that has this very value, so that a workbook's cell can move whole


@dataclass(frozen=True)
class NewTexts:
    """Of a row. They are made from it when it is written, so the patch holds none of them."""

    of: Callable[[Any], Mapping[KeyPath, str]]

    def patches(self, item: Any) -> "Patches":
        patches: Patches = {}
        for path, text in self.of(item).items():
            put(patches, path, NewValue(text))
        return patches


@dataclass(frozen=True)
class Removal:
    """Of a row."""


# A dictionary patches the items of a list or an object, also of one that a string spells out.
Patches = dict[Any, "Patch"]
Patch = TextEdits | TextMoves | ItemMoves | NewValue | Replacement | NewTexts | Removal | Patches
RowPatches = Mapping[int, Patch]  # by a row's number


def put(patches: Patches, path: KeyPath, patch: Patch) -> None:
    first, *below = path
    for key in reversed(below):
        patch = {key: patch}
    patches[first] = merged(patches[first], patch) if first in patches else patch


def merged(earlier: Patch, patch: Patch) -> Patch:
    """Both of them, for one value. The earlier one may be changed."""
    if isinstance(earlier, TextEdits) and isinstance(patch, TextEdits):
        return TextEdits(patch.before, [*earlier.edits, *patch.edits])
    if isinstance(earlier, TextMoves) and isinstance(patch, TextMoves):
        return TextMoves(patch.length, [*earlier.moves, *patch.moves])
    if isinstance(earlier, dict) and isinstance(patch, ItemMoves):
        earlier, patch = patch, earlier
    if isinstance(earlier, dict | ItemMoves) and isinstance(patch, dict):
        for key, inner in patch.items():
            put(earlier if isinstance(earlier, dict) else earlier.patches, (key,), inner)
        return earlier
    if type(earlier) is not type(patch):
        raise RunError("Two changes to one field don't fit together, so nothing was written.")
    return patch


def patched(value: Any, patch: Patch) -> Any:
    if isinstance(patch, Replacement):
        return patch.value
    if isinstance(value, str):
        return edited(value, text_edits(value, patch))
    if isinstance(patch, NewValue):
        return patch.value
    if isinstance(patch, NewTexts):
        return patched(value, patch.patches(value))
    if isinstance(patch, ItemMoves):
        items = patched(value, patch.patches)
        moved = [items[source] for source in patch.order]
        for path in patch.staying:
            moved = [
                item if source == place else patched(item, _setting(path, value[place]))
                for place, (source, item) in enumerate(zip(patch.order, moved, strict=True))
            ]
        return type(value)(moved)
    assert isinstance(patch, dict), "only a text takes edits"
    if isinstance(value, dict):
        return {key: patched(item, patch[key]) if key in patch else item for key, item in value.items()}
    return type(value)(patched(item, patch[index]) if index in patch else item for index, item in enumerate(value))


def _setting(path: KeyPath, holder: Any) -> Patch:
    """It gives another item what this one has at the path."""
    return {path[0]: _setting(path[1:], holder[path[0]])} if path else NewValue(holder)


def text_edits(text: str, patch: Patch) -> list[Edit]:
    if isinstance(patch, TextEdits):
        return patch.for_text(text)
    if isinstance(patch, TextMoves):
        patch.require_length(len(text))
        return patch.spelt(text, int, str)
    if isinstance(patch, NewValue | Replacement):
        is_plain = isinstance(patch.value, str)
        return [Edit(0, len(text), patch.value if is_plain else json.dumps(patch.value, ensure_ascii=False))]
    return Spelling(is_json=_is_json(text), only_ascii=escapes_to_ascii(text)).edits(text, patch)


def escapes_to_ascii(text: str) -> bool:
    return text.isascii() and "\\u" in text


def _is_json(text: str) -> bool:
    try:
        json.loads(text.strip(), strict=False)
    except ValueError:
        return False
    return True


class _Item(NamedTuple):
    key: Any
    start: int  # with its key
    value_start: int
    end: int


@dataclass(frozen=True)
class Spelling:
    is_json: bool = True
    only_ascii: bool = False

    def edits(self, text: str, patch: Patch, start: int = 0) -> list[Edit]:
        """For the first value from `start` on."""
        start = _after(_WRAPPERS, text, _after(_BETWEEN, text, start))
        if isinstance(patch, NewTexts):
            patch = patch.patches(_DECODER.raw_decode(text, start)[0])
        if text[start] in "\"'" and not isinstance(patch, Replacement):
            return self._string_edits(text, start, patch)
        if isinstance(patch, NewValue | Replacement):
            written = json.dumps(patch.value, ensure_ascii=self.only_ascii) if self.is_json else repr(patch.value)
            return [Edit(start, self._end(text, start), written)]
        if isinstance(patch, ItemMoves):
            return self._item_moves(text, self._items(text, start)[0], patch)
        assert isinstance(patch, dict), "only a text takes edits"
        return self._item_edits(text, self._items(text, start)[0], patch)

    def _item_moves(self, text: str, items: list[_Item], patch: ItemMoves) -> list[Edit]:
        spelt = [text[item.value_start : item.end] for item in items]
        edits = []
        for place, source in enumerate(patch.order):
            inner = self.edits(spelt[source], patch.patches[source]) if source in patch.patches else []
            for path in patch.staying if source != place else ():
                staying = spelt[place][slice(*self._span_at(spelt[place], path))]
                inner.append(Edit(*self._span_at(spelt[source], path), staying))
            edits.append(Edit(items[place].value_start, items[place].end, edited(spelt[source], inner)))
        return edits

    def _span_at(self, text: str, path: KeyPath) -> Span:
        span = Span(0, len(text))
        for key in path:
            items, _ = self._items(text, _after(_WRAPPERS, text, span.start))
            span = {item.key: Span(item.value_start, item.end) for item in items}[key]
        return span

    def _item_edits(self, text: str, items: list[_Item], patches: Patches) -> list[Edit]:
        by_key = {item.key: item for item in items}  # of two equal keys, a parser takes the last
        removed = {key for key, patch in patches.items() if isinstance(patch, Removal)}
        edits = _removals(items, removed) if removed else []
        for key in patches.keys() - removed:
            edits += self.edits(text, patches[key], by_key[key].value_start)
        return edits

    def _items(self, text: str, start: int) -> tuple[list[_Item], int]:
        """Those of the list or object that opens at `start`, and where it ends."""
        items: list[_Item] = []
        place = _after(_BETWEEN, text, start + 1)
        while text[place] not in ")]}":
            key, value_start = len(items), place
            key_end = self._end(text, place) if text[start] == "{" else None
            if key_end is not None and _COLON.match(text, key_end):  # else it is a set
                key, value_start = self._parsed(text[place:key_end]), _after(_BETWEEN, text, key_end)
            items.append(_Item(key, place, value_start, self._end(text, value_start)))
            place = _after(_BETWEEN, text, items[-1].end)
        return items, place + 1

    def _end(self, text: str, start: int) -> int:
        if self.is_json:
            return _DECODER.raw_decode(text, start)[1]
        if text[start] in "\"'":
            return _after(_STRING, text, start)
        end = _after(_WORD, text, start)
        return self._items(text, end)[1] if text.startswith(("(", "[", "{"), end) else end

    def _parsed(self, literal: str) -> Any:
        if self.is_json:
            return _DECODER.decode(literal)
        with warnings.catch_warnings(action="ignore"), suppress(ValueError, SyntaxError):
            return ast.literal_eval(literal)
        return literal

    def _string_edits(self, text: str, start: int, patch: Patch) -> list[Edit]:
        literal = text[start : _after(_STRING, text, start)]
        quote = literal[0]
        escapes = list((_JSON_ESCAPE if self.is_json else _PYTHON_ESCAPE).finditer(literal, 1))
        extras = (
            len(escape[0]) - (1 if self.is_json else len(self._parsed(quote + escape[0] + quote))) for escape in escapes
        )
        extra_before = list(accumulate(extras, initial=0))
        places = [escape.start() - 1 - extra for escape, extra in zip(escapes, extra_before, strict=False)]

        def written_at(offset: int) -> int:
            return start + 1 + offset + extra_before[bisect_left(places, offset)]

        if isinstance(patch, TextMoves):
            patch.require_length(len(literal) - 2 - extra_before[-1])
            return patch.spelt(text, written_at, lambda new: self._escaped(new, quote))
        return [
            Edit(written_at(edit.start), written_at(edit.end), self._escaped(edit.text, quote))
            for edit in text_edits(self._parsed(literal), patch)
        ]

    def _escaped(self, text: str, quote: str) -> str:
        if self.is_json:
            return json.dumps(text, ensure_ascii=self.only_ascii)[1:-1]
        return "".join("\\" + quote if character == quote else repr(character)[1:-1] for character in text)


def _removals(items: list[_Item], removed: set[Any]) -> list[Edit]:
    """An item goes with the comma after it, and the last ones with the comma before them."""
    last_kept = max((index for index, item in enumerate(items) if item.key not in removed), default=-1)
    edits = [Edit(items[i].start, items[i + 1].start, "") for i in range(last_kept) if items[i].key in removed]
    if last_kept < len(items) - 1:
        edits.append(Edit(items[last_kept].end if last_kept >= 0 else items[0].start, items[-1].end, ""))
    return edits


def _after(pattern: re.Pattern[str], text: str, start: int) -> int:
    match = pattern.match(text, start)
    assert match, "the reader has parsed this text"
    return match.end()
