"""Dismiss a word for a corpus, and take that back."""

from collections.abc import Sequence

import streamlit as st

from zoe.corpora.choices import choices_of, dismiss
from zoe.corpora.corpus import Corpus


def dismissed_words(corpus: Corpus, offered: Sequence[str]) -> None:
    kept = list(choices_of(corpus).dismissed)
    if not kept and not offered:
        return
    key = f"dismissed-{hash((corpus.choices_file, *kept)):x}"

    def store() -> None:
        chosen = st.session_state[key]
        dismiss(corpus, chosen, restore=[word for word in kept if word not in chosen])

    st.multiselect(
        "Dismissed words",
        list(dict.fromkeys([*kept, *offered])),
        default=kept,
        placeholder="Choose words that belong to the topic or the task",
        help="They stay dismissed for this corpus, in every audit and in the advice, until you remove them here.",
        key=key,
        on_change=store,
        width=620,
    )
