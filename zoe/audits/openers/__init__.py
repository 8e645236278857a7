"""The audit of how instructions open: what it takes, and the rows that it gives."""

from dataclasses import replace
from typing import TYPE_CHECKING

from zoe.audits.entry import GUIDELINE, SEEDS, AuditEntry, AuditOption
from zoe.core.finding import FigureRow, TableOf

if TYPE_CHECKING:
    from zoe.corpora.reading import Profile

CAP = AuditOption(
    "cap", "Drop prompts until no opener has more than this share, from 0 to 1", float, metavar="SHARE", unset="none"
)
EARLIER_SEEDS = replace(
    SEEDS,
    name="earlier_seeds",
    help="The seed tasks of the earlier corpus",
    metavar="FILE",
    recall=lambda settings: settings.get("earlier_seeds"),
)


def _why_on_request(profile: "Profile") -> str | None:
    if profile.is_instruction_data:
        return None
    return "This is no plain instruction data. To have its prompts described all the same, open this audit by itself."


AUDIT = AuditEntry(
    "Openers",
    "Do the instructions repeat the way their seed tasks open?",
    "zoe.audits.openers.compute:audit_openers",
    "top_opener_share",
    view="zoe.audits.openers.view:OpenersView",
    measure="zoe.audits.openers.measure:OpenersMeasure",
    options=(SEEDS, EARLIER_SEEDS, GUIDELINE),
    suits=lambda profile: profile.has_prompts,
    needs="instructions, or chats that the user opens",
    why_on_request=_why_on_request,
    affected="prompts with a dominant pattern",
    demo="demo-instructions",
    page="pages/openers.py",
    unjudged="described, with no verdict",
    repair="zoe.perturb.capping:cap_patterns",
    repair_options=(CAP,),
)


class CountRow(FigureRow):
    count: int
    examples: list[str]  # only of the commonest rows


class OpenerRow(CountRow):
    opener: str
    seed_count: int
    seed_share: float | None  # None without seeds


class PatternRow(CountRow):
    pattern: str


class PhraseRow(CountRow):
    """Its `n` is that of the sample."""

    phrase: str


class SeededRow(FigureRow):
    """How many prompts open as their own seeds do, where the other batches' seeds seldom open so."""

    otherwise: float  # the share of the other batches' prompts that open so


class SeededOpenerRow(SeededRow):
    opener: str
    examples: list[str]


class SeededBatchRow(SeededRow):
    batch: str
    openers: list[str]  # that set its seeds apart


OPENERS = TableOf[OpenerRow]("openers")
PATTERNS = TableOf[PatternRow]("patterns")
STOCK_PHRASES = TableOf[PhraseRow]("stock_phrases")
SEEDED_OPENERS = TableOf[SeededOpenerRow]("seeded_openers")
SEEDED_BATCHES = TableOf[SeededBatchRow]("seeded_batches")
