"""Show a Plotly figure."""

from collections.abc import Callable

import plotly.graph_objects as go
import streamlit as st

_CONFIG = {
    "displaylogo": False,
    "showSendToCloud": False,
    "modeBarButtonsToRemove": ["select2d", "lasso2d"],
    "toImageButtonOptions": {"scale": 2},
}


def chart(figure: go.Figure, *, key: str, on_click: Callable[[str | None], None] | None = None) -> None:
    """`on_click` gets the clicked point's `customdata`, or None when the selection is cleared."""
    if on_click is None:
        st.plotly_chart(figure, key=key, config=_CONFIG)
        return

    def clicked() -> None:
        points = st.session_state[key].selection.points
        on_click(points[0]["customdata"] if points else None)

    st.plotly_chart(figure, key=key, config=_CONFIG, on_select=clicked, selection_mode="points")
