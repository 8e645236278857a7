"""What a response has that may decide a vote: its words, its first word, and formats such as a list or an apology."""

import re
from dataclasses import dataclass

from zoe.core.records import Span
from zoe.text.words import WORD, words

OPENER = "^"  # before a word, which never starts with it


@dataclass(frozen=True)
class ResponseFormat:
    in_words: str  # after "with"
    pattern: re.Pattern[str]
    hints: tuple[str, ...] = ("",)  # one of them is in any text that has it, in lower case. They are quicker to find.
    is_ending: bool = False

    def start_in(self, text: str) -> int:
        return max(0, len(text) - 1) if self.is_ending else 0


def _line(start: str) -> re.Pattern[str]:
    return re.compile(rf"^[ \t]*{start}", re.MULTILINE)


def _phrase(choices: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{choices})\b", re.IGNORECASE)


FORMATS = {
    "<apology>": ResponseFormat("an apology", _phrase(r"sorry|apolog(?:y|ies|i[sz]e)"), ("sorry", "apolog")),
    "<refusal>": ResponseFormat(
        "a refusal",
        _phrase(r"I(?: can(?:not|['’]t)| won['’]t| will not|(?: am|['’]m) (?:unable|not able))"),
        ("i can", "i won", "i will not", "m unable", "m not able"),
    ),
    "<as an AI>": ResponseFormat(
        "talk of being an AI", _phrase(r"as an? (?:AI|(?:large )?language model)"), ("as an ai", "language model")
    ),
    "<list>": ResponseFormat("a bulleted list", _line(r"[-*•+] +(?=\S)"), ("- ", "* ", "• ", "+ ")),
    "<numbered list>": ResponseFormat("a numbered list", _line(r"\d{1,2}[.)] +(?=\S)"), ("1. ", "1) ")),
    "<heading>": ResponseFormat("a heading", _line(r"#{1,6} +\S.*"), ("# ",)),
    "<bold>": ResponseFormat("bold text", re.compile(r"\*\*[^*\n]{1,200}\*\*")),
    "<code>": ResponseFormat("a block of code", re.compile("```")),
    "<table>": ResponseFormat("a table", _line(r"\|.*\|"), ("|",)),
    "<link>": ResponseFormat("a link", re.compile(r"https?://\S+")),
    "<emoji>": ResponseFormat("an emoji", re.compile("[\U0001f300-\U0001faff\u2600-\u27bf]")),
    "<exclamation>": ResponseFormat("an exclamation mark", re.compile("[!！]"), ("!", "！")),
    "<paragraphs>": ResponseFormat("several paragraphs", re.compile(r"\n\r?\n")),
    "<question>": ResponseFormat("a question at the end", re.compile(r"[?？؟]\Z"), is_ending=True),
    "<unfinished>": ResponseFormat("no stop at the end", re.compile(r"[\w,]\Z"), is_ending=True),
}


def cues_in(text: str) -> set[str]:
    said, lowered = words(text), text.lower()
    found = set(said)
    if said:
        found.add(OPENER + said[0])
    for name, form in FORMATS.items():
        if any(map(lowered.__contains__, form.hints)) and form.pattern.search(text, form.start_in(text)):
            found.add(name)
    return found


def kind_of(cue: str) -> str:
    if cue in FORMATS:
        return "format"
    return "opener" if cue.startswith(OPENER) else "word"


def cue_in_words(cue: str, kind: str) -> str:
    """After "with"."""
    if kind == "format":
        return FORMATS[cue].in_words
    return f"'{cue}' as the first word" if kind == "opener" else f"the word '{cue}'"


def places_of(cue: str, kind: str, text: str) -> list[Span]:
    if kind == "format":
        form = FORMATS[cue]
        return [Span(*match.span()) for match in form.pattern.finditer(text, form.start_in(text))]
    matches = list(WORD.finditer(text))[: 1 if kind == "opener" else None]
    return [Span(*match.span()) for match in matches if words(match[0]) == [cue]]
