"""Charts of training: what a plan will train and test on, the loss, and where answers come from."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Literal

import plotly.graph_objects as go

from zoe.comparison import ANSWER_POSITIONS
from zoe.core.finding import Finding, Row
from zoe.core.records import GroundedExample
from zoe.experiments.train.plan import Plan
from zoe.experiments.train.responses import ResponsePositionRow
from zoe.methods import method_entry
from zoe.render.charts.parts import finish_columns, legend_name
from zoe.render.charts.style import NEUTRAL, PERCENT, TRUE, finish
from zoe.render.charts.text import as_hover
from zoe.tasks.position import PositionRule, rule_of

# Hatched, since to some eyes this green is the untuned model's grey.
_TARGETS = {"color": TRUE, "pattern": {"shape": "/", "size": 5, "solidity": 0.6}}


def split_positions(plan: Plan) -> go.Figure:
    """Where the evidence sits in the training set and in the test set."""
    rule, parts = plan.rule, {"Training set": plan.split.train, "Test set": plan.split.test}
    counts = {name: Counter(_bin_of(rule, example) for example in examples) for name, examples in parts.items()}
    bins = sorted(set().union(*counts.values()))
    figure = go.Figure()
    for (name, counted), colour in zip(counts.items(), (TRUE, NEUTRAL), strict=True):
        figure.add_bar(
            name=name,
            x=list(range(len(bins))),
            y=[counted[position] / counted.total() for position in bins],
            customdata=[counted[position] for position in bins],
            hovertemplate=f"{name}: %{{customdata:,}} examples, %{{y:.0%}}<extra></extra>",
            marker_color=colour,
        )
    figure.update_xaxes(title=None if rule.labels else rule.axis_title)
    figure.update_yaxes(title="Share of examples", tickformat=PERCENT)
    return finish_columns(figure, [label for _, label in bins], height=250)


def _bin_of(rule: PositionRule, example: GroundedExample) -> tuple[int, str]:
    """With its label. Labelled pairs have no positions, but an artifact or none."""
    if rule.labels:
        return (0, "An artifact") if rule.is_biased(example) else (1, "No artifact")
    position = rule.bin_of(rule.of(example))
    return position, rule.bin_label(position)


def answer_positions(runs: Mapping[str, Finding], colours: Mapping[str, str]) -> go.Figure:
    """Where each run's answers come from, beside where the true ones are."""
    first = next(iter(runs.values()))
    rule, figure = rule_of(first), go.Figure()
    used = {row["label"] for finding in runs.values() for row in ANSWER_POSITIONS.rows(finding)}
    order = [*map(rule.bin_label, range(rule.shown[0], rule.shown[1] + 1)), rule.words.unlocated]
    labels = [label for label in order if label in used]
    series: list[tuple[str, object, Finding, Literal["true", "answers"]]] = [("True answers", _TARGETS, first, "true")]
    series += [(name, {"color": colours[name]}, finding, "answers") for name, finding in runs.items()]
    for name, marker, finding, column in series:
        rows = ANSWER_POSITIONS.rows(finding)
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


def response_positions(rows: Sequence[ResponsePositionRow], axis_title: str) -> go.Figure:
    """Where ZOE's kept and dropped responses come from, beside the targets."""
    figure = go.Figure()
    kept, dropped = {"color": method_entry("zoe").colour}, {"color": NEUTRAL}
    markers: dict[Literal["targets", "kept", "dropped"], object] = {
        "targets": _TARGETS,
        "kept": kept,
        "dropped": dropped,
    }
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
