"""The scores of an evidence-moving test."""

import plotly.graph_objects as go

from zoe.charts.colours import colours_of
from zoe.charts.style import as_text, finish
from zoe.finding import Figure, Finding
from zoe.tasks.position import rule_of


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
    return colours_of({row["model"]: row["method"] for row in finding.tables["drops"]})
