"""The perturbation runs that a link names: their progress while they last, and the earlier ones."""

from collections.abc import Sequence

import streamlit as st

from zoe.runs import describe, worker
from zoe.runs.arms import method_label
from zoe.store.library import by_submission, own_runs
from zoe.store.run import ACTIVE, Run
from zoe.ui import link
from zoe.ui.run_cards import submission_card
from zoe.ui.text import callout, heading

_REFRESH_SECONDS = 1
_EARLIER_SHOWN = 5


def linked_runs() -> list[Run]:
    if (submission := link.get("result")) is None:
        return []
    runs = [run for run in own_runs() if run.about.submission == submission and run.about.kind.startswith("perturb")]
    if not runs:
        callout(f"This link names a test that is gone: {submission}.", tone="warning")
    return runs


def link_to(runs: Sequence[Run]) -> None:
    if runs:
        link.put(result=runs[0].about.submission)
    else:
        link.put(result=None, run=None)


def finished_of(runs: Sequence[Run]) -> list[Run]:
    """Show the runs' progress until they are all done, and return those that are."""
    states = [run.state for run in runs]

    @st.fragment(run_every=_REFRESH_SECONDS if set(states) & set(ACTIVE) else None)
    def live_card() -> None:
        worker.wake()
        now = [run.state if run.folder.exists() else None for run in runs]
        if [(state == "done", state in ACTIVE) for state in now] != [
            (state == "done", state in ACTIVE) for state in states
        ] or None in now:
            st.rerun()
        submission_card(runs, with_link=False)

    if set(states) != {"done"}:
        live_card()
    return [run for run, state in zip(runs, states, strict=True) if state == "done"]


def earlier_submissions(kind: str) -> None:
    earlier = by_submission(run for run in own_runs() if run.about.kind == kind)[::-1][:_EARLIER_SHOWN]
    if earlier:
        st.subheader("Earlier tests", anchor=False)
    for runs in earlier:
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            heading(describe.title(runs[0]), f"{describe.subtitle(runs[0])} · {'; '.join(map(method_label, runs))}")
            st.button("Open", key=f"open-{runs[0].id}", on_click=link_to, args=(runs,))
