from functools import partial
from itertools import zip_longest

import streamlit as st

from zoe import ui
from zoe.audits.order import AUDIT, ORDERS, PRECEDENCE, view
from zoe.audits.order.setup import UNNAMED
from zoe.audits.overview import guarded
from zoe.core.finding import Finding, Row
from zoe.core.wording import counts
from zoe.corpora.corpus import Corpus
from zoe.render.charts.parts import named_rows
from zoe.render.charts.style import min_width_of
from zoe.ui.audits.goal_editor import edit_goals
from zoe.ui.audits.page import Head, cached_audit
from zoe.ui.corpora.guideline_box import guideline_box
from zoe.ui.corpora.picker import required_corpus
from zoe.ui.state.inputs import kept
from zoe.ui.widgets.evidence import Evidence, affected_records, scope_of
from zoe.ui.widgets.tables import table
from zoe.ui.widgets.text import heading, small

_ORDERS_OFFERED = 20
_PAGE_WIDTH = 880  # pixels, in a window of 1,280
_GAP = 16


def browse_orders(corpus: Corpus, finding: Finding) -> None:
    orders = dict(list(named_rows(finding, "orders").items())[:_ORDERS_OFFERED])
    differences = {name: _with_examples(finding, row) for name, row in named_rows(finding, "differences").items()}
    rows = named_rows(finding, "precedence") | differences | orders
    evidence = Evidence(scope_of(finding), {name: _name(row) for name, row in rows.items()})
    sizes = {row["guideline"]: row["n"] for row in PRECEDENCE.rows(finding)}
    panels = [
        ("All dialogues" if name == UNNAMED else name, f"{size:,} dialogues", view.precedence(finding, name))
        for name, size in sizes.items()
    ]
    sides = list(dict.fromkeys((row["guideline"], row["other"]) for row in differences.values()))
    if len(sides) > 1:
        sides = [st.selectbox("Difference", sides, format_func=" minus ".join, width=620, **kept(f"{evidence.key}-of"))]
    for pair in sides:
        detail = "First minus second; * is significant"
        panels.append(("Their difference", detail, view.precedence_difference(finding, *pair)))
    widest = max(min_width_of(figure) for *_, figure in panels)
    across = max(1, min(3 if len(panels) > 2 else 2, _PAGE_WIDTH // (widest + _GAP)))
    for number, (title, detail, figure) in enumerate(panels):
        if number % across == 0:
            columns = st.columns(across)
        with columns[number % across]:
            heading(title, detail)
            evidence.chart(figure, str(number))

    evidence.browse(lambda chosen: evidence.cards(rows[chosen]["examples"], partial(view.goal_cards, corpus, finding)))


def _with_examples(finding: Finding, difference: Row) -> Row:
    """The dialogues with that order, from the two guidelines by turns."""
    sides = [
        row["examples"]
        for row in PRECEDENCE.rows(finding)
        if (row["first"], row["second"]) == (difference["first"], difference["second"])
        and row["guideline"] in (difference["guideline"], difference["other"])
    ]
    examples = [example for pair in zip_longest(*sides) for example in pair if example is not None]
    return {**difference, "examples": examples, "counts": list(map(len, sides))}


def _name(row: Row) -> str:
    order = " → ".join(row["order"]) if "order" in row else f"{row['first']} before {row['second']}"
    if "other" in row:
        return f"{row['guideline']} against {row['other']}: {order} ({row['counts'][0]:,} and {row['counts'][1]:,})"
    counted = f"{order} ({len(row['examples']):,})"
    return counted if row["guideline"] == UNNAMED else f"{row['guideline']}: {counted}"


ui.page(AUDIT.label, AUDIT.description)
corpus = required_corpus()
head = Head(corpus)
with head.controls:
    guideline_box(corpus)
with head.auditing():
    finding = guarded(corpus, "order", cached_audit)  # kept goals that no longer work must stay editable
if not AUDIT.suits(corpus.profile):
    head.show(finding)
    head.lead_on()

with ui.explained():
    edited = edit_goals(corpus, finding)
if edited:
    with head.auditing():
        options = edited.options()
    finding = head.audit("order", **options)
head.show(finding)

if PRECEDENCE.rows(finding):
    browse_orders(corpus, finding)
    head.annotators()
    with st.expander(f"Distinct orders: {finding.figures['distinct_orders'].value:,.0f}"):
        table(
            view.commonest_orders(finding, 20),
            "orders",
            whole=lambda: view.commonest_orders(finding, len(ORDERS.rows(finding))),
        )
        small(f"Skipped, of {finding.source.records:,} records: {counts(finding.source.skipped)}")
    with st.expander("The shares, with 95% intervals"):
        table(view.shares(finding), "precedence")
    affected_records(finding)
