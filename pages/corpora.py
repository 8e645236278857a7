import streamlit as st

from zoe import ui
from zoe.corpora.catalogue import catalogue
from zoe.corpora.describe import facts
from zoe.ui.corpus_picker import choose, chosen_corpus
from zoe.ui.examples import example_card
from zoe.ui.text import fact_list, notes, small

ui.page("Corpora", "Open a corpus of the catalogue, or your own file.")

choices, chosen = st.columns(2, gap="large")
with choices:
    with st.form("own-file"):
        st.text_input(
            "Path of your own file or folder",
            key="own_path",
            help="QuAC, CANARD, CoQA, CoQAR or SQuAD-style JSON, plain or gzipped, on the machine that runs ZOE.",
        )
        st.form_submit_button("Open path", on_click=lambda: choose(st.session_state["own_path"]))
    for entry in catalogue().values():
        with st.container(border=True, gap="xsmall"):
            available = bool(entry.local_files())
            with st.container(horizontal=True, horizontal_alignment="distribute", vertical_alignment="center"):
                st.markdown(f"**{entry.title}**", width="content")
                st.button(f"Open {entry.name}", disabled=not available, on_click=choose, args=(entry.name,))
            small(f"{entry.description} {entry.authors}.")
            if not available:
                small(f"Not on this machine. {entry.how_to_get()}")

with chosen:
    if corpus := chosen_corpus(stop=False):
        fact_list(facts(corpus))
        notes(corpus.warnings)
        if st.button("Audit it", type="primary"):
            st.switch_page("pages/position.py")
        first = next(corpus.examples())
        example_card(first, f"The first example: {first.id}")
