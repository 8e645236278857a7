"""The runs on the Compare page. Their ids live in the URL."""

import streamlit as st

from zoe.runs import describe
from zoe.runs.arms import labels
from zoe.store.library import by_submission, example_runs, statuses
from zoe.store.run import Run
from zoe.ui.text import callout


def chosen_runs() -> list[Run]:
    """Those that the link names, else the latest that were launched together, else the example runs."""
    finished = {
        run.id: run
        for run in (*example_runs(), *(run for run, status in statuses() if status.state == "done"))
        if run.about.kind in ("train", "score")
    }
    linked = st.query_params.get_all("run")
    if gone := [run_id for run_id in linked if run_id not in finished]:
        callout(f"This link names runs that are gone or not finished: {', '.join(gone)}.", tone="warning")
    if linked:
        st.session_state["compared"] = list(dict.fromkeys(run_id for run_id in linked if run_id in finished))
    elif "compared" not in st.session_state:
        together = [runs for runs in by_submission(finished.values()) if len(runs) > 1]
        st.session_state["compared"] = [run.id for run in together[-1]] if together else []
        _write_link()
    submissions = by_submission(finished.values())[::-1]
    names = {run.id: _label(run, name) for runs in submissions for run, name in labels(runs).items()}
    chosen = st.multiselect(
        "Runs",
        list(names),
        format_func=names.__getitem__,
        key="compared",
        on_change=_write_link,
    )
    return [finished[run_id] for run_id in chosen]


def _write_link() -> None:
    st.query_params["run"] = st.session_state["compared"]


def add_to_link(run: Run) -> None:
    st.query_params["run"] = [*st.session_state["compared"], run.id]
    st.query_params.pop("judged", None)


def _label(run: Run, name: str) -> str:
    return f"{name} · {describe.title(run)}" + f" · {run.spec.submission}" * (not run.spec.example)
