"""The audit of preferences: what it takes, and the rows that it gives."""

from zoe.audits.entry import AuditEntry, AuditOption
from zoe.corpora.views import has_preferences

MATCH_LENGTH = AuditOption(
    "match_length", "Keep a subset in which the longer and the shorter response win equally often", bool
)

AUDIT = AuditEntry(
    "Preferences",
    "Does the longer response, or the first one, win more often than half of the time?",
    "zoe.audits.pairs.compute:audit_pairs",
    "longer_share",
    suits=has_preferences,
    needs="preference pairs, or responses marked good or bad",
    affected="pairs that the shortcut decides",
    demo="demo-pairs",
    uses_choices=False,
    repair="zoe.perturb.pairs:balance_pairs",
    repair_options=(MATCH_LENGTH,),
)
