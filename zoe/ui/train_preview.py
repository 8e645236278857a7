"""What the Train page's settings come to, before anything is launched."""

from typing import Any

import streamlit as st

from zoe.corpora.corpus import Corpus
from zoe.experiments.plan import Plan, plan_training
from zoe.experiments.sweep import cell_label, parse_sweep
from zoe.ui.tables import table
from zoe.ui.text import notes, small
from zoe.wording import duration

_MOST_LISTED = 6


def cached_plan(corpus: Corpus, methods: list[str], values: dict[str, Any]) -> Plan:
    return _plan(corpus, (corpus.name, corpus.digest), methods, values)


@st.cache_resource(max_entries=8, ttl=600, show_spinner="Preparing the split")
def _plan(_corpus: Corpus, key: tuple[str, ...], methods: list[str], values: dict[str, Any]) -> Plan:
    return plan_training(_corpus, methods, *parse_sweep(values))


def launch_label(plan: Plan | None) -> str:
    if plan is None:
        return "Launch"
    names = [cell_label(cell, plan.cells) for cell in plan.cells]
    is_short = len(names) <= _MOST_LISTED and not any("," in name for name in names)
    return f"Launch {', '.join(names)}" if is_short else f"Launch {len(names)} run" + "s" * (len(names) > 1)


def show_plan(plan: Plan) -> None:
    parts = plan.split.parts()
    figures = {part.capitalize(): f"{len(examples):,}" for part, examples in parts.items()}
    figures |= {"Estimated time": duration(sum(plan.seconds.values())), "Estimated memory": f"{plan.memory.gb:.1f} GB"}
    with st.container(horizontal=True, gap="medium", key="plan-figures"):  # columns would cut a long figure short
        for name, value in figures.items():
            st.metric(name, value, width="content")
    biased = sum(map(plan.rule.is_biased, plan.split.test))
    listed = plan.cells[:_MOST_LISTED]
    times = "; ".join(f"{cell_label(cell, plan.cells)}: {duration(plan.seconds[cell])}" for cell in listed)
    times += f"; and {len(plan.cells) - len(listed)} more" * (listed != plan.cells)
    notes(
        [
            f"Runs on {plan.device}, after the model's first download. {times}.",
            f"The weights will take {plan.disk_gb:,.1f} GB of disk.",
            f"The test set is {plan.split.rule}: {biased:,} biased and {len(plan.split.test) - biased:,} non-biased.",
            *["To fit the memory, it recomputes activations, which takes about a third longer."]
            * plan.memory.recomputes,
            *plan.notes,
        ]
    )
    st.markdown("**A training prompt, as the model will see it**")
    st.code(plan.sample_prompt, language=None, wrap_lines=True, height=300)
    small(f"Target: {plan.sample_target}")
    cut = sum(row["cut"] for row in plan.evidence_cut)
    st.markdown(f"**Evidence cut by the input limit: {cut:,} of {len(plan.split.test):,} test examples**")
    if cut:
        table(
            [
                {"Position": label, **{row["position"]: row[column] for row in plan.evidence_cut}}
                for label, column in (("Examples", "examples"), ("Cut", "cut"))
            ],
            "evidence-cut",
        )
