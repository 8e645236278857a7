"""A finding's verdict, and the cached results that pages share."""

from typing import Any

import streamlit as st

from zoe import api
from zoe.audits.advice import Advice
from zoe.audits.cached import audit_key
from zoe.corpora.corpus import Corpus
from zoe.finding import Finding
from zoe.ui.corpus_picker import demo_buttons
from zoe.ui.long_work import once
from zoe.ui.next_steps import go_to, next_steps, step_buttons
from zoe.ui.text import Tone, callout, notes
from zoe.wording import corpus_label

_VERDICTS: dict[str, tuple[str, Tone]] = {
    "strong": ("Strong bias", "bad"),
    "moderate": ("Moderate bias", "warning"),
    "negligible": ("Negligible bias", "good"),
    "none": ("No bias found", "good"),
    "better": ("Better", "good"),
    "worse": ("Worse", "bad"),
    "no_detectable_difference": ("No detectable difference", "neutral"),
    "too_little_data": ("Too little data", "neutral"),
    "not_applicable": ("Does not apply", "neutral"),
    "failed": ("Failed", "bad"),
}
_ADVICE_TONES: dict[str | None, Tone] = {"keep": "good", "repair": "warning", "collect": "bad", None: "neutral"}
_NOUNS = {"perturbation": "drop", "move": "dependence on position", "guideline": "overuse"}


def verdict(finding: Finding, subject: str) -> None:
    title, tone = _VERDICTS[finding.verdict or finding.status]
    title = title.replace("bias", _NOUNS.get(finding.kind, "bias"))
    callout(finding.summary, tone=tone, title=f"{subject}: {title.lower()}")


def comparison_verdicts(finding: Finding) -> None:
    """The verdict is on the non-biased examples, so a loss overall must not hide behind it."""
    subject = f"{finding.settings['run_label']} against {finding.settings['baseline_label']}"
    title, tone = _VERDICTS[finding.verdict or finding.status]
    if finding.verdict:
        overall = finding.settings["overall_verdict"]
        title += f" on non-biased examples, {_VERDICTS[overall][0]} overall"
        tone = "warning" if overall == "worse" and tone != "bad" else tone
    callout(finding.summary, tone=tone, title=f"{subject}: {title.lower()}")


def advice_callout(advice: Advice, subject: str) -> None:
    callout("", tone=_ADVICE_TONES[advice.action], title=f"{subject}: {advice.headline.lower()}", items=advice.reasons)


def opening(finding: Finding, corpus: Corpus, demo: str | None = None) -> None:
    """How an audit's page starts. Where the audit doesn't apply, the page ends here, with a way on."""
    verdict(finding, corpus_label(corpus.source))
    notes(finding.warnings)
    if finding.status == "not_applicable" and demo:
        with st.container(horizontal=True):
            demo_buttons(demo)
            if st.button("Open your own file"):
                go_to("corpora")
        st.stop()
    step_buttons(next_steps(finding, corpus), key="next")


def cached_audit(corpus: Corpus, kind: str, **options: Any) -> Finding:
    options = {name: value for name, value in options.items() if value}
    return once(_finding_slot(audit_key(corpus, kind, options)), "Auditing", lambda: api.audit(corpus, kind, **options))


@st.cache_resource(max_entries=40, show_spinner=False)
def _finding_slot(key: str) -> dict[str, Any]:
    return {}
