"""Charts of runs: where answers come from, and the loss."""

from collections.abc import Mapping, Sequence

import plotly.graph_objects as go

from zoe.charts.parts import finish_columns, legend_name
from zoe.charts.style import NEUTRAL, PERCENT, TRUE, finish
from zoe.charts.text import as_hover
from zoe.finding import Finding, Row
from zoe.methods import method_entry
from zoe.tasks.position import rule_of

# Hatched, since to some eyes this green is the untuned model's grey.
_TARGETS = {"color": TRUE, "pattern": {"shape": "/", "size": 5, "solidity": 0.6}}


def answer_positions(runs: Mapping[str, Finding], colours: Mapping[str, str]) -> go.Figure:
    """Where each run's answers come from, beside where the true ones are."""
    first = next(iter(runs.values()))
    rule, figure = rule_of(first), go.Figure()
    used = {row["label"] for finding in runs.values() for row in finding.tables["answer_positions"]}
    order = [*map(rule.bin_label, range(rule.shown[0], rule.shown[1] + 1)), "unlocated"]
    labels = [label for label in order if label in used]
    series = [("True answers", _TARGETS, first, "true")]
    series += [(name, {"color": colours[name]}, finding, "answers") for name, finding in runs.items()]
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
    return finish(figure, height=165)
