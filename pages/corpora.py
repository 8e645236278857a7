import streamlit as st

from zoe import ui
from zoe.ui import link
from zoe.ui.catalogue_cards import corpus_cards
from zoe.ui.corpus_picker import chosen_corpus
from zoe.ui.corpus_summary import corpus_summary
from zoe.ui.import_form import import_form
from zoe.ui.share import share

LISTED, OWN = "Corpora", "Add your own"

ui.page("Corpora", "Open a corpus of the two papers, or bring your own file.")
share(("data", "list"))
listed, own = st.tabs([LISTED, OWN], key="tab", on_change="rerun")

with listed:
    cards, chosen = st.columns(2, gap="large")
    with cards:
        corpus_cards()
    with chosen:
        if corpus := chosen_corpus(stop=False):
            share(("data", "show", *corpus.opened_as))
            if st.button("Audit it", type="primary"):
                link.go_to("overview")
            corpus_summary(corpus, key="chosen")

with own, ui.explained(stop=False):
    import_form(then_show=("tab", LISTED))
