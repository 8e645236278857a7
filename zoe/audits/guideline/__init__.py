"""The check of a draft guideline: what it takes, and the rows that it gives."""

from collections.abc import Iterable, Sequence
from typing import TypedDict

from zoe.audits.entry import AuditEntry, AuditOption
from zoe.core.finding import FigureRow, TableOf

AUDIT = AuditEntry(
    "Guideline check",
    "What will this draft prime, before any data is collected?",
    "zoe.audits.guideline.compute:audit_guideline",
    "top_word_excess",
    view="zoe.audits.guideline.view:GuidelineView",
    options=(
        AuditOption("goals", "A goal to counterbalance", list, unset="the longest list's steps", flag="goal"),
        AuditOption(
            "exchanges", "The exchanges in a dialogue, for the pilot's size", int, unset="the draft's steps, or else 5"
        ),
        AuditOption(
            "against",
            "An earlier draft. The verdict is then on the change since",
            metavar="EARLIER",
            reader="zoe.corpora.guidelines:read_guideline",
        ),
    ),
    page="pages/guideline.py",
    reads_corpus=False,
    file="Text, Markdown or docx.",
    output="Write the counterbalanced versions here.",
)
LEAST_SENTENCES = 6  # for a verdict, where no word is overused


class SentenceShare(FigureRow):
    expected: float  # in everyday English


class OverusedRow(SentenceShare):
    word: str
    part_of_speech: str | None
    topic: bool
    unsure: bool
    uses: int
    times_everyday: float
    alternatives: list[str]
    examples: list[int]  # rows of `sentences`


class StepRow(TypedDict):
    list: int
    position: int
    step: str


class ProposalRow(TypedDict):
    sentence: str
    proposal: str


class VersionRow(TypedDict):
    version: int
    order: list[str]


OVERUSED_WORDS = TableOf[OverusedRow]("overused_words")
STEPS = TableOf[StepRow]("steps")
PROPOSALS = TableOf[ProposalRow]("varied_wording")
VERSIONS = TableOf[VersionRow]("counterbalanced")


def wording_among(overused: Iterable[OverusedRow]) -> list[OverusedRow]:
    """Those that are surely the author's choice."""
    return [row for row in overused if not row["topic"] and not row["unsure"]]


def expected_share(rate: float, sentences: Sequence[Sequence[str]]) -> float:
    """Of these sentences, for a word that has this rate in everyday English."""
    return sum(1 - (1 - rate) ** len(words) for words in sentences) / len(sentences)
