"""Find a question's evidence in its document: as its file gives it, or else from its answer."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest
from typing import NamedTuple

from zoe.corpora.frames import Layout
from zoe.records import Span
from zoe.text.locate import Locator
from zoe.text.refusals import is_refusal, only_echoes
from zoe.text.sentences import split_sentences

UNANSWERABLE = "unanswerable"
NO_DOCUMENT = "empty document"
NO_EVIDENCE = "neither an answer nor evidence"
NOT_IN_DOCUMENT = "evidence not in the document"
IN_FRAME = "evidence in a heading"
UNLOCATED = "unlocated evidence"

_DRIFT = 0.05  # of an offset, when a file's spaces were changed
_WHOLE_WORDS = r"(?<![A-Za-z0-9]){}(?![A-Za-z0-9])"


@dataclass(frozen=True, kw_only=True)
class Given:
    """What a file says of the evidence. Each entry is one gold unit; an offset belongs to the text beside it."""

    texts: tuple[str, ...] = ()
    starts: tuple[int | None, ...] = ()
    indices: tuple[int, ...] = ()
    marks_rationale: bool = False  # an offset may point at the grounds for an answer that is in other words


class Found(NamedTuple):
    spans: Sequence[Span]
    inferred: bool = False


@dataclass(frozen=True)
class Finder:
    """Each method gives the evidence, or the reason why there is none."""

    layout: Layout
    in_passages: bool  # retrieved passages often say the same, so an answer may be in several
    by_sentence: bool  # each sentence of a long answer is located on its own

    def find(self, given: Given, answers: Sequence[str], question: str | None, cited: Sequence[int]) -> Found | str:
        """`question` is None for a summary."""
        units = self.layout.units
        if not units:
            return NO_DOCUMENT
        has_quote = any(text.strip() for text in given.texts)
        quoted = self._quoted(given) if has_quote and not given.indices else None
        if isinstance(quoted, Found):
            return quoted
        if answers and question is not None and is_refusal(answers[0], self._locator):
            return UNANSWERABLE
        if quoted:
            return quoted
        if indices := given.indices or cited:
            spans = [units[index] for index in indices if 0 <= index < len(units)]
            return Found(spans) if spans else NOT_IN_DOCUMENT
        starts = [start for start in given.starts if start is not None]
        answer = answers[0] if answers else ""
        if spans := [span for start in starts if (span := self._pointed_at(start, answer, given.marks_rationale))]:
            return self._in_units(spans)
        if found := self.infer(answers, question):
            return Found([units[index] for index in found], inferred=True)
        if any(not 0 <= start < len(self.layout.document) for start in starts):
            return NOT_IN_DOCUMENT
        return UNLOCATED if answers else NO_EVIDENCE

    def infer(self, answers: Sequence[str], question: str | None) -> list[int]:
        if not answers:
            return []
        locator, answer = self._locator, answers[0]
        sentences = [answer[start:end] for start, end in split_sentences(answer)] if self.by_sentence else []
        if question is None and len(sentences) > 1:
            return sorted({unit for unit in map(locator.only, sentences) if unit is not None})
        if self.in_passages:
            holders = sorted({unit for text in answers for unit in locator.containing(text)})
            if holders:
                return holders if len(holders) < len(locator.units) or len(holders) == 1 else []
        if len(sentences) > 1:  # an answer's other sentences may be talk, so only the copied ones count
            copied = {locator.only(sentence) for sentence in sentences if locator.holds_most_of(sentence)}
            if units := sorted(unit for unit in copied if unit is not None):
                return units
        unit = locator.only(answer)
        if unit is None or (question and only_echoes(answer, question, locator, unit)):
            return []
        return [unit]

    @cached_property
    def _locator(self) -> Locator:
        return Locator([self.layout.document[start:end] for start, end in self.layout.units])

    def _quoted(self, given: Given) -> Found | str:
        pairs = zip_longest(given.texts, given.starts[: len(given.texts)])
        results = [self._quote(text, start) for text, start in pairs if text.strip()]
        spans = [span for result in results if isinstance(result, Found) for span in result.spans]
        return Found(spans) if spans else results[0]

    def _quote(self, text: str, start: int | None) -> Found | str:
        if start is not None and (span := self._at(text, start)):
            return self._in_units([span])
        occurrences = self._occurrences(text)
        if not occurrences:
            return NOT_IN_DOCUMENT
        found = self._in_units(occurrences)
        if isinstance(found, Found) and len(found.spans) > 1 and not self.in_passages:
            return UNLOCATED
        return found

    def _pointed_at(self, start: int, answer: str, marks_rationale: bool) -> Span | None:
        """An offset that doesn't point at its answer is no evidence: 0 is what people write when they have none."""
        if answer and (span := self._at(answer, start)):
            return span
        unit = self._unit_from(start)
        if not marks_rationale or start < 0 or unit is None:
            return None
        elsewhere = self._locator.containing(answer) if start else self._locator.all(answer)
        return None if elsewhere and unit not in elsewhere else Span(start, self.layout.units[unit].end)

    def _at(self, text: str, start: int) -> Span | None:
        """The occurrence that an offset means, though it may have been counted in another way."""
        document, quoted = self.layout.document, text.strip()
        start += len(text) - len(text.lstrip())
        if start < 0:
            return None
        if document.startswith(quoted, start):
            return Span(start, start + len(quoted))
        near = [span for span in self._occurrences(text, whole_words=False) if span.start <= 2 * start + 2]
        near.sort(key=lambda span: abs(span.start - start))
        for span in near[:50]:
            if start in _other_counts(document[: span.start]):
                return span
        if near and abs(near[0].start - start) <= 2 + document.count("\n", 0, near[0].start) + _DRIFT * start:
            return near[0]
        return None

    def _occurrences(self, text: str, *, whole_words: bool = True) -> list[Span]:
        pattern = r"\s+".join(map(re.escape, text.split()))
        for flags in (re.NOFLAG, re.IGNORECASE):
            for form in (_WHOLE_WORDS.format(pattern), pattern) if whole_words else (pattern,):
                if found := [Span(*match.span()) for match in re.finditer(form, self.layout.document, flags)]:
                    return found
        return []

    def _unit_from(self, offset: int) -> int | None:
        """The unit that holds an offset, or else the next one."""
        index = bisect_right(self.layout.units, offset, key=lambda unit: unit.end)
        return index if index < len(self.layout.units) else None

    def _in_units(self, spans: Sequence[Span]) -> Found | str:
        """The first in each unit, without any of the frame before it."""
        by_unit: dict[Span, Span] = {}
        for span in spans:
            index = self._unit_from(span.start)
            if index is not None and (unit := self.layout.units[index]).start < span.end:
                by_unit.setdefault(unit, Span(max(span.start, unit.start), span.end))
        return Found(list(by_unit.values())) if by_unit else IN_FRAME


def _other_counts(before: str) -> set[int]:
    """The length of a text in characters, UTF-16 units and UTF-8 bytes, with line ends of one character or two."""
    lengths = (len(before), len(before.encode("utf-16-le", "replace")) // 2, len(before.encode("utf-8", "replace")))
    returns = before.count("\r")
    return {length + change for length in lengths for change in (0, -returns, before.count("\n") - returns)}
