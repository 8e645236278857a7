"""Tests of models: their launch, their progress while they last, their result, and the earlier ones."""

from collections.abc import Sequence

import streamlit as st

from zoe.comparison.arms import labels
from zoe.core.errors import InputError
from zoe.core.finding import Finding
from zoe.core.registry import resolve
from zoe.experiments import describe
from zoe.jobs import queue, worker
from zoe.render.blocks import Notes, Verdict
from zoe.render.views import blocks_of
from zoe.store.kind import AnyPlan, RunKind
from zoe.store.library import by_submission, own_runs
from zoe.store.run import ACTIVE, Run
from zoe.ui.audits.page import verdict
from zoe.ui.corpora.picker import name_corpus_of_runs, warn_if_changed
from zoe.ui.runs import results
from zoe.ui.runs.cards import submission_card
from zoe.ui.state import link
from zoe.ui.state.browser import just_once
from zoe.ui.state.inputs import tied
from zoe.ui.widgets.evidence import draw_blocks, scope_of
from zoe.ui.widgets.share import share
from zoe.ui.widgets.text import explained, heading, notes, small
from zoe.ui.widgets.transfers import name_files_after_launch

_REFRESH_SECONDS = 1
_EARLIER_SHOWN = 5


def draft_key(name: str) -> str:
    """A test's form belongs to its corpus."""
    return f"perturb {name} {link.corpus()}"


def launch(plan: AnyPlan) -> None:
    """Queue the test, and show it in place of the form."""
    runs = just_once(plan.command, lambda: queue.submit(plan))
    link.put(result=runs[0].about.submission)
    st.rerun()


def back_button() -> None:
    st.button("← Set up another test", key="go-another-test", on_click=lambda: link.put(result=None, run=None))


def show_result(submission: str) -> None:
    """Of a test of any kind, so that a link opens on whichever page it names."""
    steps = st.container(horizontal=True)
    with steps:
        back_button()
    with explained():
        runs = runs_of(submission)
        name_files_after_launch(runs[0])
        name_corpus_of_runs(runs[0].about.source)
        done = finished_of(runs)
        share(runs[0].about.command, ("runs", "show", done[0].id) if done else (), runs=done)
        if len(done) > 1 and done[0].kind.is_on_compare_page:
            with steps:
                link.go_button("Compare these runs", "compare", {"run": [run.id for run in done]})
        if done:
            with st.spinner("Scoring"):
                finding = results.joint(done)
            warn_if_changed(runs[0].about.source)
            verdict(finding, describe.title(runs[0]))
            if done != runs:
                small("These are the runs that have finished so far.")
            notes(finding.warnings)
            browse(done, finding)


def runs_of(submission: str) -> list[Run]:
    runs = [run for run in own_runs() if run.about.submission == submission and not run.kind.is_compared]
    if not runs:
        raise InputError(f"This link names a test that is gone: {submission}.")
    return runs


def finished_of(runs: Sequence[Run]) -> list[Run]:
    """Show the runs' progress until they are all done, and return those that are."""
    drawn = list(map(_phase, runs))

    def live_card() -> None:
        if list(map(_phase, runs)) != drawn:
            st.rerun()
        with explained(stop=False):
            worker.wake()
            submission_card(runs, with_link=False)

    if set(drawn) != {"done"}:
        link.refreshing(live_card, _REFRESH_SECONDS if "active" in drawn else None)()
    return [run for run, phase in zip(runs, drawn, strict=True) if phase == "done"]


def _phase(run: Run) -> str:
    """What the page around the card depends on. Another tab may delete the run at any moment."""
    try:
        state = run.state
    except InputError:
        return "gone"
    return "active" if state in ACTIVE else state


def browse(runs: Sequence[Run], finding: Finding) -> None:
    """What follows the verdict and the notes: the kind's own drawing, or else the Finding's blocks."""
    if browser := runs[0].kind.browser:
        resolve(browser)(runs, finding)
    else:
        blocks = [block for block in blocks_of(finding, behind=runs) if not isinstance(block, Verdict | Notes)]
        draw_blocks(blocks, scope_of(finding), {})


def against_baseline(runs: Sequence[Run], roles: st.delta_generator.DeltaGenerator) -> tuple[list[Run], Finding]:
    """For Compare: the runs with the baseline first, and their Finding. `roles` is the place for that choice."""
    by_name = {name: run for run, name in labels(runs).items()}
    wanted = link.get("baseline")
    current = next((name for name, run in by_name.items() if wanted in (name, run.id)), next(iter(by_name)))
    choice = tied("baseline", current, lambda name: link.put(baseline=by_name[name].id))
    roles.selectbox("Baseline", list(by_name), **choice)
    in_order = sorted(runs, key=lambda run: run != by_name[current])
    with st.spinner("Scoring"):
        finding = results.joint(in_order)
    share(("compare", *(run.id for run in in_order)), runs=in_order)
    return in_order, finding


def earlier_submissions(*kinds: RunKind) -> None:
    earlier = by_submission(run for run in own_runs() if run.kind in kinds)[::-1][:_EARLIER_SHOWN]
    if earlier:
        st.subheader("Earlier tests", anchor=False)
    for runs in earlier:
        spec = runs[0].about
        models = "; ".join(run.view.label(run) for run in runs)
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            with st.container():
                started = f"{spec.created.astimezone():%d %b, %H:%M}"
                heading(describe.title(runs[0]), f"{runs[0].view.subtitle(runs[0])} · {models} · {started}")
            st.button("Open", key=f"go-test-{spec.submission}", on_click=link.put, kwargs={"result": spec.submission})
