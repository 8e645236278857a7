"""An audit's repair on its page: the audit before and after, and the file to take away."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from zoe.audits import AUDITS
from zoe.audits.entry import AuditOption
from zoe.audits.repairs import AnyRepair, repair
from zoe.audits.view import audit_view
from zoe.core.finding import Finding
from zoe.core.records import GroundedExample
from zoe.core.wording import flags
from zoe.corpora.corpus import Corpus
from zoe.corpora.views.examples import as_grounded
from zoe.render.views import verdict_of
from zoe.tasks import tasks_for
from zoe.ui.audits.options import option_control
from zoe.ui.state import link
from zoe.ui.state.inputs import kept, linked
from zoe.ui.widgets.chart import chart
from zoe.ui.widgets.share import share
from zoe.ui.widgets.text import callout, explained, notes, once, small
from zoe.ui.widgets.transfers import download, named, plain_name

_SEED = AuditOption("seed", "Decides the orders", int)


def repair_box(corpus: Corpus, finding: Finding) -> None:
    """It shows once a step has led to it, since it reads the whole corpus twice more."""
    if link.get("repair") != "true":
        return
    with st.container(border=True, key="repair"), explained(stop=False):
        st.subheader("The repaired copy", anchor=False)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            options = {option.name: option_control(option) or None for option in AUDITS[finding.kind].repair_options}
        shown = st.container()
        with st.container(horizontal=True, vertical_alignment="bottom"):
            button, choice = st.container(width="content"), st.container(width="content")
            typed = st.text_input("Seed", placeholder="0", help=f"{_SEED.help}.", width=110, **linked("seed"))
        seed = _SEED.checked(typed or 0)
        with shown:
            slot = _repair_slot(repr((corpus.key, corpus.root, corpus.kept_from, finding.kind, seed, options)))
            repaired = once(
                slot, "Repairing, and auditing the copy", lambda: _audited(corpus, finding.kind, seed, options)
            )
            _before_and_after(repaired)
        ending = choice.selectbox("Format", repaired.endings, width=130, **kept(f"repair format {corpus.digest}"))
        name = plain_name(named(f"repaired{ending}"))
        with button:
            download("Download the repaired corpus", lambda: repaired.content(ending), name, type="primary")
        notes([repaired.summary, *repaired.notes(ending)])
        share(("repair", *corpus.opened_as, *flags({**options, "seed": seed or None}), "-o", name))
        if tasks_for(corpus.profile):
            _next_steps(repaired)


def _next_steps(repaired: AnyRepair) -> None:
    steps = {"train": "Train on the copy"}
    if as_grounded(repaired.corpus).holds(GroundedExample):
        steps["perturbations"] = "Test a model on the copy"
        small(
            "To see whether the repair helps, train on the original and on the copy, and test both runs with the "
            "evidence moved. Either button keeps the copy among your corpora."
        )
    else:
        small("This keeps the copy among your corpora.")
    with st.container(horizontal=True):
        for page, label in steps.items():
            if st.button(label, key=f"go-{page}-repaired"):
                with st.spinner("Keeping it"):
                    name = repaired.keep()
                link.go_to(page, corpus=name)


def _audited(corpus: Corpus, kind: str, seed: int, options: Mapping[str, Any]) -> AnyRepair:
    repaired = repair(corpus, kind, seed=seed, **options)
    _ = repaired.before, repaired.after  # here, so that their progress shows
    return repaired


@st.cache_resource(max_entries=4, show_spinner=False)
def _repair_slot(key: str) -> dict[str, Any]:
    return {}


def _before_and_after(repaired: AnyRepair) -> None:
    findings = {"Before": repaired.before, "After": repaired.after}
    for column, (subject, finding) in zip(st.columns(2, gap="large"), findings.items(), strict=True):
        verdict = verdict_of(finding, subject)
        with column:
            callout(
                f"{verdict.headline or verdict.details} {verdict.doubt}".strip(), tone=verdict.tone, title=verdict.title
            )
    if plots := audit_view(repaired.before).before_and_after(repaired.before, repaired.after):
        for column, subject, plot in zip(st.columns(2, gap="large"), findings, plots, strict=True):
            with column:
                chart(plot, key=f"repair-{subject}")
    if remaining := repaired.why_it_remains(repaired.after):
        callout(remaining[0], tone="warning", items=remaining[1:])
