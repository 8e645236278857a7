"""Each model's accuracy and picks by position, and its remedies. A point's `customdata` names its table's row."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from zoe.comparison.colours import colours_of
from zoe.core.finding import Figure, Finding
from zoe.experiments.reorder.remedies import AVERAGED, PLAIN, PRIDE
from zoe.experiments.reorder.tables import BY_POSITION, MODELS, REMEDIES, AtPositionRow, OrderRemedyRow, asked_in
from zoe.render.charts.parts import add_bars, finish_columns, legend_name
from zoe.render.charts.style import Plot, blank_plot

_BARS_WIDTH = 0.8  # of all models' together
_REMEDIES = {PLAIN: "Plain", PRIDE: "PriDe", AVERAGED: "Averaged"}  # short enough for an axis


class _OrderBar(NamedTuple):
    model: str
    column: str
    figure: Figure
    words: str


def order_colours(finding: Finding) -> dict[str, str]:
    return colours_of({row["model"]: row["method"] for row in MODELS.rows(finding)})


def accuracy_chart(finding: Finding) -> Plot:
    plot = _by_position(finding, Figure.of, "with the right one")
    plot.update_xaxes(title="Where the right one was put")
    plot.update_yaxes(title=asked_in(finding).score.capitalize())
    return plot


def picks_chart(finding: Finding) -> Plot:
    plot = _by_position(finding, lambda row: Figure(row["picked"], row["picked_low"], row["picked_high"]), "picks")
    plot.update_xaxes(title="The position that was picked")
    plot.update_yaxes(title="Share of its picks")
    return plot


def remedied_accuracy_chart(finding: Finding) -> Plot:
    return _by_remedy(finding, Figure.of).update_yaxes(title=asked_in(finding).score.capitalize())


def remedied_spread_chart(finding: Finding) -> Plot:
    plot = _by_remedy(finding, lambda row: Figure.of(row["spread"]))
    return plot.update_yaxes(title="Best minus worst position")


def _by_position(finding: Finding, figure_of: Callable[[AtPositionRow], Figure], link: str) -> Plot:
    named = BY_POSITION.named(finding)
    bars = {
        name: _OrderBar(row["model"], row["label"], figure_of(row), f"{link} {row['label']}")
        for name, row in named.items()
    }
    columns = [row["label"] for row in sorted(named.values(), key=lambda row: row["position"])]
    return _side_by_side(finding, bars, list(dict.fromkeys(columns)), height=340)


def _by_remedy(finding: Finding, figure_of: Callable[[OrderRemedyRow], Figure]) -> Plot:
    bars = {
        name: _OrderBar(row["model"], _REMEDIES[row["remedy"]], figure_of(row), _REMEDIES[row["remedy"]])
        for name, row in REMEDIES.named(finding).items()
    }
    tried = {bar.column for bar in bars.values()}
    return _side_by_side(finding, bars, [column for column in _REMEDIES.values() if column in tried], height=260)


def _side_by_side(finding: Finding, bars: Mapping[str, _OrderBar], columns: list[str], *, height: int) -> Plot:
    """All on one scale, from 0 to 1."""
    plot, colours = blank_plot(), order_colours(finding)
    width = _BARS_WIDTH / len(colours)
    for number, (model, colour) in enumerate(colours.items()):
        drawn = {name: bar for name, bar in bars.items() if bar.model == model and bar.figure.value is not None}
        add_bars(
            plot,
            [columns.index(bar.column) + (number + 0.5) * width - _BARS_WIDTH / 2 for bar in drawn.values()],
            {name: vars(bar.figure) for name, bar in drawn.items()},
            [f"{model}, {bar.words}: {bar.figure.percent()}" for bar in drawn.values()],
            colour,
            name=legend_name(model),
            width=width,
        )
    plot.update_layout(barmode="overlay")
    plot.update_yaxes(range=[0, 1.02], tickformat=".0%")
    return finish_columns(plot, columns, height=height)
