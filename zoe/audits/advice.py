"""What to do about a corpus, from its audits' verdicts: keep it, repair it, or also collect more."""

from collections.abc import Sequence
from dataclasses import dataclass

from zoe.audits import AUDITS
from zoe.audits.scope import audit_name, doubts, not_checked, not_run, scope_of, why_optional
from zoe.audits.view import audit_view, needs_repair
from zoe.core.errors import InputError
from zoe.core.finding import Figure, Finding
from zoe.render.blocks import Tone
from zoe.render.html import callout

_HEADLINES = {"keep": "Keep the data", "repair": "Repair the data", "collect": "Repair the data, and collect more"}


@dataclass(frozen=True)
class Advice:
    action: str | None  # keep, repair or collect; None where the findings ground none of them
    headline: str
    why: list[str]
    scope: list[str]  # what was checked, skipped and set aside
    dialogues_needed: Figure | None = None
    summary: str = ""  # one plain sentence on what the audits found together
    still_open: tuple[str, ...] = ()  # beside a repair, the audits that give no all-clear

    @property
    def reasons(self) -> list[str]:
        return self.why + self.scope


def advise(findings: Sequence[Finding]) -> Advice:
    if not findings:
        raise InputError("An advice needs findings, such as those of the audit 'all'.")
    findings = [finding.alone for finding in findings]
    advised, unjudged = {finding.advice for finding in findings}, doubts(findings)
    scope = scope_of(findings) + not_checked(findings)
    if advised & {"repair", "collect"}:
        action = "collect" if "collect" in advised else "repair"
        why = [audit_view(finding).remedy(finding) for finding in findings if needs_repair(finding)]
        summary = f"The audits found {len(why)} {'bias' if len(why) == 1 else 'biases'} that a model could learn."
        needs = [finding.figures.get("dialogues_needed") for finding in findings if finding.advice == "collect"]
        if needed := max(filter(None, needs), key=lambda figure: figure.value or 0, default=None):
            why.append(_dilution(needed))
        still_open = [finding for finding in findings if _is_open(finding)]
        leading = [found for found in still_open if found.only_describes and audit_view(found).leads(found)]
        why[:0] = [f"{AUDITS[found.kind].label}: {found.headline} {found.withheld}" for found in leading]
        others = [found for found in still_open if found not in leading]
        points = [f"No all-clear for {audit_name(found)}. {found.withheld or found.summary}" for found in others]
        names = tuple(map(audit_name, still_open))
        return Advice(action, _HEADLINES[action], why, points + scope, needed, summary, names)
    records = max(finding.source.records for finding in findings)
    corpus = f"this corpus of {records:,} {'record' if records == 1 else 'records'}"
    if "keep" in advised and not unjudged:
        passed = ", ".join(audit_name(finding) for finding in findings if finding.advice)
        headline = f"No repair is needed for {passed}" if not_run(findings) else _HEADLINES["keep"]
        summary = f"No bias that matters was found in {corpus}."
        return Advice("keep", headline, [f"Passed: {passed}."], scope, summary=summary)
    if all(finding.status == "not_applicable" for finding in findings):
        return Advice(None, "No audit fits this data", unjudged, scope, summary=f"Nothing was checked in {corpus}.")
    if described := [finding for finding in findings if finding.only_describes and _is_open(finding)]:
        summary = f"A bias in {corpus} can be neither shown nor ruled out without something to compare it with."
        remedies = [audit_view(finding).remedy(finding) for finding in described]
        return Advice(None, "Look before you decide", [*unjudged, *remedies], scope, summary=summary)
    if patterns := sum(finding.verdict in ("moderate", "strong") for finding in findings):
        summary = f"The audits found {patterns} {'pattern' if patterns == 1 else 'patterns'} that only you can judge."
        return Advice(None, "Look before you decide", unjudged, scope, summary=summary)
    return Advice(None, "Can't tell yet", unjudged, scope, summary=f"A bias in {corpus} can't be ruled out.")


def _is_open(finding: Finding) -> bool:
    return finding.advice is None and finding.status != "not_applicable" and not why_optional(finding)


def _dilution(needed: Figure) -> str:
    return (
        f"Revise the guideline, then dilute the bias with about {_rounded(needed.value)} more dialogues "
        f"({_rounded(needed.low)} to {_rounded(needed.high)})."
    )


def _rounded(count: float | None) -> str:
    return f"{float(f'{count or 0:.2g}'):,.0f}"


_ADVICE_TONES: dict[str | None, Tone] = {"keep": "good", "repair": "warning", "collect": "bad", None: "neutral"}


def advice_callout(advice: Advice, subject: str, *, folded: bool = True) -> str:
    """What was checked is folded away under a repair. It stays in view where it limits an all-clear."""
    title, tone = f"{subject}: {advice.headline.lower()}", _ADVICE_TONES[advice.action]
    if not folded or advice.action in ("keep", None):
        items = () if advice.action == "keep" else advice.why  # the scope names the audits that passed
        return callout(advice.summary, tone=tone, title=title, items=items, small_print=advice.scope)
    still_open = [f"No all-clear yet for {', '.join(advice.still_open)}."] if advice.still_open else []
    return callout(
        advice.summary, tone=tone, title=title, items=advice.why, small_print=still_open, folded=advice.scope
    )
