import streamlit as st

from zoe import ui
from zoe.core.records import GroundedExample
from zoe.corpora.labelled_view import why_unlabelled
from zoe.corpora.views.examples import as_grounded
from zoe.experiments import move, perturbation
from zoe.tasks import tasks_for
from zoe.ui.corpora.picker import demo_buttons, name_corpus_of_runs, required_corpus
from zoe.ui.perturbations.form import launch_form, word_form
from zoe.ui.perturbations.move import linked_runs, move_form
from zoe.ui.perturbations.submissions import back_button, earlier_submissions, show_result
from zoe.ui.state import link
from zoe.ui.widgets.text import callout
from zoe.ui.widgets.transfers import name_files_after

WORD, MOVE = "Replace a word", "Move the evidence"

ui.page("Perturbations", "Does a model lean on the bias? Change only that, and see what it loses.")
name_files_after(None)

if submission := link.get("result"):
    show_result(submission)
    ui.end_page()

if link.get_all("run"):
    back_button()
    with ui.explained():
        compared = linked_runs()
        name_corpus_of_runs(compared[-1].about.source)
        move_form(compared[-1], compared)
    ui.end_page()

corpus = required_corpus()
has_documents = as_grounded(corpus).holds(GroundedExample)
word_tab, move_tab = st.tabs(
    [WORD, MOVE], default=MOVE if has_documents else WORD, key=f"test-{has_documents}", on_change="rerun"
)

with word_tab:
    if word_tab.open and has_documents:
        callout(f"Replacing a word needs dialogues or labelled texts, and {corpus.name} holds documents.")
        demo_buttons("demo-dialogues")
    elif word_tab.open:
        changes, rate, is_ready = word_form(corpus)
        if reason := why_unlabelled(corpus):
            callout(f"A perturbation test needs labels. {reason} The repaired corpus above needs none.")
        else:
            launch_form(corpus, changes, rate, is_ready=is_ready)
    earlier_submissions(perturbation.KIND)

with move_tab:
    if move_tab.open and has_documents and tasks_for(corpus.profile):
        move_form(corpus)
    elif move_tab.open:
        callout(f"Moving the evidence needs documents with questions and answers, and {corpus.name} has none.")
        with st.container(horizontal=True):
            demo_buttons("demo-qa", "demo-retrieval")
    earlier_submissions(move.KIND)
