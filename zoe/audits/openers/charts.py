"""Openers beside their seeds, the batches' own openers, patterns and stock phrases, each as bars of shares."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from zoe.audits.openers import OPENERS, PATTERNS, SEEDED_OPENERS, STOCK_PHRASES
from zoe.audits.view import needs_repair
from zoe.core.finding import Figure, Finding, columns_of
from zoe.render.charts.parts import add_bars
from zoe.render.charts.style import BIASED, NEUTRAL, SHARE_AXIS, Plot, blank_plot, finish
from zoe.render.charts.text import height_of, width_of, wrapped

MOST_BARS = 10
_MOST_PHRASES = 6
_MOST_OF_SEEDS = 3  # of their commonest openers, where the data has them seldom
_PLAIN = "#3C8DC5"

Rows = Mapping[str, Mapping[str, Any]]  # by the names that their bars carry


class SecondBar(NamedTuple):
    """A second bar for each row."""

    column: str
    name: str
    first_name: str  # of the row's own bar


def shown_openers(finding: Finding) -> Rows:
    rows = OPENERS.named(finding)
    by_seeds = sorted(rows, key=lambda name: -rows[name]["seed_count"])[:_MOST_OF_SEEDS]
    wanted = {*list(rows)[:MOST_BARS], *(name for name in by_seeds if rows[name]["seed_count"] > 1)}
    return {name: row for name, row in rows.items() if name in wanted}


def openers(finding: Finding) -> Plot:
    has_seeds = finding.figures["seed_opener_share"].value is not None
    beside = SecondBar("seed_share", "In the seeds", "In the data") if has_seeds else None
    return _bars(shown_openers(finding), "opener", _PLAIN, "Share of the prompts", beside)


def seeded_openers(finding: Finding) -> Plot:
    beside = SecondBar("otherwise", "In the other batches", "Where the seeds open so")
    colour = BIASED if needs_repair(finding) else _PLAIN
    return _bars(_first(SEEDED_OPENERS.named(finding), MOST_BARS), "opener", colour, "Share of the prompts", beside)


def openers_beside(finding: Finding, scale_of: Sequence[Finding]) -> Plot:
    """The same openers as the first of `scale_of`, on an axis with room for all of those findings."""
    leading = [row["opener"] for row in OPENERS.rows(scale_of[0])[:MOST_BARS] if row["count"]]
    by_opener = {row["opener"]: row for row in OPENERS.rows(finding)}
    rows = {opener: by_opener[opener] for opener in leading if opener in by_opener}
    ends = [row["high"] or row["value"] for other in scale_of for row in OPENERS.rows(other)[:MOST_BARS]]
    return _bars(rows, "opener", _PLAIN, "Share of the prompts").update_xaxes(range=[0, 1.05 * max(ends)])


def patterns(finding: Finding) -> Plot:
    return _bars(_first(PATTERNS.named(finding), MOST_BARS), "pattern", _PLAIN, "Share of the prompts")


def phrases(finding: Finding) -> Plot:
    return _bars(
        _first(STOCK_PHRASES.named(finding), _MOST_PHRASES), "phrase", _PLAIN, "Share of the responses", lines=3
    )


def _first(rows: Rows, count: int) -> Rows:
    return dict(list(rows.items())[:count])


def _bars(rows: Rows, column: str, colour: str, title: str, beside: SecondBar | None = None, lines: int = 1) -> Plot:
    figure, places = blank_plot(), list(range(len(rows)))
    hovers = [f"{row[column]}: {Figure.of(row).percent()}" for row in rows.values()]
    if beside:
        seconds = {name: columns_of(Figure(row[beside.column])) for name, row in rows.items()}
        said = [f"{row[column]}, {beside.name.lower()}: {row[beside.column]:.1%}" for row in rows.values()]
        look: dict[str, Any] = {"horizontal": True, "width": 0.38}
        add_bars(figure, [place - 0.2 for place in places], rows, hovers, colour, name=beside.first_name, **look)
        add_bars(figure, [place + 0.2 for place in places], seconds, said, NEUTRAL, name=beside.name, **look)
    else:
        add_bars(figure, places, rows, hovers, colour, horizontal=True, width=0.62)
    ticks = [wrapped(row[column], 26, lines) for row in rows.values()]
    figure.update_layout(barmode="overlay")
    figure.update_xaxes(**SHARE_AXIS, title=title, showgrid=True)
    figure.update_yaxes(tickvals=places, ticktext=ticks, range=[len(ticks) - 0.5, -0.5], showgrid=False, zeroline=False)
    figure.update_yaxes(ticklabelstandoff=6)
    line_height = max(30 if beside else 26, height_of(ticks) + 12) if ticks else 0
    return finish(figure, height=100 + line_height * len(ticks), min_width=width_of(ticks) + 160)
