"""The Guideline check page's draft, and what the check found in it."""

from html import escape
from itertools import groupby
from typing import Any

import streamlit as st

from zoe import api
from zoe.audits import tables
from zoe.charts.parts import named_rows
from zoe.charts.words import overused_words
from zoe.corpora.choices import choose, guideline_of, with_guideline
from zoe.corpora.corpus import Corpus
from zoe.corpora.guidelines import read_guideline
from zoe.finding import Finding
from zoe.report.marked import differences, marked
from zoe.store.paths import bundled
from zoe.text.guideline import Guideline
from zoe.text.terms import Term
from zoe.ui.evidence import Evidence, scope_of
from zoe.ui.guideline_box import ask_guideline
from zoe.ui.tables import table
from zoe.ui.text import card, small


def ask_draft(corpus: Corpus | None) -> Guideline | None:
    """It starts as the chosen corpus's guideline, or else as a synthetic example."""
    own = guideline_of(corpus) if corpus else None
    start = own or read_guideline(bundled("data") / "demo-dialogues" / "guideline.md")
    draft = ask_guideline(f"draft-{hash(start.text):x}", text=start.text, height=330)
    if draft and draft.text == start.text:
        return start if own else Guideline("the synthetic example", start.text)
    if draft and corpus and corpus.profile.kind == "dialogue":
        st.button("Keep it with the chosen corpus", on_click=choose, args=(corpus,), kwargs=with_guideline(draft))
    return draft


@st.cache_resource(max_entries=8, show_spinner="Checking the draft", hash_funcs={Guideline: repr})
def cached_check(draft: Guideline) -> Finding:
    return api.audit(draft, "guideline")


def browse_draft(finding: Finding, beside: Any) -> None:
    if words := named_rows(finding, "overused_words"):
        evidence = Evidence(scope_of(finding), {name: row["word"] for name, row in words.items()})

        def show(chosen: str) -> None:
            term = Term((word := words[chosen]["word"],), word)
            sentences = [finding.tables["sentences"][number]["sentence"] for number in words[chosen]["examples"]]
            with st.container(height=210 if len(sentences) > 5 else "content", border=False):
                card("", [marked(sentence, term.places(sentence)) for sentence in sentences])

        with beside:
            evidence.chart(overused_words(finding), "words")
            evidence.browse(show, "Sentences: click a bar, or choose a word")
        table(tables.overused_words(finding), "overused-words")
    left, right = st.columns(2, gap="large")
    with left:
        st.subheader("Varied wording", anchor=False)
        proposals = finding.tables["varied_wording"]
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
        small("People follow a list's order, even if it isn't meant." if finding.tables["steps"] else "None was found.")
        for _, steps in groupby(finding.tables["steps"], key=lambda row: row["list"]):
            card("", [escape(f"{row['position']}. {row['step']}") for row in steps])
