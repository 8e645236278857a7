"""Which runs the Compare page shows, in which roles, and the upload that adds one. The link holds their ids."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial

import streamlit as st

from zoe import api
from zoe.comparison import compared
from zoe.comparison.arms import Arm, labels
from zoe.comparison.conclusions import best_first
from zoe.core.finding import Finding
from zoe.experiments.describe import title
from zoe.experiments.train.export import prompts_of
from zoe.jobs.launches import launch_labels, run_labels
from zoe.store.library import baseline_first, by_submission, example_runs, statuses
from zoe.store.run import Run, Status
from zoe.store.tables import table_bytes
from zoe.ui.runs import results
from zoe.ui.state import link, memory
from zoe.ui.state.browser import just_once
from zoe.ui.state.inputs import kept, tied
from zoe.ui.widgets.text import callout, explained, small
from zoe.ui.widgets.transfers import discard_upload, download, named, uploaded_path

_LAST_CHOICE = "compared runs"

_PREDICTIONS_HELP = (
    "A table with the columns id and prediction, one answer a line in the order of the prompts, "
    "a batch API's output file, or lm-eval's samples."
)
_FILE, _NAME, _SCORED = "predictions", "predictions-name", "predictions scored"


@dataclass(frozen=True)
class _Choice:
    names: dict[str, str]  # by id, so that a run can still be named once it is deleted
    made: datetime


class RunPicker:
    """The runs are those that the link names, else those last compared in this browser, else the newest launch.

    A test of one model has nothing to compare, and is passed over.
    """

    def __init__(self) -> None:
        known: list[tuple[Run, Status]] = [*((run, run.status()) for run in example_runs()), *statuses()]
        self._statuses = {run: status for run, status in known if run.kind.is_on_compare_page}
        self._names = run_labels(list(self._statuses))
        self._finished = [run for run, status in self._statuses.items() if status.state == "done"]
        self._launches = by_submission(self._finished)[::-1]
        self._choice = self._note(self._wanted_ids())
        by_id = {run.id: run for run in self._finished}
        self.runs = [by_id[run_id] for run_id in self._choice.names if run_id in by_id]

    def launch_input(self) -> None:
        firsts = launch_labels(self._launches)
        options = {firsts[launch[0]]: launch for launch in self._launches}
        current = next((label for label, launch in options.items() if set(launch) == set(self.runs)), None)
        if self.runs and current is None:
            current = f"{title(self.runs[0])} · {', '.join(labels(self.runs).values())} (your choice)"
            options = {current: self.runs} | options
        st.selectbox(
            "Launch",
            list(options),
            index=0 if current else None,
            placeholder="Choose a launch",
            filter_mode="contains",
            **tied("launch", current, lambda label: self._show(options.get(label, []))),
        )

    def runs_input(self) -> None:
        offered = results.comparable(self.runs[0], self._finished) if self.runs else self._finished
        newest_first = [run for launch in self._launches for run in launch if run in offered or run in self.runs]
        options = {self._names[run]: run.id for run in newest_first}
        st.multiselect(
            "Runs",
            list(options),
            placeholder="Choose runs",
            help="Other launches' runs and uploaded predictions are offered where they have the same test set.",
            select_all=False,
            **tied(
                "runs",
                [self._names[run] for run in self.runs],
                lambda chosen: self._put([options[name] for name in chosen]),
            ),
        )

    def notices(self) -> None:
        """What has changed on the disk since the runs were chosen. The choice itself changes only when asked."""
        states = {run.id: status.state for run, status in self._statuses.items()}
        missing = [
            f"{name} ({states[run_id]})" if run_id in states else name
            for run_id, name in self._choice.names.items()
            if states.get(run_id) != "done"
        ]
        if missing:
            callout(f"These runs are gone or not finished: {', '.join(missing)}.", tone="warning")
        fresh = [
            launch
            for launch in self._launches
            if any(run not in self.runs and self._statuses[run].since > self._choice.made for run in launch)
        ]
        if fresh:
            with st.container(horizontal=True, vertical_alignment="center"):
                small(f"Finished meanwhile: {launch_labels(fresh)[fresh[0][0]]}")
                st.button("Show it", key="show-newest", on_click=self._show, args=(fresh[0],))

    def _wanted_ids(self) -> list[str]:
        if in_link := link.get_all("run"):
            return list(dict.fromkeys(in_link))
        last: _Choice | None = memory.recall(_LAST_CHOICE)
        if last is not None and (not last.names or any(run.id in last.names for run in self._finished)):
            ids = list(last.names)
            link.assume(run=ids)
            return ids
        newest = next((launch for launch in self._launches if launch[0].kind.is_compared or len(launch) > 1), [])
        link.assume(**_link_among(newest, self._finished))
        return link.get_all("run")

    def _note(self, ids: Sequence[str]) -> _Choice:
        last: _Choice = memory.recall(_LAST_CHOICE) or _Choice({}, datetime.now().astimezone())
        names = last.names | {run.id: name for run, name in self._names.items()}
        made = last.made if list(last.names) == ids else datetime.now().astimezone()
        choice = _Choice({run_id: names.get(run_id, run_id) for run_id in ids}, made)
        memory.remember(_LAST_CHOICE, choice)
        return choice

    def _show(self, launch: Sequence[Run]) -> None:
        link.put(**_link_among(launch, self._finished))
        self._note(link.get_all("run"))

    def _put(self, ids: list[str]) -> None:
        link.put(run=ids)
        self._note(ids)


def link_to_launch(finished: Sequence[Run]) -> dict[str, link.Value]:
    """The parameters with which Compare shows a launch's finished runs."""
    done = [run for run, status in statuses() if status.state == "done" and run.kind.is_compared]
    return _link_among(finished, example_runs() + done)


def _link_among(launch: Sequence[Run], finished: list[Run]) -> dict[str, link.Value]:
    """A lone run is set against the newest trained launch that it can be compared with."""
    runs, baseline, judged = baseline_first(launch), None, None
    if len(runs) == 1:
        trained = [run for run in results.comparable(runs[0], finished) if run.kind.has_model]
        if trained:
            partners = baseline_first(by_submission(trained)[-1])
            if runs[0].about.method != "ft" or partners[0].about.method == "ft":
                baseline, judged = partners[0].id, runs[0].id
            runs += partners
    return {"run": [run.id for run in runs], "baseline": baseline, "judged": judged}


def add_and_judge(run: Run) -> None:
    link.put(run=list(dict.fromkeys([*link.get_all("run"), run.id])), judged=run.id)


def baseline_arm(arms: Sequence[Arm]) -> Arm:
    return _role_input("Baseline", "baseline", arms)


def judged_arm(arms: Sequence[Arm], comparisons: Sequence[Finding]) -> Arm:
    """At first the one that chose, or else the remedy that ranks highest."""
    ranked = [compared(finding)["run_label"] for finding in best_first(comparisons)]

    def place(arm: Arm) -> tuple[bool, bool, int]:
        return arm.run.spec.method == "base", not arm.run.spec.candidates, ranked.index(arm.name)

    return _role_input("Run to judge", "judged", sorted(arms, key=place))


def _role_input(label: str, parameter: str, arms: Sequence[Arm]) -> Arm:
    """The first arm, unless the link gives another's name or id."""
    wanted, ids = link.get(parameter) or "", {arm.name: arm.run.id for arm in arms}
    named = [arm for arm in arms if arm.name == wanted]
    identified = [arm for arm in arms if any(wanted == run.id or wanted.endswith(f"({run.id})") for run in arm.runs)]
    current = [*named, *identified, *arms][0]
    choice = tied(parameter, current.name, lambda name: link.put(**{parameter: ids[name]}))
    st.selectbox(label, list(ids), **choice)
    return current


def score_form(against: Run) -> None:
    # Under a new key it is folded again, which brings the new verdict into view.
    scored = st.session_state.get(_SCORED, 0)
    with st.expander("Add another model's predictions", type="compact", key=f"outside-{scored}"):
        small("Have any model answer this test set's prompts, and upload its answers.")
        download(
            "Download the prompts",
            lambda: table_bytes(prompts_of(against), ".jsonl", for_spreadsheet=False),
            named("prompts.jsonl"),
        )
        path = uploaded_path("Predictions", key=_FILE, help=_PREDICTIONS_HELP)
        name = st.text_input("The model's name", placeholder="the file's", **kept(_NAME))
        if st.button("Score and compare", type="primary", disabled=path is None) and path:
            with explained(stop=False):
                add_and_judge(just_once(path, partial(api.score, against, path, name=name)))
                st.session_state[_SCORED] = scored + 1
                memory.remember(_NAME, "")
                discard_upload(_FILE)
                st.rerun()
