from functools import partial

import streamlit as st

from zoe import ui
from zoe.audits.artifacts import ACCURACY, AUDIT, TOKENS, view
from zoe.core.finding import Finding
from zoe.corpora.corpus import Corpus
from zoe.ui.audits.page import Head, dismissed_words
from zoe.ui.corpora.picker import required_corpus
from zoe.ui.widgets.evidence import Evidence, affected_records, scope_of
from zoe.ui.widgets.tables import one_page, paged_table, table
from zoe.ui.widgets.text import heading, small

_LABELS_ACROSS = 3


def browse_artifacts(corpus: Corpus, finding: Finding) -> None:
    significant, scope = view.significant_cues(finding), scope_of(finding)
    cues, accuracies = significant or TOKENS.named(finding), ACCURACY.named(finding)
    names = {name: f"“{row['token']}” in {row['label']}" for name, row in cues.items()}
    names |= {name: f"Guessed right: {view.GUESSERS[row['from']].lower()}" for name, row in accuracies.items()}
    evidence = Evidence(scope, names)

    if len(accuracies) > 1:
        evidence.chart(view.accuracy_bars(finding), "accuracy")
    if by_label := view.by_label(cues):
        st.markdown(
            "**Words and pairs tied to each label**" if significant else "**The nearest words: none is significant**"
        )
        longest = max(row["z"] for row in cues.values())
        shown = one_page(list(by_label), key=f"labels-{scope}", size=_LABELS_ACROSS)
        for column, label in zip(st.columns(_LABELS_ACROSS, gap="medium"), shown, strict=False):
            with column:
                heading(label, f"{next(iter(by_label[label].values()))['chance']:.0%} of all examples")
                evidence.chart(view.label_cues(by_label[label], longest), f"label-{list(by_label).index(label)}")

    def show(chosen: str) -> None:
        row = cues[chosen] if chosen in cues else accuracies[chosen]
        if (total := round(row["value"] * row["n"])) > len(row["examples"]):
            small(f"The first {len(row['examples']):,} of {total:,}.")
        evidence.cards(row["examples"], partial(view.cue_cards, corpus, row))

    evidence.browse(show)
    if len(accuracies) > 1:
        with st.expander("The accuracies, with 95% intervals"):
            table(view.accuracies(finding), "accuracies")
    if cues:
        with st.expander("The words' z-scores and PMI"):
            paged_table(view.tokens(list(cues.values())), "words", size=15)


ui.page(AUDIT.label, AUDIT.description)
corpus = required_corpus()
head = Head(corpus)
finding = head.audit("artifacts")
head.show(finding)
if not finding.figures:
    head.lead_on()

with head.controls:
    dismissed_words(corpus, list(view.ArtifactsView().dismissable(finding)), width=340)
browse_artifacts(corpus, finding)
head.annotators()
affected_records(finding)
