"""A perturbation test's grid and confusion matrix, and the scores of an evidence-moving test."""

from collections import Counter
from collections.abc import Sequence
from itertools import cycle

import plotly.graph_objects as go

from zoe.charts.parts import SEQUENTIAL, Cell, heatmap, named_rows, wrapped
from zoe.charts.style import BIASED, NON_BIASED, TRUE, as_text, finish
from zoe.finding import Figure, Finding, Row
from zoe.methods import method_entry
from zoe.runs.perturbation_tables import column_name, row_name
from zoe.tasks.position import rule_of

_LABELS_SHOWN = 12
_SPARE_COLOURS = (TRUE, "#CC79A7", BIASED, NON_BIASED)


def score_grid(finding: Finding) -> go.Figure:
    """The paper's Table 1: a row for each test set, and a column for each model and training set."""
    rows = named_rows(finding, "grid")
    models, tests = (list(dict.fromkeys(map(name, rows.values()))) for name in (row_name, column_name))
    cells = [
        Cell(
            models.index(row_name(row)),
            tests.index(column_name(row)),
            row["value"],
            f"{row['value']:.3f}",
            f"{row_name(row)}, tested on {row['tested_on']}: {Figure.of(row).score()}",
            name,
        )
        for name, row in rows.items()
    ]
    best = max(cell.value for cell in cells)
    limits = (min(best - 0.1, *(cell.value for cell in cells)), best)
    figure = heatmap(
        cells, [wrapped(model, 22) for model in models], [wrapped(test, 44, 2) for test in tests], SEQUENTIAL, limits
    )
    figure.update_xaxes(side="top", tickangle=0)
    return finish(figure, height=70 + 31 * len(tests))


def confusion(entries: Sequence[Row]) -> go.Figure:
    """Each row is shaded by its own shares. A point's `customdata` is its entry's number."""
    totals: Counter[str] = Counter()
    for entry in entries:
        totals.update(
            {
                entry["label"]: entry["count"],
                **({entry["predicted"]: 0} if entry["predicted"] != entry["label"] else {}),
            }
        )
    labels = [label for label, _ in totals.most_common(_LABELS_SHOWN)]
    cells = [
        Cell(
            labels.index(entry["predicted"]),
            labels.index(entry["label"]),
            entry["count"] / totals[entry["label"]],
            f"{entry['count']:,}",
            f"{entry['count']:,} of the {totals[entry['label']]:,} {entry['label']} texts were labelled "
            f"{entry['predicted']}",
            str(number),
        )
        for number, entry in enumerate(entries)
        if entry["label"] in labels and entry["predicted"] in labels
    ]
    names = [wrapped(label, 14, 2) for label in labels]
    figure = heatmap(cells, names, names, SEQUENTIAL, (0, 1))
    figure.update_xaxes(title="The model's label")
    figure.update_yaxes(title="True label")
    return finish(figure, height=150 + 40 * len(labels)).update_layout(margin_t=4)


def scores_by_position(finding: Finding) -> go.Figure:
    """One line a model, with its interval as a band. A point's `customdata` is its position."""
    figure, colours = go.Figure(), model_colours(finding)
    for model, colour in colours.items():
        rows = [row for row in finding.tables["by_position"] if row["model"] == model]
        positions = [row["position"] for row in rows]
        if all(row["low"] is not None for row in rows):
            edge = [row["high"] for row in rows] + [row["low"] for row in reversed(rows)]
            band = {"fill": "toself", "fillcolor": colour, "opacity": 0.15, "mode": "none", "hoverinfo": "skip"}
            figure.add_scatter(x=positions + positions[::-1], y=edge, showlegend=False, **band)
        figure.add_scatter(
            name=as_text(model),
            x=positions,
            y=[row["value"] for row in rows],
            customdata=list(map(str, positions)),
            hovertext=[as_text(f"{model} at {row['position']}: {Figure.of(row).score()}") for row in rows],
            hoverinfo="text",
            mode="lines+markers",
            marker={"size": 9},
            line={"color": colour},
            showlegend=True,
        )
    figure.update_xaxes(title=f"Where the evidence was put: {rule_of(finding).axis_title.lower()}", dtick=1)
    figure.update_yaxes(title=finding.settings["metric"], rangemode="tozero")
    return finish(figure, height=380)


def model_colours(finding: Finding) -> dict[str, str]:
    """A method's own colour, unless another model has taken it."""
    colours: dict[str, str] = {}
    spare = cycle(_SPARE_COLOURS)
    for row in finding.tables["drops"]:
        own = method_entry(row["method"]).colour
        colours[row["model"]] = next(spare) if own in colours.values() else own
    return colours
