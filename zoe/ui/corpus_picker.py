"""The chosen corpus. It lives in the URL, so a link or a refresh shows the same one."""

from typing import Any

import streamlit as st

from zoe.corpora.catalogue import catalogue
from zoe.corpora.corpus import Corpus
from zoe.corpora.imports import import_names
from zoe.corpora.loading import fingerprint, load_corpus
from zoe.ui.frame import explained
from zoe.ui.long_work import once
from zoe.ui.text import small
from zoe.wording import corpus_label


def chosen_corpus(*, stop: bool = True) -> Corpus | None:
    """Draw the sidebar's picker and open its corpus, or say why that can't be done."""
    reference = st.sidebar.selectbox(
        "Corpus",
        [*catalogue(), *import_names()],
        key="corpus",
        bind="query-params",
        accept_new_options=True,
        help="Pick a corpus, or type the path of a file or folder and press Enter.",
    )
    with explained(stop=stop):
        reference = typed_reference(str(reference))
        corpus = once(
            _corpus_slot(reference, fingerprint(reference)), "Reading the corpus", lambda: load_corpus(reference)
        )
        with st.sidebar:
            small(f"Usable records in {corpus_label(corpus.source)}: {sum(corpus.source.splits.values()):,}")
        return corpus
    return None


def typed_reference(typed: str) -> str:
    return typed.strip().strip("\"'")  # file managers copy paths with quotes


def required_corpus(demo: str | None = None) -> Corpus:
    """`demo` suits the page, and opens where nothing was chosen yet."""
    if demo and "corpus" not in st.session_state and "corpus" not in st.query_params:
        st.session_state["corpus"] = st.query_params["corpus"] = demo
    return chosen_corpus() or st.stop()


def choose(reference: str) -> None:
    """For a button's callback, which runs before the picker is drawn."""
    if reference.strip():
        st.session_state["corpus"] = reference


def demo_buttons(*names: str) -> None:
    for name in names:
        st.button(f"Try {name}", key=f"try-{name}", on_click=choose, args=(name,))


@st.cache_resource(max_entries=4, show_spinner=False)
def _corpus_slot(reference: str, content_fingerprint: str) -> dict[str, Any]:
    return {}
