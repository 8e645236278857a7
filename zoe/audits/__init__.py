"""Audits: a corpus in, a Finding out. Each declares itself, and is a line here or an entry point of `zoe.audits`."""

from zoe.audits import artifacts, choices, guideline, lexical, openers, order, pairs, position, priming
from zoe.audits.entry import AuditEntry
from zoe.core.registry import Registry

GROUP = "zoe.audits"
BUILT_IN = {
    "lexical": lexical.AUDIT,
    "order": order.AUDIT,
    "position": position.AUDIT,
    "choices": choices.AUDIT,
    "pairs": pairs.AUDIT,
    "openers": openers.AUDIT,
    "artifacts": artifacts.AUDIT,
    "priming": priming.AUDIT,
    "guideline": guideline.AUDIT,
}
AUDITS = Registry(GROUP, AuditEntry, BUILT_IN)


def corpus_audits() -> dict[str, AuditEntry]:
    return {kind: entry for kind, entry in AUDITS.items() if entry.reads_corpus}
