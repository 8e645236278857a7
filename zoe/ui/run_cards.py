"""The Runs page's cards: state, progress, loss, and the buttons that apply."""

from collections.abc import Sequence
from typing import Literal

import streamlit as st

from zoe.charts.runs import loss_curves
from zoe.charts.style import TRUE
from zoe.methods import METHODS, OUTSIDE, method_entry
from zoe.report.parts import tag
from zoe.runs import describe, queue
from zoe.runs.arms import labels
from zoe.runs.scores import outlook
from zoe.store.library import baseline_first
from zoe.store.run import ACTIVE, RESUMABLE, Run
from zoe.ui.chart import chart
from zoe.ui.inside_zoe import browse_responses
from zoe.ui.link import go_to
from zoe.ui.refusals import explained
from zoe.ui.text import callout, fact_list, heading, small
from zoe.wording import size_on_disk

_LOG_LINES = 200
_BADGES = {"running": "blue", "done": "green", "failed": "red", "interrupted": "orange"}


def submission_card(runs: Sequence[Run], *, with_link: bool = True) -> None:
    spec, names = runs[0].about, labels(runs)
    is_compared = spec.kind in ("train", "score")
    with st.container(border=True):
        done = [run.id for run in baseline_first(runs) if run.state == "done"]
        with st.container(horizontal=True, horizontal_alignment="distribute", vertical_alignment="center"):
            started, size = f"{spec.created.astimezone():%d %b %Y, %H:%M}", size_on_disk(sum(map(Run.size, runs)))
            heading(describe.title(runs[0]), f"{describe.subtitle(runs[0])} · {started} · {size}")
            label = "Compare" if is_compared else "Results"
            style: Literal["primary", "secondary"] = (
                "primary" if len(done) == len(runs) and not spec.example else "secondary"
            )
            buttons = st.container(horizontal=True, width="content")
            if with_link:
                with buttons, explained(stop=False):
                    _manage(runs)
            if with_link and buttons.button(label, key=f"results-{runs[0].id}", disabled=not done, type=style):
                if is_compared:
                    go_to("compare", run=done)
                else:
                    go_to("perturbations", result=spec.submission)
        for run in runs:
            with st.container(key=f"run-{run.id}", gap="xsmall"), explained(stop=False):
                _run_row(run, names[run], narrow=max(map(len, names.values())) <= 8)


def _manage(runs: Sequence[Run]) -> None:
    first, active = runs[0], [run for run in runs if run.state in ACTIVE]
    if len(active) > 1 and st.button("Cancel all", key=f"cancel-all-{first.id}"):
        queue.cancel_all(active)
        st.rerun()
    if first.about.kind == "train" and st.button(
        "Clone", key=f"clone-{first.id}", help="Open its settings in the form."
    ):
        go_to("train", corpus=first.spec.corpus, clone=first.about.submission)
    if first.about.example:
        return
    with st.popover("Manage", key=f"manage-{first.id}"), explained(stop=False):
        name = st.text_input("Name", first.about.name, key=f"rename-{first.id}")
        if name != first.about.name:
            queue.rename(first, name)
            st.rerun()
        if not active:
            is_sure = st.checkbox("Remove these runs' scores and weights for good", key=f"sure-{first.id}")
            if st.button("Delete them", key=f"delete-all-{first.id}", disabled=not is_sure):
                for run in runs:
                    queue.delete(run)
                st.rerun()


def _run_row(run: Run, name: str, *, narrow: bool) -> None:
    status, progress = run.status(), run.progress()
    method = run.about.method
    colour = method_entry(method).colour if method.partition("+")[0] in (*METHODS, OUTSIDE) else TRUE
    label, middle, buttons = st.columns([3 if narrow else 5, 7, 4], vertical_alignment="center")
    with label.container(horizontal=True, vertical_alignment="center"):
        st.html(tag(name[-40:], colour), width=64 if narrow else "content")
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
    for warning in outlook(run):
        callout(warning, tone="warning")
    if (details or status.state == "running") and (losses := run.rows("loss")):
        chart(loss_curves(losses, colour), key=f"loss-{run.id}")
    if details:
        _details(run)


def _details(run: Run) -> None:
    fact_list({"Run": run.id, **describe.facts(run)})
    log = "\n".join(run.log().splitlines()[-_LOG_LINES:])
    st.code(log or "Nothing is logged yet.", language=None, wrap_lines=True, height=180)
    if run.note("alignment") and st.toggle("Show the untuned model's responses", key=f"inside-{run.id}"):
        browse_responses(run)
    if not run.about.example and run.state not in ACTIVE:
        with st.popover("Delete", key=f"delete-menu-{run.id}"):
            st.write("This removes the run's scores and weights for good.")
            if st.button("Delete this run", key=f"delete-{run.id}"):
                queue.delete(run)
                st.rerun()
