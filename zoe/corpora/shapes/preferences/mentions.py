"""Texts that name a response by its place, as a judge's reasons do."""

import re

from zoe.corpora.shapes.preferences.verdicts import cased_like

_NOUN = r"(?i:response|assistant|model|output|completion|summary|conversation)"
# "Response A", "Output (b)", "response_a" and "[[A]]", but not "the response a user wants" or "Model 1.5".
_MENTION = re.compile(
    rf"\b{_NOUN}(?:[ _]?[#(]?|_)(?P<mark>(?<=[(_])[ab]|[AB]|[0-2])(?![\w-]|[.,]\d)|\[\[(?P<verdict>[AB12])\]\]"
)
_BY_PLACE = re.compile(rf"(?i)\b(?:first|second|1st|2nd|left|right|former|latter|last) (?:{_NOUN}|reply)\b")
# What else a judge may mean a response by.
_DOUBT = re.compile(
    r"\bB\b|\bA\b(?! [a-z])|[a-z,] A\b|\bA (?:is|was|has|had|did|can|also|only|and|or|\w+(?:s|ed))\b|[(\[#][ab12][)\]]"
    r"|(?i:\b(?:first|second|1st|2nd|former|latter|left one|right one|last one|b)\b)"
    rf"|(?i:\b(?:than|over|prefer|and|or|vs\.?|answer|option|reply|{_NOUN}s?) #?[0-2]\b(?![.,]\d))"
    rf"|(?:^|[.!?] )[12] (?:is|was|has)\b|{_NOUN} a (?:is|was|has)\b"
)
_OTHER_LETTER = {"a": "b", "b": "a"}


def points_at_a_place(text: str) -> bool:
    return bool(_MENTION.search(text) or _BY_PLACE.search(text))


def without_mentions(text: str) -> str:
    return _MENTION.sub(" ", text)


def names_both_places(text: str) -> bool:
    """As a prompt for a judge does."""
    return len({(found["mark"] or found["verdict"]).casefold() for found in _MENTION.finditer(text)}) > 1


def relabelled(text: str, digits: tuple[str, str], quoted: str) -> str | None:
    """None where it may name a response in a way that can't be followed. `quoted` is what the judge was shown."""
    mentions = list(_MENTION.finditer(text))
    other = _OTHER_LETTER | dict(zip(digits, reversed(digits), strict=True))
    if _DOUBT.search(_MENTION.sub("it", text)) or _BY_PLACE.search(text):
        return None
    if any(found[0] in quoted or (found["mark"] or found["verdict"]).casefold() not in other for found in mentions):
        return None

    def exchanged(found: re.Match[str]) -> str:
        start, end = found.span("mark" if found["mark"] else "verdict")
        mark = cased_like(text[start:end], other[text[start:end].casefold()])
        return text[found.start() : start] + mark + text[end : found.end()]

    return _MENTION.sub(exchanged, text)
