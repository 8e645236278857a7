"""The audit of how instructions open: what it takes, and the rows that it gives."""

from zoe.audits.entry import AuditEntry, AuditOption
from zoe.corpora.views import has_prompts

CAP = AuditOption(
    "cap", "Drop prompts until no pattern has more than this share, from 0 to 1", float, metavar="SHARE", unset="none"
)

AUDIT = AuditEntry(
    "Openers",
    "Do the instructions repeat the way their seed tasks open?",
    "zoe.audits.openers.compute:audit_openers",
    "top_opener_share",
    suits=has_prompts,
    needs="instructions, or chats that the user opens",
    affected="prompts with a dominant pattern",
    demo="demo-instructions",
    repair="zoe.perturb.capping:cap_patterns",
    repair_options=(CAP,),
)
