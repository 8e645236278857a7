"""The multiple-choice audit: what it takes, and the rows that it gives."""

from zoe.audits.entry import AuditEntry
from zoe.corpora.views import has_questions

AUDIT = AuditEntry(
    "Multiple choice",
    "Can the right option be told by its letter, its length or its words, without the question?",
    "zoe.audits.choices.compute:audit_choices",
    "peak_excess",
    suits=has_questions,
    needs="multiple-choice questions",
    affected="questions that the shortcut answers",
    demo="demo-choices",
    uses_choices=False,
    repair="zoe.perturb.options:balance_options",
    covers=("position",),
)
