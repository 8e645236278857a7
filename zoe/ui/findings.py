"""A finding's verdict, and the cached results that pages share."""

from typing import Any

import streamlit as st

from zoe import api
from zoe.audits.cached import audit_key
from zoe.commands import audit_command
from zoe.corpora.corpus import Corpus
from zoe.finding import Finding
from zoe.report.verdicts import verdict_callout
from zoe.ui import link
from zoe.ui.corpus_picker import demo_buttons
from zoe.ui.long_work import once
from zoe.ui.next_steps import next_steps, step_buttons
from zoe.ui.share import share
from zoe.ui.sidebar import mark_audits
from zoe.ui.text import notes
from zoe.wording import corpus_label


def verdict(finding: Finding, subject: str) -> None:
    st.html(verdict_callout(finding, subject))


def opening(finding: Finding, corpus: Corpus, demo: str | None = None) -> None:
    """How an audit's page starts. Where the audit doesn't apply, the page ends here, with a way on."""
    share(audit_command(corpus.opened_as, finding), corpus=corpus, findings=[finding])
    verdict(finding, corpus_label(corpus.source))
    notes(finding.warnings)
    if finding.status == "not_applicable" and demo:
        with st.container(horizontal=True):
            demo_buttons(demo)
            link.go_button("Open your own file", "overview")
        st.stop()
    step_buttons(next_steps(finding, corpus), key="next")


def cached_audit(corpus: Corpus, kind: str, **options: Any) -> Finding:
    options = {name: value for name, value in options.items() if value}
    slot = _finding_slot(audit_key(corpus, kind, options))
    finding = once(slot, "Auditing", lambda: api.audit(corpus, kind, **options))
    if not options:
        mark_audits({kind: finding.status != "not_applicable"})
    return finding


@st.cache_resource(max_entries=40, show_spinner=False)
def _finding_slot(key: str) -> dict[str, Any]:
    return {}
