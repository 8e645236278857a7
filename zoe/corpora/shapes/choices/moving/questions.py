"""One question as its rows hold it: each cell that must follow when its options move."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import pairwise
from typing import Any

from zoe.core.records import Span
from zoe.corpora.documents.layouts import DocumentLayout
from zoe.corpora.files.table import text_of
from zoe.corpora.mapping.column_names import plain_name
from zoe.corpora.mapping.rows import MappedRow, as_list, as_text, as_value
from zoe.corpora.reordering.holding import Change, RowValue
from zoe.corpora.reordering.listings import listings_in
from zoe.corpora.shapes.choices.keys import AnswerStyle, Key, flagged_in, position_by_key
from zoe.corpora.shapes.choices.listings import Listing, listing_in
from zoe.corpora.shapes.choices.moving.habits import NO_HABIT, LabelHabit
from zoe.corpora.shapes.choices.moving.mentions import LabelMention, Lettering, Voice
from zoe.corpora.writing.patches import ItemMoves, NewValue, Patch, Replacement, TextEdits
from zoe.text.edits import Edit, edited

# Why a question stays as it is.
UNCLEAR_MENTION = "a text may point at an option's place in a way that ZOE can't follow"
UNWRITABLE = "their cells can't take another order"

Order = Sequence[int]  # each slot's new option
FindListing = Callable[[str], Listing | None]

_EXPLAINS = re.compile(
    r"expl[ai]|^exp$|rational|reason|solution|justif|analys|cot|think|feedback|response|output|解[析説释]|해설|erklär"
)


class Unwritable(Exception):
    """In this order, the question would not read back as itself."""


class StoredQuestion:
    def __init__(self, row: MappedRow, lettering: Lettering) -> None:
        self.row, self.lettering, self.answer = row, lettering, lettering.answer
        self.held: str | None = None
        self.cells: list[RowValue] = []
        self.relabels = False
        self.is_unsorted = False  # a text goes through the options, and must keep its old order
        self._patches: list[Callable[[Order], Patch | None]] = []

    def changes(self, order: Order) -> list[Change]:
        patches = ((cell, patch_of(order)) for cell, patch_of in zip(self.cells, self._patches, strict=True))
        return [Change(cell, patch) for cell, patch in patches if patch is not None]

    def add(self, cell: RowValue, patch_of: Callable[[Order], Patch | None]) -> None:
        self.cells.append(cell)
        self._patches.append(patch_of)

    def add_list(self, cell: RowValue) -> None:
        """One with an item for each option, and perhaps some empty ones after them."""
        size = len(as_list(cell.value) or ())
        self.add(cell, lambda order: ItemMoves([*order, *range(len(order), size)]))

    def add_slots(self, cells: Sequence[RowValue], prefixes: Sequence[int] = ()) -> None:
        """A cell for each option. So many characters at the start of each are its label, and stay."""
        stored_as, types = self.row.source.table.layout.format, {type(cell.value) for cell in cells}
        is_absent = any(cell.path[0] not in self.row.row.cells for cell in cells)
        if is_absent or (stored_as in ("parquet", "dataset", "frame") and len(types) > 1):
            self.held = UNWRITABLE

        def patch_of(slot: int, order: Order) -> Patch | None:
            arriving = cells[order[slot]]
            if order[slot] == slot:
                return None
            if prefixes:
                return NewValue(cells[slot].value[: prefixes[slot]] + arriving.value[prefixes[order[slot]] :])
            return Replacement(arriving.value, arriving.path[0] if stored_as == "workbook" else None)

        for slot, cell in enumerate(cells):
            self.add(cell, partial(patch_of, slot))

    def add_keys(self, cell: RowValue, mapping: dict[Any, Any]) -> None:
        """An object whose keys are the options."""
        items = list(mapping.items())

        def patch_of(order: Order) -> Patch:
            moved = dict(items[option] for option in (*order, *range(len(order), len(items))))
            is_printed = isinstance(cell.value, str) and not cell.value.lstrip().startswith('{"')
            return NewValue(repr(moved) if is_printed else moved)

        self.add(cell, patch_of)

    def add_pointer(self, cell: RowValue, style: AnswerStyle, classes: Sequence[str] = ()) -> None:
        """A cell that names options: an answer, a list of them, or a flag for each."""
        options, labels = self.lettering.options, self.lettering.labels
        written = classes[cell.value] if classes and isinstance(cell.value, int) else text_of(cell.value)
        if written.strip() not in options and (items := as_list(cell.value)) is not None:
            if len(items) == len(options) and flagged_in(items) is not None:
                self.add_list(cell)
                return
            for index, item in enumerate(items):
                self.add_pointer(cell.inner(index, item), style)
            return
        key = style.key_of(written, options)
        option = position_by_key(key.name, len(options), labels, style.first) if key else None
        if key is None or option is None:
            if key is None and " " in written.strip() and written.strip() not in options:
                self.add_text(cell, Voice.EXPLAINS)
        elif not key.is_bare:
            self.add_text(cell, Voice.EXPLAINS, key=key)
        else:
            self.add(cell, partial(self._renamed, cell.value, written, key, option, style, classes))

    def _renamed(
        self, value: Any, written: str, key: Key, option: int, style: AnswerStyle, classes: Sequence[str], order: Order
    ) -> Patch:
        name = self.lettering.name_of(order.index(option), written[key.start : key.end], style.first)
        if classes and name not in classes:
            raise Unwritable
        if isinstance(value, str):
            return TextEdits(value, [Edit(key.start, key.end, name)])
        return NewValue(classes.index(name) if classes else type(value)(name))

    def add_text(
        self,
        cell: RowValue,
        voice: Voice,
        *,
        span: Span | None = None,
        key: Key | None = None,
        find: FindListing = listing_in,
        habit: LabelHabit = NO_HABIT,
    ) -> bool:
        """Its own listing of the options moves, and its mentions follow. Returns whether it has such a listing."""
        start, end = span or (0, len(cell.value))
        text = rest = cell.value[start:end]
        listing = find(text)
        if listing and _options(listing, text) != self.lettering.options:
            has_as_many = len(listing.spans) == len(self.lettering.options) and listing.labels[:1] == ("A",)
            if has_as_many and voice is not Voice.EXPLAINS:  # perhaps the options in other words
                self.held = UNCLEAR_MENTION
            listing = None
        if listing:
            rest = text[: listing.start] + " " * (listing.end - listing.start) + text[listing.end :]
            key = None if key and listing.start <= key.start < listing.end else key
        if listing and voice is Voice.OTHER:  # a whole prompt, perhaps with its answer
            voice = Voice.EXPLAINS
        mentions = self.lettering.mentions_in(rest, voice, key, habit)
        if mentions is None:
            self.held = UNCLEAR_MENTION
        elif listing or mentions:
            self.relabels = self.relabels or len(mentions) > (key is not None)
            walks = [] if listing else self._walks_in(text, mentions)
            self.add(cell, partial(self._reworded, cell.value, Span(start, end), listing, mentions, walks, find))
        return listing is not None

    def _walks_in(self, text: str, mentions: list[LabelMention]) -> list[Sequence[Span]]:
        """The entries of each list that goes through the options. In their old order, they would show the old bias."""
        options = self.lettering.options
        layout = DocumentLayout("", (Span(0, 0),) * len(options), texts=options)
        cited = [(Span(mention.start, mention.end), mention.option) for mention in mentions]
        walks = [walk.entries for walk in listings_in(text, cited, layout) if walk.is_in_order]
        self.is_unsorted = self.is_unsorted or not all(walks)
        spans = sorted(span for walk in walks for span in walk)
        if any(first.end > second.start for first, second in pairwise(spans)):
            self.is_unsorted = True
            return []
        return list(filter(None, walks))

    def _reworded(
        self,
        whole: str,
        span: Span,
        listing: Listing | None,
        mentions: list[LabelMention],
        walks: list[Sequence[Span]],
        find: FindListing,
        order: Order,
    ) -> Patch:
        text = whole[slice(*span)]
        edits = []
        for start, end, option, alphabet in mentions:
            slot = order.index(option)
            edits.append(
                Edit(start, end, alphabet[slot] if alphabet else self.lettering.name_of(slot, text[start:end]))
            )
        for entries in walks:
            edits = _with_entries_moved(text, edits, entries, order)
        if listing:
            options = listing.options(text)
            edits += [Edit(*slot, options[option]) for slot, option in zip(listing.spans, order, strict=True)]
            moved = edited(text, edits)
            again = find(moved)
            if again is None or again.options(moved) != tuple(options[option] for option in order):
                raise Unwritable
        return TextEdits(whole, [Edit(span.start + start, span.start + end, new) for start, end, new in edits])

    def add_other_texts(self, column: str, habit: LabelHabit) -> None:
        voice = Voice.EXPLAINS if habit.frames or explains(column) else Voice.OTHER
        for cell in _texts_in(cell_in(self.row, column)):
            if explains(column) or is_prose(cell.value):
                self.add_text(cell, voice, habit=habit)


@cache
def explains(column: str) -> bool:
    return bool(_EXPLAINS.search(plain_name(column)))


def is_prose(text: str) -> bool:
    """An id or a file's name is not."""
    return " " in text or not text.isascii()


def _with_entries_moved(text: str, edits: Sequence[Edit], entries: Sequence[Span], order: Order) -> list[Edit]:
    reworded = []
    for start, end in entries:
        inner = [Edit(edit.start - start, edit.end - start, edit.text) for edit in edits if start <= edit.start < end]
        reworded.append(edited(text[start:end], inner))
    outer = [edit for edit in edits if not any(start <= edit.start < end for start, end in entries)]
    return outer + [Edit(*slot, reworded[option]) for slot, option in zip(entries, order, strict=True)]


def cell_in(row: MappedRow, column: str) -> RowValue:
    return RowValue(row, (column,), row.row.cells.get(column))


def _texts_in(cell: RowValue) -> Iterator[RowValue]:
    value = as_value(cell.value)
    if isinstance(value, str):
        yield cell
    elif isinstance(value, list | dict):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _texts_in(cell.inner(key, item))


def _options(listing: Listing, text: str) -> tuple[str, ...]:
    return tuple(map(as_text, listing.options(text)))
