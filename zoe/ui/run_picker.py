"""The runs on the Compare page. Their ids live in the URL."""

from collections.abc import Sequence

import streamlit as st

from zoe.finding import Finding
from zoe.runs import describe
from zoe.runs.arms import Arm, labels
from zoe.store.library import baseline_first, by_submission, example_runs, statuses
from zoe.store.run import Run
from zoe.ui import link
from zoe.ui.inputs import linked
from zoe.ui.text import callout


def chosen_runs() -> list[Run]:
    """Those that the link names, else the latest that were launched together, else the example runs."""
    finished = {
        run.id: run
        for run in (*example_runs(), *(run for run, status in statuses() if status.state == "done"))
        if run.about.kind in ("train", "score")
    }
    in_link = link.get_all("run")
    if gone := [run_id for run_id in in_link if run_id not in finished]:
        callout(f"This link names runs that are gone or not finished: {', '.join(gone)}.", tone="warning")
    if in_link:
        st.session_state["compared"] = list(dict.fromkeys(run_id for run_id in in_link if run_id in finished))
    elif "compared" not in st.session_state:
        together = [runs for runs in by_submission(finished.values()) if len(runs) > 1]
        st.session_state["compared"] = [run.id for run in baseline_first(together[-1])] if together else []
        link.assume(run=st.session_state["compared"])
    submissions = by_submission(finished.values())[::-1]
    names = {run.id: _label(run, name) for runs in submissions for run, name in labels(runs).items()}
    chosen = st.multiselect(
        "Runs",
        list(names),
        format_func=names.__getitem__,
        key="compared",
        help="The first is the baseline, unless you choose another in the sidebar.",
        on_change=_write_link,
    )
    return [finished[run_id] for run_id in chosen]


def _write_link() -> None:
    link.put(run=st.session_state["compared"])


def add_to_link(run: Run) -> None:
    link.put(run=[*st.session_state["compared"], run.id])
    st.session_state["just-added"] = run.id


def judged_arm(arms: Sequence[Arm], comparisons: Sequence[Finding]) -> Arm:
    """At first the remedy with the best overall score, and later one that was just added."""
    added = st.session_state.pop("just-added", None)
    for arm in arms:
        if arm.run.id == added:
            link.put(judged=arm.name)
    gains = {one.settings["run_label"]: one.figures["overall_difference"].value or 0 for one in comparisons}
    by_name = {arm.name: arm for arm in sorted(arms, key=lambda arm: (arm.run.spec.method == "base", -gains[arm.name]))}
    return by_name[st.sidebar.selectbox("Run to judge", list(by_name), **linked("judged"))]


def _label(run: Run, name: str) -> str:
    title = describe.title(run).removeprefix(f"{name} · ")
    return f"{name} · {title}" + f" · {run.spec.submission}" * (not run.spec.example)
