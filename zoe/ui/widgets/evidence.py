"""Blocks on a page, the examples behind a clicked bar or cell, and the records that a finding affects."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from html import escape

import plotly.graph_objects as go
import streamlit as st

from zoe.audits import AUDITS
from zoe.audits.entry import AFFECTED
from zoe.audits.view import affected_ids
from zoe.core.finding import Finding
from zoe.render.blocks import Block, Chart, Notes, Point, Table
from zoe.render.html import block_html
from zoe.ui.state import memory
from zoe.ui.state.inputs import kept
from zoe.ui.widgets.chart import chart
from zoe.ui.widgets.tables import one_page, paged_table
from zoe.ui.widgets.text import notes, small
from zoe.ui.widgets.transfers import download_table


@dataclass(frozen=True)
class Evidence:
    """Charts whose points name rows, and one list that shows the chosen row's examples."""

    key: str  # changes with the rows
    names: Mapping[str, str]  # in words, for each row that can be chosen
    default: str | None = None

    def chart(self, figure: go.Figure, name: str, row_of: Callable[[str], str] = str) -> None:
        key = f"{self.key}-{name}"

        def clicked(point: str | None) -> None:
            # The list may have moved on while the chart kept its mark. A click there unmarks, and means that point.
            point = st.session_state[f"{key}-point"] = point or st.session_state.get(f"{key}-point")
            if point is not None and row_of(point) in self.names:
                memory.remember(self.key, row_of(point))

        chart(figure, key=key, on_click=clicked, group=self.key)

    def browse(self, show: Callable[[str], None], label: str = "Examples: click a chart above, or choose") -> None:
        """The list, and what `show` draws for the chosen row. A click there redraws nothing else."""

        @st.fragment
        def chosen_row() -> None:
            if memory.recall(self.key) not in self.names:
                memory.remember(self.key, self.default or next(iter(self.names)))
            show(st.selectbox(label, list(self.names), format_func=self.names.__getitem__, width=620, **kept(self.key)))

        chosen_row()

    def page(self, ids: Sequence[str]) -> Sequence[str]:
        if not ids:
            small("There are no examples here.")
        return one_page(ids, key=f"{self.key}-{memory.recall(self.key)}")

    def cards(self, ids: Sequence[str], cards_of: Callable[[Sequence[str]], Iterable[str]]) -> None:
        for html in cards_of(self.page(ids)):
            st.html(html)


def draw_blocks(blocks: Iterable[Block], key: str, points: Mapping[str, Point]) -> None:
    """Charts come first, with the examples of the point that is clicked on any of them. Tables follow."""
    evidence = Evidence(key, {name: point.label for name, point in points.items()})
    tables = []
    for number, block in enumerate(blocks):
        match block:
            case Chart(title, draw):
                st.html(f"<strong>{escape(title)}</strong>")
                if points:
                    evidence.chart(draw(), str(number))
                else:
                    chart(draw(), key=f"{key}-{number}")
            case Table():
                tables.append(block)
            case Notes(lines):
                notes(lines)
            case _:
                st.html(block_html(block))
    if points:
        evidence.browse(lambda name: evidence.cards(points[name].ids, points[name].cards))
    if tables:
        with st.expander("The figures, with 95% intervals", expanded=not points):
            for number, table in enumerate(tables, start=1):
                if table.title:
                    small(table.title)
                paged_table(list(map(dict, table.rows)), f"table-{number}", size=15)


def scope_of(finding: Finding) -> str:
    """A widget key that belongs to one finding."""
    return f"{finding.kind}-{hash((finding.source.digest, repr(finding.settings))):x}"


def affected_records(finding: Finding) -> None:
    count = sum(len(row["examples"]) for row in AFFECTED.rows(finding))
    if not count:
        return
    with st.expander(f"{count:,} {AUDITS[finding.kind].affected}"):
        download_table("Export their ids", lambda: affected_ids([finding]), f"affected-{finding.kind}")
