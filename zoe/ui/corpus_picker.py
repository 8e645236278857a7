"""The corpus that the sidebar's picker names."""

from typing import Any

import streamlit as st

from zoe.audits.overview import likely_audits
from zoe.corpora.corpus import Corpus
from zoe.corpora.loading import fingerprint, load_corpus
from zoe.ui import link
from zoe.ui.long_work import once
from zoe.ui.refusals import explained
from zoe.ui.sidebar import mark_audits


def chosen_corpus(*, stop: bool = True) -> Corpus | None:
    """Open it, or say why that can't be done."""
    with explained(stop=stop):
        reference = typed_reference(str(link.corpus()))
        corpus = once(
            _corpus_slot(reference, fingerprint(reference)), "Reading the corpus", lambda: load_corpus(reference)
        )
        mark_audits(likely_audits(corpus.profile), is_guess=True)
        return corpus
    return None


def typed_reference(typed: str) -> str:
    return typed.strip().strip("\"'")  # file managers copy paths with quotes


def required_corpus() -> Corpus:
    return chosen_corpus() or st.stop()


def choose(reference: str) -> None:
    """For a button's callback, which runs before the picker is drawn. Elsewhere, follow it with `st.rerun`."""
    link.put(corpus=reference)


def demo_buttons(*names: str) -> None:
    for name in names:
        st.button(f"Try {name}", key=f"try-{name}", on_click=choose, args=(name,))


@st.cache_resource(max_entries=4, show_spinner=False)
def _corpus_slot(reference: str, content_fingerprint: str) -> dict[str, Any]:
    return {}
