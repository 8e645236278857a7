from functools import partial

import streamlit as st

from zoe import ui
from zoe.audits.lexical import AUDIT, BY_TURN, CONTRAST, PRIMED_WORDS, STAGES, SentenceRow, view
from zoe.audits.view import needs_repair
from zoe.core.finding import Finding, TableOf
from zoe.corpora.corpus import Corpus
from zoe.render.cards import marked
from zoe.ui.audits.page import Head, dismissed_words
from zoe.ui.corpora.guideline_box import guideline_box
from zoe.ui.corpora.picker import required_corpus
from zoe.ui.state.inputs import linked
from zoe.ui.widgets.evidence import Evidence, affected_records, scope_of
from zoe.ui.widgets.tables import paged_table, table
from zoe.ui.widgets.text import card, heading, small


def browse_word(corpus: Corpus, finding: Finding) -> None:
    rows = STAGES.named(finding) | CONTRAST.named(finding) | BY_TURN.named(finding)
    evidence = Evidence(scope_of(finding), {name: view.row_name(row) for name, row in rows.items()}, "contrast:2")
    left, right = st.columns(2, gap="large")
    with left, st.container(gap=None):
        heading("Primed against unprimed replies", "Only exchanges with the same number are compared.")
        evidence.chart(view.contrast(finding), "contrast")
    with right, st.container(gap=None):
        both = finding.figures["opening_and_reply_share"].percent()
        heading("From the guideline to the first reply", f"Both the first turn and its reply have it in {both}.")
        evidence.chart(view.stages(finding), "stages")
    st.markdown("**Turn by turn**")
    evidence.chart(view.by_turn(finding), "by-turn")

    def show(chosen: str) -> None:
        row = rows[chosen]
        if row.get("stage") in ("guideline", "suggestions"):
            guideline_card(finding, row["stage"])
        else:
            evidence.cards(row["examples"], partial(view.exchange_cards, corpus, finding, row))

    evidence.browse(show)


def guideline_card(finding: Finding, table: str) -> None:
    rows = TableOf[SentenceRow](table).rows(finding)
    if not rows:
        has_counts = finding.figures["guideline_share" if table == "guideline" else "suggestion_share"].n
        reason = "ZOE carries only this guideline's counts, not its text." if has_counts else "There are none."
        small(f"{reason} Add one under “Guideline”, above the charts.")
        return
    places = view.counted_places(finding, [row["sentence"] for row in rows if row["has_word"]])
    lines = [marked(row["sentence"], places.get(row["sentence"], ())) for row in rows]
    card(f"{sum(row['has_word'] for row in rows):,} of {len(rows):,} sentences have the word", lines)


ui.page(AUDIT.label, AUDIT.description)
corpus = required_corpus()
head, verbs = Head(corpus), False
if AUDIT.suits(corpus.profile):
    with head.controls:
        word_place, dismissal_place = st.container(width=220), st.container(width="content")
        with st.container(horizontal=True, vertical_alignment="center", width="content"):
            verbs = st.toggle("Count verbs only", **linked("verbs", bool))
            guideline_box(corpus)

search = head.audit("lexical", verbs=verbs)
if search.status == "not_applicable":
    head.show(search)
    head.lead_on()

primed = [row["word"] for row in PRIMED_WORDS.rows(search)]
word = word_place.selectbox(
    "Word or phrase",
    primed,
    index=None,
    placeholder="The most primed",
    accept_new_options=True,
    help="Any form of it counts. Pick a primed word, or type your own and press Enter.",
    **linked("word"),
)
with dismissal_place:
    dismissed_words(corpus, primed, width=260)
is_judged = word == search.settings.get("word") and needs_repair(search)
finding = head.audit("lexical", word=word, verbs=verbs) if word and not is_judged else search
head.show(finding)

if finding.figures:
    browse_word(corpus, finding)
else:
    small("Type any word under “Word or phrase” to trace it. It is judged even if it names the topic.")
head.annotators()
if primed:
    with st.expander(f"Primed words: {len(primed):,}", expanded=not finding.figures):
        paged_table(view.primed_words(search), "primed-words", size=10)
if finding.figures:
    with st.expander("The shares, with 95% intervals"):
        table(view.shares(finding), "shares")
    with st.expander("The guideline, with the word highlighted"):
        guideline_card(finding, "guideline")
    affected_records(finding)
