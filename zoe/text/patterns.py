"""How prompts open: a prompt's first word, and the first words that many prompts share.

Quotes, Markdown, numbering and the usual templates are passed over in any prompt. A preamble of the data's own shows
only in all the prompts together, so give them to `without_boilerplate` before any other function here.
"""

import os.path
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

import regex

from zoe.text.words import WORD

LONGEST_PATTERN = 4

_MOST_DOMINANT = 3
_DOMINANT_SHARE = 0.05
_FEWEST_SHARING = 5
_CHARACTERS_READ = 120
_SHORTEST_PREAMBLE = 40  # unless it ends its line. "Translate into French:" is the request itself.

_PREAMBLE = (
    r"(?:below is an instruction|a chat between|the following is a conversation|system\s*:|<\|system\|>|<<sys>>"
    r"|(?:<\|im_start\|>|<\|start_header_id\|>)system)"
    r".{0,4000}?(?:<</sys>>|(?:<\|im_start\|>|<\|start_header_id\|>|<\|)user(?:\|>)?|\b(?:instruction|human|user)\s*:)"
    r"|below is an instruction.{0,200}?completes the request\."
)
_TAG = r"(?:<\|im_start\|>|<\|start_header_id\|>|<start_of_turn>)user|<[|/]?\w{1,30}[|/]?>|\[inst\]"
_LABEL = r"(?:human|user|instruction|prompt|question|q|task|query|input|problem|问题?|用户)(?: ?\d{1,5})?[ *_]*[:：]"
_HEADING = r"(?:instruction|prompt|question|task|problem)[ *_]*\r?\n"
_NUMBERING = r"(?:q?\d{1,5}|[a-z]|[ivx]{2,4})(?:\)|\]|\.(?=\s))|\d{1,5}(?:、|:(?=\s))"
_A_PREAMBLE = re.compile(rf"(?is){_PREAMBLE}")
_BEFORE_THE_REQUEST = re.compile(rf"(?is)(?:{_PREAMBLE}|{_TAG}|{_LABEL}|{_HEADING}|{_NUMBERING}|[\W_])*+")

# "What's" opens as "what" does, and "don't" is a word of its own.
_ASCII_WORD = re.compile(r"[a-z]+n't\b|(?<=[a-z])'[a-z]+|[a-z0-9]+")
_ANY_WORD = regex.compile(rf"[a-z]+n't\b|(?<=[\p{{Latin}}])'\p{{Latin}}+|{WORD.pattern}", regex.V1)
_PREAMBLE_END = regex.compile(r"(?r)\n|[.!?:]\s|[。！？：]")

Start = tuple[str, ...]


def without_boilerplate(prompts: Sequence[str]) -> list[str]:
    """Without the whole lines or sentences that every prompt starts with."""
    shared = os.path.commonprefix(list(prompts))  # noqa: RUF071
    end = _PREAMBLE_END.search(shared)
    if end is None or (end.end() < _SHORTEST_PREAMBLE and "\n" not in shared):
        return list(prompts)
    cut = end.end()
    # A system message that varies is passed over only as long as its mark stands before it.
    if (system := _A_PREAMBLE.search(prompts[0])) and system.start() < cut < system.end():
        cut = system.start()
    rests = [prompt[cut:] for prompt in prompts]
    return rests if len(set(rests)) > 1 and all(map(str.strip, rests)) else list(prompts)


def opener_of(prompt: str) -> str:
    """In lower case. Empty where it has no word."""
    text = _opening(prompt)
    word = (_ASCII_WORD if text.isascii() else _ANY_WORD).search(text)
    return word[0] if word else ""


def patterns_of(prompts: Sequence[str]) -> list[str]:
    """Each prompt's longest start that many share, or else its opener."""
    starts = list(map(_start_of, prompts))
    distinct, sharing = Counter(starts), Counter[Start]()
    for start, count in distinct.items():
        for size in range(2, len(start) + 1):
            sharing[start[:size]] += count
    many = max(_FEWEST_SHARING, len(prompts) // 100)

    def pattern_of(start: Start) -> str:
        while len(start) > 1 and sharing[start] < many:
            start = start[:-1]
        return _spelt(start)

    patterns = {start: pattern_of(start) for start in distinct}
    return [patterns[start] for start in starts]


def dominant_patterns(prompts: Sequence[str]) -> list[str]:
    """The few openers that hold much of the data, commonest first."""
    counts = Counter(filter(None, map(opener_of, prompts)))
    commonest = sorted(counts, key=lambda opener: (-counts[opener], opener))[:_MOST_DOMINANT]
    return [opener for opener in commonest if counts[opener] >= _DOMINANT_SHARE * len(prompts)]


def pattern_in(prompt: str, patterns: Sequence[str]) -> str | None:
    """The first of them that it starts with."""
    start = _start_of(prompt)
    for pattern in patterns:
        wanted = _words_of_pattern(pattern)
        if wanted and start[: len(wanted)] == wanted:
            return pattern
    return None


def _opening(prompt: str) -> str:
    passed = _BEFORE_THE_REQUEST.match(prompt)
    start = passed.end() if passed and passed.end() < len(prompt) else 0
    return _plain(prompt[start : start + _CHARACTERS_READ])


def _plain(text: str) -> str:
    return text.lower() if text.isascii() else unicodedata.normalize("NFKC", text).lower().replace("’", "'")


def _start_of(prompt: str) -> Start:
    return _first_words(_opening(prompt))


def _first_words(text: str) -> Start:
    return tuple((_ASCII_WORD if text.isascii() else _ANY_WORD).findall(text)[:LONGEST_PATTERN])


@lru_cache(maxsize=1024)
def _words_of_pattern(pattern: str) -> Start:
    return _first_words(_plain(pattern))


@lru_cache(maxsize=4096)
def _spelt(start: Start) -> str:
    """With a space only where two words would otherwise run together, which they don't in Chinese or in "what's"."""
    text = ""
    for size, word in enumerate(start, start=1):
        text += word if _first_words(text + word) == start[:size] and not text.endswith("n't") else f" {word}"
    return text
