"""Charts of runs: scores by position, where answers come from, and the loss."""

from collections.abc import Mapping, Sequence

import plotly.graph_objects as go
from plotly.subplots import make_subplots

from zoe.charts.parts import finish_columns, intervals, legend_name
from zoe.charts.style import BIASED, NEUTRAL, PERCENT, TRUE, finish
from zoe.charts.text import as_hover, as_text, wrapped
from zoe.finding import Figure, Finding, Row
from zoe.methods import method_entry
from zoe.tasks.position import rule_of

_PANELS_IN_A_ROW = 3
# Hatched, since to some eyes this green is the untuned model's grey.
_TARGETS = {"color": TRUE, "pattern": {"shape": "/", "size": 5, "solidity": 0.6}}


def scores_by_position(runs: Mapping[str, Finding], metric: str) -> go.Figure:
    """One panel a run, on one scale. The biased positions, or the labels with an artifact, are shaded."""
    columns = 2 if len(runs) == 4 else min(len(runs), _PANELS_IN_A_ROW)
    lines = -(-len(runs) // columns)
    spacing = {"horizontal_spacing": 0.02, "vertical_spacing": 0.4 / lines}
    figure = make_subplots(lines, columns, shared_yaxes="all", subplot_titles=list(map(as_text, runs)), **spacing)
    for index, finding in enumerate(runs.values()):
        rule, rows = rule_of(finding), finding.tables["by_pooled_position"]
        panel = {"row": index // columns + 1, "col": index % columns + 1}
        figure.add_bar(
            x=list(range(len(rows))),
            y=[row["value"] for row in rows],
            customdata=[row["label"] for row in rows],
            hovertext=[as_text(f"{row['label']}: {Figure.of(row).score()}, n = {row['n']:,}") for row in rows],
            hoverinfo="text",
            marker_color=_colour(finding),
            showlegend=False,
            **panel,
        )
        for trace in intervals(range(len(rows)), rows):
            figure.add_trace(trace, **panel)
        if biased := [place for place, row in enumerate(rows) if row["position"] in rule.biased]:
            shade = {"fillcolor": BIASED, "opacity": 0.17, "line_width": 0, "layer": "below"}
            figure.add_vrect(x0=biased[0] - 0.5, x1=biased[-1] + 0.5, **shade, **panel)
        names = [rule.labels[row["position"] % len(rule.labels)] if rule.labels else row["label"] for row in rows]
        ticks = [
            f"{wrapped(name, lines=1)}<br><span style='font-size:10px'>{row['n']}</span>"
            for name, row in zip(names, rows, strict=True)
        ]
        angle = -45 if rule.labels else 0
        figure.update_xaxes(tickvals=list(range(len(rows))), ticktext=ticks, tickangle=angle, **panel)
        figure.update_xaxes(title=rule.axis_title, range=[-0.6, len(rows) - 0.4], **panel)
    figure.update_yaxes(rangemode="tozero")
    figure.update_yaxes(title=metric, col=1)
    return finish(figure, height=60 + 300 * lines)


def answer_positions(runs: Mapping[str, Finding], colours: Mapping[str, str] | None = None) -> go.Figure:
    """Where each run's answers come from, beside where the true ones are."""
    first = next(iter(runs.values()))
    rule, figure = rule_of(first), go.Figure()
    used = {row["label"] for finding in runs.values() for row in finding.tables["answer_positions"]}
    order = [*map(rule.bin_label, range(rule.shown[0], rule.shown[1] + 1)), "unlocated"]
    labels = [label for label in order if label in used]
    series = [("True answers", _TARGETS, first, "true")]
    series += [
        (name, {"color": colours[name] if colours else _colour(finding)}, finding, "answers")
        for name, finding in runs.items()
    ]
    for name, marker, finding, column in series:
        rows = finding.tables["answer_positions"]
        total = sum(row[column] for row in rows) or 1
        figure.add_bar(
            name=legend_name(name),
            x=[labels.index(row["label"]) for row in rows],
            y=[row[column] / total for row in rows],
            marker=marker,
            hovertext=[as_hover(f"{name} at {row['label']}: {row[column] / total:.1%}") for row in rows],
            hoverinfo="text",
        )
    figure.update_xaxes(title=rule.axis_title)
    figure.update_yaxes(title="Share of test examples", tickformat=PERCENT)
    return finish_columns(figure, labels, height=290)


def response_positions(rows: Sequence[Row], axis_title: str) -> go.Figure:
    """Where ZOE's kept and dropped responses come from, beside the targets."""
    figure = go.Figure()
    markers = {"targets": _TARGETS, "kept": {"color": method_entry("zoe").colour}, "dropped": {"color": NEUTRAL}}
    for column, marker in markers.items():
        figure.add_bar(
            name=column.capitalize(),
            x=list(range(len(rows))),
            y=[row[column] for row in rows],
            marker=marker,
            hovertext=[as_hover(f"{column.capitalize()} at {row['label']}: {row[column]:,}") for row in rows],
            hoverinfo="text",
        )
    figure.update_xaxes(title=axis_title)
    figure.update_yaxes(title="Count")
    return finish_columns(figure, [row["label"] for row in rows], height=280)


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
    return finish(figure, height=220)


def _colour(finding: Finding) -> str:
    return method_entry(finding.settings["method"]).colour
