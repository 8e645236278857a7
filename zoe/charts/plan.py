"""What a training plan will train and test on."""

from collections import Counter

import plotly.graph_objects as go

from zoe.charts.parts import finish_columns
from zoe.charts.style import NEUTRAL, PERCENT, TRUE
from zoe.experiments.plan import Plan
from zoe.records import GroundedExample
from zoe.tasks.position import PositionRule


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
