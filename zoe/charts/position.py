"""Where a corpus's evidence sits, against chance."""

import plotly.graph_objects as go

from zoe.audits.position_tables import pooled_histogram
from zoe.charts.style import BIASED, NEUTRAL, NON_BIASED, finish
from zoe.finding import Finding
from zoe.tasks.position import position_rule, rule_of


def position_histogram(finding: Finding, table: str) -> go.Figure:
    """One of the audit's histograms. Each point's `customdata` is its bar's label."""
    bars = pooled_histogram(finding.tables[table])
    total = len({example for bar in bars for example in bar["examples"]})  # one may have several gold units
    labels = [bar["label"] for bar in bars]
    figure = go.Figure()
    for name, colour, is_biased in (("Biased", BIASED, True), ("Non-biased", NON_BIASED, False)):
        shown = [bar for bar in bars if bar["is_biased"] == is_biased]
        figure.add_bar(
            name=name,
            x=[bar["label"] for bar in shown],
            y=[bar["count"] / total for bar in shown],
            customdata=[bar["label"] for bar in shown],
            hovertext=[f"{bar['count']:,} examples" for bar in shown],
            hovertemplate="Position %{x}: %{y:.1%}, %{hovertext}<extra></extra>",
            marker_color=colour,
        )
    figure.add_scatter(
        name="By chance",
        x=labels,
        y=[bar["chance"] / total for bar in bars],
        customdata=labels,
        mode="markers",
        marker={"symbol": "diamond", "size": 9, "color": NEUTRAL, "line": {"width": 1, "color": "white"}},
        unselected={"marker": {"opacity": 1}},
        hovertemplate="By chance: %{y:.1%}<extra></extra>",
    )
    paper = position_rule("lead" if table == "first_turns" else finding.settings["position"], finding.settings["unit"])
    title = (rule_of(finding) if table == "peak_histogram" else paper).axis_title
    figure.update_layout(barmode="overlay")
    figure.update_xaxes(title=title, type="category", categoryorder="array", categoryarray=labels, tickangle=0)
    figure.update_yaxes(title="Share of answers", tickformat=".0%", rangemode="tozero")
    return finish(figure, height=300)
