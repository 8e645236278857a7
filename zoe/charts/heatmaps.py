"""The audits' heatmaps: which goal comes first (the paper's Figure 4), and which prime gives which word (Figure 3)."""

from collections.abc import Sequence

import plotly.graph_objects as go

from zoe.audits.tables import short_names
from zoe.charts.parts import DIVERGING, SEQUENTIAL, Cell, heatmap, named_rows, wrapped
from zoe.charts.style import finish
from zoe.finding import Figure, Finding


def precedence(finding: Finding, guideline: str) -> go.Figure:
    goals = list(finding.settings["goals"])
    cells = [
        Cell(
            goals.index(row["second"]),
            goals.index(row["first"]),
            row["value"],
            f"{row['value']:.2f}",
            f"{row['first']} before {row['second']}: {Figure.of(row).percent()}",
            name,
        )
        for name, row in named_rows(finding, "precedence").items()
        if row["guideline"] == guideline
    ]
    return _goal_map(cells, goals, (0, 1))


def precedence_difference(finding: Finding, guideline: str, other: str) -> go.Figure:
    """A click shows the first guideline's dialogues."""
    goals = list(finding.settings["goals"])
    own = {
        (row["first"], row["second"]): name
        for name, row in named_rows(finding, "precedence").items()
        if row["guideline"] == guideline
    }
    cells = [
        Cell(
            goals.index(row["second"]),
            goals.index(row["first"]),
            row["value"],
            f"{row['value']:+.2f}".replace("-", "−").replace("+0.00", "0.00").replace("−0.00", "0.00")
            + "*" * row["significant"],
            f"{row['first']} before {row['second']}: {Figure.of(row).points()}, corrected p = {row['p']:.2g}",
            own[row["first"], row["second"]],
        )
        for row in finding.tables["differences"]
        if (row["guideline"], row["other"]) == (guideline, other)
    ]
    reach = max(0.2, *(abs(cell.value) for cell in cells))
    return _goal_map(cells, goals, (-reach, reach))


def mentions(finding: Finding) -> go.Figure:
    rows = named_rows(finding, "mentions")
    primes, words = (list(dict.fromkeys(row[name] for row in rows.values())) for name in ("prime", "word"))
    cells = [
        Cell(
            words.index(row["word"]),
            primes.index(row["prime"]),
            row["value"],
            f"<b>{row['value']:.2f}</b>"
            + (f"<br>{row['low']:.2f} to {row['high']:.2f}" if row["low"] is not None and len(words) < 10 else ""),
            f"{row['word']} after the prime {row['prime']}: {Figure.of(row).percent()}, n = {row['n']:,}",
            name,
        )
        for name, row in rows.items()
    ]
    figure = heatmap(cells, list(map(wrapped, words)), list(map(wrapped, primes)), SEQUENTIAL, (0, 1))
    figure.update_xaxes(title="Word in the response")
    figure.update_yaxes(title="Prime")
    return finish(figure, height=130 + 62 * len(primes))


def _goal_map(cells: Sequence[Cell], goals: Sequence[str], limits: tuple[float, float]) -> go.Figure:
    names = [wrapped(name, 18, 2) for name in short_names(goals)]
    figure = heatmap(cells, names, names, DIVERGING, limits)
    figure.update_xaxes(title="…before this one")
    figure.update_yaxes(title="This goal comes…")
    return finish(figure, height=150 + 42 * len(goals)).update_layout(margin_t=4)
