"""A finding's groups with their examples, and its change since an earlier corpus."""

from collections.abc import Iterable, Sequence
from html import escape

import streamlit as st

from zoe.audits import AUDITS
from zoe.audits.collection import BY, GroupRow
from zoe.audits.collection.cards import subject_cards
from zoe.audits.collection.view import change_blocks, group_blocks, group_chart
from zoe.core.finding import Finding
from zoe.corpora.corpus import Corpus
from zoe.render.blocks import Block, Chart, Notes, Table
from zoe.ui.state import memory
from zoe.ui.state.inputs import kept
from zoe.ui.widgets.chart import chart
from zoe.ui.widgets.evidence import Evidence, scope_of
from zoe.ui.widgets.tables import paged_table
from zoe.ui.widgets.text import notes, small
from zoe.ui.widgets.transfers import download_table

_ROWS_ON_A_PAGE = 10


def draw_change(finding: Finding) -> None:
    blocks = list(change_blocks(finding))
    draw_charts(blocks, "change")
    draw_tables(blocks, "change")


def draw_groups(corpus: Corpus, finding: Finding) -> None:
    if not BY.rows(finding):
        return
    evidence, drawn = group_evidence(finding), group_chart(finding)
    if drawn:
        chart_title(drawn.title)
        evidence.chart(drawn.draw(), "groups")
    browse_groups(corpus, finding, evidence)
    with st.expander("The groups, with 95% intervals", expanded=not drawn):
        draw_tables(group_blocks(finding), "groups")


def group_evidence(finding: Finding) -> Evidence:
    names = {name: f"{row['group']} ({len(row['examples']):,})" for name, row in BY.named(finding).items()}
    return Evidence(f"groups-{scope_of(finding)}", names)


@st.fragment
def browse_groups(corpus: Corpus, finding: Finding, evidence: Evidence) -> None:
    """None is listed until one is chosen, since more follows on the page."""
    if memory.recall(evidence.key) not in evidence.names:
        memory.forget(evidence.key)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = st.selectbox(
            "Look into a group: click it in the chart, or choose",
            list(evidence.names),
            index=None,
            format_func=evidence.names.__getitem__,
            placeholder="None chosen",
            width=420,
            **kept(evidence.key),
        )
        row = BY.named(finding).get(chosen or "")
        if row and row["examples"]:
            download_table("Export their ids", lambda: _ids(finding, row), "group-ids")
    if row:
        subject = f" ({row['subject']})" if row["subject"] else ""
        small(f"{row['group']}: {len(row['examples']):,} {AUDITS[finding.kind].affected}{subject}. {row['note']}")
        evidence.cards(row["examples"], lambda ids: subject_cards(corpus, finding, row["subject"], ids))


def chart_title(title: str) -> None:
    st.html(f"<strong>{escape(title)}</strong>")


def draw_charts(blocks: Iterable[Block], name: str) -> None:
    for number, block in enumerate(blocks):
        if isinstance(block, Chart):
            chart_title(block.title)
            chart(block.draw(), key=f"{name}-{number}")


def draw_tables(blocks: Iterable[Block], name: str) -> None:
    """With their notes."""
    tables = 0
    for block in blocks:
        if isinstance(block, Table) and block.rows:
            tables += 1
            paged_table(list(map(dict, block.rows)), name if tables == 1 else f"{name}-{tables}", size=_ROWS_ON_A_PAGE)
        elif isinstance(block, Notes):
            notes(block.lines)


def _ids(finding: Finding, row: GroupRow) -> Sequence[dict[str, str]]:
    about = {"group": row["group"], "by": finding.settings["by"], "audit": finding.kind}
    return [{"id": record, **about} for record in row["examples"]]
