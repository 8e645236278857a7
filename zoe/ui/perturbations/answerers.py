"""Who answers in a test: models and finished runs, or files of predictions that were made elsewhere."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import streamlit as st

from zoe.comparison.arms import labels
from zoe.core.errors import InputError
from zoe.core.finding import Source
from zoe.corpora.predictions import Predictions, read_predictions
from zoe.experiments import describe
from zoe.models.kinds import suggested_models
from zoe.store.kind import AnyPlan
from zoe.store.library import by_submission, statuses
from zoe.store.run import Run
from zoe.ui.corpora.picker import typed_reference
from zoe.ui.perturbations.submissions import draft_key, launch
from zoe.ui.state import memory
from zoe.ui.state.inputs import kept, tied
from zoe.ui.widgets.servers import HOW_TO_NAME
from zoe.ui.widgets.text import explained
from zoe.ui.widgets.transfers import has_upload, uploaded_path

HERE, ELSEWHERE = "Here", "Elsewhere, from a file of prompts"
_UPLOADS = (
    "Predictions",
    *(f"A {ordinal} model's predictions" for ordinal in ("second", "third", "fourth", "fifth", "sixth")),
)
_MOST_PRESELECTED = 5


def answers_elsewhere(name: str) -> bool:
    """Here and below, `name` tells one test's draft from another's."""
    return st.radio("The model answers", [HERE, ELSEWHERE], horizontal=True, **kept(draft_key(name))) == ELSEWHERE


def trained_runs() -> list[Run]:
    return [run for run, status in statuses() if status.state == "done" and run.kind.has_model]


def ask_models(trained: Sequence[Run], source: Source, compared: Sequence[Run] = (), *, name: str) -> list[str]:
    """At first the `compared` runs, or else the newest launch on this corpus, or else a suggested model."""
    names = _run_names(list(dict.fromkeys([*trained, *compared])))
    launches = by_submission(run for run in trained if run.spec.source.digest == source.digest)
    usual = compared or (launches[-1][:_MOST_PRESELECTED] if launches else ())
    key = draft_key(name)
    # A run that was chosen and then deleted must not be taken for a model's name.
    offered = memory.recall(f"{key} offered", frozenset()) | frozenset(names)
    memory.remember(f"{key} offered", offered)
    chosen = memory.recall(key, [run.id for run in usual] or suggested_models()[:1])
    chosen = [model for model in chosen if model in names or model not in offered]
    models = st.multiselect(
        "Models or finished runs",
        list(dict.fromkeys([*reversed(names), *suggested_models(), *chosen])),
        format_func=lambda model: names.get(model, model),
        accept_new_options=True,
        help="Pick some, or type the name or folder of a model or an adapter. Each is compared with the first. "
        + HOW_TO_NAME,
        # The browser knows a choice by its name, so a renamed run needs a new input.
        **tied(f"{key} {hash(tuple(names.values())):x}", chosen, partial(memory.remember, key)),
    )
    return list(map(typed_reference, models))


def score_predictions(name: str, plan_of: Callable[[list[Predictions]], AnyPlan]) -> None:
    """The uploads, with room for one more, and the button that scores them."""
    keys = [draft_key(f"{name} {label}") for label in _UPLOADS]
    taken = max((number for number, key in enumerate(keys, start=1) if has_upload(key)), default=0)
    paths = []
    with st.container():
        for start in range(0, min(taken + 1, len(keys)), 2):
            for number, column in enumerate(st.columns(2), start=start):
                with column:
                    about = "A table with the columns id and prediction."
                    paths.append(uploaded_path(_UPLOADS[number], key=keys[number], help=about))
    if st.button("Score the predictions", type="primary"):
        with explained(stop=False):
            if not any(paths):
                raise InputError("Upload a model's predictions first.")
            # An upload's folder is soon gone, so the command names only its file.
            launch(plan_of([replace(read_predictions(path), path=Path(path).name) for path in paths if path]))


def _run_names(runs: Sequence[Run]) -> dict[str, str]:
    """By id. Launches with one name are told apart by their time and, within a minute, by a number."""
    launches = by_submission(runs)
    titles = Counter(describe.title(together[0]) for together in launches)
    names: dict[str, str] = {}
    taken: Counter[str] = Counter()
    for together in launches:
        title = describe.title(together[0])
        if titles[title] > 1:
            title += f" · {together[0].about.created.astimezone():%d %b, %H:%M}"
        taken[title] += 1
        if taken[title] > 1:
            title += f" ({taken[title]})"
        names |= {run.id: f"{method} · {title}" for run, method in labels(together).items()}
    return names
