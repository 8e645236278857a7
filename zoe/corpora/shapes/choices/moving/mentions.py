"""Where a text names an option by its label. What may be a label, and may not, holds the question as it is."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from typing import NamedTuple

from zoe.core.prompted import letter_of
from zoe.corpora.shapes.choices.keys import Key, Labels, Options, position_by_key


class Voice(Enum):
    ASKS = "the question or its passage"
    EXPLAINS = "a reply, a rationale or an explanation"
    OTHER = "any other field"


class LabelMention(NamedTuple):
    start: int
    end: int
    option: int


_EDGE = r"A-Za-z\d_'’"
_NAME = rf"(?<![{_EDGE[:-2]}])(?:[A-Za-z]|\d\d?)(?![{_EDGE[:-2]}-]|['’][a-z]|[.,]\d)"
_ITEM = rf"""[("'“‘*\[{{$（]*{_NAME}[)"'”’*\]}}$）]*"""
_ITEMS = rf"(?P<names>{_ITEM}(?:(?:, ?(?:and |or )?| ?[&/、和] ?| and | or | nor ){_ITEM})*)"
_OPTION = r"(?i:\b(?:option|choice|alternative)s?|选项)"
_AFTER_OPTION = re.compile(rf"{_OPTION}(?: is| are)?[ :：#]*{_ITEMS}")
_AFTER_ANSWER = re.compile(
    rf"""(?i:\bans(?:wers?)?\b[."*]*(?: is| are| would be| must be)?|答案[是为]?|故选"""
    rf"|\\boxed(?:{{\\text)?|<answer>|####)[\s:：*-]*{_ITEMS}"
)
_JUDGED = re.compile(
    rf"{_ITEMS} ?(?:(?:is|are) (?:also |not |the |therefore )*(?:(?:in)?correct|wrong|right|best|answer)\b"
    r"|项|正确|错误)"
)
_SET_OFF = re.compile(
    rf"(?m)(?:(?<![{_EDGE})])[(（]|^[ \t*-]*)(?P<names>{_NAME})(?:[)）]|(?<!\(.)[.:](?=[\s*]|$)|\**$)"
)
_BEFORE_ITS_TEXT = re.compile(rf"(?P<names>{_NAME})[.):\]*,]+ *")
_NAMES = re.compile(_NAME)
_CAPITAL = re.compile(rf"(?<![{_EDGE}°./-])[A-Z](?![{_EDGE[:-2]}+-]|\.[A-Z]|['’](?!s\b)[a-z])")
_A_WORD = re.compile(
    r"[AaI] (?!(?:is|was|and|or|nor|but|because|since|as|would|does|says|states|has|can|i\.e)\b)[\w\"']"
)
_SENTENCE_START = re.compile(r"""(?:^|[.!?:\n"“(*-])\s*$""")
_A_THING = re.compile(
    r"(?i)\b(?:vitamins?|hepatitis|type|group|class|grade|stage|figure|fig\.|table|appendix|protein|factor|degrees) $"
)
_BY_ITS_PLACE = re.compile(
    r"(?i)\b(?:first|second|third|fourth|fifth|last|1st|2nd|3rd|4th|5th|previous|next)(?: two| three)? "
    r"(?:option|choice|alternative|answer|ending)s?\b"
    r"|\b(?:answer|option|choice) is the (?:first|second|third|fourth|last)\b"
)
_AN_EXAMPLE = re.compile(r"""(?i)(?:e\.g\.|for example|such as|like|format)[\s,:"'(]*(?:option |choice )?\(?$""")
_RANGE = re.compile(rf"\(?[Aa1]\)? ?(?:[-–]|to|through) ?\(?{_NAME}|{_ITEMS}")
_LOOK_BACK = 30


@dataclass(frozen=True)
class Lettering:
    """One question's labels."""

    question: str
    options: Options
    labels: Labels
    first: int | None  # the number of the first option, where the answers are numbers

    def option_called(self, name: str) -> int | None:
        return position_by_key(name.upper(), len(self.options), self.labels, 1)

    def name_of(self, slot: int, like: str, first: int | None = 1) -> str:
        """In the same alphabet and case."""
        named = [label.upper() for label in self.labels]
        if like.upper() in named and not (first == 0 and like.isdigit() and "0" not in named):
            name = named[slot]
        else:
            name = str(slot + (first or 0)) if like.isdigit() else letter_of(slot)
        return name.lower() if like.islower() else name

    def mentions_in(self, text: str, voice: Voice, key: Key | None = None) -> list[LabelMention] | None:
        """`key` is the answer's own, where the text holds it. None where the text can't be followed."""
        text = _RANGE.sub(self._blank_if_all, text)
        if _BY_ITS_PLACE.search(text):
            return None
        if voice is Voice.ASKS:
            return self._in_the_question(text)
        sure = {name.start(): name for name in self._before_their_texts(text)}
        if key and (name := _NAMES.match(text, key.start)):
            sure[key.start] = name
        for name, is_set_off in self._likely(text, voice):
            if name.start() not in sure:
                if self._is_doubtful(text, name, is_set_off=is_set_off):
                    return None
                sure[name.start()] = name
        if voice is Voice.EXPLAINS or sure:
            lone = (name for name in self._capitals(text) if name.start() not in sure)
            if any(name[0] not in self._things for name in lone):
                return None
        return self._as_mentions(list(sure.values()))

    def _in_the_question(self, text: str) -> list[LabelMention] | None:
        """A question that has its own options A and B is about those."""
        named = [name for name in self._names(_AFTER_OPTION, text) if not _stands_after(_AN_EXAMPLE, text, name)]
        starts = {name.start() for name in named}
        for name in self._names(_SET_OFF, text):
            is_bracketed = name[0].isupper() and text.endswith("(", 0, name.start()) and name.start() not in starts
            if is_bracketed and name[0] not in self._in_options and not _stands_after(_AN_EXAMPLE, text, name):
                return None
        is_own = len({name[0] for name in named}) > 1 or any(not name[0].isupper() for name in named)
        return None if named and (is_own or self._in_options) else self._as_mentions(named)

    def _likely(self, text: str, voice: Voice) -> Iterator[tuple[re.Match[str], bool]]:
        yield from ((name, False) for name in self._names(_AFTER_OPTION, text))
        has_numbers = bool(self.labels) and self.labels[0].isdigit()
        for name in (*self._names(_AFTER_ANSWER, text), *self._names(_JUDGED, text)):
            # Elsewhere, "the answer is 3" gives a value.
            if not name[0].isdigit() or has_numbers or (self.first is not None and name[0] not in self.options):
                yield name, False
        for name in self._names(_SET_OFF, text) if voice is Voice.EXPLAINS else ():
            if not name[0].isdigit() or (has_numbers and text.endswith("(", 0, name.start())):
                yield name, True

    def _is_doubtful(self, text: str, name: re.Match[str], *, is_set_off: bool) -> bool:
        if name[0].isdigit():
            return is_set_off or self.first == 0 or name[0] in self.options
        if name[0].islower():
            return name[0] in self.options or (is_set_off and name[0] not in self.labels)
        return name[0] in self._things

    def _names(self, pattern: re.Pattern[str], text: str) -> Iterator[re.Match[str]]:
        for match in pattern.finditer(text):
            for name in _NAMES.finditer(text, *match.span("names")):
                if self.option_called(name[0]) is not None and not _is_a_word(text, name):
                    yield name

    def _before_their_texts(self, text: str) -> Iterator[re.Match[str]]:
        for match in _BEFORE_ITS_TEXT.finditer(text):
            option = self.option_called(match["names"])
            is_label = option is not None and (not match["names"].isdigit() or match["names"] in self.labels)
            if option is not None and is_label and text.startswith(self.options[option].rstrip("."), match.end()):
                yield from _NAMES.finditer(text, *match.span("names"))

    def _capitals(self, text: str) -> Iterator[re.Match[str]]:
        for name in _CAPITAL.finditer(text):
            if self.option_called(name[0]) is not None and not _stands_after(_A_THING, text, name):
                is_article = name[0] == "I" or _stands_after(_SENTENCE_START, text, name)
                if not (is_article and _A_WORD.match(text, name.start())):
                    yield name

    @cached_property
    def _in_options(self) -> set[str]:
        return {name[0] for option in self.options for name in self._capitals(option)}

    @cached_property
    def _things(self) -> set[str]:
        """The letters that the question itself gives to points, plans or people."""
        question = _AFTER_OPTION.sub("", _RANGE.sub(self._blank_if_all, self.question))
        asked = (name for name in self._capitals(question) if not _stands_after(_AN_EXAMPLE, question, name))
        return self._in_options | {name[0] for name in asked if not question.startswith(":", name.end())}

    def _blank_if_all(self, match: re.Match[str]) -> str:
        """To ask for "A, B, C or D" is as true after a move."""
        named = [self.option_called(name) for name in re.findall(r"\b(?:[A-Za-z]|\d\d?)\b", match[0])]
        last = len(self.options) - 1
        is_all = named == ([0, last] if match["names"] is None else list(range(last + 1)))
        return " " * len(match[0]) if is_all else match[0]

    def _as_mentions(self, names: list[re.Match[str]]) -> list[LabelMention]:
        found = ((name, self.option_called(name[0])) for name in names)
        return [LabelMention(*name.span(), option) for name, option in found if option is not None]


def _stands_after(pattern: re.Pattern[str], text: str, name: re.Match[str]) -> bool:
    return bool(pattern.search(text, max(0, name.start() - _LOOK_BACK), name.start()))


def _is_a_word(text: str, name: re.Match[str]) -> bool:
    """As in "the answer is a prime" and "Answer: A cat", but not in "option A fails"."""
    follows_option = re.search(r"(?i)(?:option|choice)s? $", text[max(0, name.start() - 8) : name.start()])
    return bool(_A_WORD.match(text, name.start())) and not (follows_option and name[0] == "A")
