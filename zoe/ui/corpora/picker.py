"""The corpus that the sidebar's picker names."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import streamlit as st

from zoe.audits.overview import likely_audits
from zoe.core.errors import InputError
from zoe.core.finding import Source
from zoe.core.wording import corpus_label
from zoe.corpora.corpus import Corpus
from zoe.corpora.kept.imports import import_names
from zoe.corpora.loading import fingerprint, load_corpus
from zoe.ui.sidebar import mark_audits
from zoe.ui.state import link
from zoe.ui.widgets.text import callout, end_page, explained, once
from zoe.ui.widgets.transfers import drop_presses


def chosen_corpus(*, stop: bool = True) -> Corpus | None:
    """Open it, or say why that can't be done."""
    with explained(stop=stop):
        reference = typed_reference(str(link.corpus()))
        corpus = _opened(reference)
        _refuse_outdated_downloads(reference, corpus)
        mark_audits(likely_audits(corpus.profile), is_guess=True)
        return corpus
    return None


def warn_if_changed(source: Source) -> None:
    """Beside a result on a kept corpus, which can get other columns under the same name."""
    with suppress(InputError, OSError):
        if source.name in import_names() and _opened(source.name).digest != source.digest:
            callout(f"This is about {source.name} as it was then. Its columns or records differ now.", tone="warning")


def name_corpus_of_runs(source: Source) -> None:
    """Opening runs doesn't change the chosen corpus, so the sidebar may name another than theirs."""
    chosen = Path(typed_reference(link.corpus() or "")).name
    if chosen and chosen != source.name:
        callout(f"These runs are on {corpus_label(source)}, not on the sidebar's {chosen}.")


def typed_reference(typed: str) -> str:
    return typed.strip().strip("\"'")  # file managers copy paths with quotes


def required_corpus() -> Corpus:
    return chosen_corpus() or end_page()


def choose(reference: str) -> None:
    """For a button's callback, which runs before the picker is drawn. Elsewhere, follow it with `st.rerun`."""
    link.put(corpus=reference)


def demo_buttons(*names: str) -> None:
    for name in names:
        st.button(f"Try {name}", key=f"try-{name}", on_click=choose, args=(name,))


def _opened(reference: str) -> Corpus:
    return once(_corpus_slot(reference, fingerprint(reference)), "Reading the corpus", lambda: load_corpus(reference))


def _refuse_outdated_downloads(reference: str, corpus: Corpus) -> None:
    """Another tab or program may have changed the corpus since the page was drawn."""
    key = f"digest of {reference}"
    has_changed, st.session_state[key] = st.session_state.get(key, corpus.digest) != corpus.digest, corpus.digest
    if has_changed and drop_presses():
        st.toast("Nothing was saved: the corpus has changed, and so has this page. Look, and press again.", duration=12)


@st.cache_resource(max_entries=4, show_spinner=False)
def _corpus_slot(reference: str, content_fingerprint: str) -> dict[str, Any]:
    return {}
