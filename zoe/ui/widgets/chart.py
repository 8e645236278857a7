"""Show a Plotly figure."""

from collections.abc import Callable
from dataclasses import dataclass, field

import plotly.graph_objects as go
import streamlit as st

from zoe.render.charts.style import CONFIG, min_width_of
from zoe.ui.state import memory
from zoe.ui.widgets.transfers import named

IMAGE_FORMAT = "image-format"


@dataclass
class _Group:
    """Charts that choose the same thing. Only the last one that was clicked keeps its point marked."""

    marked: str | None = None
    editions: dict[str, int] = field(default_factory=dict)

    def unmark(self) -> None:
        if self.marked:  # a chart can't be told to drop its mark, but a new one has none
            self.editions[self.marked] = self.editions.get(self.marked, 0) + 1
        self.marked = None


def chart(
    figure: go.Figure, *, key: str, on_click: Callable[[str | None], None] | None = None, group: str = ""
) -> None:
    """`on_click` gets the clicked point's `customdata`, or None when a second click unmarks it."""
    image = {"format": memory.recall(IMAGE_FORMAT, "PNG").lower(), "scale": 2, "filename": named("chart")}
    config = CONFIG | {"toImageButtonOptions": image}
    # Where the page is narrower than the figure's texts need, this holds it open, and it scrolls.
    frame = st.container(key=f"chart-frame-{key}", gap=None)
    frame.html(f'<div style="width: {min_width_of(figure)}px"></div>')
    if on_click is None:
        frame.plotly_chart(figure, key=key, config=config)
        return
    together = _group(group or key)
    unmarkings = together.editions.get(key, 0)
    edition = f"{key}-{unmarkings}"

    def clicked() -> None:
        if together.editions.get(key, 0) != unmarkings:  # the browser still sent a mark that was taken off
            return
        points = st.session_state[edition].selection.points
        if together.marked != key:
            together.unmark()
        together.marked = key
        on_click(points[0].get("customdata") if points else None)

    frame.plotly_chart(figure, key=edition, config=config, on_select=clicked, selection_mode="points")


def unmark(group: str) -> None:
    """For when the person has chosen by another control."""
    _group(group).unmark()


def _group(name: str) -> _Group:
    group: _Group = st.session_state.setdefault(f"charts {name}", _Group())
    return group
