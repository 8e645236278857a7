"""Dismiss a word for a corpus, and take that back."""

from collections.abc import Sequence

import streamlit as st

from zoe.corpora.choices import choices_of, dismiss
from zoe.corpora.corpus import Corpus
from zoe.ui.refusals import explained


def dismissed_words(corpus: Corpus, offered: Sequence[str], width: int) -> None:
    shown = list(choices_of(corpus).dismissed)
    if not shown and not offered:
        return
    key = f"dismissed-{hash((corpus.choices_file, *shown)):x}"

    def store() -> None:
        # Only what this click changed: another tab may have dismissed or restored other words, or this one.
        chosen = st.session_state[key]
        with explained(stop=False):
            dismiss(corpus, list({*chosen} ^ {*shown}), restore=[word for word in shown if word not in chosen])
        shown[:] = chosen

    st.multiselect(
        "Dismissed words",
        list(dict.fromkeys([*shown, *offered])),
        default=shown,
        placeholder="None",
        help="Words that belong to the topic or the task. They stay out of every audit of this corpus, and its advice.",
        select_all=False,
        key=key,
        on_change=store,
        width=width,
    )
