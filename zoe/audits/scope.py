"""How far a result reaches: what was checked, what was not, and when that is too little for an all-clear."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from zoe.audits import AUDITS, corpus_audits
from zoe.audits.view import audit_view
from zoe.core.finding import Finding, Source
from zoe.core.wording import counts, in_doubt
from zoe.corpora.corpus import DUPLICATE, Corpus
from zoe.corpora.documents.evidence import UNANSWERABLE
from zoe.corpora.shapes.dialogues import EMPTY_TURN
from zoe.render.views import scope_lines

MOST_LOST = 0.2


def within_scope(finding: Finding, corpus: Corpus) -> Finding:
    """A bias in part of a file is still a bias, but finding none there says nothing of the rest."""
    if finding.status == "failed":
        return finding
    if finding.status == "not_applicable":
        return replace(finding, withheld=_unread(corpus))
    is_bias = finding.verdict in ("moderate", "strong") and finding.advice != "keep"
    withheld = " ".join(filter(None, [None if is_bias else out_of_sight(corpus, finding), finding.withheld]))
    if not withheld:
        return finding
    return replace(finding, summary=in_doubt(finding.summary, finding.verdict), withheld=withheld)


def out_of_sight(corpus: Corpus, finding: Finding | None = None) -> str:
    """What of the corpus no audit saw, or that finding didn't, if it is enough to hide a bias."""
    source, left_out = (finding.source, finding.left_out) if finding else (corpus.source, {})
    return " ".join(filter(None, [_too_much_lost(source, left_out, corpus), _unread(corpus)]))


def lost_ids(corpus: Corpus) -> Iterator[str]:
    return (record.id for record in corpus.skipped() if record.reason not in (UNANSWERABLE, EMPTY_TURN, DUPLICATE))


def _too_much_lost(source: Source, left_out: dict[str, int], corpus: Corpus) -> str | None:
    lost = Counter(source.skipped | left_out)
    answerable = source.records - lost.pop(UNANSWERABLE, 0)
    # A row without text is one turn, where the other records are whole dialogues.
    if lost[EMPTY_TURN] and lost[EMPTY_TURN] <= MOST_LOST * (lost[EMPTY_TURN] + _turns(corpus)):
        answerable -= lost.pop(EMPTY_TURN)
    if lost.total() <= MOST_LOST * answerable:
        return None
    return (
        f"{lost.total():,} of {source.records:,} records could not be checked "
        f"({counts(dict(lost.most_common()))}), and may hold a bias that the rest don't show."
    )


def _turns(corpus: Corpus) -> int:
    return sum(len(dialogue.turns) for dialogue in corpus.dialogues())


def _unread(corpus: Corpus) -> str | None:
    if not corpus.profile.unread:
        return None
    return f"No audit looked at {' or '.join(corpus.profile.unread)}, which may be what this file is for."


def why_optional(finding: Finding) -> str | None:
    """Some findings neither give nor block an all-clear."""
    return audit_view(finding).why_optional(finding.alone) if finding.kind in AUDITS else None


def doubts(findings: Sequence[Finding]) -> list[str]:
    """Why these findings are no all-clear, whatever their verdicts."""
    applied = [finding for finding in findings if finding.status != "not_applicable" and not why_optional(finding)]
    if not applied and len(findings) > 1:
        unread = dict.fromkeys(finding.withheld for finding in findings if finding.status == "not_applicable")
        return [*filter(None, unread), "No audit could judge this data, and each says why."]
    reasons = []
    for finding in applied or findings:
        lack = finding.headline if finding.only_describes else finding.summary
        said = [None if finding.verdict else lack, finding.withheld]
        if reason := " ".join(filter(None, said)):
            reasons.append(_labelled(finding, reason) if len(findings) > 1 else reason)
    return reasons


def scope_of(findings: Sequence[Finding]) -> list[str]:
    return scope_lines(findings, [finding for finding in findings if not why_optional(finding)], audit_name)


def not_checked(findings: Sequence[Finding]) -> list[str]:
    lines = [
        f"Not checked: {audit_name(finding)}, since {why_optional(finding)}."
        for finding in findings
        if why_optional(finding)
    ]
    if names := [audit_name(finding) for finding in findings if finding.status == "not_applicable"]:
        lines.append(f"Not checked, since they don't apply here: {', '.join(names)}.")
    if names := not_run(findings):
        lines.append(f"Not run for this advice: {', '.join(names)}.")
    return lines


def not_run(findings: Sequence[Finding]) -> list[str]:
    run = {finding.kind for finding in findings}
    return [entry.label.lower() for kind, entry in corpus_audits().items() if kind not in run]


def audit_name(finding: Finding) -> str:
    return AUDITS[finding.kind].label.lower()


def _labelled(finding: Finding, text: str) -> str:
    return f"{AUDITS[finding.kind].label}: {text}" if finding.kind in AUDITS else text
