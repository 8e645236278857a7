"""The priming experiment's audit: what it takes, and the rows that it gives."""

from zoe.audits.entry import DISMISS, AuditEntry, AuditOption
from zoe.core.finding import FigureRow, TableOf

AUDIT = AuditEntry(
    "Priming experiment",
    "When people are prompted with different words, does each group answer with its own?",
    "zoe.audits.priming.compute:audit_priming",
    "priming_effect",
    view="zoe.audits.priming.view:PrimingView",
    measure="zoe.audits.priming.measure:PrimingMeasure",
    options=(
        AuditOption(
            "words",
            "A word to show beside the primes",
            list,
            unset="the commonest verbs",
            flag="word",
            label="Other words to show",
            takes_commas=True,
            recall=lambda settings: settings.get("words"),
        ),
        DISMISS,
    ),
    suits=lambda profile: profile.has_primes,
    needs=None,
    affected="responses that repeat their prime",
    demo="demo-priming",
    file="A table with the columns prime and text.",
    refusal="has no column called prime. Say which it is with --column prime=NAME.",
)


class MentionRow(FigureRow):
    prime: str
    word: str
    examples: list[str]


MENTIONS = TableOf[MentionRow]("mentions")
