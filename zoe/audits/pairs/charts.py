"""The win rate by difference in length and by order, and the cues. A bar's `customdata` names its table's row."""

from collections.abc import Mapping, Sequence

from zoe.audits.pairs import BY_LENGTH, BY_ORDER, LEANS, BarRow, CueRow, leading_cues
from zoe.audits.pairs.formats import cue_in_words
from zoe.audits.pairs.leans import FIRST, HALF, LENGTH_AUC
from zoe.audits.results import BIASED as BIASED_VERDICTS
from zoe.core.finding import Figure, Finding, columns_of
from zoe.core.wording import percent
from zoe.render.charts.parts import add_bars, finish_columns, finish_rows
from zoe.render.charts.style import BIASED, NEUTRAL, NON_BIASED, PERCENT, Plot, blank_plot

CUES_DRAWN = 10
_WHOLE_AXIS = {"range": [0, 1.02], "tickformat": PERCENT, "dtick": 0.25}
_EVEN = {"color": NEUTRAL, "width": 1.5, "dash": "dash"}


def is_rated(finding: Finding) -> bool:
    return LENGTH_AUC.name in finding.figures


def leans_by_length(finding: Finding) -> bool:
    return any(row["verdict"] in BIASED_VERDICTS and row["trait"] != FIRST.name for row in LEANS.rows(finding))


def leans_by_order(finding: Finding) -> bool:
    return any(row["verdict"] in BIASED_VERDICTS and row["trait"] == FIRST.name for row in LEANS.rows(finding))


def length_label(finding: Finding, row: BarRow) -> str:
    if is_rated(finding):
        return f"Responses of {row['label']} characters: {percent(row['value'])} of {row['n']:,} are good"
    return f"One is longer by {row['label']}: it wins {percent(row['value'])} of {row['n']:,} pairs"


def order_label(row: BarRow) -> str:
    return f"The {row['label']} response wins: {percent(row['value'])} of {row['n']:,} pairs"


def cue_label(finding: Finding, row: CueRow) -> str:
    outcome = "are good" if is_rated(finding) else "win"
    return f"With {cue_in_words(row['cue'], row['kind'])}: {percent(row['value'])} of {row['n']:,} {outcome}"


def length_chart(finding: Finding) -> Plot:
    rows, figure = BY_LENGTH.named(finding), blank_plot()
    even = (finding.figures["good_share"].value or 0) if is_rated(finding) else HALF
    labels = {name: length_label(finding, row) for name, row in rows.items()}
    marked = [leans_by_length(finding) and not (row["low"] or 0) <= even <= (row["high"] or 1) for row in rows.values()]
    _add_shares(figure, rows, labels, marked)
    figure.add_hline(y=even, line=_EVEN)
    if is_rated(finding):
        titles = "The response's length, in characters", "Marked good"
    else:
        titles = "How much longer it is", "The longer one wins"
    figure.update_xaxes(title=titles[0])
    figure.update_yaxes(title=titles[1], **_WHOLE_AXIS)
    return finish_columns(figure, [row["label"] for row in rows.values()], height=290)


def order_chart(finding: Finding) -> Plot:
    rows, figure = BY_ORDER.named(finding), blank_plot()
    labels = {name: order_label(row) for name, row in rows.items()}
    marked = [leans_by_order(finding) and (row["low"] or 0) > HALF for row in rows.values()]
    _add_shares(figure, rows, labels, marked, horizontal=True)
    figure.add_vline(x=HALF, line=_EVEN)
    figure.update_xaxes(title="Share of wins", **_WHOLE_AXIS)
    return finish_rows(figure, [row["label"].capitalize() for row in rows.values()])


def cue_chart(finding: Finding) -> Plot:
    rows, figure = dict(list(leading_cues(finding).items())[:CUES_DRAWN]), blank_plot()
    places = list(range(len(rows)))
    hovers = [cue_label(finding, row) for row in rows.values()]
    add_bars(figure, places, rows, hovers, NON_BIASED, horizontal=True, width=0.7)
    figure.add_scatter(
        name="By length alone" if not BY_ORDER.rows(finding) else "By length and order alone",
        x=[row["expected"] for row in rows.values()],
        y=places,
        customdata=list(rows),
        mode="markers",
        marker={"symbol": "diamond", "size": 9, "color": NEUTRAL, "line": {"width": 1, "color": "white"}},
        unselected={"marker": {"opacity": 1}},
        hovertemplate="Expected: %{x:.1%}<extra></extra>",
    )
    figure.update_layout(showlegend=True)
    figure.update_xaxes(title="Marked good" if is_rated(finding) else "The response with it wins", **_WHOLE_AXIS)
    return finish_rows(figure, [_short_name(row) for row in rows.values()])


def shares_chart(finding: Finding) -> Plot:
    """The longer response's share and the first one's, side by side."""
    names = {"longer_share": "The longer", "first_share": "The first"}
    verdicts = {row["trait"]: row["verdict"] for row in LEANS.rows(finding) if not row["among"]}
    figure = blank_plot()
    for place, name in enumerate(names):
        share = finding.figures[name]
        if share.value is not None:
            colour = BIASED if verdicts[name] in BIASED_VERDICTS else NON_BIASED
            add_bars(figure, [place], {name: columns_of(share)}, [share.percent()], colour, width=0.6)
    figure.add_hline(y=HALF, line=_EVEN)
    figure.update_layout(barmode="overlay")
    figure.update_yaxes(title="Share of wins", **_WHOLE_AXIS)
    return finish_columns(figure, list(names.values()), height=260)


def _short_name(row: CueRow) -> str:
    if row["kind"] == "format":
        return row["cue"].strip("<>")
    return f"'{row['cue']}' first" if row["kind"] == "opener" else f"'{row['cue']}'"


def _add_shares(
    figure: Plot,
    rows: Mapping[str, BarRow],
    labels: Mapping[str, str],
    marked: Sequence[bool],
    *,
    horizontal: bool = False,
) -> None:
    """The marked bars have the colour of a bias."""
    hovers = [f"{labels[name]}, or {Figure.of(row).percent()}" for name, row in rows.items()]
    add_bars(figure, range(len(rows)), rows, hovers, NON_BIASED, horizontal=horizontal, width=0.7)
    colours = [BIASED if is_marked else NON_BIASED for is_marked in marked]
    figure.update_traces(marker_color=colours, selector={"type": "bar"})
