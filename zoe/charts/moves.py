"""The scores of an evidence-moving test."""

from itertools import cycle

import plotly.graph_objects as go

from zoe.charts.style import BIASED, NON_BIASED, TRUE, as_text, finish
from zoe.finding import Figure, Finding
from zoe.methods import method_entry
from zoe.tasks.position import rule_of

_SPARE_COLOURS = (TRUE, "#CC79A7", BIASED, NON_BIASED)


def scores_by_position(finding: Finding) -> go.Figure:
    """One line a model, with its interval as a band. A point's `customdata` is its position."""
    figure, colours = go.Figure(), model_colours(finding)
    for model, colour in colours.items():
        rows = [row for row in finding.tables["by_position"] if row["model"] == model]
        positions = [row["label"] for row in rows]
        if all(row["low"] is not None for row in rows):
            edge = [row["high"] for row in rows] + [row["low"] for row in reversed(rows)]
            band = {"fill": "toself", "fillcolor": colour, "opacity": 0.15, "mode": "none", "hoverinfo": "skip"}
            figure.add_scatter(x=positions + positions[::-1], y=edge, showlegend=False, **band)
        figure.add_scatter(
            name=as_text(model),
            x=positions,
            y=[row["value"] for row in rows],
            customdata=[str(row["position"]) for row in rows],
            hovertext=[as_text(f"{model} at {row['label']}: {Figure.of(row).score()}") for row in rows],
            hoverinfo="text",
            mode="lines+markers",
            marker={"size": 9},
            line={"color": colour},
            showlegend=True,
        )
    figure.update_xaxes(title=f"Where the evidence was put: {rule_of(finding).axis_title.lower()}", type="category")
    figure.update_yaxes(title=finding.settings["metric"], rangemode="tozero")
    return finish(figure, height=380)


def model_colours(finding: Finding) -> dict[str, str]:
    """A method's own colour, unless another model has taken it."""
    colours: dict[str, str] = {}
    spare = cycle(_SPARE_COLOURS)
    for row in finding.tables["drops"]:
        usual = method_entry(row["method"]).colour
        colours[row["model"]] = next(spare) if usual in colours.values() else usual
    return colours
