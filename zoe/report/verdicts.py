"""Verdicts and advice, as callouts."""

from zoe.audits import AUDITS
from zoe.audits.advice import Advice
from zoe.audits.scope import scope_of
from zoe.finding import Finding
from zoe.report.parts import Tone, callout

_VERDICTS: dict[str, tuple[str, Tone]] = {
    "strong": ("Strong bias", "bad"),
    "moderate": ("Moderate bias", "warning"),
    "negligible": ("Negligible bias", "good"),
    "none": ("No bias found", "good"),
    "ok": ("Scored", "neutral"),
    "cannot_tell_yet": ("Can't tell yet", "neutral"),
    "too_little_data": ("Too little data", "neutral"),
    "not_applicable": ("Does not apply", "neutral"),
    "failed": ("Failed", "bad"),
}
_ADVICE_TONES: dict[str | None, Tone] = {"keep": "good", "repair": "warning", "collect": "bad", None: "neutral"}
_NOUNS = {"perturbation": "drop", "move": "dependence on position", "guideline": "overuse"}


def in_full(finding: Finding) -> str:
    """Its summary, with the reason why that grounds no advice."""
    if finding.withheld and finding.withheld not in finding.summary:
        return f"{finding.summary} {finding.withheld}"
    return finding.summary


def verdict_callout(finding: Finding, subject: str, *, with_scope: bool = True) -> str:
    title, tone = _VERDICTS[finding.outcome]
    title = title.replace("bias", _NOUNS.get(finding.kind, "bias"))
    if finding.kind in AUDITS and finding.withheld and finding.verdict in ("moderate", "strong"):
        title, tone = f"A {finding.verdict} pattern, for you to judge", "neutral"
    scope = scope_of([finding]) if with_scope and (finding.figures or finding.checked) else ()
    return callout(in_full(finding), tone=tone, title=f"{subject}: {title.lower()}", small_print=scope)


def advice_callout(advice: Advice, subject: str) -> str:
    title = f"{subject}: {advice.headline.lower()}"
    return callout("", tone=_ADVICE_TONES[advice.action], title=title, items=advice.why, small_print=advice.scope)
