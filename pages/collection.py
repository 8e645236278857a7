from collections.abc import Sequence

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from zoe import ui
from zoe.audits import AUDITS
from zoe.audits.collection.answers import review_notes
from zoe.audits.collection.cards import WORD, traces_words
from zoe.audits.collection.review import Review
from zoe.audits.overview import likely_audits
from zoe.audits.view import audit_view
from zoe.core.finding import Finding
from zoe.corpora.corpus import Corpus
from zoe.render.blocks import Chapter
from zoe.ui.audits.collection import cached_review, draw_answers, usual_columns
from zoe.ui.audits.following import column_box
from zoe.ui.audits.page import cached_audit, crashes_explained
from zoe.ui.audits.pilot import pilot_planner
from zoe.ui.corpora.batch_form import add_batch_form
from zoe.ui.corpora.picker import demo_buttons, required_corpus
from zoe.ui.state import link
from zoe.ui.state.inputs import linked
from zoe.ui.widgets.share import share
from zoe.ui.widgets.text import callout, explained, notes

DEMO = "demo-dialogues"


def first_finding(corpus: Corpus, kinds: Sequence[str]) -> Finding | None:
    findings = (cached_audit(corpus, kind) for kind in kinds)
    return next((finding for finding in findings if finding.status != "not_applicable"), None)


def still_there(parameter: str, offered: Sequence[str], corpus: Corpus) -> str | None:
    """A link may name a batch that was taken back, or an audit of other records."""
    chosen = link.get(parameter)
    if chosen is None or chosen in offered:
        return chosen
    callout(f"{corpus.name} has no {parameter} '{chosen}', so the usual one is shown.", tone="warning")
    link.assume(**{parameter: None})
    return None


def leave_for_new_batch(corpus: Corpus, order: Sequence[str]) -> None:
    key = f"batches of {corpus.name} by {link.get('batches')}"
    before, st.session_state[key] = st.session_state.get(key, order), order
    if set(order) - set(before) and link.get("batch"):
        link.put(batch=None)


def chapters(reviewed: Review) -> list[Chapter]:
    from zoe.report.file import collection_chapter  # late, since it loads the methods

    return [collection_chapter(reviewed)]


def empty_state(title: str, text: str) -> None:
    callout(text, title=title)
    with st.container(horizontal=True):
        if link.corpus() != DEMO:
            demo_buttons(DEMO)
        link.go_button("Open your own file", "overview")


def follow(corpus: Corpus, controls: DeltaGenerator) -> None:
    suited = [kind for kind, suits in likely_audits(corpus.profile).items() if suits]
    usual_finding = first_finding(corpus, suited)
    if usual_finding is None:
        empty_state("Nothing to follow", f"No audit applies to {corpus.name}. The Overview says what each one needs.")
        return

    kind, usual = still_there("audit", suited, corpus) or usual_finding.kind, usual_columns(corpus)
    with controls:
        labels, unset = {kind: AUDITS[kind].label for kind in suited}, AUDITS[usual_finding.kind].label
        st.selectbox("Audit", suited, None, labels.__getitem__, placeholder=unset, width=180, **linked("audit"))
        word_place, batch_place = st.container(width="content"), st.container(width="content")
        is_bare = not (usual.batches or usual.people)
        with st.container(horizontal=True, width="content") if is_bare else st.popover("Columns"):
            about = "The column that says when each record was collected: a batch, a date or a file."
            batches = column_box("Batches", "batches", corpus, usual.batches or "None", about)
            people = column_box("People", "people", corpus, usual.people or "None", "The column of the annotators.")
    if is_bare and not (batches or people):
        what_to_do = "Choose their columns above. If each batch is a file, add the next one under “Add a batch”."
        empty_state(f"{corpus.name} has no batches and names no annotators", what_to_do)
        return

    options = {}
    if traces_words(kind):
        plain = cached_audit(corpus, kind)
        word = word_place.selectbox(
            "Word or phrase",
            list(audit_view(plain).dismissable(plain)),
            index=None,
            placeholder="The most primed",
            accept_new_options=True,
            help="Pick a primed word, or type your own and press Enter.",
            width=190,
            **linked(WORD),
        )
        options = {WORD: word} if word else {}
    reviewed = cached_review(corpus, kind, options, batches=batches, people=people, batch=None)
    if column := reviewed.review.batches:
        leave_for_new_batch(corpus, column.order)
        batch, latest = still_there("batch", column.order, corpus), f"{column.order[-1]} (latest)"
        batch_place.selectbox("Batch", column.order[::-1], index=None, placeholder=latest, width=220, **linked("batch"))
        if batch not in (None, column.order[-1]):
            reviewed = cached_review(corpus, kind, options, batches=batches, people=people, batch=batch)

    review = reviewed.review
    share(review.command, corpus=corpus, findings=[review.whole], further=lambda: chapters(review), name="collection")
    draw_answers(reviewed)
    notes(review_notes(review))


ui.page("Collection", "Is this batch better than the last, who needs a word, and what is to be redone?")
corpus = required_corpus()
controls = st.container(horizontal=True, vertical_alignment="bottom", key="collection-controls")
with st.expander("Add a batch", key="adding-a-batch"):
    add_batch_form(corpus)
with st.container(), explained(stop=False), crashes_explained():
    follow(corpus, controls)
with st.expander("Before you collect: how large a pilot?", key="pilot"):
    pilot_planner()
