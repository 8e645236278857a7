"""A rule-based sentence splitter for any script."""

from functools import lru_cache

import regex

from zoe.records import Span

# Runs record this. Raise it whenever a rule changes, since positions move with it.
SPLITTER_VERSION = 1

_CLOSERS = r"""["'\p{Pe}\p{Pf}]*+"""
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}]"
_BOUNDARY = regex.compile(
    rf"""
      [\n\r\v\f\x85\u2028\u2029]
    | (?P<stop>[.!?…]++) {_CLOSERS} (?:\[\d+\])*+ (?=\s)
    | (?<={_UNSPACED}) [.!?]++ {_CLOSERS} (?={_UNSPACED})
    | (?!．\d) [\p{{Sentence_Terminal}}--[.!?]]++ {_CLOSERS}
    """,
    regex.VERBOSE | regex.V1,
)
_WORD_BEFORE = regex.compile(r"(?r)[\p{L}\p{N}.]*")
_NEXT_CHARACTER = regex.compile(r"\s*(\S?)")
_INITIALS = regex.compile(r"\p{Lu}|(?:\p{L}{1,2}\.)+\p{L}")
_TRIMMED = regex.compile(r"[^\s\ufeff](?:.*[^\s\ufeff])?", regex.DOTALL)
_ABBREVIATION = regex.compile(
    r"Mrs?|Ms|Messrs|Dr|Prof|Rev|Hon|St|Mt|Ft|Gen|Col|Maj|Capt|Lt|Sgt|Adm|Gov|Sen|Rep|Pres|Bros|vs?|cf|approx"
)
_ABBREVIATION_BEFORE_NUMBER = regex.compile(
    r"(?i)nos?|vol|pp?|fig|op|ca?|al|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec"
)


@lru_cache(maxsize=256)
def split_sentences(text: str) -> tuple[Span, ...]:
    """The sentences of a text, without the white space around them."""
    has_capitals = text != text.lower()
    ends = [match.end() for match in _BOUNDARY.finditer(text) if _ends_sentence(match, has_capitals)]
    sentences = (_TRIMMED.search(text, start, end) for start, end in zip([0, *ends], [*ends, len(text)], strict=True))
    return tuple(Span(*sentence.span()) for sentence in sentences if sentence)


def _ends_sentence(match: regex.Match[str], has_capitals: bool) -> bool:
    if match["stop"] is None:
        return True
    following = _matched(_NEXT_CHARACTER.match(match.string, match.end()), 1)
    # In lower-cased text, the next letter's case tells nothing.
    if (has_capitals and following.islower()) or following in {",", ";", ".", ")"}:
        return False
    if match[0] != ".":
        return True
    word = _matched(_WORD_BEFORE.match(match.string, 0, match.start()), 0)
    if following.isdigit() and _ABBREVIATION_BEFORE_NUMBER.fullmatch(word):
        return False
    return not (_INITIALS.fullmatch(word) or _ABBREVIATION.fullmatch(word if has_capitals else word.capitalize()))


def _matched(match: regex.Match[str] | None, group: int) -> str:
    return match[group] if match else ""
