"""Headings and bylines, which don't count for lead position."""

import regex

from zoe.records import Span
from zoe.text.sentences import split_sentences
from zoe.text.words import words

_BYLINE = regex.compile(
    r"By \. .{1,80}? \. (?:and \. .{1,80}? \. )?"  # the Daily Mail's, flattened to one line
    r"|(?:PUBLISHED|UPDATED): \. .{1,50}? \. (?:\| \. )?"
    r"|Last updated at .{1,60}? \. "
    r"|(?:By|BY|Published|Updated):?(?: +(?:[\p{Lu}\d]\S*|and|for|on|at)){1,10}(?<![.!?]) *[\r\n]"
)
_FIRST_LINE = regex.compile(r"([^\r\n]{1,1000}+)[\r\n]\s*")
_ENDS_LIKE_A_SENTENCE = regex.compile(r"""[\p{Sentence_Terminal}…,;]["'\p{Pe}\p{Pf}]*\s*$""")
_MOST_HEADING_WORDS = 16


def body_sentences(document: str) -> tuple[Span, ...]:
    start = _body_start(document)
    if not start:
        return split_sentences(document)
    return tuple(Span(start + first, start + last) for first, last in split_sentences(document[start:]))


def _body_start(document: str) -> int:
    start, headings = 0, 0
    while True:
        start = len(document) - len(document[start:].lstrip())
        front = _BYLINE.match(document, start)
        if front is None and headings < 2 and (front := _heading(document, start)):
            headings += 1
        if front is None or not document[front.end() :].strip():
            return start
        start = front.end()


def _heading(document: str, start: int) -> regex.Match[str] | None:
    """A short line without a full stop, above text that has them. Lists and wrapped lines have no heading."""
    line = _FIRST_LINE.match(document, start)
    if line is None or _ENDS_LIKE_A_SENTENCE.search(line[1]) or len(words(line[1])) > _MOST_HEADING_WORDS:
        return None
    rest = document[line.end() :]
    is_prose = bool(_ENDS_LIKE_A_SENTENCE.search(rest[-20:])) and not (rest[:1].islower() or rest[:1].isdigit())
    return line if is_prose and len(split_sentences(line[1])) == 1 else None
