"""A perturbation test's grid and confusion matrix."""

from collections import Counter
from collections.abc import Sequence

import plotly.graph_objects as go

from zoe.charts.parts import SEQUENTIAL, Cell, heatmap, named_rows, wrapped
from zoe.charts.style import finish
from zoe.finding import Figure, Finding, Row
from zoe.runs.perturbation_tables import column_name, row_name

_LABELS_SHOWN = 12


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
