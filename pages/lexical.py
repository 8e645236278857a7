import streamlit as st

from zoe import ui
from zoe.audits import AUDITS, tables
from zoe.ui.corpus_picker import required_corpus
from zoe.ui.dismissal import dismissed_words
from zoe.ui.evidence import affected_records
from zoe.ui.findings import cached_audit, opening
from zoe.ui.guideline_box import guideline_box
from zoe.ui.inputs import linked
from zoe.ui.lexical_browser import browse_word, guideline_card
from zoe.ui.tables import paged_table, table
from zoe.ui.text import small

ui.page("Lexical priming", AUDITS["lexical"].description)
corpus = required_corpus()
guideline_box(corpus)
verbs = st.sidebar.toggle("Count verbs only", **linked("verbs", bool))

with ui.explained():
    search = cached_audit(corpus, "lexical", verbs=verbs)
if search.status == "not_applicable":
    opening(search, corpus, demo="demo-dialogues")
primed = [row["word"] for row in search.tables.get("primed_words", ())]
top, (left, right) = st.container(), st.columns([3, 2], gap="large")
with right:
    about = "Any form of it counts. Pick a primed word, or type your own and press Enter."
    word = st.selectbox(
        "Word or phrase",
        primed,
        index=None,
        placeholder="the one that the search judged",
        accept_new_options=True,
        help=about,
        **linked("word"),
    )
    dismissed_words(corpus, primed)
with top, ui.explained():
    is_judged = word == search.settings.get("word") and search.advice in ("repair", "collect")
    finding = cached_audit(corpus, "lexical", word=word, verbs=verbs) if word and not is_judged else search
    opening(finding, corpus)
with left:
    paged_table(tables.primed_words(search), "primed-words")
    if search.verdict == "none":
        small("You can trace any word. One that you name is judged even if it names the topic.")

if finding.figures:
    browse_word(corpus, finding)
    with st.expander("The shares, with 95% intervals"):
        table(tables.lexical_shares(finding), "shares")
    with st.expander("The guideline, with the word highlighted"):
        guideline_card(finding, "guideline")
    affected_records(finding)
