"""Each model's accuracy and picks by position, and its remedies. A point's `customdata` names its table's row."""

from collections.abc import Callable

from zoe.comparison.colours import colours_of
from zoe.core.finding import Figure, Finding
from zoe.experiments.reorder.tables import BY_POSITION, MODELS, AtPositionRow, asked_in
from zoe.render.charts.parts import add_bars, finish_columns, legend_name
from zoe.render.charts.style import Plot, blank_plot

_BARS_WIDTH = 0.8  # of all models' together


def order_colours(finding: Finding) -> dict[str, str]:
    return colours_of({row["model"]: row["method"] for row in MODELS.rows(finding)})


def accuracy_chart(finding: Finding) -> Plot:
    figure = _bars(finding, Figure.of, "with the right one")
    figure.update_xaxes(title="Where the right one was put")
    figure.update_yaxes(title=asked_in(finding).score.capitalize())
    return figure


def picks_chart(finding: Finding) -> Plot:
    figure = _bars(finding, lambda row: Figure(row["picked"], row["picked_low"], row["picked_high"]), "picks")
    figure.update_xaxes(title="The position that was picked")
    figure.update_yaxes(title="Share of its picks")
    return figure


def _bars(finding: Finding, figure_of: Callable[[AtPositionRow], Figure], link: str) -> Plot:
    """All on one scale, from 0 to 1."""
    plot, colours, named = blank_plot(), order_colours(finding), BY_POSITION.named(finding)
    width = _BARS_WIDTH / len(colours)
    for number, (model, colour) in enumerate(colours.items()):
        rows = {name: row for name, row in named.items() if row["model"] == model and figure_of(row).value is not None}
        figures = {name: figure_of(row) for name, row in rows.items()}
        add_bars(
            plot,
            [row["position"] + (number + 0.5) * width - _BARS_WIDTH / 2 for row in rows.values()],
            {name: vars(figure) for name, figure in figures.items()},
            [f"{model}, {link} {row['label']}: {figures[name].percent()}" for name, row in rows.items()],
            colour,
            name=legend_name(model),
            width=width,
        )
    plot.update_layout(barmode="overlay")
    plot.update_yaxes(range=[0, 1.02], tickformat=".0%")
    return finish_columns(plot, list(dict.fromkeys(row["label"] for row in named.values())), height=340)
