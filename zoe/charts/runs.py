"""Charts of runs: scores by position, where answers come from, and the loss."""

from collections.abc import Mapping, Sequence

import plotly.graph_objects as go
from plotly.subplots import make_subplots

from zoe.charts.parts import intervals
from zoe.charts.style import BIASED, NEUTRAL, TRUE, as_text, finish
from zoe.finding import Figure, Finding, Row
from zoe.methods import METHODS
from zoe.tasks.position import rule_of

_PANELS_IN_A_ROW = 3


def scores_by_position(runs: Mapping[str, Finding], metric: str) -> go.Figure:
    """One panel a run, on one scale. The biased positions are shaded."""
    columns = min(len(runs), _PANELS_IN_A_ROW)
    lines = -(-len(runs) // columns)
    figure = make_subplots(
        lines, columns, shared_yaxes="all", subplot_titles=[as_text(name) for name in runs], horizontal_spacing=0.02
    )
    for index, finding in enumerate(runs.values()):
        rule, rows = rule_of(finding), finding.tables["by_pooled_position"]
        panel = {"row": index // columns + 1, "col": index % columns + 1}
        figure.add_bar(
            x=list(range(len(rows))),
            y=[row["value"] for row in rows],
            customdata=[row["label"] for row in rows],
            hovertext=[f"Position {row['label']}: {Figure.of(row).score()}, n = {row['n']:,}" for row in rows],
            hoverinfo="text",
            marker_color=_colour(finding),
            showlegend=False,
            **panel,
        )
        for trace in intervals(range(len(rows)), rows):
            figure.add_trace(trace, **panel)
        if biased := [place for place, row in enumerate(rows) if row["position"] in rule.biased]:
            shade = {"fillcolor": BIASED, "opacity": 0.1, "line_width": 0, "layer": "below"}
            figure.add_vrect(x0=biased[0] - 0.5, x1=biased[-1] + 0.5, **shade, **panel)
        ticks = [f"{row['label']}<br><span style='font-size:10px'>{row['n']}</span>" for row in rows]
        figure.update_xaxes(tickvals=list(range(len(rows))), ticktext=ticks, tickangle=0, **panel)
        figure.update_xaxes(title=rule.axis_title, range=[-0.6, len(rows) - 0.4], **panel)
    figure.update_yaxes(rangemode="tozero")
    figure.update_yaxes(title=metric, col=1)
    return finish(figure, height=360 * lines)


def answer_positions(runs: Mapping[str, Finding]) -> go.Figure:
    """Where each run's answers come from, beside where the true ones are."""
    first = next(iter(runs.values()))
    rule, total = rule_of(first), first.figures["overall"].n
    series = [("True answers", TRUE, first, "true")]
    series += [(name, _colour(finding), finding, "answers") for name, finding in runs.items()]
    figure = go.Figure()
    for name, colour, finding, column in series:
        rows = finding.tables["answer_positions"]
        figure.add_bar(
            name=as_text(name),
            x=[row["label"] for row in rows],
            y=[row[column] / total for row in rows],
            marker_color=colour,
            hovertemplate="%{x}: %{y:.1%}",
        )
    order = [*map(rule.bin_label, range(rule.shown[0], rule.shown[1] + 1)), "unlocated"]
    used = {label for trace in figure.data for label in trace.x}
    figure.update_xaxes(
        title=rule.axis_title, type="category", categoryarray=[label for label in order if label in used]
    )
    figure.update_yaxes(title="Share of test examples", tickformat=".0%")
    return finish(figure, height=320)


def loss_curves(losses: Sequence[Row], colour: str) -> go.Figure:
    """Each term of the loss, before it is weighted."""
    figure = go.Figure()
    terms = dict.fromkeys(name for row in losses for name in row if name not in ("step", "epoch", "loss"))
    for term in terms:
        rows = [row for row in losses if term in row]
        figure.add_scatter(
            name=f"{term.capitalize()} term",
            x=[row["step"] for row in rows],
            y=[row[term] for row in rows],
            mode="lines" if len(rows) > 1 else "markers",
            line={"color": colour} if term == "target" else {"color": NEUTRAL, "dash": "dot"},
            showlegend=True,
        )
    figure.update_xaxes(title="Optimiser step")
    figure.update_yaxes(title="Loss", rangemode="tozero")
    return finish(figure, height=240)


def _colour(finding: Finding) -> str:
    return METHODS[finding.settings["method"]].colour
