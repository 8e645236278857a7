"""Where a table's rows hold their options: in one cell, in a column each, or in the question's text."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from zoe.core.prompted import letter_of
from zoe.core.records import Span
from zoe.corpora.files.table import SourceTable, text_of
from zoe.corpora.mapping.clues import most
from zoe.corpora.mapping.column_names import columns_in, plain_name
from zoe.corpora.mapping.rows import as_list, as_text, as_value
from zoe.corpora.shapes.choices import names
from zoe.corpora.shapes.choices.alphabets import PLACES
from zoe.corpora.shapes.choices.endings import Endings
from zoe.corpora.shapes.choices.keys import Labels, Options, flagged_in
from zoe.corpora.shapes.choices.listings import Listing, listing_in, prefixes_of

Cells = Mapping[str, Any]

_TEXT_KEYS = (
    "text",
    "content",
    "option",
    "choice",
    "answer",
    "value",
    "optiontext",
    "answertext",
    "atext",
    "body",
    "label",
)
_LABEL_KEYS = ("label", "key", "letter", "id", "option", "index", "aid")
_FLAG_KEYS = ("iscorrect", "correct", "isanswer", "isright", "right", "gold", "score", "label")
_MOST_LATE = 4
_SEPARATORS = ("\n", "|", ";")
_DOUBTFUL_SEPARATORS = "\t~#；、/,，"  # an option may hold one itself
_A_LABEL = re.compile(r"(?i)(?:option|choice|answer)?[\s_(]*([a-z]|\d\d?)[).]?")


class Offered(NamedTuple):
    options: Options = ()
    labels: Labels = ()
    flagged: tuple[int, ...] | None = None  # where the options themselves say which is right


class PaddedOptions(tuple[str, ...]):
    """Options of which some were saved with outer white space. A model sees that."""

    padded: Options = ()


class ItemFields(NamedTuple):
    """Of an option that is an object."""

    text: Any
    label: Any
    flag: Any


@dataclass(frozen=True)
class OptionLayout:
    columns: tuple[str, ...]
    late_columns: tuple[str, ...] = ()  # that some row may have
    labels: Labels = ()  # that the columns' names give
    label_column: str | None = None  # a list beside that of the texts
    separator: str | None = None  # between the options in one text
    most_options: int | None = None  # where more pieces mean that an option holds the separator
    endings: Endings = Endings()  # noqa: RUF009, since it is frozen
    is_in_question: bool = False
    has_prefixes: bool = False  # each option starts with its label

    @cached_property
    def all_columns(self) -> tuple[str, ...]:
        return self.columns + self.late_columns

    def offered(self, cells: Cells) -> Offered:
        if len(self.columns) > 1:
            options = texts_of(list(map(cells.get, self.all_columns)))
            found = Offered(options, self.labels[: len(options)])
        else:
            found = self._in_one_cell(cells)
        if self.has_prefixes and (marks := prefixes_of(found.options)):
            options = tuple([option[mark.end() :] for option, mark in zip(found.options, marks, strict=True)])
            return Offered(options, tuple([mark["label"] for mark in marks]), found.flagged)
        return found

    def value_in(self, cells: Cells) -> Any:
        """The one cell's list, object or text."""
        cell = cells.get(self.columns[0])
        return cell if self.is_in_question else as_value(cell)

    def listing(self, text: str) -> Listing | None:
        if self.separator is None:
            return self.endings.listing_in(text)
        pieces = re.finditer(rf"[^{self.separator}\s](?:[^{self.separator}]*[^{self.separator}\s])?", text)
        spans = tuple(Span(*piece.span()) for piece in pieces)
        return None if len(spans) > (self.most_options or len(spans)) else Listing(0, (), spans)

    def _in_one_cell(self, cells: Cells) -> Offered:
        value = self.value_in(cells)
        if isinstance(value, list):
            if value and isinstance(value[0], dict):
                return _of_objects(value)
            if value and isinstance(value[0], list):  # a row with several questions
                return Offered()
            options = texts_of(value)
            if self.label_column is None:
                return Offered(options)
            labels = texts_of(as_list(cells.get(self.label_column)) or ())[: len(options)]
            return Offered(options, _tidy(labels) if len(labels) == len(options) else ())
        if isinstance(value, dict):
            return _of_a_mapping(value)
        text = as_text(value)
        listing = self.listing(text)
        return Offered(listing.options(text), listing.labels) if listing else Offered()


def layout_of(table: SourceTable, options: str, question: str | None) -> OptionLayout:
    """`options` names one column, or several with commas between them."""
    columns = tuple(columns_in(options, table.columns))
    if len(columns) > 1:
        late = _later_columns(table, columns[-1])
        marks = [parts[1] if (parts := names.counted(column)) else "" for column in columns]
        are_lettered = marks == [letter_of(place).lower() for place in range(len(marks))]
        layout = OptionLayout(columns, late, letters(len(columns + late)) if are_lettered else ())
    elif options == question:
        return OptionLayout(columns, is_in_question=True)
    else:
        separator, most_options = _separator(table, options)
        labels = _labels_beside(table, options)
        layout = OptionLayout(columns, label_column=labels, separator=separator, most_options=most_options)
    # A few rows may start so by chance: "A. thaliana", "B. subtilis".
    found = (layout.offered(row.cells).options for row in table.sample)
    return replace(layout, has_prefixes=most([len(texts) > 1 and prefixes_of(texts) for texts in found], 0.2))


@lru_cache(maxsize=256)
def letters(count: int) -> Labels:
    return tuple(map(letter_of, range(count)))


@lru_cache(maxsize=256)
def are_in_a_row(labels: Labels) -> bool:
    """As A, B, C or 1, 2, 3, which name places."""
    numbers = tuple(map(str, range(len(labels) + 1)))
    return tuple(label.upper() for label in labels) in (letters(len(labels)), numbers[:-1], numbers[1:])


def name_places(labels: Labels) -> bool:
    """Letters do so in any order. Other labels are the options' own ids."""
    return are_in_a_row(labels) or all(label in PLACES or (len(label) == 1 and label.isalpha()) for label in labels)


def texts_of(items: Sequence[Any]) -> Options:
    """Without the empty ones at the end, which fill up a question that has fewer options."""
    texts = [
        item.strip() if type(item) is str and item.isascii() and "\r" not in item else as_text(item).strip()
        for item in items
    ]
    while texts and not texts[-1]:
        texts.pop()
    if texts == items or not (padded := [item for item in items if type(item) is str and item != item.strip()]):
        return tuple(texts)
    options = PaddedOptions(texts)
    options.padded = tuple(padded)
    return options


def fields_of(items: Sequence[Mapping[Any, Any]]) -> ItemFields:
    text, labels, flags = _fields_called(tuple(items[0]))
    flag = next((key for key in flags if _are_flags([item.get(key) for item in items], key)), None)
    return ItemFields(text, next((key for key in labels if key != flag), None), flag)


def keys_in_order(mapping: Mapping[Any, Any]) -> list[Any] | None:
    """None where the keys are the options themselves, as in BIG-bench."""
    keys = _sorted_labels(tuple(mapping))
    are_scores = all(isinstance(value, int | float) for value in mapping.values())
    return None if are_scores and (keys is None or flagged_in(list(mapping.values()))) else list(keys or mapping)


@lru_cache(maxsize=256)
def _sorted_labels(keys: tuple[Any, ...]) -> tuple[Any, ...] | None:
    if not all(_A_LABEL.fullmatch(str(key)) for key in keys):
        return None
    return tuple(sorted(keys, key=lambda key: (len(str(key)), str(key).upper())))


@lru_cache(maxsize=256)
def _fields_called(keys: tuple[Any, ...]) -> tuple[Any, list[Any], list[Any]]:
    named = {plain_name(str(key)): key for key in keys}
    text = next((named[name] for name in _TEXT_KEYS if name in named), None)
    labels, flags = (
        [named[name] for name in usual if name in named and named[name] != text] for usual in (_LABEL_KEYS, _FLAG_KEYS)
    )
    return text, labels, flags


def _are_flags(values: Sequence[Any], key: Any) -> bool:
    """Two options with the labels 0 and 1 are not a wrong one and a right one."""
    if (
        plain_name(str(key)) == "label"
        and not isinstance(values[0], bool)
        and len(set(map(str, values))) == len(values)
    ):
        return False
    return any(value is not None for value in values) and flagged_in([value or 0 for value in values]) is not None


def _of_objects(items: Sequence[Any]) -> Offered:
    if not all(isinstance(item, dict) for item in items):
        return Offered()
    fields = fields_of(items)
    options = texts_of([item.get(fields.text) for item in items])
    items = items[: len(options)]
    labels = _tidy(texts_of([item.get(fields.label) for item in items])) if fields.label is not None else ()
    flagged = flagged_in([item.get(fields.flag) or 0 for item in items]) if fields.flag is not None else None
    return Offered(options, labels if len(labels) == len(options) else (), flagged)


def _of_a_mapping(mapping: Mapping[Any, Any]) -> Offered:
    keys = keys_in_order(mapping)
    if keys is None:
        best = max(mapping.values(), default=0)
        flagged = tuple(place for place, score in enumerate(mapping.values()) if score == best > 0)
        return Offered(texts_of(list(mapping)), (), flagged)
    if any(isinstance(value, list | dict) for value in mapping.values()):
        return Offered()
    options = texts_of([mapping[key] for key in keys])
    labels = _tidy(tuple(map(str, keys[: len(options)])))
    return Offered(options, labels) if name_places(labels) else Offered()


@lru_cache(maxsize=256)
def _tidy(labels: Labels) -> Labels:
    """A and B, of "(A)" and "option_B"."""
    return tuple(match[1] if (match := _A_LABEL.fullmatch(label)) else label for label in labels)


def _later_columns(table: SourceTable, last: str) -> tuple[str, ...]:
    """In a file of objects, a fifth option may first come far below the rows that gave the table its columns."""
    parts = names.counted(last)
    if table.layout.format not in ("json", "json_lines") or not parts or not last.lower().endswith(parts[1]):
        return ()
    stem, mark = last[: -len(parts[1])], last[-len(parts[1]) :]
    steps = range(1, _MOST_LATE + 1)
    later = tuple(stem + (str(int(mark) + step) if mark.isdigit() else chr(ord(mark) + step)) for step in steps)
    return later if set(later).isdisjoint(table.columns) else ()


def _labels_beside(table: SourceTable, column: str) -> str | None:
    """As `choices.label` beside `choices.text`, or `option_labels`. TruthfulQA's `labels` are flags."""
    parent = column.rpartition(".")[0]
    stem = re.sub(r"s?(?:texts?)?$", "", plain_name(column), count=1)
    for other in table.columns:
        above, _, name = other.rpartition(".")
        is_a_field = bool(parent) and above == parent and plain_name(name) in (*_LABEL_KEYS, "labels")
        if is_a_field or re.fullmatch(rf"{re.escape(stem)}s?(?:label|letter)s?", plain_name(other)):
            lists = [tuple(map(text_of, as_list(row.cells.get(other)) or ())) for row in table.sample]
            are_flags = all(flagged_in(items) is not None for items in lists) and set(lists) != {("0", "1")}
            if not are_flags and most([len(set(items)) == len(items) > 1 for items in lists]):
                return other
    return None


def _separator(table: SourceTable, column: str) -> tuple[str | None, int | None]:
    """With the usual number of options, if it is a doubtful one."""
    values = [as_value(row.cells.get(column)) for row in table.sample]
    texts = [value for value in values if isinstance(value, str) and value.strip()]
    if most([listing_in(text) for text in texts]):
        return None, None
    for mark in _SEPARATORS:
        if most([mark in text.strip() for text in texts], 0.8):
            return mark, None
    for mark in _DOUBTFUL_SEPARATORS if texts else ():
        sizes = [len([piece for piece in text.split(mark) if piece.strip()]) for text in texts]
        usual = Counter(sizes).most_common(1)[0][0]
        if most([size == usual for size in sizes]) and most([1 < size <= usual for size in sizes], 0.8):
            return mark, usual
        # If no right option holds it, the wrong ones hardly do.
        if most([_repeats_a_piece(row.cells, column, mark) for row in table.sample], 0.99):
            return mark, None
    return None, None


def _repeats_a_piece(cells: Cells, column: str, separator: str) -> bool:
    pieces = {piece.strip() for piece in text_of(cells.get(column)).split(separator)} - {""}
    return len(pieces) > 1 and any(text_of(cell).strip() in pieces for cell in cells.values())
