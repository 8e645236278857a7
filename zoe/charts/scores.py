"""Runs' scores by position: all on the same axes, and a panel each. A point's `customdata` is its position's label."""

from collections.abc import Mapping, Sequence
from itertools import cycle

import plotly.graph_objects as go

from zoe.charts.parts import error_bars, intervals, wrapped
from zoe.charts.style import BIASED, SYMBOLS, as_text, finish, shortened
from zoe.finding import Figure, Finding, Row
from zoe.tasks.position import PositionRule, rule_of

_SPREAD = 0.6  # of a position's width, over which the runs' points stand side by side


def scores_together(runs: Mapping[str, Finding], metric: str, colours: Mapping[str, str]) -> go.Figure:
    """A line for each run. Labels have no order, so there the points stand alone."""
    figure, rule, positions = go.Figure(), rule_of(next(iter(runs.values()))), _positions(runs)
    step = min(0.12, _SPREAD / len(runs))
    for number, ((name, finding), symbol) in enumerate(zip(runs.items(), cycle(SYMBOLS))):
        rows, offset = _rows(finding), step * (number - (len(runs) - 1) / 2)
        figure.add_scatter(
            name=as_text(shortened(name)),
            x=[positions.index(row["position"]) + offset for row in rows],
            y=[row["value"] for row in rows],
            error_y=error_bars(rows),
            customdata=[row["label"] for row in rows],
            hovertext=[as_text(f"{name} at {_hover(row)}") for row in rows],
            hoverinfo="text",
            mode="markers" if rule.labels else "lines+markers",
            marker={"size": 10, "symbol": symbol, "color": colours[name]},
            line={"color": colours[name], "width": 2},
            showlegend=True,
        )
    _position_axis(figure, rule, positions)
    figure.update_yaxes(title=as_text(metric), range=_scale(runs))
    return finish(figure, height=360)


def score_panels(runs: Mapping[str, Finding], metric: str, colours: Mapping[str, str]) -> dict[str, go.Figure]:
    """A bar chart for each run, all on one scale, so that a page can wrap them."""
    positions, panels = _positions(runs), {}
    for name, finding in runs.items():
        figure, rows = go.Figure(), _rows(finding)
        places = [positions.index(row["position"]) for row in rows]
        figure.add_bar(
            x=places,
            y=[row["value"] for row in rows],
            width=0.8,
            customdata=[row["label"] for row in rows],
            hovertext=[as_text(_hover(row)) for row in rows],
            hoverinfo="text",
            marker_color=colours[name],
            showlegend=False,
        )
        figure.add_traces(intervals(places, rows))
        _position_axis(figure, rule_of(finding), positions)
        figure.update_yaxes(title=as_text(metric), range=_scale(runs))
        panels[name] = finish(figure, height=260).update_layout(margin_t=10)
    return panels


def _rows(finding: Finding) -> list[Row]:
    return finding.tables["by_pooled_position"]


def _positions(runs: Mapping[str, Finding]) -> list[int]:
    """One run may lack a position that another has."""
    return sorted({row["position"] for finding in runs.values() for row in _rows(finding)})


def _scale(runs: Mapping[str, Finding]) -> list[float]:
    tops = (max(row["value"], row["high"] or 0) for finding in runs.values() for row in _rows(finding))
    top = max(tops, default=0) or 1
    return [-0.03 * top, 1.05 * top]


def _hover(row: Row) -> str:
    return f"{row['label']}: {Figure.of(row).score()}, n = {row['n']:,}"


def _position_axis(figure: go.Figure, rule: PositionRule, positions: Sequence[int]) -> None:
    """The biased positions, or the labels with an artifact, are shaded."""
    if biased := [place for place, position in enumerate(positions) if position in rule.biased]:
        figure.add_vrect(biased[0] - 0.5, biased[-1] + 0.5, fillcolor=BIASED, opacity=0.15, line_width=0, layer="below")
    names = [rule.labels[at % len(rule.labels)] if rule.labels else rule.bin_label(at) for at in positions]
    figure.update_xaxes(
        title=rule.axis_title,
        tickvals=list(range(len(positions))),
        ticktext=[wrapped(name, lines=1) for name in names],
        range=[-0.6, len(positions) - 0.4],
        showgrid=False,
        zeroline=False,
    )
