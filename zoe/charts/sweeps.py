"""The paper's charts across runs: scores over a swept setting, and where FT's gain comes from."""

from collections import Counter
from collections.abc import Sequence

import plotly.graph_objects as go

from zoe.charts.parts import intervals
from zoe.charts.style import BIASED, NEUTRAL, NON_BIASED, as_text, finish
from zoe.finding import Figure, Row
from zoe.methods import method_entry

_DASHES = ("solid", "dash", "dashdot", "longdash")


def sweep_lines(rows: Sequence[Row], axis_title: str, metric: str, *, logarithmic: bool) -> go.Figure:
    """Figures 3 and 4. What doesn't depend on the setting is a level, dotted line."""
    figure, drawn = go.Figure(), Counter[str]()
    places = sorted({row["at"] for row in rows} - {None})
    for series in dict.fromkeys(row["series"] for row in rows):
        own = [row for row in rows if row["series"] == series]
        method, is_level = own[0]["method"], own[0]["at"] is None
        own = [own[0] | {"at": place} for place in places] if is_level else own
        dash = "dot" if is_level else _DASHES[drawn[method] % len(_DASHES)]
        drawn[method] += 1
        figure.add_scatter(
            name=as_text(series),
            x=[row["at"] for row in own],
            y=[row["value"] for row in own],
            mode="lines" if is_level else "lines+markers",
            line={"color": method_entry(method).colour, "dash": dash},
            hovertext=[as_text(f"{series}: {Figure.of(row).score()}") for row in own],
            hoverinfo="text",
        )
        if not is_level:
            figure.add_traces(intervals([row["at"] for row in own], own))
    figure.update_xaxes(title=axis_title, tickvals=places, type="log" if logarithmic else "linear")
    figure.update_yaxes(title=f"{metric},<br>non-biased")
    return finish(figure, height=340)


def gain_bars(rows: Sequence[Row], axis_title: str) -> go.Figure:
    """Figure 1, with each position's share of the examples beside it."""
    figure, places = go.Figure(), list(range(len(rows)))
    for name, colour, is_biased in (("Biased", BIASED, True), ("Non-biased", NON_BIASED, False)):
        own = {place: row for place, row in enumerate(rows) if row["is_biased"] == is_biased}
        figure.add_bar(
            name=name,
            x=list(own),
            y=[row["value"] for row in own.values()],
            width=0.7,
            marker_color=colour,
            hovertext=[as_text(f"{row['label']}: {Figure.of(row).percent()}") for row in own.values()],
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
    figure.update_xaxes(title=axis_title, tickvals=places, ticktext=[as_text(row["label"]) for row in rows])
    figure.update_yaxes(title="Share of FT's gain", tickformat=".0%")
    return finish(figure, height=320).update_layout(barmode="overlay")
