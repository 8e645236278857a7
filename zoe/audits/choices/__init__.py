"""The multiple-choice audit: what it takes, and the rows that it gives."""

from typing import Literal, TypedDict

from zoe.audits.entry import AuditEntry
from zoe.core.finding import FigureRow, TableOf

# What a shortcut goes by.
Clue = Literal["position", "longest", "shortest", "wording", "anchor"]
# What it may only follow from: options that recur, as yes and no do, or one such as "all of the above".
Cause = Literal["classes", "anchors"]

AUDIT = AuditEntry(
    "Multiple choice",
    "Can the right option be told by its letter, its length or its words, without the question?",
    "zoe.audits.choices.compute:audit_choices",
    "peak_excess",
    view="zoe.audits.choices.view:ChoicesView",
    suits=lambda profile: profile.has_questions,
    needs="multiple-choice questions",
    affected="questions that the shortcut answers",
    demo="demo-choices",
    uses_choices=False,
    repair="zoe.perturb.options:balance_options",
    covers=("position",),
    measure="zoe.audits.choices.measure:ChoicesMeasure",
)


class OptionPlaceRow(TypedDict):
    position: int  # from 0
    label: str  # as the data names it
    count: int
    chance: float  # the count that chance would give
    is_biased: bool
    examples: list[str]  # the first ones


class ShortcutRow(FigureRow):
    """How often the option that a rule points to is the right one."""

    clue: Clue
    label: str  # "D", "the longest option"
    among: str  # "in the split 'test'"; empty for all questions
    is_avoided: bool  # the shortcut is to rule that option out
    chance: float
    gain: float  # the accuracy that the shortcut adds to a guess
    verdict: str | None
    follows_from: Cause | None
    examples: list[str]  # the first ones


class CueWordRow(FigureRow):
    """How often an option with this word is the right one."""

    word: str
    chance: float
    examples: list[str]  # the first ones


POSITIONS = TableOf[OptionPlaceRow]("positions")
PART_POSITIONS = TableOf[OptionPlaceRow]("part_positions")  # where only some of the questions show a position bias
SHORTCUTS = TableOf[ShortcutRow]("shortcuts")  # the verdict is on the first
SUBJECTS = TableOf[ShortcutRow]("subjects")  # those with a position bias of their own
CUES = TableOf[CueWordRow]("cues")
