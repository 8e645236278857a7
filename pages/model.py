import streamlit as st

from zoe import ui
from zoe.core.records import GroundedExample
from zoe.corpora.corpus import Corpus
from zoe.corpora.labelled_view import why_unlabelled
from zoe.corpora.views.examples import as_grounded
from zoe.experiments.reorder import ROTATE, SWAP
from zoe.experiments.reorder.order_test import order_tests
from zoe.tasks import tasks_for
from zoe.ui.corpora.picker import chosen_corpus, demo_buttons
from zoe.ui.perturbations.submissions import earlier_submissions, show_result
from zoe.ui.reorder.form import ACTIONS, reorder_form
from zoe.ui.state import link
from zoe.ui.state.inputs import linked
from zoe.ui.widgets.text import callout, small
from zoe.ui.widgets.transfers import name_files_after

HOW = {
    "rotate": "Each question is asked with its right answer at every letter. A model that reads the options picks the "
    "same one each time.",
    "swap": "Each pair is judged twice, with either response first. A fair judge picks the same one both times.",
}


def lead_on(corpus: Corpus) -> None:
    needs = f"This test needs multiple-choice questions or pairs of responses, and {corpus.name} has neither."
    has_documents = as_grounded(corpus).holds(GroundedExample) and tasks_for(corpus.profile)
    callout(f"{needs} With documents or passages, move the evidence instead." if has_documents else needs)
    with st.container(horizontal=True):
        if has_documents:
            link.go_button("Move the evidence", "perturbations", type="primary")
        elif not why_unlabelled(corpus):
            link.go_button("Test a classifier instead", "perturbations", type="primary")
        demo_buttons(*(test.demo for test in order_tests()))
        link.go_button("Open your own file", "overview")


def set_up(corpus: Corpus) -> None:
    suited = {test.name: test for test in order_tests() if not test.why_unsuited(corpus)}
    if not suited:
        lead_on(corpus)
        return
    name = next(iter(suited))
    if len(suited) > 1:
        name = st.radio("Test", list(suited), format_func=ACTIONS.__getitem__, horizontal=True, **linked("test"))
    small(HOW[name])
    reorder_form(suited[name], corpus)


ui.page("Test a model", "Does it favour a letter, or the first response? Change only the order, and see.")
name_files_after(None)

if submission := link.get("result"):
    show_result(submission)
    ui.end_page()

with st.container():  # so that the earlier tests keep their place
    if corpus := chosen_corpus(stop=False):
        set_up(corpus)
earlier_submissions(ROTATE, SWAP)
