"""Verdicts and advice, as callouts."""

from zoe.audits.advice import Advice
from zoe.finding import Finding
from zoe.report.parts import Tone, callout

_VERDICTS: dict[str, tuple[str, Tone]] = {
    "strong": ("Strong bias", "bad"),
    "moderate": ("Moderate bias", "warning"),
    "negligible": ("Negligible bias", "good"),
    "none": ("No bias found", "good"),
    "better": ("Better", "good"),
    "worse": ("Worse", "bad"),
    "no_detectable_difference": ("No detectable difference", "neutral"),
    "ok": ("Scored", "neutral"),
    "too_little_data": ("Too little data", "neutral"),
    "not_applicable": ("Does not apply", "neutral"),
    "failed": ("Failed", "bad"),
}
_ADVICE_TONES: dict[str | None, Tone] = {"keep": "good", "repair": "warning", "collect": "bad", None: "neutral"}
_NOUNS = {"perturbation": "drop", "move": "dependence on position", "guideline": "overuse"}


def verdict_callout(finding: Finding, subject: str) -> str:
    title, tone = _VERDICTS[finding.verdict or finding.status]
    title = title.replace("bias", _NOUNS.get(finding.kind, "bias"))
    return callout(finding.summary, tone=tone, title=f"{subject}: {title.lower()}")


def comparison_callout(finding: Finding) -> str:
    """The verdict is on the non-biased examples, so a loss overall must not hide behind it."""
    subject = f"{finding.settings['run_label']} against {finding.settings['baseline_label']}"
    title, tone = _VERDICTS[finding.verdict or finding.status]
    if finding.verdict:
        overall = finding.settings["overall_verdict"]
        title += f" on non-biased examples, {_VERDICTS[overall][0]} overall"
        tone = "warning" if overall == "worse" and tone != "bad" else tone
    return callout(finding.summary, tone=tone, title=f"{subject}: {title.lower()}")


def advice_callout(advice: Advice, subject: str) -> str:
    return callout(
        "", tone=_ADVICE_TONES[advice.action], title=f"{subject}: {advice.headline.lower()}", items=advice.reasons
    )
