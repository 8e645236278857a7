"""The paper's charts across runs: scores over a swept setting, and where FT's gain comes from."""

from collections.abc import Sequence
from math import log

import plotly.graph_objects as go

from zoe.charts.colours import colours_of
from zoe.charts.parts import finish_columns, intervals, legend_name
from zoe.charts.style import BIASED, NEUTRAL, NON_BIASED, PERCENT, finish
from zoe.charts.text import as_hover
from zoe.finding import Figure, Row

_TICKS_APART = 0.14  # of the axis, so that their numbers don't touch on a phone


def sweep_lines(rows: Sequence[Row], axis_title: str, metric: str, *, logarithmic: bool) -> go.Figure:
    """Figures 3 and 4. What doesn't depend on the setting is a level, dotted line."""
    figure, colours = go.Figure(), colours_of({row["series"]: row["method"] for row in rows})
    places = sorted({row["at"] for row in rows} - {None})
    for series, colour in colours.items():
        points = [row for row in rows if row["series"] == series]
        is_level = points[0]["at"] is None
        points = [points[0] | {"at": place} for place in places] if is_level else points
        figure.add_scatter(
            name=legend_name(series),
            x=[row["at"] for row in points],
            y=[row["value"] for row in points],
            mode="lines" if is_level else "lines+markers",
            line={"color": colour, "dash": "dot" if is_level else "solid"},
            hovertext=[as_hover(f"{series}: {Figure.of(row).score()}") for row in points],
            hoverinfo="text",
        )
        if not is_level:
            figure.add_traces(intervals([row["at"] for row in points], points))
    figure.update_xaxes(
        title=axis_title, tickvals=_apart(places, logarithmic=logarithmic), type="log" if logarithmic else "linear"
    )
    figure.update_yaxes(title=f"Non-biased {metric}")
    return finish(figure, height=320)


def _apart(places: Sequence[float], *, logarithmic: bool) -> list[float]:
    along = {place: log(place) if logarithmic else place for place in places}
    least, kept = _TICKS_APART * (along[places[-1]] - along[places[0]]), [places[0]]
    for place in places[1:]:
        if along[place] - along[kept[-1]] >= least:
            kept.append(place)
    return kept


def gain_bars(rows: Sequence[Row], axis_title: str) -> go.Figure:
    """Figure 1, with each position's share of the examples beside it."""
    figure, places = go.Figure(), list(range(len(rows)))
    for name, colour, is_biased in (("Biased", BIASED, True), ("Non-biased", NON_BIASED, False)):
        points = {place: row for place, row in enumerate(rows) if row["is_biased"] == is_biased}
        figure.add_bar(
            name=name,
            x=list(points),
            y=[row["value"] for row in points.values()],
            width=0.7,
            marker_color=colour,
            hovertext=[as_hover(f"{row['label']}: {Figure.of(row).percent()}") for row in points.values()],
            hoverinfo="text",
        )
    figure.add_traces(intervals(places, rows))
    figure.add_scatter(
        name="Share of the examples",
        x=places,
        y=[row["share_of_examples"] for row in rows],
        mode="markers",
        marker={"color": NEUTRAL, "symbol": "diamond", "size": 10},
        hovertemplate="%{y:.1%}",
    )
    figure.update_xaxes(title=axis_title)
    figure.update_yaxes(title="Share of FT's gain", tickformat=PERCENT)
    return finish_columns(figure, [row["label"] for row in rows], height=290).update_layout(barmode="overlay")
