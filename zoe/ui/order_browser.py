"""The order audit's heatmaps, and the dialogues behind the clicked cell."""

from functools import partial

import streamlit as st

from zoe.audits.order_setup import UNNAMED
from zoe.charts import heatmaps
from zoe.charts.parts import named_rows
from zoe.corpora.corpus import Corpus
from zoe.finding import Finding, Row
from zoe.report.evidence import goal_cards
from zoe.ui.evidence import Evidence, scope_of
from zoe.ui.text import heading

_ORDERS_OFFERED = 20


def browse_orders(corpus: Corpus, finding: Finding) -> None:
    rows = named_rows(finding, "precedence") | dict(list(named_rows(finding, "orders").items())[:_ORDERS_OFFERED])
    evidence = Evidence(scope_of(finding), {name: _name(row) for name, row in rows.items()})
    sizes = {row["guideline"]: row["n"] for row in finding.tables["precedence"]}
    panels = [
        (
            "All dialogues" if name == UNNAMED else name,
            f"{size:,} dialogues",
            partial(heatmaps.precedence, finding, name),
        )
        for name, size in sizes.items()
    ]
    sides = list(dict.fromkeys((row["guideline"], row["other"]) for row in finding.tables["differences"]))
    if len(sides) > 1:
        sides = [st.selectbox("Difference", sides, format_func=" minus ".join, key=f"{evidence.key}-sides", width=620)]
    panels += [
        (
            "Their difference",
            "The first minus the second; * is significant",
            partial(heatmaps.precedence_difference, finding, *pair),
        )
        for pair in sides
    ]
    across = 3 if len(finding.settings["goals"]) <= 5 and len(panels) > 2 else 2
    for start in range(0, len(panels), across):
        for number, (column, (title, detail, draw)) in enumerate(zip(st.columns(across), panels[start:], strict=False)):
            with column:
                heading(title, detail)
                evidence.chart(draw(), str(start + number))

    def show(chosen: str) -> None:
        for html in goal_cards(corpus, finding, evidence.page(rows[chosen]["examples"])):
            st.html(html)

    evidence.browse(show)


def _name(row: Row) -> str:
    order = " → ".join(row["order"]) if "order" in row else f"{row['first']} before {row['second']}"
    return f"{row['guideline']}: " * (row["guideline"] != UNNAMED) + f"{order} ({len(row['examples']):,})"
