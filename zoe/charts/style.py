"""What all charts share. Colours are Okabe and Ito's, and read on a light or a dark page."""

from html import escape

import plotly.graph_objects as go

BIASED = "#D55E00"
NON_BIASED = "#56B4E9"
TRUE = "#009E73"
NEUTRAL = "#8C8C8C"
SYMBOLS = ("circle", "square", "diamond", "triangle-up", "x", "triangle-down", "star", "cross")  # beside colour

CONFIG = {
    "displaylogo": False,
    "showSendToCloud": False,
    "modeBarButtonsToRemove": ["select2d", "lasso2d"],
}


def as_text(label: str) -> str:
    """Plotly reads tags in labels, and `%{…}` in hover templates."""
    return escape(label, quote=False).replace("%", "&#37;")


def shortened(name: str, longest: int = 36) -> str:
    """Cut in the middle, since paths and ids differ at their ends."""
    name = " ".join(name.split())
    if len(name) <= longest:
        return name
    start = longest // 2
    return f"{name[:start]}…{name[start + 1 - longest :]}"


def finish(figure: go.Figure, *, height: int) -> go.Figure:
    figure.update_layout(
        height=height,
        margin={"l": 10, "r": 10, "t": 40, "b": 10},
        legend={"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom"},
        dragmode=False,
    )
    figure.update_xaxes(fixedrange=True, automargin=True)
    figure.update_yaxes(fixedrange=True, automargin=True)
    return figure
