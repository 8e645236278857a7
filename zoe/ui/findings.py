"""A finding's verdict, and the cached results that pages share."""

import streamlit as st

from zoe import api
from zoe.corpora.corpus import Corpus
from zoe.finding import Finding
from zoe.stats.verdicts import comparison_verdict
from zoe.ui.text import Tone, callout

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


def verdict(finding: Finding, subject: str) -> None:
    title, tone = _VERDICTS[finding.verdict or finding.status]
    callout(finding.summary, tone=tone, title=f"{subject}: {title.lower()}")


def comparison_verdicts(finding: Finding) -> None:
    """The verdict is on the non-biased examples, so a loss overall must not hide behind it."""
    subject = f"{finding.settings['run_label']} against {finding.settings['baseline_label']}"
    title, tone = _VERDICTS[finding.verdict or finding.status]
    if finding.verdict:
        overall = comparison_verdict(finding.figures["overall_difference"])
        title += f" on non-biased examples, {_VERDICTS[overall][0]} overall"
        tone = "warning" if overall == "worse" and tone != "bad" else tone
    callout(finding.summary, tone=tone, title=f"{subject}: {title.lower()}")


def cached_audit(corpus: Corpus, kind: str, **options: str) -> Finding:
    return _audit(corpus, (corpus.name, corpus.digest, corpus.split), kind, options)


@st.cache_resource(max_entries=16, show_spinner="Auditing")
def _audit(_corpus: Corpus, key: tuple[str | None, ...], kind: str, options: dict[str, str]) -> Finding:
    return api.audit(_corpus, kind, **options)
