"""The position audit's histograms, and the examples behind the clicked bar."""

from functools import partial

import streamlit as st

from zoe.audits.position_tables import pooled_histogram
from zoe.charts.position import position_histogram
from zoe.corpora.corpus import Corpus
from zoe.finding import Finding, Row
from zoe.report.evidence import position_cards
from zoe.ui.chart import chart
from zoe.ui.examples import one_page

_TITLES = {"histogram": "All examples", "first_turns": "First turns", "later_turns": "Later turns"}


def browse_positions(corpus: Corpus, finding: Finding) -> None:
    tables = [name for name in ("first_turns", "later_turns") if finding.tables.get(name)] or ["histogram"]
    bars: dict[str, Row] = {
        _bar_name(name, bar["label"]): bar
        for name in tables
        for bar in pooled_histogram(finding.tables[name])
        if bar["count"]
    }
    key = f"bar-{corpus.digest[:8]}-{finding.settings['position']}"

    def select(table: str, label: str | None) -> None:
        if label is not None and _bar_name(table, label) in bars:
            st.session_state[key] = _bar_name(table, label)

    for column, name in zip(st.columns(len(tables), gap="large"), tables, strict=True):
        with column:
            st.markdown(f"**{_TITLES[name]}**")
            chart(position_histogram(finding, name), key=f"{key}-{name}", on_click=partial(select, name))

    st.session_state.setdefault(key, max(bars, key=lambda name: bars[name]["count"]))
    chosen = st.selectbox(
        "Examples: click a bar above, or choose one",
        list(bars),
        format_func=lambda name: f"{name} ({bars[name]['count']:,})",
        key=key,
        width=360,
    )
    for html in position_cards(corpus, one_page(bars[chosen]["examples"], key=f"{key}-{chosen}")):
        st.html(html)


def _bar_name(table: str, label: str) -> str:
    return f"{_TITLES[table]} at position {label}"
