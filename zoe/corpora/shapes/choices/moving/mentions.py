"""Where a text names an option by its label. What may be a label, and may not, holds the question as it is."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from typing import NamedTuple

from zoe.core.prompted import letter_of
from zoe.corpora.shapes.choices.keys import Key, Labels, Options, position_by_key
from zoe.corpora.shapes.choices.layouts import are_in_a_row
from zoe.corpora.shapes.choices.moving.habits import CAPITALS, NO_HABIT, LabelHabit, lone_labels


class Voice(Enum):
    ASKS = "the question or its passage"
    EXPLAINS = "a reply, a rationale or an explanation"
    OTHER = "any other field"


class LabelMention(NamedTuple):
    start: int
    end: int
    option: int
    alphabet: str = ""  # where it is the field's own, and not the labels'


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
_WORD_BEFORE = re.compile(r"([A-Za-zÀ-ɏ]+) ?\($")
_LEADS_TO_A_LABEL = re.compile(
    r"(?i)is|are|was|be|it|and|n?or|but|so|thus|hence|therefore|then|not|only|both|n?either|than|unlike|while|whereas"
    r"|since|because|that|why|out|of|in|for|to|with|makes?|leaves?|leaving|choose|pick|select|eliminates?|excludes?"
)
_NAME_OF_A_KIND = re.compile(r"\. ?(?:[A-Z]\.|(?!(?:in)?correct|wrong|right|true|false|yes|no|because|is\b)[a-z]{3})")
_SMALL_LETTER = re.compile(r"(?<=\w\w )[a-j](?=[.,;)]?(?:$|\n)|[.;] )")
_LOOK_BACK = 30


@dataclass(frozen=True)
class Lettering:
    """One question's labels."""

    question: str
    options: Options
    labels: Labels
    first: int | None  # the number of the first option, where the answers are numbers
    answer: int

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

    def mentions_in(
        self, text: str, voice: Voice, key: Key | None = None, habit: LabelHabit = NO_HABIT
    ) -> list[LabelMention] | None:
        """`key` is the answer's own, where the text holds it. None where the text can't be followed."""
        text = _RANGE.sub(self._blank_if_all, text)
        if _BY_ITS_PLACE.search(text):
            return None
        if voice is Voice.ASKS:
            return self._in_the_question(text)
        sure = {mention.start: mention for mention in self._as_mentions(list(self._before_their_texts(text)))}
        if key and (name := _NAMES.match(text, key.start)):
            sure |= {mention.start: mention for mention in self._as_mentions([name])}
        sure |= {mention.start: mention for mention in self._by_habit(text, habit) if mention.start not in sure}
        likely = list(self._likely(text, voice))
        heads = {name[0] for name, is_set_off in likely if is_set_off and _starts_a_line(text, name)}
        stock = habit.stock if heads <= {habit.stock[:1], letter_of(self.answer)} else ""
        for name, is_set_off in likely:
            if name.start() in sure or (is_set_off and stock and text.startswith(stock, name.start())):
                continue
            if self._is_doubtful(text, name, is_set_off=is_set_off):
                return None
            if is_set_off and self._may_be_no_label(text, name, is_in_a_list=len(heads) > 1):
                return None
            sure |= {mention.start: mention for mention in self._as_mentions([name])}
        if voice is Voice.EXPLAINS or sure:
            lone = (start for start in self._lone(text, voice, habit) if start not in sure)
            if any(not (stock and text.startswith(stock, start)) for start in lone):
                return None
        return list(sure.values())

    def _by_habit(self, text: str, habit: LabelHabit) -> Iterator[LabelMention]:
        size = len(self.options)
        if habit.frames and size <= len(habit.alphabet) and (not self.labels or are_in_a_row(self.labels)):
            for start, option, frames in lone_labels(text, habit.alphabet, size):
                is_a_thing = text[start] in self._things or text[start] in self.options
                is_named = _A_THING.search(text, max(0, start - _LOOK_BACK), start) or _NAME_OF_A_KIND.match(
                    text, start + 1
                )
                if option == self.answer and frames & habit.frames and not (is_a_thing or is_named):
                    yield LabelMention(start, start + 1, option, habit.alphabet)

    def _lone(self, text: str, voice: Voice, habit: LabelHabit) -> Iterator[int]:
        """Where anything stands that could be a label."""
        yield from (name.start() for name in self._capitals(text) if name[0] not in self._things)
        are_values = habit.alphabet.isdecimal() and _AFTER_OPTION.search(text)  # the 2 in "option 3 has 2 kinds"
        if habit.alphabet not in ("", CAPITALS) and not are_values:
            yield from (label.start for label in lone_labels(text, habit.alphabet, len(self.options)))
        elif habit.alphabet == CAPITALS:  # one that the question also gives to a thing
            found = lone_labels(text, CAPITALS, len(self.options))
            yield from (start for start, _, frames in found if text[start] in self._things and frames & habit.frames)
        for name in _SMALL_LETTER.finditer(text) if voice is Voice.EXPLAINS else ():
            if self.option_called(name[0]) == self.answer and not re.search(rf"\b{name[0]}\b(?! \w\w)", self.question):
                yield name.start()

    def _may_be_no_label(self, text: str, name: re.Match[str], *, is_in_a_list: bool) -> bool:
        """As in "cytosine (C)", "C. difficile" and "A: Let's think"."""
        if before := _WORD_BEFORE.search(text, max(0, name.start() - _LOOK_BACK), name.start()):
            word, option = before[1].lower(), self.option_called(name[0])
            is_its_text = option is not None and word in re.findall(r"\w+", self.options[option].lower())
            return not (_LEADS_TO_A_LABEL.fullmatch(word) or (is_its_text and word[0] != name[0].lower()))
        if _NAME_OF_A_KIND.match(text, name.end()):
            return True
        if is_in_a_list or not text.startswith((".", ":"), name.end()):
            return False
        return self.option_called(name[0]) != self.answer or text.startswith("A:", name.start())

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


def _starts_a_line(text: str, name: re.Match[str]) -> bool:
    return not text[text.rfind("\n", 0, name.start()) + 1 : name.start()].strip(" \t*-(（")


def _is_a_word(text: str, name: re.Match[str]) -> bool:
    """As in "the answer is a prime" and "Answer: A cat", but not in "option A fails"."""
    follows_option = re.search(r"(?i)(?:option|choice)s? $", text[max(0, name.start() - 8) : name.start()])
    return bool(_A_WORD.match(text, name.start())) and not (follows_option and name[0] == "A")
