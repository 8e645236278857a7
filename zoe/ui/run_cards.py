"""The Runs page's cards: state, progress, loss, and the buttons that apply."""

from collections.abc import Sequence

import streamlit as st

from zoe.charts.runs import loss_curves
from zoe.methods import METHODS
from zoe.runs import describe, queue
from zoe.store.run import ACTIVE, RESUMABLE, Run
from zoe.ui.chart import chart
from zoe.ui.frame import explained
from zoe.ui.text import callout, fact_list, heading, small, tag

_LOG_LINES = 200
_BADGES = {"running": "blue", "done": "green", "failed": "red", "interrupted": "orange"}


def submission_card(runs: Sequence[Run]) -> None:
    spec = runs[0].spec
    with st.container(border=True):
        done = [run.id for run in runs if run.state == "done"]
        with st.container(horizontal=True, horizontal_alignment="distribute", vertical_alignment="center"):
            heading(describe.title(runs[0]), f"{spec.settings.model} · {spec.created.astimezone():%d %b %Y, %H:%M}")
            ready = len(done) == len(runs) and not spec.example
            if st.button(
                "Compare", key=f"compare-{runs[0].id}", disabled=not done, type="primary" if ready else "secondary"
            ):
                st.switch_page("pages/compare.py", query_params={"run": done})
        for run in runs:
            with st.container(key=f"run-{run.id}", gap="xsmall"), explained(stop=False):
                _run_row(run)


def _run_row(run: Run) -> None:
    status, progress, method = run.status(), run.progress(), METHODS[run.spec.method]
    label, middle, buttons = st.columns([3, 7, 4], vertical_alignment="center")
    with label.container(horizontal=True, vertical_alignment="center"):
        st.html(tag(method.label, method.colour), width=52)
        st.markdown(f":{_BADGES.get(status.state, 'gray')}-badge[{status.state}]")
    with middle:
        if status.state == "running":
            st.progress(progress.fraction if progress else 0.0, text=describe.activity(run))
        else:
            small(describe.activity(run))
    with buttons.container(horizontal=True, horizontal_alignment="right", vertical_alignment="center"):
        cancel = status.state in ACTIVE and st.button("Cancel", key=f"cancel-{run.id}")
        resume = status.state in RESUMABLE and st.button("Resume", key=f"resume-{run.id}")
        details = st.toggle("Details", key=f"details-{run.id}")
    if cancel or resume:
        (queue.cancel if cancel else queue.resume)(run)
        st.rerun()
    if status.error:
        callout(status.error, tone="bad")
    if (details or status.state == "running") and (losses := run.rows("loss")):
        chart(loss_curves(losses, run.spec.method), key=f"loss-{run.id}")
    if details:
        _details(run)


def _details(run: Run) -> None:
    fact_list({"Run": run.id, **describe.facts(run)})
    log = "\n".join(run.log().splitlines()[-_LOG_LINES:])
    st.code(log or "Nothing is logged yet.", language=None, wrap_lines=True, height=180)
    if not run.spec.example and run.state not in ACTIVE:
        with st.popover("Delete", key=f"delete-menu-{run.id}"):
            st.write("This removes the run's scores and weights for good.")
            if st.button("Delete this run", key=f"delete-{run.id}"):
                queue.delete(run)
                st.rerun()
