"""Bars with intervals, and heatmaps whose cells can be clicked. A point's `customdata` names its table's row."""

import textwrap
from collections.abc import Sequence
from typing import Any, NamedTuple

import plotly.graph_objects as go

from zoe.charts.style import as_text
from zoe.finding import Finding, Row

SEQUENTIAL = [[0, "#F2F7FB"], [0.5, "#7DB9E0"], [1, "#004F80"]]
DIVERGING = [[0, "#B34E00"], [0.5, "#F4F4F4"], [1, "#005A8E"]]


class Cell(NamedTuple):
    x: int
    y: int
    value: float
    text: str
    hover: str
    name: str


def named_rows(finding: Finding, table: str) -> dict[str, Row]:
    return {f"{table}:{index}": row for index, row in enumerate(finding.tables.get(table, ()))}


def wrapped(label: str, width: int = 16, lines: int = 4) -> str:
    pieces = textwrap.wrap(label.replace("_", "_ "), width, max_lines=lines, placeholder=" …")
    return "<br>".join(as_text(piece.replace("_ ", "_")) for piece in pieces)


def add_bars(
    figure: go.Figure,
    places: Sequence[float],
    rows: dict[str, Row],
    hovers: Sequence[str],
    colour: str,
    *,
    horizontal: bool = False,
    **options: Any,
) -> None:
    along, across = ("x", "y") if horizontal else ("y", "x")
    figure.add_bar(
        **{across: list(places), along: [row["value"] for row in rows.values()]},
        orientation="h" if horizontal else "v",
        customdata=list(rows),
        hovertext=list(map(as_text, hovers)),
        hoverinfo="text",
        marker_color=colour,
        showlegend="name" in options,
        **options,
    )
    figure.add_traces(intervals(places, list(rows.values()), horizontal=horizontal))


def intervals(places: Sequence[float], rows: Sequence[Row], *, horizontal: bool = False) -> list[go.Scatter]:
    """Apart from the bars, which would draw a missing interval as a perfectly narrow one."""
    along, across = ("x", "y") if horizontal else ("y", "x")
    known = [(place, row) for place, row in zip(places, rows, strict=True) if row["low"] is not None]
    reach = [(row["high"] - row["low"]) / 2 for _, row in known]
    return [
        go.Scatter(
            **{across: [place for place, _ in known], along: [(row["low"] + row["high"]) / 2 for _, row in known]},
            **{f"error_{along}": {"array": reach, "thickness": thickness, "width": 3}},
            mode="markers",
            marker={"color": colour, "size": 0.1},
            hoverinfo="skip",
            showlegend=False,
        )
        for colour, thickness in (("#FFFFFF", 3), ("#333333", 1.2))  # a dark line in a light one suits both themes
    ]


def error_bars(rows: Sequence[Row]) -> dict[str, Any]:
    """For a line's points, in its colour. Without caps, a missing interval draws nothing."""
    return {
        "array": [None if row["high"] is None else row["high"] - row["value"] for row in rows],
        "arrayminus": [None if row["low"] is None else row["value"] - row["low"] for row in rows],
        "thickness": 1.2,
        "width": 0,
    }


def heatmap(
    cells: Sequence[Cell], columns: Sequence[str], rows: Sequence[str], scale: list[Any], limits: tuple[float, float]
) -> go.Figure:
    """Streamlit reports no click on a heatmap, so invisible markers lie over its cells."""
    values = {(cell.x, cell.y): cell.value for cell in cells}
    low, high = limits

    def is_dark(value: float) -> bool:
        depth = (value - low) / (high - low)
        return depth > 0.7 if scale is SEQUENTIAL else abs(depth - 0.5) > 0.35

    figure = go.Figure(
        go.Heatmap(
            z=[[values.get((x, y)) for x in range(len(columns))] for y in range(len(rows))],
            colorscale=scale,
            zmin=low,
            zmax=high,
            xgap=2,
            ygap=2,
            showscale=False,
            hoverinfo="skip",
        )
    )
    figure.add_scatter(
        x=[cell.x for cell in cells],
        y=[cell.y for cell in cells],
        customdata=[cell.name for cell in cells],
        hovertext=[as_text(cell.hover) for cell in cells],
        hoverinfo="text",
        mode="markers",
        marker={"size": 26, "symbol": "square", "color": "rgba(0,0,0,0)"},
        showlegend=False,
    )
    labels = [
        {"x": cell.x, "y": cell.y, "text": cell.text, "showarrow": False, "font": {"color": colour}}
        for cell in cells
        for colour in ["#FFFFFF" if is_dark(cell.value) else "#1A1A1A"]
    ]
    figure.update_layout(hovermode="closest", hoverdistance=-1, annotations=labels)
    axis = {"showgrid": False, "zeroline": False}
    figure.update_xaxes(tickvals=list(range(len(columns))), ticktext=columns, range=[-0.5, len(columns) - 0.5], **axis)
    figure.update_yaxes(tickvals=list(range(len(rows))), ticktext=rows, range=[len(rows) - 0.5, -0.5], **axis)
    return figure
