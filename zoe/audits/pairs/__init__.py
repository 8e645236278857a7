"""The audit of preferences: what it takes, and the rows that it gives."""

from zoe.audits.entry import DISMISS, AuditEntry, AuditOption
from zoe.core.finding import FigureRow, Finding, TableOf

MATCH_LENGTH = AuditOption(
    "match_length", "Keep a subset in which the longer and the shorter response win equally often", bool
)

AUDIT = AuditEntry(
    "Preferences",
    "Does the longer response, or the first one, win more often than half of the time?",
    "zoe.audits.pairs.compute:audit_pairs",
    "longer_share",
    view="zoe.audits.pairs.view:PairsView",
    measure="zoe.audits.pairs.measure:PairsMeasure",
    options=(DISMISS,),
    suits=lambda profile: profile.has_preferences,
    needs="preference pairs, or responses marked good or bad",
    affected="records in which the shortcut wins",
    demo="demo-pairs",
    repair="zoe.perturb.pairs:balance_pairs",
    repair_options=(MATCH_LENGTH,),
)

MOST_EXAMPLES = 200  # in a row that a chart's bar stands for


class LeanRow(FigureRow):
    """A share that would be a half if length and order made no difference."""

    trait: str  # its name in `leans.TRAITS`
    among: str  # the records that it is of, unless it is of all
    verdict: str | None


class BarRow(FigureRow):
    label: str
    examples: list[str]  # the first ones


class CueRow(FigureRow):
    """How often the response with the cue wins, where only one of the two has it; or how often it is marked good."""

    cue: str  # a word, or a format such as `<list>`
    kind: str  # word, opener or format
    expected: float  # by length and order alone
    gain: float  # how far it moves the sample's outcomes: 0.5 if it decides them all
    p_value: float  # corrected for the number of cues tried
    follows: int | None  # the row of a stronger cue that stands in nearly the same responses
    examples: list[str]  # the first ones that go its way


LEANS = TableOf[LeanRow]("leans")  # the one that the verdict is on comes first
BY_LENGTH = TableOf[BarRow]("by_length")
BY_ORDER = TableOf[BarRow]("by_order")
CUES = TableOf[CueRow]("cues")


def leading_cues(finding: Finding) -> dict[str, CueRow]:
    """Every word of a stock sentence is a cue. These tell each thing once."""
    return {name: row for name, row in CUES.named(finding).items() if row["follows"] is None}
