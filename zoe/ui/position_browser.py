"""The position audit's histograms, and the examples behind the clicked bar."""

from functools import partial

import streamlit as st

from zoe.audits.position_tables import histograms_of, pooled_histogram
from zoe.charts.position import position_histogram
from zoe.corpora.corpus import Corpus
from zoe.finding import Finding, Row
from zoe.report.evidence import position_cards
from zoe.ui.evidence import Evidence, scope_of


def browse_positions(corpus: Corpus, finding: Finding) -> None:
    tables = histograms_of(finding)
    bars: dict[str, Row] = {
        _bar_name(title, bar["label"]): bar
        for name, title in tables.items()
        for bar in pooled_histogram(finding.tables[name])
        if bar["count"]
    }
    names = {name: f"{name} ({bar['count']:,})" for name, bar in bars.items()}
    evidence = Evidence(scope_of(finding), names, max(bars, key=lambda name: bars[name]["count"]))
    for column, name in zip(st.columns(len(tables), gap="large"), tables, strict=True):
        with column:
            st.markdown(f"**{tables[name]}**")
            evidence.chart(position_histogram(finding, name), name, row_of=partial(_bar_name, tables[name]))

    def show(chosen: str) -> None:
        for html in position_cards(corpus, evidence.page(bars[chosen]["examples"])):
            st.html(html)

    evidence.browse(show, "Examples: click a bar above, or choose one")


def _bar_name(title: str, label: str) -> str:
    return f"{title} at position {label}"
