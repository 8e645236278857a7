"""Offsets that a row holds into its texts, such as a tagged name's. When a text changes, they follow it.

Tools name and nest them in many ways, and numbers called `start` may as well count seconds or tokens. So a field counts
as offsets only if, over the corpus, it points at whole words or at the words that it quotes.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import Any, NamedTuple

import regex

from zoe.corpora.files.layout import KeyPath
from zoe.corpora.shapes.literals import as_value
from zoe.corpora.writing.patches import NewValue, Patch, TextEdits
from zoe.records import Span
from zoe.text.edits import Edit, edited, moved

_ENDS = {
    "start": ("end", "stop", "exclusive end", "end exclusive", "length", "len"),
    "starts": ("ends",),
    "begin": ("end", "length"),
    "from": ("to",),
    "offset": ("end", "length", "len"),
}
_OTHER_UNITS = {"token", "tokens", "tok", "time", "timestamp", "date", "sec", "seconds", "ms", "frame", "page", "line"}
_NAMES_SPANS = re.compile("span|entit|offset|label|annot|mention|slot|ner|indices|range|position|highlight")
_NO_QUOTES = re.compile("label|type|tag|class|categor|id$")
_TURN_NUMBER = re.compile("(turn|message|utterance|paragraph)( (id|idx|index|number))?|start")
_SPACED_LETTERS = regex.compile(r"(?V1)[[\p{L}\p{M}\p{N}]--[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]]{2}")
_WHOLE_NUMBER = re.compile(r"\s*(\d{1,9})(\.0+)?\s*")
_SAMPLE = 200

# How long a text is to the tool that wrote the offsets: in characters, as JavaScript counts, without \r, or in bytes.
_MEASURES: tuple[Callable[[str], int], ...] = (
    len,
    lambda text: len(text.encode("utf-16-le", "surrogatepass")) // 2,
    lambda text: len(text) - text.count("\r"),
    lambda text: len(text.encode("utf-8", "surrogatepass")),
)


class _Field(NamedTuple):
    path: KeyPath
    value: Any

    @property
    def number(self) -> int:
        return int(float(self.value))

    def set_to(self, number: int) -> Patch:
        if isinstance(self.value, str):
            digits = _WHOLE_NUMBER.fullmatch(self.value)
            return TextEdits(self.value, [Edit(*digits.span(1), str(number))] if digits else [])
        return NewValue(type(self.value)(number))


@dataclass(frozen=True, slots=True)
class _Mark:
    """What may be a span."""

    start: _Field
    end: _Field | None  # without one, its quote says how long it is
    end_is_length: bool
    quotes: tuple[_Field, ...]
    turn: int | None = None


class _Counting(NamedTuple):
    measure: Callable[[str], int]
    includes_end: bool

    def span(self, mark: _Mark, text: str) -> Span | None:
        start = self._index(text, mark.start.number)
        if mark.end is None:
            quotes = (quote.value for quote in mark.quotes if text.startswith(quote.value, start))
            end = start + max(map(len, quotes), default=0)
        else:
            end = self._index(text, mark.end.number + self._shortfall(mark, mark.start.number))
        return Span(start, end) if start < end <= len(text) else None

    def numbers(self, mark: _Mark, span: Span, text: str) -> tuple[int, int]:
        start = self.measure(text[: span.start])
        return start, self.measure(text[: span.end]) - self._shortfall(mark, start)

    def _shortfall(self, mark: _Mark, start: int) -> int:
        return start if mark.end_is_length else int(self.includes_end)

    def _index(self, text: str, offset: int) -> int:
        if self.measure is len or _counts_alike(text):
            return offset
        return bisect_left(range(len(text) + 1), offset, key=lambda index: self.measure(text[:index]))


@dataclass(frozen=True)
class _Row:
    texts: Mapping[KeyPath, str]  # that a repair may change
    others: Mapping[KeyPath, str]  # cells that it leaves alone, which offsets may point into instead
    marks: Sequence[_Mark]

    def targets(self, mark: _Mark) -> dict[KeyPath, str]:
        """A message's span points into no other message."""
        texts = {**self.texts, **self.others}
        return {path: text for path, text in texts.items() if not _in_other_item(path, mark.start.path)}


class Offsets:
    """Takes each row with its texts, by their paths in it."""

    def __init__(self, rows: Sequence[tuple[Any, Mapping[KeyPath, str]]]) -> None:
        self._rows = [_Row(texts, _other_cells(item, texts), list(_marks(item, (), texts))) for item, texts in rows]
        by_field: dict[KeyPath, list[tuple[_Row, _Mark]]] = defaultdict(list)
        for row in self._rows:
            for mark in row.marks if row.texts else ():
                by_field[_field_of(mark.start.path)].append((row, mark))
        self._readings = {field: _reading(field, marks) for field, marks in by_field.items()}

    def following(self, index: int, edits: Mapping[KeyPath, Sequence[Edit]]) -> Iterator[tuple[KeyPath, Patch]]:
        """The patches for a row's offsets and quotes, given the edits of its texts."""
        row = self._rows[index]
        for mark in row.marks:
            reading = self._readings[_field_of(mark.start.path)]
            path = reading and _target(row, mark, *reading)
            if reading and path and path in edits:
                yield from _moved_mark(mark, reading[1], row.texts[path], edits[path])

    def unfollowed(self, index: int) -> set[str]:
        """The row's fields that are named like spans, but fit no text."""
        fields = {_field_of(mark.start.path) for mark in self._rows[index].marks}
        names = (".".join(map(str, filter(None, field))) for field in fields if self._readings[field] is None)
        return {name for name in names if _NAMES_SPANS.search(name.lower())}


def _moved_mark(mark: _Mark, counting: _Counting, text: str, edits: Sequence[Edit]) -> Iterator[tuple[KeyPath, Patch]]:
    if (span := counting.span(mark, text)) is None:
        return
    new_text, new_span = edited(text, edits), moved(span, edits)
    for field, number in zip((mark.start, mark.end), counting.numbers(mark, new_span, new_text), strict=True):
        if field and field.number != number:
            yield field.path, field.set_to(number)
    old, new = text[slice(*span)], new_text[slice(*new_span)]
    for quote in mark.quotes:
        if quote.value == old != new:
            yield quote.path, NewValue(new)


def _reading(field: KeyPath, marks: Sequence[tuple[_Row, _Mark]]) -> tuple[KeyPath, _Counting] | None:
    """The text that a field points into, and how it counts."""
    telling = [(row, mark) for row, mark in marks if not all(map(_counts_alike, row.texts.values()))][:_SAMPLE]
    sample = [(mark, row.targets(mark)) for row, mark in (*marks[:: len(marks) // _SAMPLE + 1], *telling)]
    targets = dict.fromkeys(_field_of(path) for _, texts in sample for path in texts)
    ranked = []
    for target, includes_end, measure in product(targets, (False, True), _MEASURES if telling else [len]):
        counting = _Counting(measure, includes_end)
        fits = [
            max(_fit(mark, counting, text) for path, text in texts.items() if _field_of(path) == target)
            for mark, texts in sample
            if target in map(_field_of, texts)
        ]
        quoted, fitting = fits.count(2), len(fits) - fits.count(0)
        is_named = bool(_NAMES_SPANS.search(repr(field).lower()))
        # A bare start and end, as beside a turn's text, are too often times to trust less than all of them.
        if fitting >= len(fits) * (0.5 if is_named or 2 * quoted >= len(fits) else 0.95):
            names_target = str(target[-1]).lower() in repr(field[:-1] or field).lower() and target[-1] != "text"
            ranked.append(((quoted, names_target, fitting), target, counting))
    return max(ranked, key=lambda ranking: ranking[0])[1:] if ranked else None


def _fit(mark: _Mark, counting: _Counting, text: str) -> int:
    """2 if it points at what it quotes, 1 at whole words, else 0."""
    span = counting.span(mark, text)
    if span is None or not text[slice(*span)].strip():
        return 0
    if any(place and _SPACED_LETTERS.match(text, place - 1) for place in span):
        return 2 if mark.end and any(quote.value == text[slice(*span)] for quote in mark.quotes) else 0
    return 2 if any(quote.value == text[slice(*span)] for quote in mark.quotes) else 1


def _target(row: _Row, mark: _Mark, field: KeyPath, counting: _Counting) -> KeyPath | None:
    texts = row.targets(mark)
    usual = [path for path in texts if _field_of(path) == field]
    if mark.turn is not None and len(usual) > 1:
        usual = [path for path in usual if mark.turn in path]
    quoted = [path for path in (*usual, *texts) if _fit(mark, counting, texts[path]) == 2]
    if quoted:
        return quoted[0]
    return usual[0] if len(usual) == 1 else None


def _marks(value: Any, path: KeyPath, texts: Mapping[KeyPath, str]) -> Iterator[_Mark]:
    if isinstance(value, str) and path not in texts and value.lstrip().startswith(("[", "{", "array(")):
        value = as_value(value)
    if isinstance(value, dict):
        fields = {key: _Field((*path, key), item) for key, item in value.items()}
        if any(_ENDS.keys() & _words(key) for key in value):
            yield from _named_marks({key: field for key, field in fields.items() if field.path not in texts})
    elif isinstance(value, list | tuple):
        fields = {index: _Field((*path, index), item) for index, item in enumerate(value)}
        if len(value) <= 5:
            yield from _listed_mark(list(fields.values()))
    else:
        return
    for field in fields.values():
        yield from _marks(field.value, field.path, texts)


def _named_marks(fields: Mapping[Any, _Field]) -> Iterator[_Mark]:
    """As in {"start": 7, "end": 12}, or as `datasets` has them: {"start": [7], "end": [12]}."""
    by_words = {" ".join(_words(key)): field for key, field in fields.items()}
    ends: set[KeyPath] = set()
    for name, start in sorted(by_words.items(), key=lambda item: "start" not in item[0]):
        word = next((word for word in _ENDS if word in name.split()), None)
        is_turn = name == "start" and "start offset" in by_words  # in Label Studio's paragraphs
        if word is None or is_turn or start.path in ends or _OTHER_UNITS & set(name.split()):
            continue
        end_word = next((end for end in _ENDS[word] if name.replace(word, end) in by_words), "")
        end = by_words[name.replace(word, end_word)] if end_word else None
        if end:
            ends.add(end.path)
        quotes = [field for key, field in by_words.items() if not _NO_QUOTES.search(key)]
        turns = [field for key, field in by_words.items() if field is not start and _TURN_NUMBER.fullmatch(key)]
        for index in range(len(start.value)) if isinstance(start.value, list) else [None]:
            first, last = _item(start, index), end and _item(end, index)
            if _is_number(first.value) and (last is None or _is_number(last.value)):
                said = [_item(quote, index) for quote in quotes]
                said = [quote for quote in said if isinstance(quote.value, str) and not _is_number(quote.value)]
                turn = next((turn.number for turn in turns if _is_number(turn.value)), None)
                if last or said:
                    yield _Mark(first, last, end_word.startswith("len"), tuple(said), turn)


def _listed_mark(fields: Sequence[_Field]) -> Iterator[_Mark]:
    """As in spaCy's and doccano's [7, 12, "CITY"]."""
    numbers = [field for field in fields if type(field.value) is int]
    words = tuple(field for field in fields if isinstance(field.value, str))
    if len(numbers) >= 2 and len(numbers) + len(words) == len(fields):
        is_named = _NAMES_SPANS.search(repr(numbers[0].path).lower())
        in_a_list = isinstance(numbers[0].path[-2:][0], int)
        if (words and len(numbers) == 2) or (is_named and (len(numbers) == 2 or in_a_list)):
            yield _Mark(numbers[0], numbers[1], False, words if len(words) > 1 else ())  # a lone word is the label


def _item(field: _Field, index: int | None) -> _Field:
    if index is None:
        return field
    has_item = isinstance(field.value, list) and index < len(field.value)
    return _Field((*field.path, index), field.value[index] if has_item else None)


def _other_cells(item: Any, texts: Mapping[KeyPath, str]) -> dict[KeyPath, str]:
    cells = item.items() if isinstance(item, dict) else ()
    holders = {path[0] for path in texts}
    return {
        (key,): cell
        for key, cell in cells
        if isinstance(cell, str) and " " in cell and key not in holders and cell[0] not in "[{"
    }


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float | str) and bool(_WHOLE_NUMBER.fullmatch(str(value)))


def _counts_alike(text: str) -> bool:
    return text.isascii() and "\r" not in text


@cache
def _words(key: Any) -> tuple[str, ...]:
    return tuple(word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", str(key)))


def _field_of(path: KeyPath) -> KeyPath:
    """The same for each item of a list."""
    return tuple(0 if isinstance(key, int) else key for key in path)


def _in_other_item(path: KeyPath, other: KeyPath) -> bool:
    return next((isinstance(key, int) for key, other_key in zip(path, other, strict=False) if key != other_key), False)
