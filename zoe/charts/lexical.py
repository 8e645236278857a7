"""A word's way from the guideline into the replies."""

import plotly.graph_objects as go

from zoe.audits.tables import STAGES, lexical_row_name
from zoe.charts.parts import add_bars, named_rows, wrapped
from zoe.charts.style import BIASED, NEUTRAL, NON_BIASED, finish
from zoe.finding import Figure, Finding, Row


def stages(finding: Finding) -> go.Figure:
    """The paper's Figure 1."""
    rows, figure = named_rows(finding, "stages"), go.Figure()
    add_bars(figure, range(len(rows)), rows, list(map(_hover, rows.values())), BIASED)
    names = [
        wrapped(STAGES[row["stage"]], 12) + "<br>" + (f"{row['value']:.0%}" if row["n"] else "none")
        for row in rows.values()
    ]
    figure.update_xaxes(tickvals=list(range(len(rows))), ticktext=names, range=[-0.6, len(rows) - 0.4], tickangle=0)
    return _finished(figure, "Share with the word")


def contrast(finding: Finding) -> go.Figure:
    figure = go.Figure()
    for is_primed, name, colour in ((True, "After a turn with it", BIASED), (False, "Without it", NON_BIASED)):
        rows = {key: row for key, row in named_rows(finding, "contrast").items() if row["primed"] == is_primed}
        places = [place + (-0.19 if is_primed else 0.19) for place in range(len(rows))]
        add_bars(figure, places, rows, list(map(_hover, rows.values())), colour, name=name, width=0.36)
    figure.update_layout(barmode="overlay")
    figure.update_xaxes(tickvals=[0, 1], ticktext=["First exchange", "All exchanges"], range=[-0.6, 1.6])
    return _finished(figure, "Replies with the word")


def by_turn(finding: Finding) -> go.Figure:
    figure = go.Figure()
    for speaker, colour in (("assistant", NEUTRAL), ("user", BIASED)):
        rows = {key: row for key, row in named_rows(finding, "by_turn").items() if row["speaker"] == speaker}
        rows = {key: row for key, row in rows.items() if row["low"] is not None} or rows
        figure.add_scatter(
            name=speaker.capitalize(),
            x=[row["exchange"] for row in rows.values()],
            y=[row["value"] for row in rows.values()],
            error_y={
                "array": [(row["high"] or row["value"]) - row["value"] for row in rows.values()],
                "arrayminus": [row["value"] - (row["low"] or 0) for row in rows.values()],
                "thickness": 1,
                "width": 2,
            },
            customdata=list(rows),
            hovertext=list(map(_hover, rows.values())),
            hoverinfo="text",
            mode="lines+markers",
            marker={"size": 9},
            line={"color": colour},
        )
    figure.update_xaxes(title="Exchange", dtick=1)
    return _finished(figure, "Turns with the word", height=280)


def _hover(row: Row) -> str:
    return f"{lexical_row_name(row)}: {Figure.of(row).percent()}, n = {row['n']:,}"


def _finished(figure: go.Figure, title: str, height: int = 320) -> go.Figure:
    figure.update_yaxes(title=title, tickformat=".0%", rangemode="tozero")
    return finish(figure, height=height)
