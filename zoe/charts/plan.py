"""What a training plan will train and test on."""

from collections import Counter

import plotly.graph_objects as go

from zoe.charts.parts import finish_columns
from zoe.charts.style import NEUTRAL, PERCENT, TRUE
from zoe.experiments.plan import Plan


def split_positions(plan: Plan) -> go.Figure:
    """Where the evidence sits in the training set and in the test set."""
    rule, parts = plan.rule, {"Training set": plan.split.train, "Test set": plan.split.test}
    counts = {name: Counter(rule.bin_of(rule.of(example)) for example in examples) for name, examples in parts.items()}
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
    figure.update_xaxes(title=rule.axis_title)
    figure.update_yaxes(title="Share of examples", tickformat=PERCENT)
    return finish_columns(figure, [rule.bin_label(position) for position in bins], height=250)
