"""The artifacts audit: what it takes, and the rows that it gives."""

from typing import TypedDict

from zoe.audits.entry import DISMISS, AuditEntry
from zoe.core.finding import FigureRow, TableOf
from zoe.core.records import Dialogue, LabelledText

AUDIT = AuditEntry(
    "Label artifacts",
    "Can the label be told from single words, from part of the input, or from word overlap?",
    "zoe.audits.artifacts.compute:audit_artifacts",
    "artifact_effect",
    view="zoe.audits.artifacts.view:ArtifactsView",
    measure="zoe.audits.artifacts.measure:ArtifactsMeasure",
    options=(DISMISS,),
    suits=lambda profile: (profile.holds(LabelledText) or profile.holds(Dialogue)) and not profile.has_primes,
    needs=None,
    affected="examples with a word that points to their label",
    demo="demo-nli",
    page="pages/artifacts.py",
)


class TokenRow(FigureRow):
    """The figure is the share of the texts with the token that have the label."""

    token: str
    part: str
    label: str
    z: float
    pmi: float
    p: float
    significant: bool
    chance: float
    examples: list[str]


_Guesser = TypedDict("_Guesser", {"from": str})  # a keyword, which a class can't name


class AccuracyRow(FigureRow, _Guesser):
    guesses: dict[str, int]
    examples: list[str]


TOKENS = TableOf[TokenRow]("tokens")
ACCURACY = TableOf[AccuracyRow]("accuracy")
