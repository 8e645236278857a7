"""Moving the evidence: the form, for models that ZOE runs and for those that answer elsewhere."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import streamlit as st

from zoe.comparison.arms import labels
from zoe.comparison.cards import case_card
from zoe.core.wording import corpus_label, counts, duration
from zoe.corpora.corpus import Corpus
from zoe.experiments.move import move_settings
from zoe.experiments.move.plan import DEFAULT_TEST_SIZE, MovePlan, plan_move, plan_prompts
from zoe.experiments.move.slots import slot_in_words
from zoe.perturb.move import at_positions
from zoe.store.library import example_runs, own_runs
from zoe.store.run import Run
from zoe.tasks.position import RULES, rule_of_run
from zoe.ui.perturbations.answerers import answers_elsewhere, ask_models, score_predictions, trained_runs
from zoe.ui.perturbations.submissions import draft_key, launch
from zoe.ui.state import link
from zoe.ui.state.inputs import linked, number_field, setting_field
from zoe.ui.widgets.servers import ask_server
from zoe.ui.widgets.share import share
from zoe.ui.widgets.text import callout, end_page, explained, notes, small
from zoe.ui.widgets.transfers import download, named

CANNOT_MOVE = "The evidence can't be moved for uploaded answers, since there is no model to ask again."


def linked_runs() -> list[Run]:
    """Those that Compare sent here, if they have a model."""
    known = {run.id: run for run in (*example_runs(), *own_runs())}
    wanted = list(dict.fromkeys(link.get_all("run")))
    if gone := [run_id for run_id in wanted if run_id not in known]:
        callout(f"This link names runs that are gone: {', '.join(gone)}.", tone="warning")
    runs = [known[run_id] for run_id in wanted if run_id in known]
    if uploads := [run for run in runs if run.kind.is_uploaded]:
        callout(f"{CANNOT_MOVE} Not in this test: {', '.join(labels(uploads).values())}.")
    return [run for run in runs if run not in uploads] or end_page()


def move_form(corpus: Corpus | Run, compared: Sequence[Run] = ()) -> None:
    """A run stands for its own test set, since its corpus may be a file that is gone."""
    source = corpus.source if isinstance(corpus, Corpus) else corpus.spec.source
    has_dialogues = corpus.profile.has_dialogues if isinstance(corpus, Corpus) else corpus.spec.position == "relative"
    if isinstance(corpus, Corpus) and answers_elsewhere("answers"):
        _outside_form(corpus)
        return
    trained = [run for run in trained_runs() if rule_of_run(run.spec).has_places]
    models = ask_models(trained, source, compared, name=f"answerers {' '.join(run.id for run in compared)}")
    server = ask_server(models)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        size = number_field("Examples", draft_key("examples"), DEFAULT_TEST_SIZE, step=10, width=160)
        limit = setting_field(move_settings(DEFAULT_TEST_SIZE)["max_input_tokens"], draft_key("move limit"), width=170)
        position = _ask_position(has_dialogues)
    # On the left, where a double click's second half can't meet the Cancel button that takes the form's place.
    is_pressed = st.button("Move the evidence", type="primary")
    given = {"test_size": size} if limit is None else {"test_size": size, "max_input_tokens": limit}
    given |= server
    with explained(stop=False):
        plan = _plan(corpus, (repr(corpus), source.digest), models, given, position)
        if is_pressed:
            launch(plan)
        share(plan.command)
        _preview(plan)


def _outside_form(corpus: Corpus) -> None:
    small(
        "Download the prompts, have any model answer them, and upload each id with its prediction. With a second "
        "model's answers, the two are compared. Keep these settings as they were for the download."
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        size = number_field("Examples", draft_key("prompted examples"), step=10, width=160, placeholder="all")
        position = _ask_position(corpus.profile.has_dialogues)
        given = {} if size is None else {"test_size": size}
        plan_them = partial(_plan_prompts, corpus, (repr(corpus), corpus.digest), given, position)
        download("Download the prompts", lambda: plan_them().prompts.content(), named("moved-prompts.jsonl"))
    score_predictions("moved", lambda files: plan_move(corpus, files, given, position))
    with explained(stop=False):
        plan = plan_them()
        share((*plan.command, "--prompts", "prompts.jsonl"), (*plan.command, "--predictions", "predictions.jsonl"))
        _preview(plan)


def _ask_position(has_dialogues: bool) -> str:
    if not has_dialogues:
        return "lead"
    about = "**lead**: from the document's start. **relative**: from the previous answer."
    return str(st.radio("Position", sorted(RULES), horizontal=True, help=about, **linked("moved")))


def _preview(plan: MovePlan) -> None:
    wait = f": about {duration(plan.seconds)}" if plan.seconds else ""
    left_out = f" Left out: {counts(plan.left_out)}." if plan.left_out else ""
    small(f"{corpus_label(plan.source)}, {plan.sizes} each{wait}.{left_out}")
    for sentence in plan.traffic:
        small(sentence)
    notes([*plan.device_notes, *plan.all_notes])
    shown = at_positions(plan.examples[0], plan.rule.name, plan.positions)[-1]
    place = slot_in_words(plan.positions[-1], plan.rule.name, plan.rule.unit)
    st.html(case_card(shown, plan.rule.unit, f"{shown.id}, with its evidence at {place}"))


@st.cache_resource(max_entries=4, ttl=120, show_spinner="Choosing the examples")
def _plan(
    _corpus: Corpus | Run, key: tuple[str, ...], models: list[str], given: dict[str, Any], position: str
) -> MovePlan:
    return plan_move(_corpus, models, given, position)


@st.cache_resource(max_entries=4, ttl=120, show_spinner="Choosing the examples")
def _plan_prompts(_corpus: Corpus, key: tuple[str, ...], given: dict[str, int], position: str) -> MovePlan:
    return plan_prompts(_corpus, given, position)
