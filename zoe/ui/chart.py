"""Show a Plotly figure."""

from collections.abc import Callable

import plotly.graph_objects as go
import streamlit as st

from zoe.charts.style import CONFIG

IMAGE_FORMAT = "image-format"


def chart(figure: go.Figure, *, key: str, on_click: Callable[[str | None], None] | None = None) -> None:
    """`on_click` gets the clicked point's `customdata`, or None when the selection is cleared."""
    image = {"format": st.session_state.get(IMAGE_FORMAT, "PNG").lower(), "scale": 2, "filename": "chart"}
    config = CONFIG | {"toImageButtonOptions": image}
    if on_click is None:
        st.plotly_chart(figure, key=key, config=config)
        return

    def clicked() -> None:
        points = st.session_state[key].selection.points
        on_click(points[0]["customdata"] if points else None)

    st.plotly_chart(figure, key=key, config=config, on_select=clicked, selection_mode="points")
