import streamlit as st

from zoe import ui
from zoe.audits import AUDITS, tables
from zoe.ui.corpus_picker import required_corpus
from zoe.ui.dismissal import dismissed_words
from zoe.ui.evidence import affected_records
from zoe.ui.findings import cached_audit, opening
from zoe.ui.guideline_box import guideline_box
from zoe.ui.lexical_browser import browse_word, guideline_card
from zoe.ui.text import table

ui.page("Lexical priming", AUDITS["lexical"].description)
corpus = required_corpus(demo="demo-dialogues")
guideline_box(corpus)
verbs = st.sidebar.toggle("Count verbs only", key="verbs", bind="query-params")

with ui.explained():
    search = cached_audit(corpus, "lexical", verbs=verbs)
primed = [row["word"] for row in search.tables.get("primed_words", ())]
word = st.sidebar.text_input(
    "Word or phrase", placeholder="the most primed", help="Any form of it counts.", key="word", bind="query-params"
).strip()
with ui.explained():
    finding = cached_audit(corpus, "lexical", word=word, verbs=verbs) if word and [word] != primed[:1] else search
opening(finding, corpus, demo="demo-dialogues")

if primed:
    with st.expander(f"Primed words, strongest first: {len(primed)}", expanded=len(primed) <= 6):
        table(tables.primed_words(search))
        with st.container(horizontal=True, vertical_alignment="bottom"):
            st.selectbox(
                "Show a word",
                primed,
                index=None,
                key="shown",
                on_change=lambda: st.session_state.update(word=st.session_state["shown"] or "", shown=None),
                width=240,
            )
            dismissed_words(corpus, primed)
else:
    dismissed_words(corpus, [])

if finding.figures:
    with st.expander("The shares, with 95% intervals"):
        table(tables.lexical_shares(finding))
    with st.expander("The guideline, with the word highlighted"):
        guideline_card(finding, "guideline")
    affected_records(finding)
    browse_word(corpus, finding)
