"""The position audit's histograms, and the examples behind the clicked bar."""

from functools import partial

import streamlit as st

from zoe.audits.position_tables import pooled_histogram
from zoe.charts.position import position_histogram
from zoe.corpora.corpus import Corpus
from zoe.finding import Finding, Row
from zoe.report.evidence import position_cards
from zoe.ui.evidence import Evidence, scope_of

_TITLES = {"histogram": "All examples", "first_turns": "First turns", "later_turns": "Later turns"}


def browse_positions(corpus: Corpus, finding: Finding) -> None:
    tables = [name for name in ("first_turns", "later_turns") if finding.tables.get(name)] or ["histogram"]
    bars: dict[str, Row] = {
        _bar_name(name, bar["label"]): bar
        for name in tables
        for bar in pooled_histogram(finding.tables[name])
        if bar["count"]
    }
    names = {name: f"{name} ({bar['count']:,})" for name, bar in bars.items()}
    evidence = Evidence(scope_of(finding), names, max(bars, key=lambda name: bars[name]["count"]))
    for column, name in zip(st.columns(len(tables), gap="large"), tables, strict=True):
        with column:
            st.markdown(f"**{_TITLES[name]}**")
            evidence.chart(position_histogram(finding, name), name, row_of=partial(_bar_name, name))

    def show(chosen: str) -> None:
        for html in position_cards(corpus, evidence.page(bars[chosen]["examples"])):
            st.html(html)

    evidence.browse(show, "Examples: click a bar above, or choose one")


def _bar_name(table: str, label: str) -> str:
    return f"{_TITLES[table]} at position {label}"
