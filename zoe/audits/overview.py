"""Every audit of a corpus, strongest first."""

import logging
from collections.abc import Callable, Collection, Iterable
from typing import Any

from zoe.audits import AUDITS, corpus_audits
from zoe.audits.collection.by import filled_column
from zoe.audits.entry import DISMISS, GUIDELINE, SEEDS, AuditEntry
from zoe.audits.followed import followed_audit
from zoe.audits.results import without_result
from zoe.audits.scope import within_scope
from zoe.audits.view import audit_view
from zoe.core.errors import InputError
from zoe.core.finding import Finding
from zoe.core.registry import resolve
from zoe.corpora.corpus import Corpus
from zoe.corpora.guidelines import GuidelineSource
from zoe.corpora.kept.choices import guideline_of
from zoe.corpora.reading import Profile

_STRENGTH = ["strong", "moderate", "negligible", "none", "ok", "failed", "too_little_data", "not_applicable"]
_GRAVITY = ["collect", "repair", None, "keep"]

log = logging.getLogger(__name__)


def audit_all(
    corpus: Corpus,
    *,
    guideline: GuidelineSource | None = None,
    seeds: Any = None,
    dismiss: Iterable[str] = (),
    by: str | None = None,
    against: Corpus | None = None,
) -> list[Finding]:
    if by:
        filled_column(corpus, by)  # a wrong name is refused once, and is no failure of each audit
    shared: dict[str, Any] = {GUIDELINE.name: guideline_of(corpus, guideline), DISMISS.name: list(dismiss)}
    shared[SEEDS.name] = None if seeds is None else resolve(SEEDS.reader)(seeds)

    def run(corpus: Corpus, kind: str) -> Finding:
        taken = [option.name for option in AUDITS[kind].options if option in EVERY_AUDIT.options]
        return followed_audit(corpus, kind, by=by, against=against, **{name: shared[name] for name in taken})

    asked_for = [kind for kind, entry in AUDITS.items() if SEEDS in entry.options and shared[SEEDS.name]]
    return every_finding(corpus, run, asked_for)


def every_finding(
    corpus: Corpus, run: Callable[[Corpus, str], Finding], asked_for: Collection[str] = ()
) -> list[Finding]:
    """Strongest first. An audit that is only for those who ask for it costs the others no time."""

    def finding_of(kind: str, entry: AuditEntry) -> Finding:
        if kind in asked_for and not entry.suits(corpus.profile):  # what was asked for must not count as passed
            unused = f"The seeds went unused: they need {entry.needs}, and this corpus holds"
            return without_result(corpus, kind, f"{unused} {corpus.profile.description}.", "failed")
        reason = entry.why_on_request(corpus.profile)
        if reason and kind not in asked_for and entry.suits(corpus.profile):
            return within_scope(without_result(corpus, kind, reason), corpus)
        return guarded(corpus, kind, run)

    return strongest_first(finding_of(kind, entry) for kind, entry in corpus_audits().items())


EVERY_AUDIT = AuditEntry(
    "Overview",
    "What to do about a corpus, and every audit of it, strongest first.",
    audit_all,
    effect="",
    options=(GUIDELINE, SEEDS, DISMISS),
)


def likely_audits(profile: Profile) -> dict[str, bool]:
    """Whether each audit suits this kind of records. Only the audit itself knows if these records will do."""
    return {kind: entry.suits(profile) and not entry.why_on_request(profile) for kind, entry in corpus_audits().items()}


def guarded(corpus: Corpus, kind: str, run: Callable[[Corpus, str], Finding]) -> Finding:
    """One audit that fails must neither hide the others nor count as passed."""
    try:
        return run(corpus, kind)
    except InputError as error:
        return without_result(corpus, kind, str(error), "failed")
    except Exception as error:
        log.debug("The %s audit failed", kind, exc_info=True)
        summary = f"It failed with {cause_of(error)}. `zoe audit {kind}` shows where."
        return without_result(corpus, kind, summary, "failed")


def cause_of(error: Exception) -> str:
    return f"{type(error).__name__}: {error}".partition("\n")[0]


def strongest_first(findings: Iterable[Finding]) -> list[Finding]:
    def weakness(finding: Finding) -> tuple[bool, int, int, float]:
        effect = finding.figures.get(AUDITS[finding.kind].effect)
        size = abs(effect.value or 0.0) if effect else 0.0
        strength = _STRENGTH.index(finding.alone.verdict or finding.alone.status)
        return not audit_view(finding).leads(finding.alone), strength, _GRAVITY.index(finding.advice), -size

    return sorted(findings, key=weakness)
