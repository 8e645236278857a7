"""The form of a test of rotated options or swapped responses, for models that answer here or elsewhere."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import streamlit as st

from zoe.core.wording import corpus_label, counts, duration
from zoe.corpora.corpus import Corpus
from zoe.experiments.reorder import reorder_settings
from zoe.experiments.reorder.cards import prompts_card
from zoe.experiments.reorder.order_test import ReorderTest
from zoe.experiments.reorder.plan import ReorderPlan, plan_reorder, plan_reordered_prompts
from zoe.methods import method_entry
from zoe.ui.perturbations.answerers import answers_elsewhere, ask_models, score_predictions, trained_runs
from zoe.ui.perturbations.submissions import draft_key, launch
from zoe.ui.state import memory
from zoe.ui.state.inputs import kept, number_field, setting_field
from zoe.ui.widgets.servers import ask_server
from zoe.ui.widgets.share import share
from zoe.ui.widgets.tables import one_page
from zoe.ui.widgets.text import explained, notes, small
from zoe.ui.widgets.transfers import download, named

ACTIONS = {"rotate": "Rotate the options", "swap": "Swap the responses"}
USUAL_SIZE = 200  # a small model answers them on a laptop in about a minute
_FIELD_WIDTH = 150


def reorder_form(test: ReorderTest, corpus: Corpus) -> None:
    if answers_elsewhere("reorder answers"):
        _outside_form(test, corpus)
        return
    runs = [run for run in trained_runs() if method_entry(run.spec.method).takes_any_prompt]
    models = ask_models(runs, corpus.source, name="reorder answerers")
    server = ask_server(models)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        size = _ask_size(test, "size", USUAL_SIZE)
        limits = ("max_input_tokens", "max_new_tokens") if server else ("max_input_tokens",)
        given = size | _ask_settings(test, ("shots", "split_seed", *limits)) | server
    given |= _ask_prompt(test)
    # On the left, where a double click's second half can't meet the Cancel button that takes the form's place.
    is_pressed = st.button(ACTIONS[test.name], type="primary")
    with explained(stop=False):
        plan = _plan(test, corpus, (test.name, repr(corpus), corpus.digest), models, given)
        if is_pressed:
            launch(plan)
        share(plan.command)
        _preview(plan)


def _outside_form(test: ReorderTest, corpus: Corpus) -> None:
    small(
        "Download the prompts, have any model answer them, and upload each id with its prediction. Several models' "
        "answers are shown side by side. Keep these settings as they were for the download."
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        given = _ask_size(test, "prompted size", None) | _ask_settings(test, ("shots", "split_seed"))
    given |= _ask_prompt(test)
    plan_them = partial(_plan_prompts, test, corpus, (test.name, repr(corpus), corpus.digest), given)
    download("Download the prompts", lambda: plan_them().prompts.content(), named(f"{test.name}-prompts.jsonl"))
    score_predictions(test.name, lambda files: plan_reorder(test, corpus, files, given))
    with explained(stop=False):
        plan = plan_them()
        share((*plan.command, "--prompts", "prompts.jsonl"), (*plan.command, "--predictions", "predictions.jsonl"))
        _preview(plan)


def _ask_size(test: ReorderTest, name: str, usual: int | None) -> dict[str, Any]:
    about = "A sample of so many, or all if there are fewer. More of them narrow the intervals."
    label, key = f"{test.noun.capitalize()}s", draft_key(f"{test.name} {name}")
    size = number_field(label, key, usual, step=50, width=_FIELD_WIDTH, placeholder="all", help=about)
    return {} if size is None else {"test_size": size}


def _ask_settings(test: ReorderTest, names: Sequence[str]) -> dict[str, Any]:
    settings = reorder_settings(test.fields_in_words)
    values = {
        name: setting_field(settings[name], draft_key(f"{test.name} {name}"), width=_FIELD_WIDTH) for name in names
    }
    return {name: value for name, value in values.items() if value is not None}


def _ask_prompt(test: ReorderTest) -> dict[str, Any]:
    key = draft_key(f"{test.name} prompt")
    with st.expander("Edit the prompt", key=f"edit-prompt-{test.name}"):
        prompt = st.text_area("Prompt", test.template, height="content", **kept(key)) or ""
        small(f"Each {test.noun} fills in {test.fields_in_words}. Ask for a letter, since that is what is read.")
        st.button("Use the usual prompt", on_click=memory.remember, args=(key, test.template))
    return {} if prompt.strip() in ("", test.template.strip()) else {"prompt": prompt}


def _preview(plan: ReorderPlan) -> None:
    each = " for each model" if len(plan.subjects) > 1 else ""
    wait = f": about {duration(plan.seconds)}" if plan.seconds else ""
    left_out = f" Left out: {counts(plan.left_out)}." if plan.left_out else ""
    with st.container(gap="xsmall"):
        small(f"{corpus_label(plan.source)}, {plan.sizes}{each}{wait}.{left_out}")
        for sentence in plan.traffic:
            small(sentence)
        notes([*plan.device_notes, *plan.notes])
    st.subheader("What the model is asked", anchor=False)
    for question in one_page(plan.questions, key=f"prompts-{plan.source.digest}-{len(plan.questions)}", size=1):
        st.html(prompts_card(plan.asking, question))


@st.cache_resource(max_entries=4, ttl=120, show_spinner="Writing the prompts")
def _plan(
    _test: ReorderTest, _corpus: Corpus, key: tuple[str, ...], models: list[str], given: dict[str, Any]
) -> ReorderPlan:
    return plan_reorder(_test, _corpus, models, given)


@st.cache_resource(max_entries=4, ttl=120, show_spinner="Writing the prompts")
def _plan_prompts(_test: ReorderTest, _corpus: Corpus, key: tuple[str, ...], given: dict[str, Any]) -> ReorderPlan:
    return plan_reordered_prompts(_test, _corpus, given)
