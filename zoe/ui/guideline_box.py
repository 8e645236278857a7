"""Ask for a guideline, and keep it with the corpus."""

import streamlit as st

from zoe.corpora.choices import choices_of, choose, guideline_of, with_guideline
from zoe.corpora.corpus import Corpus
from zoe.corpora.guidelines import typed_guideline, uploaded_guideline
from zoe.text.guideline import Guideline
from zoe.ui.refusals import explained
from zoe.ui.text import small

FILE_TYPES = ["txt", "md", "markdown", "docx"]


def ask_guideline(key: str, *, text: str = "", height: int = 120) -> Guideline | None:
    upload = st.file_uploader("Upload a guideline", type=FILE_TYPES, key=f"upload-{key}")
    typed = st.text_area(
        "Or paste it", text, height=height, disabled=upload is not None, key=f"text-{key}", persist_state="session"
    )
    if upload is not None:
        return uploaded_guideline(upload.name, upload.getvalue())
    return typed_guideline("the pasted guideline", typed) if typed.strip() else None


def guideline_box(corpus: Corpus) -> None:
    if corpus.profile.kind != "dialogue":
        return
    with st.sidebar, explained(stop=False):
        with st.popover("Guideline", width="stretch"), explained(stop=False):
            given = ask_guideline(f"kept-{hash(corpus.choices_file):x}")
            if st.button("Keep it with this corpus", type="primary", disabled=given is None):
                choose(corpus, **with_guideline(given))
            if choices_of(corpus).guideline is not None and st.button("Forget the kept one"):
                choose(corpus, **with_guideline(None))
                st.rerun()
        current = guideline_of(corpus)
        small(f"Using {current.name}." if current else "No guideline's text is kept with this corpus.")
