"""Each position's share of the right answers, and how often each shortcut or word is right, beside chance."""

from collections.abc import Mapping, Sequence
from typing import Any

from zoe.audits.choices import CUES, SHORTCUTS, OptionPlaceRow, ShortcutRow
from zoe.audits.choices.verdict import word_in_a_sentence
from zoe.audits.results import BIASED as BIASED_VERDICTS
from zoe.core.finding import Figure, Finding, TableOf
from zoe.render.charts.parts import add_bars, finish_columns
from zoe.render.charts.style import BIASED, NEUTRAL, NON_BIASED, SHARE_AXIS, Plot, blank_plot, finish
from zoe.render.charts.text import as_hover, width_of, wrapped

_SERIES = (("Stands out", BIASED, True), ("Others", NON_BIASED, False))


def positions_chart(finding: Finding, table: TableOf[OptionPlaceRow]) -> Plot:
    rows, figure = table.named(finding), blank_plot()
    total = sum(row["count"] for row in rows.values())
    has_bias = any(row["is_biased"] for row in rows.values())
    for series, colour, is_biased in _SERIES:
        if shown := {name: row for name, row in rows.items() if row["is_biased"] == is_biased}:
            figure.add_bar(
                name=series if has_bias else "Right answers",
                x=[row["position"] for row in shown.values()],
                y=[row["count"] / total for row in shown.values()],
                width=0.6,
                customdata=list(shown),
                hovertext=[as_hover(f"{row['label']}: {row['count']:,} of {total:,}") for row in shown.values()],
                hovertemplate="%{hovertext}, %{y:.1%}<extra></extra>",
                marker_color=colour,
            )
    _add_chance(figure, list(rows), x=list(range(len(rows))), y=[row["chance"] / total for row in rows.values()])
    figure.update_xaxes(title="The right option's position")
    figure.update_yaxes(title="Share of questions", **SHARE_AXIS)
    return finish_columns(figure, [row["label"] for row in rows.values()], height=260)


def shortcuts_chart(finding: Finding) -> Plot:
    rows = SHORTCUTS.named(finding)
    biased = {name for name, row in rows.items() if row["verdict"] in BIASED_VERDICTS}
    return _against_chance(rows, list(map(shortcut_name, rows.values())), biased, "How often it is the right one")


def cues_chart(finding: Finding) -> Plot:
    rows = CUES.named(finding)
    words = [word_in_a_sentence(row["word"]) for row in rows.values()]
    telling = {name for name, row in rows.items() if row["value"] > row["chance"]}
    return _against_chance(rows, words, telling, "How often an option with it is right")


def shortcut_name(row: ShortcutRow) -> str:
    name = f"{row['label']} {row['among']}".strip()
    return name[0].upper() + name[1:]


def _against_chance(rows: Mapping[str, Any], names: Sequence[str], marked: set[str], title: str) -> Plot:
    figure, places = blank_plot(), {name: place for place, name in enumerate(rows)}
    for _, colour, is_marked in _SERIES:
        if shown := {name: row for name, row in rows.items() if (name in marked) == is_marked}:
            hovers = [
                f"{names[places[name]]}: {Figure.of(row).percent()} of {row['n']:,}" for name, row in shown.items()
            ]
            add_bars(figure, [places[name] for name in shown], shown, hovers, colour, horizontal=True, width=0.6)
    _add_chance(figure, list(rows), x=[row["chance"] for row in rows.values()], y=list(places.values()), along="x")
    ticks = [wrapped(name, 24, 3) for name in names]
    figure.update_xaxes(title=title, **SHARE_AXIS)
    figure.update_yaxes(
        tickvals=list(places.values()), ticktext=ticks, range=[len(rows) - 0.5, -0.5], showgrid=False, zeroline=False
    )
    row_height = 18 + 14 * max(tick.count("<br>") + 1 for tick in ticks)
    return finish(figure, height=95 + row_height * len(rows), min_width=width_of(ticks) + 150)


def _add_chance(
    figure: Plot, names: Sequence[str], *, x: Sequence[float], y: Sequence[float], along: str = "y"
) -> None:
    figure.add_scatter(
        name="By chance",
        x=x,
        y=y,
        customdata=names,
        mode="markers",
        marker={"symbol": "diamond", "size": 10, "color": NEUTRAL, "line": {"width": 1, "color": "white"}},
        unselected={"marker": {"opacity": 1}},
        hovertemplate=f"By chance: %{{{along}:.1%}}<extra></extra>",
    )
    figure.update_layout(barmode="overlay", showlegend=True)
