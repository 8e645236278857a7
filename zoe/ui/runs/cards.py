"""A launch's card: each run's state and progress, and the buttons that apply, with their callbacks."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial

import streamlit as st

from zoe.comparison.arms import labels, started
from zoe.comparison.colours import launch_colours
from zoe.comparison.scores import outlook
from zoe.core.errors import InputError, RunError
from zoe.core.wording import size_on_disk
from zoe.experiments import describe
from zoe.experiments.train.charts import loss_curves
from zoe.jobs import queue
from zoe.jobs.launches import by_name
from zoe.render.charts.text import shortened
from zoe.render.html import tag
from zoe.store.library import statuses_of
from zoe.store.run import ACTIVE, RESUMABLE, Run, Status
from zoe.ui.runs.cases import browse_responses
from zoe.ui.runs.picker import link_to_launch
from zoe.ui.runs.scores import choice
from zoe.ui.state import link
from zoe.ui.state.inputs import kept, tied
from zoe.ui.widgets.chart import chart
from zoe.ui.widgets.share import share
from zoe.ui.widgets.text import callout, explained, fact_list, heading, small

REFRESH_SECONDS = 2
_LOG_LINES = 200
_LONGEST_TAG = 40
_BADGES = {"running": "blue", "done": "green", "failed": "red", "interrupted": "orange"}


def cancel(runs: Sequence[Run]) -> None:
    with _refusal_kept(runs[0]), suppress(InputError):
        queue.cancel_all(runs)


def resume(run: Run) -> None:
    with _refusal_kept(run):
        try:
            queue.resume(run)
        except InputError:
            if run.folder.exists() and run.state in RESUMABLE:
                raise


def delete(runs: Sequence[Run]) -> None:
    with _refusal_kept(runs[0]):
        if any(status.state in ACTIVE for status in statuses_of(runs).values()):
            raise InputError("A run has been resumed meanwhile, so nothing was deleted. Cancel it first.")
        queue.delete(*runs)


def rename(run: Run, name: str) -> None:
    with _refusal_kept(run):
        queue.rename(run, name)


def show_refusal(run: Run) -> None:
    """That of the last action on its launch."""
    if error := st.session_state.pop(f"refused {run.about.submission}", None):
        with explained_by_name():
            raise error


@contextmanager
def explained_by_name() -> Iterator[None]:
    """Show a refusal, with runs' names in place of their ids."""
    with explained(stop=False):
        try:
            yield
        except (InputError, RunError) as error:
            raise InputError(by_name(str(error))) from error


@contextmanager
def _refusal_kept(run: Run) -> Iterator[None]:
    """A callback runs before the page is drawn, so its refusal waits for the card."""
    try:
        yield
    except (InputError, OSError) as error:
        st.session_state[f"refused {run.about.submission}"] = error


def submission_card(runs: Sequence[Run], *, with_link: bool = True) -> None:
    """With its link, a running run's progress redraws itself. Without, the caller redraws the card."""
    statuses = statuses_of(runs)
    if not statuses:
        return
    first, names = runs[0], labels(runs)
    colours = launch_colours(runs)
    tag_width = min(max(map(len, names.values())), _LONGEST_TAG) * 0.75 + 3  # so that the states line up
    with st.container(border=True, key=f"launch-{first.about.submission}", gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center"):
            when = "ships with ZOE" if first.about.example else started(first)
            heading(describe.title(first), f"{first.view.subtitle(first)} · {when}")
            if with_link:
                with st.container(horizontal=True, width="content", gap="xsmall"):
                    _launch_buttons(statuses)
        for run, status in statuses.items():
            colour = colours[run]
            label = f'<div style="min-width: {tag_width}ch">{tag(shortened(names[run], _LONGEST_TAG), colour)}</div>'
            with st.container(key=f"run-{run.id}", gap="xsmall"), explained_by_name():
                _run_row(run, status, label, colour, is_live=with_link)
        show_refusal(first)


def _launch_buttons(statuses: Mapping[Run, Status]) -> None:
    runs = list(statuses)
    spec, kind = runs[0].about, runs[0].kind
    done = [run for run in runs if statuses[run].state == "done"]
    active = [run for run in runs if statuses[run].state in ACTIVE]
    with st.container(width="content"):  # always, so that the buttons after it stay the same ones in the browser
        if len(active) > 1:
            st.button("Cancel all", key=f"cancel-all-{spec.submission}", on_click=cancel, args=(active,))
    if not spec.example:
        with st.popover("Manage", key=f"manage-{spec.submission}"):
            _manage(runs, is_active=bool(active))
    if kind.clone_page:
        link.go_button("Clone", kind.clone_page, {"clone": spec.submission}, key=f"clone-{spec.submission}")
    if st.button(
        "Compare" if kind.is_compared else "Results",
        key=f"go-results-{spec.submission}",
        disabled=not done,
        type="primary" if done == runs and not spec.example else "secondary",
    ):
        link.go_to(kind.page, **(link_to_launch(done) if kind.is_compared else {"result": spec.submission}))


def _manage(runs: Sequence[Run], *, is_active: bool) -> None:
    first, submission = runs[0], runs[0].about.submission
    st.text_input("Name", **tied(f"rename-{submission}", first.about.name, partial(rename, first)))
    if not is_active:
        size = size_on_disk(sum(map(Run.size, runs)))
        is_sure = st.checkbox(f"Remove these runs' scores and weights for good ({size})", key=f"sure-{submission}")
        key = f"delete-all-{submission}"
        st.button("Delete them", key=key, disabled=not is_sure, on_click=delete, args=(runs,))


def _run_row(run: Run, status: Status, label: str, colour: str, *, is_live: bool) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key=f"line-of-{run.id}"):
        st.html(label, width="content")
        st.markdown(f":{_BADGES.get(status.state, 'gray')}-badge[{status.state}]", width="content")
        small("" if status.state == "running" else describe.activity(run))
        with st.container(horizontal=True, vertical_alignment="center", width="content"):
            with st.container(width="content"):
                if status.state in RESUMABLE:
                    st.button("Resume", key=f"resume-{run.id}", size="small", on_click=resume, args=(run,))
                elif status.state in ACTIVE:
                    st.button("Cancel", key=f"cancel-{run.id}", size="small", on_click=cancel, args=([run],))
            has_details = st.toggle("Details", **kept(f"details-{run.id}"))
    with st.container(gap="xsmall"):
        draw = link.refreshing(_live_progress, REFRESH_SECONDS) if status.state == "running" and is_live else _progress
        draw(run, status, colour, has_details=has_details)
    if has_details:
        _details(run, status)
    if has_details and is_live:
        share(run.about.command)


def _progress(run: Run, status: Status, colour: str, *, has_details: bool) -> None:
    is_running = status.state == "running"
    if is_running:
        progress = run.progress()
        st.progress(progress.fraction if progress else 0.0, text=describe.activity(run))
    if status.error:
        callout(by_name(status.error), tone="bad")
    if status.state == "done" and not has_details and (chosen := run.note("choice")):
        small(chosen["reason"])
    for warning in outlook(run):
        callout(warning, tone="warning")
    if (is_running or has_details) and (losses := run.rows("loss")):
        chart(loss_curves(losses, colour), key=f"loss-{run.id}")
    if has_details and (log := run.log().splitlines()[-_LOG_LINES:]):
        with st.container(key=f"log-{run.id}"):
            st.code("\n".join(log), language=None, wrap_lines=True, height=180)


def _live_progress(run: Run, status: Status, colour: str, *, has_details: bool) -> None:
    """It holds no button and no input, so redrawing it can't get in a person's way."""
    with suppress(InputError, FileNotFoundError):  # deleted meanwhile, which the page is about to notice
        _progress(run, status, colour, has_details=has_details)


def _details(run: Run, status: Status) -> None:
    facts = {name: fact for name, fact in describe.facts(run).items() if name != "Command"}
    fact_list(facts | {"Model": by_name(facts["Model"])} if "Model" in facts else facts)
    choice(run)
    if run.note("alignment") and st.toggle("Show the untuned model's responses", **kept(f"inside-{run.id}")):
        browse_responses(run)
    if not run.about.example and status.state not in ACTIVE:
        with st.popover("Delete", key=f"delete-menu-{run.id}"):
            st.write("This removes the run's scores and weights for good.")
            st.button("Delete this run", key=f"delete-{run.id}", on_click=delete, args=([run],))
