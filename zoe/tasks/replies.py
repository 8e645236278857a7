"""What the readers of options and of judges' verdicts share: a reply's sentences, and which of them are asides."""

import re

# Where a reply has lost its line breaks, these still start a sentence or a field.
NEW_SENTENCE = (
    r"(?-i:(?:The|This|That|It|Here|Both|If|For|In|On|But|Options?|Response|Note|Wait|Actually|However)\b|[A-Z][a-z]+:)"
)
RETRACTING = re.compile(
    r"\b(?:Wait|[Bb]ut wait|Actually|Correction|Sorry|Oops|[Oo]n (?:reflection|second thoughts?)|I meant?"
    r"|I (?:was wrong|made a mistake)|[Ll]et me reconsider)\b[ ,.:!]*(?:[Nn]o\b[ ,.:!]*)?"
)
_LINE_END = re.compile(r"(?<=[^\s.,:;!?])[ \t\r]*\n")
_WANTS_MORE = re.compile(r"\b(is|be|or|and|answer)\.\n", re.IGNORECASE)
_NEXT_QUESTION = re.compile(r"(?<=\s)(?:Question|QUESTION|Q|Problem|Passage|Human|User)(?: ?\d+)?: (?=\S..)")
_ASIDE = re.compile(
    r"\b(?:[Ii]f\b[^.!?]{0,200}?\b(?:were|had)|Had|Otherwise)\b[^.!?]{0,200}?\bwould\b[^.!?]*[.!?]?"
    r"|\b(?:[Tt]he |[Mm]y )?(?i:(?:second|next|2nd)[ -](?:best|closest|most \w+)|runner-up)"
    r"(?: answer| option| choice| response)?(?: is| would be|:)[^.,;!?]*[.!?]?"
)


def as_sentences(reply: str) -> str:
    """On one line, with a full stop where only a line break ended a sentence."""
    return " ".join(_WANTS_MORE.sub(r"\1 ", _LINE_END.sub(".\n", reply.strip())).split())


def without_asides(sentences: str) -> str:
    """What would be the answer to another question, and what comes second."""
    return " ".join(_ASIDE.sub("", sentences).split())


def split_at_next_question(sentences: str) -> tuple[str, str]:
    """A base model runs on, and answers questions that it makes up."""
    found = _NEXT_QUESTION.search(sentences)
    return (sentences[: found.start()].strip(), sentences[found.start() :]) if found else (sentences, "")
