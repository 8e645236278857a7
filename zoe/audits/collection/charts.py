"""Groups worst first, their trend over time, and an earlier corpus beside a later one. All are drawn in points."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from math import ceil
from typing import Any

from zoe.audits.collection import BY, OTHER_CHANGES, SIDES, TOO_LITTLE, GroupRow, further_figure, ranked_figure
from zoe.audits.collection.wording import figure_in_words
from zoe.core.finding import Figure, FigureRow, Finding, columns_of
from zoe.render.charts.parts import add_bars, error_bars, legend_name
from zoe.render.charts.style import BIASED, NEUTRAL, NON_BIASED, Y_AXIS, Plot, blank_plot, finish, name_columns
from zoe.render.charts.text import LINE_HEIGHT, as_hover, width_of, wrapped

Groups = Mapping[str, GroupRow]  # by the names that their points carry

_MOST_RANKED = 15  # that get a line each
_MOST_SMALL = 5
_MOST_TICKS = 8
_MOST_LABELLED_CHANGES = 3
_MOST_LARGE_DOTS = 40
_MOST_OTHER_CHANGES = 5
_PLAIN = "#3C8DC5"
_SHADE = {"fillcolor": NEUTRAL, "opacity": 0.12, "line_width": 0, "layer": "below"}
_WORSE, _OTHERS, _SMALL = "Worse than the rest", "Not clearly worse", "Too little data"
_MARKERS = {
    _WORSE: {"color": BIASED, "symbol": "diamond"},
    _OTHERS: {"color": _PLAIN, "symbol": "circle"},
    _SMALL: {"color": NEUTRAL, "symbol": "circle-open"},
}


def has_ranking(finding: Finding) -> bool:
    return any(row["verdict"] != TOO_LITTLE for row in BY.rows(finding))


def has_trend(finding: Finding) -> bool:
    return sum(ranked_figure(finding, row).value is not None for row in _in_time(finding).values()) > 1


def has_sides(finding: Finding) -> bool:
    return bool(SIDES.rows(finding)) and all(side["value"] is not None for side in SIDES.rows(finding))


def figures_beside(finding: Finding) -> list[str]:
    """The further figures of its groups, but for the one that they are compared by."""
    names = dict.fromkeys(key.removesuffix("_low") for row in BY.rows(finding) for key in row if key.endswith("_low"))
    return [name for name in names if name not in ("over_rest", finding.settings["compared_by"])]


def ranking(finding: Finding, scale_of: Sequence[Finding] = ()) -> Plot:
    """Groups that are too many for a line each share one. Small ones stand apart, in the order of their names.

    Its axis also has room for the groups of the findings in `scale_of`.
    """
    rows = BY.named(finding)
    judged = {name: row for name, row in rows.items() if row["verdict"] != TOO_LITTLE}
    small = {name: rows[name] for name in sorted(rows.keys() - judged.keys(), key=lambda name: rows[name]["group"])}
    ranked = list(judged) if len(judged) <= _MOST_RANKED + 1 else list(judged)[:_MOST_RANKED]
    lines: list[tuple[str, Groups]] = [(rows[name]["group"], {name: rows[name]}) for name in ranked]
    if others := {name: row for name, row in judged.items() if name not in ranked}:
        lines.append((f"{len(others):,} others", others))
    last_judged = len(lines) - 1
    if len(small) > _MOST_SMALL:
        lines.append((f"{len(small):,} small ones", small))
    else:
        lines += [(row["group"], {name: row}) for name, row in small.items()]

    # Beside judged groups, the wide intervals of small ones would take up the axis.
    with_interval = ranked if judged or len(small) > _MOST_SMALL else list(small)
    figure = blank_plot()
    places = {name: place for place, (_, groups) in enumerate(lines) for name in groups}
    _add_dots(figure, finding, rows, places, with_interval=with_interval, is_across=True)
    if small:
        figure.add_shape(type="rect", xref="paper", x0=0, x1=1, y0=last_judged + 0.5, y1=len(lines) - 0.5, **_SHADE)
    reach = [end for other in scale_of for end in _ends_of_groups(other)]
    return _finish_lines(figure, finding, [wrapped(name, 22, 1) for name, _ in lines], line_height=24, reach=reach)


def trend(finding: Finding, shaded: str | None = None) -> Plot:
    """`shaded` is a group to point out."""
    rows, figure = _in_time(finding), blank_plot()
    places = {name: place for place, name in enumerate(rows)}
    judged = {name: row for name, row in rows.items() if row["verdict"] != TOO_LITTLE}
    line: dict[str, Any] = {"x": [places[name] for name in judged], "mode": "lines", "hoverinfo": "skip"}
    values = [_in_points(ranked_figure(finding, row))["value"] for row in judged.values()]
    figure.add_scatter(**line, y=values, line={"color": _PLAIN, "width": 1.5}, showlegend=False)
    for beside in figures_beside(finding)[:1]:
        values = [_in_points(further_figure(row, beside))["value"] for row in judged.values()]
        name = f"{beside.replace('_', ' ').capitalize()}, in %"
        figure.add_scatter(**line, y=values, line={"color": NEUTRAL, "width": 1.5, "dash": "dot"}, name=name)
    _add_dots(figure, finding, rows, places, with_interval=list(judged or rows), is_across=False)

    names = [row["group"] for row in rows.values()]
    if shaded in names:
        place = names.index(shaded)
        figure.add_shape(type="rect", yref="paper", y0=0, y1=1, x0=place - 0.5, x1=place + 0.5, **_SHADE)
    label_room = _mark_guidelines(figure, list(rows.values()))
    step = ceil(len(names) / _MOST_TICKS)
    labelled = list(range((len(names) - 1) % step, len(names), step))  # the latest always has its name
    ticks = [wrapped(names[place], 12, 2) for place in labelled]
    needed = name_columns(figure, ticks)
    margin = max(0.5, len(names) / 40)
    figure.update_xaxes(tickvals=labelled, range=[-margin, len(names) - 1 + margin])
    height = 270 + label_room + max(0, width_of(ticks) - 40)
    figure.update_yaxes(**_points_axis(finding), domain=[0, 1 - label_room / (height - 90)])
    return finish(figure, height=height, min_width=Y_AXIS + max(needed, 270))


def earlier_and_later(finding: Finding) -> Plot:
    """The word, place or cue that is followed, and then any other that has changed."""
    earlier, later = SIDES.rows(finding)
    others = OTHER_CHANGES.rows(finding)[:_MOST_OTHER_CHANGES]
    subjects = [followed_subject(finding), *(row["subject"] for row in others)]
    before = [Figure.of(earlier), *(Figure(row["earlier"]) for row in others)]
    after = [Figure.of(later), *(Figure(row["later"]) for row in others)]
    colour = BIASED if finding.verdict == "worse" or finding.advice in ("repair", "collect") else NON_BIASED
    figure = blank_plot()
    for side, figures, shift, ink in ((earlier, before, -0.19, NEUTRAL), (later, after, 0.19, colour)):
        name = f"{side['side'].capitalize()}: {side['corpus']}"
        bars = {f"{side['side']}:{place}": _in_points(found) for place, found in enumerate(figures)}
        hovers = [f"{name}, {subject}: {found.points()}" for subject, found in zip(subjects, figures, strict=True)]
        places = [place + shift for place in range(len(bars))]
        add_bars(figure, places, bars, hovers, ink, horizontal=True, name=legend_name(name), width=0.36)
    figure.update_layout(barmode="overlay")
    return _finish_lines(figure, finding, [wrapped(subject, 16, 3) for subject in subjects], line_height=64)


def followed_subject(finding: Finding) -> str:
    subjects = dict.fromkeys(side["subject"] for side in SIDES.rows(finding) if side["subject"])
    return " to ".join(subjects) or "All records"


def _in_time(finding: Finding) -> Groups:
    placed = [(name, row) for name, row in BY.named(finding).items() if row["place"] is not None]
    return dict(sorted(placed, key=lambda named: named[1]["place"] or 0))


def _add_dots(
    figure: Plot,
    finding: Finding,
    rows: Groups,
    places: Mapping[str, int],
    *,
    with_interval: Sequence[str],
    is_across: bool,
) -> None:
    along, across = ("x", "y") if is_across else ("y", "x")
    figures = {name: ranked_figure(finding, row) for name, row in rows.items()}
    for standing, marker in _MARKERS.items():
        names = [name for name, row in rows.items() if _standing(row) == standing and figures[name].value is not None]
        if not names:
            continue
        drawn = [figures[name] if name in with_interval else Figure(figures[name].value) for name in names]
        estimates = list(map(_in_points, drawn))
        figure.add_scatter(
            **{along: [estimate["value"] for estimate in estimates], across: [places[name] for name in names]},
            **{f"error_{along}": error_bars(estimates) | {"color": marker["color"]}},
            name=standing,
            showlegend=standing != _OTHERS,
            customdata=names,
            hovertext=[as_hover(_hover(rows[name], figures[name])) for name in names],
            hoverinfo="text",
            mode="markers",
            marker={**marker, "size": 10 if len(names) <= _MOST_LARGE_DOTS else 6},
        )
    figure.update_layout(showlegend=True)  # else Plotly hides a legend of one entry


def _mark_guidelines(figure: Plot, rows: Sequence[GroupRow]) -> int:
    """It returns the pixels that their labels take above the plot."""
    changes = _guideline_changes(rows)
    for place, _ in changes:
        dashes = {"color": NEUTRAL, "width": 1.5, "dash": "dash"}
        figure.add_shape(type="line", yref="paper", y0=0, y1=1, x0=place, x1=place, line=dashes, layer="below")
    labelled = changes[-_MOST_LABELLED_CHANGES:]
    for number, (place, guideline) in enumerate(labelled):
        side = "left" if place < (len(rows) - 1) / 2 else "right"
        figure.add_annotation(
            text=f"New guideline<br>{wrapped(guideline, 20, 1)}",
            x=place,
            xanchor=side,
            align=side,
            yref="paper",
            y=1,
            yanchor="top",
            xshift=4 if side == "left" else -4,
            yshift=-2 * LINE_HEIGHT * number,
            showarrow=False,
            font_size=12,
        )
    return 2 * LINE_HEIGHT * len(labelled)


def _guideline_changes(rows: Sequence[GroupRow]) -> list[tuple[float, str]]:
    """A group that has both the old and the new one is a single change, not two."""
    known = [(place, row["guideline"].split(", ")) for place, row in enumerate(rows) if row["guideline"]]
    changes, just_added = [], list[str]()
    for (_, old), (place, new) in pairwise(known):
        added = [name for name in new if name not in old]
        if new not in (old, just_added):
            changes.append((place - 0.5, ", ".join(added or new)))
        just_added = added
    return changes


def _standing(row: GroupRow) -> str:
    if row["verdict"] == TOO_LITTLE:
        return _SMALL
    return _WORSE if row["is_worse"] else _OTHERS


def _hover(row: GroupRow, figure: Figure) -> str:
    parts = (f"{row['group']}: {figure.points()}", row["subject"], f"{row['records']:,} records")
    return ", ".join(filter(None, parts))


def _in_points(figure: Figure) -> FigureRow:
    value, low, high = (None if end is None else 100 * end for end in (figure.value, figure.low, figure.high))
    return columns_of(Figure(value, low, high, figure.n))


def _finish_lines(
    figure: Plot, finding: Finding, ticks: Sequence[str], *, line_height: int, reach: Sequence[float] = ()
) -> Plot:
    places = list(range(len(ticks)))
    figure.update_yaxes(tickvals=places, ticktext=ticks, range=[len(ticks) - 0.5, -0.5], showgrid=False, zeroline=False)
    figure.update_yaxes(ticklabelstandoff=6)
    figure.update_xaxes(**_points_axis(finding, reach), showgrid=True)
    return finish(figure, height=105 + line_height * len(ticks), min_width=width_of(ticks) + 190)


def _ends_of_groups(finding: Finding) -> list[float]:
    figures = (_in_points(ranked_figure(finding, row)) for row in BY.rows(finding) if row["verdict"] != TOO_LITTLE)
    return [1.1 * end for figure in figures for end in (figure["low"], figure["high"]) if end is not None]


def _points_axis(finding: Finding, reach: Sequence[float] = ()) -> dict[str, Any]:
    """It reaches from 0 to 10 at least, or next to nothing would fill the chart."""
    title = f"{figure_in_words(finding).capitalize()}, in points"
    included = [min([0, *reach]), max([10, *reach])]
    return {"title": title, "autorangeoptions": {"include": included}, "zeroline": True, "zerolinecolor": NEUTRAL}
