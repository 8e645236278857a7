"""The chosen corpus, beside the Corpora page's list: what it is for, its guideline, and how it was read."""

from html import escape

import streamlit as st

from zoe.audits import AUDITS
from zoe.corpora.catalogue import CatalogueEntry, catalogue
from zoe.corpora.corpus import Corpus
from zoe.corpora.kept.choices import guideline_of
from zoe.corpora.kept.imports import kept_file
from zoe.tasks import TASKS
from zoe.ui.corpora.batch_form import add_batch_form, batch_list
from zoe.ui.corpora.guideline_box import guideline_box
from zoe.ui.corpora.listing import download_corpus
from zoe.ui.corpora.picker import chosen_corpus
from zoe.ui.corpora.summary import corpus_summary
from zoe.ui.state import link
from zoe.ui.state.browser import run_in_browser
from zoe.ui.widgets.share import share
from zoe.ui.widgets.text import callout, explained, small

# On a phone, or from the end of a long list, it is out of view.
_BRING_INTO_VIEW = """
const details = document.querySelector(".st-key-opened-corpus");
const top = details?.getBoundingClientRect().top;
if (top < 50 || top > innerHeight / 2) details.scrollIntoView({block: "start"});
"""


def corpus_details(*, was_opened: bool) -> None:
    reference = str(link.corpus())
    entry = catalogue().get(reference.lower())
    with st.container(gap="xsmall", key="opened-corpus"):
        st.html(f'<h3 class="zoe-subject">{escape(entry.title if entry else reference)}</h3>')
        if entry:
            small(f"{entry.description} {_uses(entry)}")
        if corpus := chosen_corpus(stop=False):
            share(("data", "show", *corpus.opened_as))
            _show(corpus, entry)
    if was_opened:
        run_in_browser(_BRING_INTO_VIEW)


def _show(corpus: Corpus, entry: CatalogueEntry | None) -> None:
    with st.container(horizontal=True):
        link.go_button("Audit it", "overview", type="primary")
        if kept_file(str(link.corpus())):
            link.go_button("Change its columns", "overview", {"columns": True})
        guideline_box(corpus)
    with st.container():
        if corpus.source.partial:
            _offer_the_rest(entry)
        with explained(stop=False):
            _guideline(corpus)
    batch_list(corpus)
    with st.expander("Add a batch"):
        add_batch_form(corpus)
    corpus_summary(corpus, key="chosen")


def _uses(entry: CatalogueEntry) -> str:
    uses = f"Audits: {', '.join(AUDITS[kind].label.lower() for kind in entry.audits)}."
    if tasks := [TASKS[task].label.lower() for task in entry.tasks if task in TASKS]:
        uses += f" Tasks to train: {', '.join(tasks)}."
    return uses


def _offer_the_rest(entry: CatalogueEntry | None) -> None:
    said = "This copy is partial, so figures may differ from the full release's."
    if entry is None or entry.consent:
        callout(f"{said} {entry.how_to_get()}" if entry else said, tone="warning")
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.container():
            small(said)
        about = "Downloads the full release, which is then read in its place. This copy stays on disk."
        is_wanted = st.button("Complete this copy", key="complete-copy", help=about)
    if is_wanted:
        download_corpus(entry, complete=True)


def _guideline(corpus: Corpus) -> None:
    if guideline := guideline_of(corpus):
        with st.expander("Its guideline", expanded=True):
            small(guideline.name)
            st.html(f'<div class="zoe-guideline" dir="auto" tabindex="0">{escape(guideline.text)}</div>')
