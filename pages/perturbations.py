import streamlit as st

from zoe import ui
from zoe.corpora.labelled_view import why_unlabelled
from zoe.runs import describe
from zoe.store.library import find_run
from zoe.tasks import TASKS
from zoe.ui import link, results
from zoe.ui.corpus_picker import demo_buttons, required_corpus
from zoe.ui.findings import verdict
from zoe.ui.grid_browser import browse_grid
from zoe.ui.move_tab import browse_moves, move_form
from zoe.ui.perturb_form import launch_form
from zoe.ui.rewrite_form import ask_changes, preview_edits
from zoe.ui.share import share
from zoe.ui.submissions import earlier_submissions, finished_of, link_to, linked_runs
from zoe.ui.text import callout, notes

WORD, MOVE = "Replace a word", "Move the evidence"

ui.page("Perturbations", "Does a model lean on the bias? Change only that, and see what it loses.")

if runs := linked_runs():
    st.button("← Set up another test", on_click=link_to, args=([],))
    if done := finished_of(runs):
        with ui.explained():
            finding = results.joint(done)
        share(runs[0].about.command, ("runs", "show", done[0].id), runs=done)
        verdict(finding, describe.title(runs[0]))
        notes([*["These are the runs that have finished so far."] * (done != runs), *finding.warnings])
        (browse_grid if finding.kind == "perturbation" else browse_moves)(done, finding)
    st.stop()

if compared := link.get_all("run"):
    st.button("← Set up another test", on_click=link_to, args=([],))
    st.subheader(MOVE, anchor=False)
    with ui.explained():
        move_form(find_run(compared[-1]))
    st.stop()

corpus = required_corpus()
has_documents = corpus.profile.kind == "grounded"
word_tab, move_tab = st.tabs(
    [WORD, MOVE], default=MOVE if has_documents else WORD, key=f"test-{has_documents}", on_change="rerun"
)

with word_tab:
    if word_tab.open and has_documents:
        callout(f"Replacing a word needs dialogues or labelled texts, and {corpus.name} holds documents.")
        demo_buttons("demo-dialogues")
    elif word_tab.open:
        form, preview = st.columns([2, 3], gap="large")
        with form:
            changes, rate = ask_changes(corpus)
        with preview, ui.explained():
            preview_edits(corpus, changes, rate)
        st.subheader("Test models on it", anchor=False)
        if reason := why_unlabelled(corpus):
            callout(f"A perturbation test needs labels. {reason} The repaired corpus above needs none.")
        else:
            launch_form(corpus, changes, rate)
    earlier_submissions("perturb-test")

with move_tab:
    if move_tab.open and has_documents and corpus.profile.task in TASKS:
        move_form(corpus)
    elif move_tab.open:
        callout(f"Moving the evidence needs documents with questions and answers, and {corpus.name} has none.")
        demo_buttons("demo-qa")
    earlier_submissions("perturb-move")
