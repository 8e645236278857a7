"""The examples behind a clicked bar or cell, and the records that a finding affects."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import plotly.graph_objects as go
import streamlit as st

from zoe.audits import AUDITS, tables
from zoe.finding import Finding, Row
from zoe.store.tables import table_bytes
from zoe.ui.chart import chart
from zoe.ui.examples import one_page, paged_table
from zoe.ui.text import small


@dataclass(frozen=True)
class Evidence:
    """Charts whose points name rows, and one list that shows the chosen row's examples."""

    key: str  # changes with the rows
    names: Mapping[str, str]  # in words, for each row that can be chosen
    default: str | None = None

    def chart(self, figure: go.Figure, name: str, row_of: Callable[[str], str] = str) -> None:
        chart(
            figure,
            key=f"{self.key}-{name}",
            on_click=lambda point: self._select(None if point is None else row_of(point)),
        )

    def browse(self, show: Callable[[str], None], label: str = "Examples: click a chart above, or choose") -> None:
        """The list, and what `show` draws for the chosen row. A click there or on a chart redraws nothing else."""

        @st.fragment(key=self.key)
        def chosen_row() -> None:
            if st.session_state.get(self.key) not in self.names:
                st.session_state[self.key] = self.default or next(iter(self.names))
            show(st.selectbox(label, list(self.names), format_func=self.names.__getitem__, key=self.key, width=620))

        chosen_row()

    def page(self, ids: Sequence[str]) -> Sequence[str]:
        if not ids:
            small("There are no examples here.")
        return one_page(ids, key=f"{self.key}-{st.session_state[self.key]}")

    def _select(self, name: str | None) -> None:
        if name in self.names:
            st.session_state[self.key] = name
        st.rerun(self.key)


def scope_of(finding: Finding) -> str:
    """A widget key that belongs to one finding."""
    return f"{finding.kind}-{hash((finding.source.digest, repr(finding.settings))):x}"


def affected_records(finding: Finding) -> None:
    count = sum(len(row["examples"]) for row in finding.tables.get("affected", ()))
    if not count:
        return
    annotators = tables.by_annotator(finding)
    with st.expander(f"{count:,} {AUDITS[finding.kind].affected}" + ", by annotator" * bool(annotators)):
        paged_table(annotators, key=f"annotators-{scope_of(finding)}", size=12)
        export_button("Export their ids", lambda: tables.affected_ids([finding]), f"affected-{finding.kind}.csv")


def export_button(label: str, rows: Callable[[], Sequence[Row]], file_name: str) -> None:
    st.download_button(
        label,
        lambda: table_bytes(rows(), ".csv", for_spreadsheet=True),
        file_name,
        "text/csv",
        key=file_name,
        on_click="ignore",
    )
