"""The Overview's answer: the advice, a card for each audit that applies, and one line for those that don't."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import streamlit as st

from zoe.audits import AUDITS
from zoe.audits.advice import Advice, advice_callout, advise
from zoe.audits.view import audit_view, glance, needs_repair
from zoe.core.errors import InputError
from zoe.core.finding import Finding
from zoe.core.wording import corpus_label
from zoe.corpora.corpus import Corpus
from zoe.corpora.kept.choices import choices_of
from zoe.render import html
from zoe.render.views import verdict_of
from zoe.ui.audits.collection import lead_to_collection
from zoe.ui.audits.page import dismissed_words, next_steps, step_buttons
from zoe.ui.corpora.sample import how_understood
from zoe.ui.state import link
from zoe.ui.widgets.evidence import affected_records
from zoe.ui.widgets.text import notes

_NO_TOOLS = {"displayModeBar": False}


def advice_and_cards(corpus: Corpus, findings: Sequence[Finding]) -> None:
    applying = [finding for finding in findings if finding.status != "not_applicable"]
    advice = _without_reasons_of(applying, advise(findings))
    st.html(advice_callout(advice, corpus_label(corpus.source)))
    if applying:
        lead_to_collection(corpus)
    for finding in applying:
        _card(finding, corpus)
    how_understood(corpus, expanded=True)
    _dismissal(applying, corpus)
    _not_applying([finding for finding in findings if finding.status == "not_applicable"], corpus, is_all=not applying)
    if corpus.notes:
        with st.expander("Notes on how it was read", expanded=advice.action is None, type="compact"):
            notes(corpus.notes)


def _without_reasons_of(findings: Sequence[Finding], advice: Advice) -> Advice:
    """Their cards give those."""
    starts = tuple(f"{AUDITS[finding.kind].label}: " for finding in findings)
    return replace(advice, why=[reason for reason in advice.why if not reason.startswith(starts)])


def _card(finding: Finding, corpus: Corpus) -> None:
    verdict = verdict_of(finding, AUDITS[finding.kind].label)
    title, tone = verdict.title, verdict.tone
    rest = finding.summary.removeprefix(finding.headline).strip()
    # Without a result, the rest says what is missing.
    has_result = finding.status == "ok"
    doubt = (finding.withheld or "") if has_result else verdict.in_full.removeprefix(finding.headline).strip()
    figure = glance(finding)
    with st.container(border=True, gap="xsmall", key=f"audit-{finding.kind}"):
        said, drawn = st.columns([3, 2], gap="medium") if figure else (st.container(), None)
        with said:
            st.html(html.callout(doubt, tone=tone, title=title, headline=finding.headline))
            step_buttons([audit_view(finding).evidence_step(finding), *next_steps(finding, corpus)], key=finding.kind)
        if drawn and figure:
            drawn.plotly_chart(figure, key=f"glance-{finding.kind}", config=_NO_TOOLS)
        _details(finding, corpus, [rest] if rest and has_result else [])


def _details(finding: Finding, corpus: Corpus, lines: list[str]) -> None:
    lines = [*lines, *(warning for warning in finding.warnings if warning not in corpus.warnings)]
    is_affected = needs_repair(finding)
    if not (lines or is_affected):
        return
    with st.expander("Details", type="compact", key=f"details-{finding.kind}"):
        notes(lines)
        if is_affected:
            affected_records(finding)


def _dismissal(findings: Sequence[Finding], corpus: Corpus) -> None:
    """One list for all cards, since a dismissed word is left out of every audit."""
    in_order = sorted(findings, key=lambda finding: list(AUDITS).index(finding.kind))
    offered = [word for finding in in_order for word in audit_view(finding).dismissable(finding)]
    with suppress(InputError):  # damaged choices, which the cards report
        if offered or choices_of(corpus).dismissed:
            with st.expander("Dismiss words that belong to the topic", type="compact", key="dismissal"):
                dismissed_words(corpus, offered, width=620)


def _not_applying(findings: Sequence[Finding], corpus: Corpus, *, is_all: bool) -> None:
    if not findings:
        return
    labels = [AUDITS[finding.kind].label for finding in findings]
    lead = "Doesn't apply" if len(labels) == 1 else "Don't apply"
    with st.container(horizontal=True, key="not-applying"):
        with st.expander(f"{lead}: {', '.join(labels)}", expanded=is_all, type="compact"):
            notes(f"{label}: {finding.summary}" for label, finding in zip(labels, findings, strict=True))
        for finding in findings:
            for step in audit_view(finding).steps_to_apply(corpus):
                link.go_button(step.label, step.page, step.parameters)
