from functools import partial

import streamlit as st

from zoe import ui
from zoe.audits.position import AUDIT, SKIPPED, view
from zoe.core.finding import Finding
from zoe.corpora.corpus import Corpus
from zoe.tasks.position import RULES
from zoe.ui.audits.page import Head
from zoe.ui.audits.repair import repair_box
from zoe.ui.corpora.picker import required_corpus
from zoe.ui.corpora.sample import how_understood
from zoe.ui.state.inputs import linked
from zoe.ui.widgets.evidence import Evidence, affected_records, scope_of
from zoe.ui.widgets.tables import table


def browse_positions(corpus: Corpus, finding: Finding) -> None:
    titles = view.histograms_of(finding)
    rules = {histogram: view.rule_of_histogram(finding, histogram) for histogram in titles}

    def bar_name(histogram: str, label: str) -> str:
        return f"{titles[histogram]}: {rules[histogram].named(label)}"

    bars = {
        bar_name(histogram, bar["label"]): (bar, histogram)
        for histogram in titles
        for bar in view.bars_of(finding, histogram)
        if bar["count"]
    }
    names = {name: f"{name} ({bar['count']:,})" for name, (bar, _) in bars.items()}
    evidence = Evidence(scope_of(finding), names, max(bars, key=lambda name: bars[name][0]["count"]))
    for column, histogram in zip(st.columns(len(titles), gap="large"), titles, strict=True):
        with column:
            st.markdown(f"**{titles[histogram]}**")
            evidence.chart(view.position_histogram(finding, histogram), histogram, row_of=partial(bar_name, histogram))

    def show(chosen: str) -> None:
        bar, histogram = bars[chosen]
        evidence.cards(bar["examples"], partial(view.position_cards, corpus, rules[histogram]))

    evidence.browse(show, "Examples: click a bar above, or choose one")


ui.page(AUDIT.label, AUDIT.description)
corpus = required_corpus()
head, rule = Head(corpus), None
if AUDIT.suits(corpus.profile) and corpus.profile.has_dialogues:
    rule = head.controls.radio(
        "Position",
        list(RULES),
        horizontal=True,
        help="**relative**: sentences from the previous answer. **lead**: sentences from the document's start.",
        **linked("position"),
    )
finding = head.audit("position", position=rule)
head.show(finding)
if not finding.figures:
    head.lead_on()

if AUDIT.suits(corpus.profile):  # a table of questions is repaired on its own audit's page
    repair_box(corpus, finding)
browse_positions(corpus, finding)
head.annotators()
how_understood(corpus)
with st.expander("The shares, with 95% intervals"):
    table(view.share_table(finding), "shares")

skipped = SKIPPED.rows(finding)
with st.expander(f"Skipped records: {sum(row['count'] for row in skipped):,} of {finding.source.records:,}"):
    table(
        [
            {"Reason": row["reason"], "Records": row["count"], "Such as": ", ".join(row["examples"][:3])}
            for row in skipped
        ],
        "skipped",
    )
    if not skipped:
        st.write("Every record was usable.")

affected_records(finding)
