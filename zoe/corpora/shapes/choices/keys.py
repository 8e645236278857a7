"""The letter or number by which an answer names its option, and the option that an answer means."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from string import ascii_uppercase, digits
from typing import Any, NamedTuple
from unicodedata import normalize

from zoe.corpora.files.table import text_of
from zoe.corpora.mapping.rows import as_list
from zoe.corpora.shapes.choices.alphabets import PLACES, lone_label

WITHHELD = "answer withheld"
NOT_AN_OPTION = "answer not among the options"
SEVERAL = "several right answers"

Labels = tuple[str, ...]
Options = tuple[str, ...]
Answer = str | tuple[int, ...]  # as it is written, or the positions that are flagged as right

_OPENING, _CLOSING = r"""[\s(\[{*"'$（]*""", r"""[\s)\]}*"'.:）。]*"""
_NOUN = r"(?:answer|ans|option|opt|op|choice|ending|solution|sol)"
_BARE = re.compile(
    rf"""(?i)[\s(\[*"'（]*(?:{_NOUN}[\s_.:(]*)?([a-z]|\d\d?)(?:\.0+)?{_CLOSING}""",
)
_LEADING = re.compile(
    r"[\s*]*(?:(?:Option|Choice) )?(?:[(\[（]([A-Za-z]|\d\d?)[)\]）]"
    r"|([A-Za-z]|\d\d?)(?:\)|[.:](?=[\s*])|[、．：]|\*\*| - |[ \t]*\r?\n"
    r"|,? because\b| is (?:the )?(?:correct|right|best)))"
)
_STATED = re.compile(
    r"(?:(?i:\b(?:answer|(?:correct|right|best) (?:option|choice|one))[\"*]*(?: is| would be| must be)?)"
    rf"|答案[是为]?|故选|\\boxed(?:{{\\text)?|<answer>|####)[ :：*]*{_OPENING}(?:(?i:option|choice) \(?)?"
    r"([B-HJ-Z](?![A-Za-z\d'-])|[AI](?![A-Za-z\d'-])(?! (?!because|since|as\b|and\b|or\b)[a-z])"
    r"|(?:[a-z]|\d\d?)(?=[)\]}*\"'<]|[.,]?\s*$|\.\s))"
)
_AND_ANOTHER = re.compile(r"\)?(?:, ?| ?[&/、] ?| and | or )\(?[A-J](?![\w'-])(?! [a-z])")
_SEVERAL_KEYS = re.compile(r"(?i:\(?(?:[a-j]|\d)\)?(?:(?: ?[,;&/|、] ?| and | )\(?(?:[a-j]|\d)\)?)+)|A?B?C?D?E?F?G?H?")
_BLANKS = ("", "-1", "-100", "?", "-", "none", "null", "nan", "n/a", "hidden", "unknown")
_FLAGS = {"0": False, "1": True, "false": False, "true": True}
_LONGEST_KEY = 16
_NEARLY = 0.95


class Key(NamedTuple):
    name: str  # a capital, or digits
    start: int
    end: int
    is_bare: bool  # the answer says nothing else


def key_in(answer: str) -> Key | None:
    """As in "b", "(B)", "2", "B. Paris" and "So the answer is B."."""
    if len(answer) <= _LONGEST_KEY and (key := _bare_key(answer)):
        return key
    stated = list(_STATED.finditer(answer))
    match = stated[-1] if stated else _LEADING.match(answer)
    if match is None:
        return None
    group = match.lastindex or 0
    return Key(match[group].upper(), *match.span(group), is_bare=False)


def _lone_key(answer: str, options: Options) -> Key | None:
    name = lone_label(answer, (*ascii_uppercase[: len(options)], *digits[1 : len(options) + 1]), options)
    if name is None or position_by_text(answer, options) is not None:
        return None
    return Key(name[0].upper(), *name.span(), is_bare=False)


def _position_in_another_alphabet(answer: str, options: Options, labels: Labels) -> int | None:
    for place, (label, option) in enumerate(zip(labels, options, strict=False)):
        if answer.lstrip("(（").startswith(label) and answer.lstrip("(（")[1:].lstrip(").:）、 ").startswith(option):
            return place
    capitals = [label.upper() for label in labels]
    name = lone_label(answer, capitals, options)
    return capitals.index(name[0].upper()) if name else None


@lru_cache(maxsize=4096)
def _bare_key(answer: str) -> Key | None:
    match = _BARE.fullmatch(answer)
    return Key(match[1].upper(), *match.span(1), is_bare=True) if match else None


def answer_in(cell: Any, count: int) -> Answer:
    """`count` is the number of options. A list holds the one answer, several, or a flag for each option."""
    if isinstance(cell, str) and "[" not in cell:
        return text_of(cell).strip()
    items = as_list(cell)
    if items is None:
        return text_of(cell).strip()
    if (flagged := flagged_in(items)) is not None and len(items) == count:
        return flagged
    texts = [text_of(item).strip() for item in items]
    if len(texts) == 1 or not isinstance(cell, str):
        return tuple(range(len(texts))) if len(texts) > 1 else "".join(texts)
    return cell.strip() if texts else ""  # an option may look like a list, too


def flagged_in(flags: Sequence[Any]) -> tuple[int, ...] | None:
    values = [_FLAGS.get(text_of(flag).lower().removesuffix(".0")) for flag in flags]
    return None if None in values else tuple(place for place, value in enumerate(values) if value)


def position_by_text(answer: str, options: Options) -> int | None:
    if answer in options:
        return options.index(answer)
    wanted = _loose(answer)
    return next((place for place, option in enumerate(options) if _loose(option) == wanted), None)


def _loose(text: str) -> str:
    return " ".join(text.casefold().split()).rstrip(".。").removesuffix(".0")


@lru_cache(maxsize=4096)
def position_by_key(name: str, count: int, labels: Labels, first: int | None) -> int | None:
    """`first` is the number of the first option. Without it, a number must be one of the labels."""
    named = [normalize("NFKC", label).upper() for label in labels]  # 3 names ③
    if name in named and not (first == 0 and name.isdigit() and "0" not in named):
        return named.index(name)
    if name.isdigit():
        place = -1 if first is None else int(name) - first
    else:
        place = -1 if any(len(label) == 1 and label.isalpha() for label in named) else ord(name) - ord("A")
    return place if 0 <= place < count else None


@dataclass(frozen=True)
class AnswerStyle:
    """How one file's answers are meant, where they could be read in two ways."""

    first: int | None = None  # the number of the first option
    is_text: bool = False
    is_label: bool = False  # as answers are read anyway, but the cells alone would not show it

    def key_of(self, answer: str, options: Options) -> Key | None:
        """None where the answer is an option's own text."""
        key = key_in(answer)
        if key and key.is_bare and not self.is_text:
            return key
        if key is None:
            return None if answer in options else _lone_key(answer, options)
        if position_by_text(answer, options) is not None:
            return None
        # Among texts, a letter is a label only where no option looks like one, and a number never is.
        is_mistaken = self.is_text and key.is_bare and (key.name.isdigit() or any(map(_bare_key, options)))
        return None if is_mistaken else key

    def position(self, answer: Answer, options: Options, labels: Labels) -> int | str:
        """Or the reason why there is none."""
        if isinstance(answer, tuple):
            return answer[0] if len(answer) == 1 else SEVERAL if answer else WITHHELD
        if key := self.key_of(answer, options):
            if not key.is_bare and _AND_ANOTHER.match(answer, key.end):
                return SEVERAL
            place = position_by_key(key.name, len(options), labels, self.first)
            if not key.is_bare and position_by_text(answer[key.end :].lstrip(").:]* "), options) not in (None, place):
                return NOT_AN_OPTION  # it has the label of one and the text of another
        else:
            place = position_by_text(answer, options)
        if place is not None:
            return place
        if answer in labels:
            return labels.index(answer)
        if labels and labels[0] in PLACES:
            place = _position_in_another_alphabet(answer, options, labels)
            if place is not None:
                return place
        if answer.lower() in _BLANKS:
            return WITHHELD
        return SEVERAL if len(answer) > 1 and (_SEVERAL_KEYS.fullmatch(answer) or as_list(answer)) else NOT_AN_OPTION


Answered = tuple[Answer, Options, Labels, *tuple[Any, ...]]

TEXT_OR_KEY = "text or key"
TEXT_OR_LABEL = "text or label"
ZERO_OR_ONE = "0 or 1"


def style_of(questions: Sequence[Answered], first: int | None = None) -> AnswerStyle | str:
    """Or the doubt that the answers leave. `first` is given where the file says how it counts."""
    keys: Counter[tuple[str, int, Labels]] = Counter()
    short = Counter((asked[0], len(asked[1]), asked[2]) for asked in questions if len(asked[0]) <= _LONGEST_KEY)
    for (answer, count, labels), times in short.items():
        key = _bare_key(answer) if isinstance(answer, str) else None
        if key and any(position_by_key(key.name, count, labels, start) is not None for start in (0, 1)):
            keys[key.name, count, labels] += times
    texts = sum([asked[0] in asked[1] for asked in questions])
    if keys.total() <= _NEARLY * texts:
        return AnswerStyle(is_text=texts > 0)
    style = _numbered(keys)
    if style == ZERO_OR_ONE and first is not None:
        style = AnswerStyle(first)
    if texts <= _NEARLY * keys.total():
        return style
    as_text = AnswerStyle(is_text=True)
    if isinstance(style, str):
        return TEXT_OR_KEY
    fitting = sum(isinstance(style.position(*asked[:3]), int) for asked in questions)
    if fitting <= _NEARLY * texts:
        return as_text
    if all(style.position(*asked[:3]) == as_text.position(*asked[:3]) for asked in questions):
        return style
    return TEXT_OR_KEY if style.first is not None else TEXT_OR_LABEL


def _numbered(keys: Counter[tuple[str, int, Labels]]) -> AnswerStyle | str:
    """A 0 says that they count from 0, and the number of options that they count from 1. A stray one says nothing."""
    numbers = zeros = lasts = unlabelled = 0
    for (name, count, labels), times in keys.items():
        if name.isdigit():
            numbers += times
            unlabelled += 0 if name in labels else times
            zeros += times if int(name) == 0 else 0
            lasts += times if int(name) == count else 0
    if zeros > 10 * lasts and 100 * zeros >= numbers:
        return AnswerStyle(0)
    if lasts > 10 * zeros and 100 * lasts >= numbers:
        return AnswerStyle(1)
    return AnswerStyle() if 20 * unlabelled < keys.total() else ZERO_OR_ONE
