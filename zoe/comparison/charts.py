"""Runs' scores by position and over a swept setting. A point's `customdata` is its position's label."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from math import log

from zoe.comparison import POOLED_POSITIONS, GainRow, PositionRow, SweepRow
from zoe.comparison.colours import colours_of
from zoe.core.finding import Figure, Finding
from zoe.render.charts.parts import add_bars, error_bars, finish_columns, intervals, legend_name
from zoe.render.charts.style import BIASED, NEUTRAL, NON_BIASED, PERCENT, SYMBOLS, Plot, blank_plot, finish
from zoe.render.charts.text import as_hover
from zoe.tasks.position import PositionRule, rule_of

_SPREAD = 0.6  # of a position's width, over which the runs' points stand side by side

_TICKS_APART = 0.14  # of the axis, so that their numbers don't touch on a phone


def scores_together(runs: Mapping[str, Finding], metric: str, colours: Mapping[str, str]) -> Plot:
    """A line for each run. Labels and patterns have no order, so there the points stand alone."""
    figure, rule, positions = blank_plot(), rule_of(next(iter(runs.values()))), _positions(runs)
    step = min(0.12, _SPREAD / len(runs))
    for number, ((name, finding), symbol) in enumerate(zip(runs.items(), cycle(SYMBOLS))):
        rows, offset = POOLED_POSITIONS.rows(finding), step * (number - (len(runs) - 1) / 2)
        figure.add_scatter(
            name=legend_name(name),
            x=[positions.index(row["position"]) + offset for row in rows],
            y=[row["value"] for row in rows],
            error_y=error_bars(rows),
            customdata=[row["label"] for row in rows],
            hovertext=[as_hover(f"{name} at {_hover(row)}") for row in rows],
            hoverinfo="text",
            mode="lines+markers" if rule.has_places else "markers",
            marker={"size": 10, "symbol": symbol, "color": colours[name]},
            line={"color": colours[name], "width": 2},
            showlegend=True,
        )
    figure.update_yaxes(title=metric, range=_scale(runs))
    return _by_position(figure, rule, positions, height=290)


def score_panels(runs: Mapping[str, Finding], metric: str, colours: Mapping[str, str]) -> dict[str, Plot]:
    """A bar chart for each run, all on one scale, so that a page can wrap them."""
    positions, panels = _positions(runs), {}
    for name, finding in runs.items():
        figure, rows = blank_plot(), POOLED_POSITIONS.rows(finding)
        places = [positions.index(row["position"]) for row in rows]
        add_bars(figure, places, {row["label"]: row for row in rows}, list(map(_hover, rows)), colours[name], width=0.8)
        figure.update_yaxes(title=metric, range=_scale(runs))
        panels[name] = _by_position(figure, rule_of(finding), positions, height=260)
    return panels


def differences_by_position(comparison: Finding) -> Plot:
    figure, rule, rows = blank_plot(), rule_of(comparison), POOLED_POSITIONS.rows(comparison)
    hovers = [f"{row['label']}: {Figure.of(row).difference()}, n = {row['n']:,}" for row in rows]
    add_bars(figure, range(len(rows)), {row["label"]: row for row in rows}, hovers, NON_BIASED, width=0.7)
    figure.update_yaxes(title="{run_label} − {baseline_label}".format(**comparison.settings))
    return _by_position(figure, rule, [row["position"] for row in rows], height=320)


def _positions(runs: Mapping[str, Finding]) -> list[int]:
    """One run may lack a position that another has."""
    return sorted({row["position"] for finding in runs.values() for row in POOLED_POSITIONS.rows(finding)})


def _scale(runs: Mapping[str, Finding]) -> list[float]:
    tops = (max(row["value"], row["high"] or 0) for finding in runs.values() for row in POOLED_POSITIONS.rows(finding))
    top = max(tops, default=0) or 1
    return [-0.03 * top, 1.05 * top]


def _hover(row: PositionRow) -> str:
    return f"{row['label']}: {Figure.of(row).score()}, n = {row['n']:,}"


def _by_position(figure: Plot, rule: PositionRule, positions: Sequence[int], *, height: int) -> Plot:
    """The biased positions, or the labels with an artifact, are shaded."""
    if biased := [place for place, position in enumerate(positions) if position in rule.biased]:
        figure.add_vrect(biased[0] - 0.5, biased[-1] + 0.5, fillcolor=BIASED, opacity=0.15, line_width=0, layer="below")
    names = [rule.labels[at % len(rule.labels)] if rule.labels else rule.bin_label(at) for at in positions]
    figure.update_xaxes(title=rule.axis_title)
    return finish_columns(figure, names, height=height)


def sweep_lines(rows: Sequence[SweepRow], axis_title: str, metric: str, *, logarithmic: bool) -> Plot:
    """Figures 3 and 4. What doesn't depend on the setting is a level, dotted line."""
    figure, colours = blank_plot(), colours_of({row["series"]: row["method"] for row in rows})
    places = sorted({row["at"] for row in rows if row["at"] is not None})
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
            figure.add_traces(intervals([row["at"] or 0 for row in points], points))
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


def gain_bars(rows: Sequence[GainRow], axis_title: str) -> Plot:
    """Figure 1, with each position's share of the examples beside it."""
    figure, places = blank_plot(), list(range(len(rows)))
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
