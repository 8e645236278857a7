"""A perturbation test's grid and confusion matrix."""

from collections import Counter
from collections.abc import Sequence

import plotly.graph_objects as go

from zoe.charts.parts import SEQUENTIAL, Axis, Cell, heatmap, named_rows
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
    return heatmap(cells, Axis(models, lines=4, is_heading=True), Axis(tests, characters=22), SEQUENTIAL, limits)


def confusion(entries: Sequence[Row]) -> go.Figure:
    """Each row is shaded by its own shares. A point's `customdata` is its entry's number."""
    totals: Counter[str] = Counter()
    for entry in entries:
        totals[entry["label"]] += entry["count"]
        totals.setdefault(entry["predicted"], 0)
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
    return heatmap(cells, Axis(labels, "The model's label"), Axis(labels, "True label"), SEQUENTIAL, (0, 1))
