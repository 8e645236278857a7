"""Charts of runs: scores by position, where answers come from, and the loss."""

from collections.abc import Mapping, Sequence

import plotly.graph_objects as go
from plotly.subplots import make_subplots

from zoe.charts.parts import add_bars, intervals, named_rows, wrapped
from zoe.charts.style import BIASED, NEUTRAL, NON_BIASED, TRUE, as_text, finish
from zoe.finding import Figure, Finding, Row
from zoe.methods import method_entry
from zoe.tasks.position import rule_of

_PANELS_IN_A_ROW = 3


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


def differences_by_position(comparison: Finding) -> go.Figure:
    figure, rule, rows = go.Figure(), rule_of(comparison), named_rows(comparison, "by_pooled_position")
    for name, colour, is_biased in (("Biased", BIASED, True), ("Non-biased", NON_BIASED, False)):
        own = {key: row for key, row in rows.items() if (row["position"] in rule.biased) == is_biased}
        hovers = [f"{row['label']}: {Figure.of(row).difference()}, n = {row['n']:,}" for row in own.values()]
        add_bars(figure, [row["position"] for row in own.values()], own, hovers, colour, name=name, width=0.7)
    ticks = {row["position"]: as_text(row["label"]) for row in rows.values()}
    figure.update_xaxes(title=rule.axis_title, tickvals=list(ticks), ticktext=list(ticks.values()))
    figure.update_yaxes(title=as_text("{run_label} − {baseline_label}".format(**comparison.settings)))
    return finish(figure, height=320).update_layout(barmode="overlay")


def answer_positions(runs: Mapping[str, Finding], colours: Mapping[str, str] | None = None) -> go.Figure:
    """Where each run's answers come from, beside where the true ones are."""
    first = next(iter(runs.values()))
    rule = rule_of(first)
    series = [("True answers", TRUE, first, "true")]
    series += [
        (name, colours[name] if colours else _colour(finding), finding, "answers") for name, finding in runs.items()
    ]
    figure = go.Figure()
    for name, colour, finding, column in series:
        rows = finding.tables["answer_positions"]
        total = sum(row[column] for row in rows) or 1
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


def response_positions(rows: Sequence[Row], axis_title: str) -> go.Figure:
    """Where ZOE's kept and dropped responses come from, beside the targets."""
    figure = go.Figure()
    for column, colour in (("targets", TRUE), ("kept", method_entry("zoe").colour), ("dropped", NEUTRAL)):
        figure.add_bar(
            name=column.capitalize(),
            x=[as_text(row["label"]) for row in rows],
            y=[row[column] for row in rows],
            marker_color=colour,
        )
    figure.update_xaxes(title=axis_title, type="category")
    figure.update_yaxes(title="Count")
    return finish(figure, height=300)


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
    return method_entry(finding.settings["method"]).colour
