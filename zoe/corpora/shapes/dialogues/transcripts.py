"""Where a transcript's turns stand, by the names before its colons."""

from collections import Counter
from collections.abc import Collection, Sequence

import regex

from zoe.core.records import Span
from zoe.corpora.mapping.speakers import KNOWN_SPEAKERS, name_key

_WORD = r"#?\p{L}[\p{L}\p{M}\p{N}_#'-]{0,24}"
_CLOCK = r"(?:\d[\d/.-]+[ T,]+)?\d{1,2}:\d\d(?::\d\d)?(?: ?[AaPp][Mm])?"
_TIME = rf"(?:[\[(]{_CLOCK}[\])]|{_CLOCK})"
_BOLD = r"(?:\*\*)?"
_BEFORE = rf"(?:{_TIME}[ \t-]*)?{_BOLD}"
_AFTER = rf"{_BOLD} ?(?:{_TIME} ?)?{_BOLD}(?::(?!//)|：)(?:\*\*(?!\S))?"
_SURNAME = r"\.? [\p{Lu}\p{N}][\p{L}\p{M}\p{N}.]{0,20}"
_ROLE = r" \(\p{L}[\p{L} ]{0,20}\)"  # Mara (Support)
_AT_LINE_START = regex.compile(rf"(?m)^[ \t]*{_BEFORE}({_WORD}(?:{_SURNAME})?(?:{_ROLE})?){_AFTER}")
_ANYWHERE = regex.compile(rf"(?<![^\s\p{{Sentence_Terminal}}]){_BEFORE}({_WORD}){_AFTER}")
_SENTENCE_END = regex.compile(r"(?r)\p{Sentence_Terminal}\s*")

Mark = regex.Match[str]


def has_a_speaker(line: str) -> bool:
    return bool(_AT_LINE_START.match(line))


def frequent_speakers(transcripts: Sequence[str]) -> set[str]:
    """Names before a colon in most transcripts. "Note:" in one of them is not a speaker."""
    counts: Counter[str] = Counter()
    for text in transcripts:
        inside = [name for name in _ANYWHERE.findall(text) if not name.islower() or name in KNOWN_SPEAKERS]
        counts.update({name_key(name) for name in (*_AT_LINE_START.findall(text), *inside)})
    return {name for name, count in counts.items() if 2 * count > len(transcripts)}


def transcript_parts(text: str, frequent: Collection[str]) -> list[tuple[str, Span]] | None:
    """Each turn's speaker, and where its words stand. None if the text is no transcript."""
    if not text.strip():
        return []
    marks = sorted({mark.end(): mark for mark in _marks(text, frequent)}.values(), key=lambda mark: mark.end())
    if not marks:
        return None
    ends = [mark.start() for mark in marks[1:]] + [len(text)]
    parts = [(mark[1], Span(mark.end(), end)) for mark, end in zip(marks, ends, strict=True)]
    return [("", Span(0, marks[0].start())), *parts] if text[: marks[0].start()].strip() else parts


def _marks(text: str, frequent: Collection[str]) -> list[Mark]:
    """The surest labels first; less sure ones only while they are needed to find a second speaker."""
    at_start = list(_AT_LINE_START.finditer(text))
    repeats = Counter(name_key(mark[1]) for mark in at_start)
    every_line = len(at_start) == sum(bool(line.strip()) for line in text.splitlines())
    sure = [
        mark
        for mark in at_start
        if every_line or (name := name_key(mark[1])) in KNOWN_SPEAKERS or name in frequent or repeats[name] > 1
    ]
    inside = [mark for mark in _ANYWHERE.finditer(text) if name_key(mark[1]) in frequent]
    after_a_sentence = [
        mark for mark in inside if name_key(mark[1]) in KNOWN_SPEAKERS and _SENTENCE_END.match(text, 0, mark.start())
    ]
    known_inside = [mark for mark in inside if name_key(mark[1]) in KNOWN_SPEAKERS]
    if len({name_key(mark[1]) for mark in sure}) > 1:
        return [*after_a_sentence, *sure]
    for marks in ([*known_inside, *sure], at_start):
        if len({name_key(mark[1]) for mark in marks}) > 1:
            return marks
    return [*inside, *sure]
