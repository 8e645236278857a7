"""The lexical audit: what it takes, and the rows that it gives."""

from dataclasses import replace
from typing import NotRequired, TypedDict

from zoe.audits.entry import DISMISS, GUIDELINE, AuditEntry, AuditOption
from zoe.core.finding import FigureRow, TableOf
from zoe.core.records import Dialogue

AUDIT = AuditEntry(
    "Lexical priming",
    "Does a word of the guideline pass through the assistant into the users' replies?",
    "zoe.audits.lexical.compute:audit_lexical",
    "priming_effect",
    view="zoe.audits.lexical.view:LexicalView",
    options=(
        AuditOption(
            "word",
            "A word or a phrase",
            unset="find the primed words",
            recall=lambda settings: None if settings.get("searched") else settings.get("word"),
        ),
        GUIDELINE,
        replace(GUIDELINE, name="suggestions", help="The suggested questions", unset="those in the guideline"),
        AuditOption(
            "verbs", "Count the word only where it is a verb", bool, recall=lambda settings: settings.get("verbs")
        ),
        DISMISS,
    ),
    suits=lambda profile: profile.holds(Dialogue),
    needs=None,
    affected="dialogues in which a reply repeats the word",
    demo="demo-dialogues",
    page="pages/lexical.py",
    measure="zoe.audits.lexical.measure:LexicalMeasure",
)


class PrimedRow(FigureRow):
    """A word that the person named has only the required columns."""

    word: str
    z: float
    verdict: str
    primed_share: float
    part_of_speech: NotRequired[str | None]
    topic: NotRequired[bool]
    unsure: NotRequired[bool]
    mirrored: NotRequired[bool]
    guideline_uses: NotRequired[int | None]
    p: NotRequired[float]


class ShareRow(FigureRow):
    """How often the word is used: at a stage, by a speaker in an exchange, or in replies that are primed or not."""

    examples: list[str]
    stage: NotRequired[str]
    speaker: NotRequired[str]
    exchange: NotRequired[int]
    exchanges: NotRequired[str]  # first or all
    primed: NotRequired[bool]


class SentenceRow(TypedDict):
    sentence: str
    has_word: bool


PRIMED_WORDS = TableOf[PrimedRow]("primed_words")
STAGES, CONTRAST, BY_TURN = (TableOf[ShareRow](name) for name in ("stages", "contrast", "by_turn"))
