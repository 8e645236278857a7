"""Where a corpus's evidence sits, against chance."""

import plotly.graph_objects as go

from zoe.audits.position_tables import bars_of, rule_of_histogram
from zoe.charts.parts import finish_columns
from zoe.charts.style import BIASED, NEUTRAL, NON_BIASED, SHARE_AXIS
from zoe.finding import Finding


def position_histogram(finding: Finding, table: str) -> go.Figure:
    """One of the audit's histograms. Each point's `customdata` is its bar's label."""
    bars, rule = bars_of(finding, table), rule_of_histogram(finding, table)
    total = len({example for bar in bars for example in bar["examples"]})  # one may have several gold units
    labels = [bar["label"] for bar in bars]
    figure = go.Figure()
    for name, colour, is_biased in (("Biased", BIASED, True), ("Non-biased", NON_BIASED, False)):
        shown = {place: bar for place, bar in enumerate(bars) if bar["is_biased"] == is_biased}
        figure.add_bar(
            name=name,
            x=list(shown),
            y=[bar["count"] / total for bar in shown.values()],
            width=0.8,
            customdata=[bar["label"] for bar in shown.values()],
            hovertext=[f"{rule.named(bar['label'])}: {bar['count']:,} examples" for bar in shown.values()],
            hovertemplate="%{hovertext}, %{y:.1%}<extra></extra>",
            marker_color=colour,
        )
    figure.add_scatter(
        name="By chance",
        x=list(range(len(bars))),
        y=[bar["chance"] / total for bar in bars],
        customdata=labels,
        mode="markers",
        marker={"symbol": "diamond", "size": 9, "color": NEUTRAL, "line": {"width": 1, "color": "white"}},
        unselected={"marker": {"opacity": 1}},
        hovertemplate="By chance: %{y:.1%}<extra></extra>",
    )
    figure.update_layout(barmode="overlay")
    figure.update_xaxes(title=rule.axis_title)
    figure.update_yaxes(title="Share of answers", **SHARE_AXIS)
    return finish_columns(figure, labels, height=280)
