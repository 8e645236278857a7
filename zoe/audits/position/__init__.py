"""The position audit: what it takes, and the rows that it gives."""

from typing import TypedDict

from zoe.audits.entry import AuditEntry, AuditOption
from zoe.core.finding import FigureRow, TableOf
from zoe.core.prompted import ChoiceQuestion
from zoe.core.records import GroundedExample

_IN_CHOICES = "The audit of multiple choice covers the position of the right option."

AUDIT = AuditEntry(
    "Position",
    "Do answers sit in the same place more often than chance would put them there?",
    "zoe.audits.position.compute:audit_position",
    "peak_excess",
    view="zoe.audits.position.view:PositionView",
    measure="zoe.audits.position.measure:PositionMeasure",
    options=(AuditOption("position", "relative (the default for dialogues) or lead"),),
    suits=lambda profile: profile.holds(GroundedExample) or profile.holds(ChoiceQuestion),
    needs=None,
    why_on_request=lambda profile: _IN_CHOICES if profile.holds(ChoiceQuestion) else None,
    affected="examples at a biased position",
    page="pages/position.py",
    uses_choices=False,
    repair="zoe.perturb.balance:balance",
)


class HistogramRow(TypedDict):
    position: int
    count: int
    chance: float  # the count that it would give
    examples: list[str]
    is_biased: bool
    label: str


class PeakRow(FigureRow):
    place: str
    chance: float
    excess: float | None
    significant: bool
    label: str


class SkippedRow(TypedDict):
    reason: str
    count: int
    examples: list[str]


PEAKS = TableOf[PeakRow]("peaks")
SKIPPED = TableOf[SkippedRow]("skipped")
