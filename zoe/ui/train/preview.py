"""What the Train page's settings come to before anything is launched, and the quick demo's button."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from zoe.core.wording import duration
from zoe.corpora.corpus import Corpus
from zoe.experiments.servers import is_served
from zoe.experiments.train.charts import split_positions
from zoe.experiments.train.launch import plan_demo
from zoe.experiments.train.plan import Plan, plan_training
from zoe.jobs.queue import submit
from zoe.methods.sweep import cell_label, parse_sweep
from zoe.models.device import available_devices
from zoe.store.library import statuses
from zoe.store.run import ACTIVE
from zoe.ui.state import link
from zoe.ui.state.browser import just_once
from zoe.ui.train.fields import folded_changes, settings_of
from zoe.ui.widgets.chart import chart
from zoe.ui.widgets.tables import table
from zoe.ui.widgets.text import explained, fact_list, notes, small

_MOST_LISTED = 6
_MOST_LETTERS = 32  # on the button


def cached_plan(corpus: Corpus, fields: Mapping[str, Any]) -> Plan:
    finished = sum(status.state == "done" for _, status in statuses())  # each teaches the time estimate something
    key = (corpus.key, corpus.opened_as, finished, repr(available_devices()))  # a GPU may have come free
    return _plan(corpus, key, fields["methods"], settings_of(fields))


@st.cache_resource(max_entries=8, ttl=600, show_spinner=False)
def _plan(_corpus: Corpus, key: object, methods: list[str], values: dict[str, Any]) -> Plan:
    return plan_training(_corpus, methods, *parse_sweep(values))


def launch_label(plan: Plan | None) -> str:
    if plan is None:
        return "Launch"
    names = [cell_label(cell, plan.cells) for cell in plan.cells]
    is_short = len(", ".join(names)) <= _MOST_LETTERS and not any("," in name for name in names)
    if is_short:
        return f"Launch {', '.join(names)}"
    return "Launch 1 run" if len(names) == 1 else f"Launch {len(names)} runs"


def show_time(plan: Plan) -> None:
    waiting = sum(status.state in ACTIVE for _, status in statuses())
    about = "On an otherwise idle machine, once the model is downloaded."
    if waiting:
        about += f" It starts after the runs in the queue ({waiting})."
    st.metric("Estimated time", duration(sum(plan.seconds.values())), help=about)


def show_traffic(plan: Plan) -> None:
    for sentence in plan.traffic:
        small(sentence)


def show_plan(plan: Plan, fields: Mapping[str, Any]) -> None:
    figures = {part.capitalize(): f"{len(examples):,}" for part, examples in plan.split.parts().items()}
    if plan.memory.gb:
        figures["Estimated memory"] = f"{plan.memory.gb:.1f} GB"
    with st.container(horizontal=True, gap="medium", key="plan-figures"):  # columns would cut a long figure short
        for name, value in figures.items():
            st.metric(name, value, width="content")
    chart(split_positions(plan), key="split-positions")
    if changes := folded_changes(fields):
        small(f"Also set: {'; '.join(changes)}.")
    on_auto = plan.line_up_in_words or "Add auto, and it chooses a remedy for you on dev data, or keeps FT."
    notes(list(plan.notes) if is_served(plan.settings.model) else [on_auto, *plan.notes])
    _show_cut_evidence(plan)
    with st.expander("A training prompt, as the model will see it"):
        st.code(plan.sample_prompt, language=None, wrap_lines=True, height=300)
        small(f"Target: {plan.sample_target}")
    with st.expander("Time, machine and test set"):
        fact_list(_facts(plan))


def _show_cut_evidence(plan: Plan) -> None:
    cut = sum(row["cut"] for row in plan.evidence_cut)
    small(
        f"{plan.rule.words.cut.capitalize()} cut by the input limit: {cut:,} of {len(plan.split.test):,} test examples"
    )
    if cut:
        rows = [
            {
                plan.rule.words.position.capitalize(): label,
                **{row["position"]: row[column] for row in plan.evidence_cut},
            }
            for label, column in (("Examples", "examples"), ("Cut", "cut"))
        ]
        table(rows, "evidence-cut")


def _facts(plan: Plan) -> dict[str, str]:
    listed = plan.cells[:_MOST_LISTED]
    facts = {cell_label(cell, plan.cells): duration(plan.seconds[cell]) for cell in listed}
    if rest := plan.cells[_MOST_LISTED:]:
        facts[f"{len(rest)} more"] = duration(sum(plan.seconds[cell] for cell in rest))
    biased = sum(map(plan.rule.is_biased, plan.split.test))
    facts |= {
        "Runs on": str(plan.device),
        "Weights": f"{plan.disk_gb:,.1f} GB of disk",
        "Test set": f"{biased:,} biased and {len(plan.split.test) - biased:,} non-biased: {plan.split.rule}",
    }
    if plan.memory.recomputes:
        facts["Memory"] = "To fit, it recomputes activations, which takes about a third longer"
    return facts


def quick_demo_button() -> None:
    about = "Trains BASE, FT, ZOE and auto on the synthetic demo-facts with flan-t5-small (a 300 MB download)."
    if st.button("Run the quick demo", help=about):
        with explained(stop=False):
            with st.spinner("Preparing the demo"):
                just_once("quick demo", lambda: submit(plan_demo(), name="Quick demo"))
            if link.page().name == "runs":
                st.rerun()
            link.go_to("runs")
