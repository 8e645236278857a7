from html import escape
from itertools import groupby

import streamlit as st

from zoe import api, ui
from zoe.audits.collection.view import change_rows
from zoe.audits.guideline import AUDIT, OVERUSED_WORDS, PROPOSALS, STEPS
from zoe.audits.guideline.compute import usual_exchanges
from zoe.audits.guideline.view import overused_words, pilot_of, word_bars
from zoe.audits.lexical.pilot import USUAL_EXCHANGES
from zoe.core.finding import Finding
from zoe.core.wording import flags
from zoe.render.cards import differences, marked
from zoe.text.guideline import Guideline
from zoe.text.terms import Term
from zoe.ui.audits.guideline import ask_draft, ask_earlier, counterbalance, expect_goals, start_again
from zoe.ui.audits.page import reset_on_arrival, verdict
from zoe.ui.audits.pilot import ask_exchanges, show_pilot
from zoe.ui.corpora.picker import chosen_corpus
from zoe.ui.widgets.evidence import Evidence, scope_of
from zoe.ui.widgets.share import share
from zoe.ui.widgets.tables import table
from zoe.ui.widgets.text import card, notes, small
from zoe.ui.widgets.transfers import name_files_after


@st.cache_resource(max_entries=8, show_spinner="Checking the draft", hash_funcs={Guideline: repr})
def cached_check(draft: Guideline, earlier: Guideline | None, exchanges: int | None) -> Finding:
    return api.audit(draft, "guideline", against=earlier, exchanges=exchanges)


def browse_words(finding: Finding) -> None:
    words = OVERUSED_WORDS.named(finding)
    if not words:
        return
    evidence = Evidence(scope_of(finding), {name: row["word"] for name, row in words.items()})

    def show(chosen: str) -> None:
        row = words[chosen]
        term = Term((row["word"],), row["word"])
        sentences = [finding.tables["sentences"][number]["sentence"] for number in row["examples"]]
        with st.container(height=210 if len(sentences) > 5 else "content", border=False):
            card("", [marked(sentence, term.places(sentence)) for sentence in sentences])

    evidence.chart(word_bars(finding), "words")
    evidence.browse(show, "Sentences: click a bar, or choose a word")


def show_revisions(finding: Finding) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        st.subheader("Varied wording", anchor=False)
        proposals = PROPOSALS.rows(finding)
        small(
            "Proposals to read over: a synonym seldom fits every sentence."
            if proposals
            else "There is nothing to propose."
        )
        if proposals:
            card("", [differences(row["sentence"], row["proposal"]) for row in proposals])
    with right:
        st.subheader("Phrases that will be copied", anchor=False)
        phrases = finding.tables["example_phrases"]
        small("Give several unlike examples for each, or describe the aim instead." if phrases else "None was found.")
        if phrases:
            card("", [escape(row["phrase"]) for row in phrases])
        st.subheader("Fixed orders", anchor=False)
        small("People follow a list's order, even if it isn't meant." if STEPS.rows(finding) else "None was found.")
        for _, steps in groupby(STEPS.rows(finding), key=lambda row: row["list"]):
            card("", [escape(f"{row['position']}. {row['step']}") for row in steps])
    if OVERUSED_WORDS.rows(finding):
        with st.expander("The overused words, with 95% intervals"):
            table(overused_words(finding), "overused-words")


ui.page(AUDIT.label, AUDIT.description)
name_files_after("guideline")
reset_on_arrival(draft=start_again, goals=expect_goals)
left, right = st.columns([2, 3], gap="large")
with left:
    with st.container():  # what it draws while reading must not move the draft's box
        corpus = chosen_corpus(stop=False)
    draft = ask_draft(corpus)
    earlier = ask_earlier(corpus)
revisions = st.container()
st.subheader("Size of a pilot", anchor=False)
asked, planned = st.columns([2, 3], gap="large")
with asked:
    exchanges = ask_exchanges(usual_exchanges(draft) if draft else USUAL_EXCHANGES)

finding = None
with right, ui.explained(stop=False):
    if draft is None:
        st.write("Paste or upload a draft, and what it will prime shows here.")
    else:
        finding = cached_check(draft, earlier, exchanges)
        verdict(finding, draft.name[:1].upper() + draft.name[1:] if " " in draft.name else draft.name)
        notes(finding.warnings)
        if earlier:
            table(change_rows(finding), "change")
            verdict(finding.alone, "By itself")
        browse_words(finding)
if finding:
    with revisions:
        show_revisions(finding)
    with planned:
        show_pilot(pilot_of(finding))

goals = counterbalance(finding.settings["goals"] if finding else None)
options = {"against": earlier and "EARLIER-DRAFT.md", "exchanges": exchanges, "goal": goals}
share(("audit", "guideline", "YOUR-DRAFT.md", *flags(options | {"output": goals and "counterbalanced.csv"})))
