"""A position audit's tables, charts and examples, and what to do about it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from zoe.audits.position import PEAKS, HistogramRow, PeakRow
from zoe.audits.view import AuditView, NextStep, Share, by_chance, needs_repair
from zoe.core.finding import Figure, Finding, Row, TableOf
from zoe.core.prompted import ChoiceQuestion
from zoe.corpora.corpus import Corpus
from zoe.corpora.reordering.stored import why_not_writable
from zoe.corpora.views.examples import as_grounded
from zoe.render.blocks import Block, Chart, Table
from zoe.render.cards import example_card
from zoe.render.charts.parts import finish_columns
from zoe.render.charts.style import BIASED, NEUTRAL, NON_BIASED, SHARE_AXIS, Plot, blank_plot
from zoe.stats.verdicts import audit_verdict
from zoe.tasks import tasks_for
from zoe.tasks.places import Scale, place_named
from zoe.tasks.position import PositionRule, position_rule, rule_of

_FAR = 7
_PEAKS_SHOWN = 3
# Each figure of the paper's place, with what it is a share of, and the figure of its chance.
_PAPERS_SHARES = {
    "biased_share": ("All examples", "chance_share"),
    "first_turn_biased_share": ("First turns", "first_turn_chance_share"),
    "later_turn_biased_share": ("Later turns", "later_turn_chance_share"),
    "shuffled_order_share": ("Later turns, in shuffled order", "later_turn_chance_share"),
}


class PositionView(AuditView):
    def evidence(self, finding: Finding) -> Iterable[Block]:
        for table, title in histograms_of(finding).items():
            yield Chart(title, partial(position_histogram, finding, table))
        yield Table("", share_table(finding))
        yield Table("", _bars_in_text(finding))

    def cards(self, finding: Finding, corpus: Corpus, affected: Sequence[str]) -> Iterable[str]:
        return position_cards(corpus, rule_of(finding), affected)

    def glance(self, finding: Finding) -> Sequence[Share]:
        figures, settings = finding.figures, finding.settings
        if "first_turn_peak_share" in figures:
            opening = Share(f"open {_opening_place(finding)}", figures["first_turn_peak_share"])
            return opening, by_chance(figures["first_turn_peak_chance"].value)
        if peak := judged_peak(finding):
            return Share(peak["label"], Figure.of(peak)), by_chance(peak["chance"])
        where = position_rule("lead", settings["unit"]).biased_in_words
        if settings["position"] == "relative":
            where = "at or just after the previous answer"
        return Share(where, figures["biased_share"]), by_chance(figures["chance_share"].value)

    def remedy(self, finding: Finding) -> str:
        where = rule_of(finding).biased_in_words
        if finding.settings.get("first_turn_place"):
            where = f"{_opening_place(finding)} when a dialogue opens"
        return (
            "Balance the evidence with `zoe repair`, or train with a remedy, "
            f"so that a model doesn't learn to look {where}."
        )

    def why_unrepaired(self, after: Finding) -> str:
        return (
            "The copy's evidence is read anew, and some of it is found elsewhere than before, as where a moved "
            "sentence runs into the next one. Try another seed, or give the evidence in a column."
        )

    def before_and_after(self, before: Finding, after: Finding) -> tuple[Plot, Plot] | None:
        if not (before.figures and after.figures):
            return None
        plots = position_histogram(before, "histogram"), position_histogram(after, "histogram")
        tallest = max(share for plot in plots for trace in plot.data for share in trace.y)
        for plot in plots:
            plot.update_yaxes(range=[0, 1.05 * tallest])
        return plots

    def next_steps(self, finding: Finding, corpus: Corpus) -> Iterable[NextStep]:
        if needs_repair(finding) and why_not_writable(corpus) is None:
            yield NextStep("Repair it", "choices" if corpus.holds(ChoiceQuestion) else finding.kind, {"repair": True})
        if finding.figures and tasks_for(corpus.profile):
            yield NextStep("See if a model learns it", "train")


def _opening_place(finding: Finding) -> str:
    return place_named(finding.settings["first_turn_place"]).in_words(finding.settings["unit"])


def position_cards(corpus: Corpus, rule: PositionRule, ids: Sequence[str]) -> Iterator[str]:
    for example in as_grounded(corpus).look_up(ids):
        caption = f"{example.id} · {rule.caption(example)}"
        yield example_card(example, f"{caption} · inferred" if example.evidence_inferred else caption)


def _bars_in_text(finding: Finding) -> list[Row]:
    bars = bars_of(finding, "peak_histogram" if "peak_histogram" in finding.tables else "histogram")
    tallest = max(bar["count"] for bar in bars)
    return [
        {
            rule_of(finding).heading: bar["label"],
            "Count": f"{bar['count']:,}",
            "": "█" * round(40 * bar["count"] / tallest),
            "By chance": f"{bar['chance']:,.0f}",
        }
        for bar in bars
    ]


def share_table(finding: Finding) -> list[Row]:
    """The verdict's place, then the paper's, then the peak and others that stand out."""
    figures, settings, leading = finding.figures, finding.settings, judged_peak(finding)
    paper = position_rule(settings["position"], settings["unit"])
    examples = figures["biased_share"].n

    def of_peak(peak: PeakRow) -> Row:
        among = "All examples" if peak["n"] == examples else "Those that could be elsewhere"
        why = "It stands out" if peak["significant"] else "The peak, which may be luck"
        return _share_row(peak["label"], among, Figure.of(peak), peak["chance"], why)

    rows = []
    if "first_turn_peak_share" in figures:
        share, chance_there = figures["first_turn_peak_share"], figures["first_turn_peak_chance"].value
        rows.append(_share_row(_opening_place(finding), "First turns", share, chance_there))
    elif leading:
        rows.append(of_peak(leading))
    for name, (among, chance) in _PAPERS_SHARES.items():
        if name in figures:
            rows.append(_share_row(paper.biased_in_words, among, figures[name], figures[chance].value))
    top, *rest = PEAKS.rows(finding)[:_PEAKS_SHOWN]
    others = [peak for peak in (top, *(peak for peak in rest if peak["significant"])) if peak is not leading]
    rows += [of_peak(peak) for peak in others if (peak["place"], peak["n"]) != (paper.biased_place.name, examples)]
    rows[0]["Why it is listed"] = "The verdict is on it"
    return rows


def _share_row(where: str, among: str, share: Figure, chance: float | None, why: str = "It is always checked") -> Row:
    return {
        "Where the evidence is": where.capitalize(),
        "Among": f"{among} ({share.n:,})",
        "Share": share.percent(),
        "By chance": Figure(chance).percent(),
        "Why it is listed": why,
    }


def judged_peak(finding: Finding) -> PeakRow | None:
    """The peak that the verdict is on, unless it is on the paper's place."""
    peaks = PEAKS.rows(finding)
    peak = next((row for row in peaks if row["place"] == finding.settings.get("biased_place")), None)
    if peak is None and finding.verdict not in (None, audit_verdict(finding.figures["excess_share"])):
        return next((row for row in peaks if row["significant"]), None)
    return peak


def histograms_of(finding: Finding) -> dict[str, str]:
    """The tables to chart, with their titles. The first shows the place that the verdict is about."""
    tables = finding.tables
    if "peak_histogram" in tables:
        return {"peak_histogram": "All examples"}
    apart = {"first_turns": "First turns", "later_turns": "Later turns"}
    return {name: title for name, title in apart.items() if tables.get(name)} or {"histogram": "All examples"}


def rule_of_histogram(finding: Finding, table: str) -> PositionRule:
    """How a histogram counts positions. First turns have no previous answer, and count from the start."""
    if table == "peak_histogram":
        return rule_of(finding)
    return position_rule("lead" if table == "first_turns" else finding.settings["position"], finding.settings["unit"])


def bars_of(finding: Finding, table: str) -> list[HistogramRow]:
    """A histogram, with each long tail in one bar. A biased position is never in a tail."""
    histogram, scale = TableOf[HistogramRow](table).rows(finding), rule_of_histogram(finding, table).scale
    biased = [row["position"] for row in histogram if row["is_biased"]]
    is_one_sided = histogram[0]["position"] == 0 or histogram[-1]["position"] == 0
    far = 2 * _FAR if is_one_sided else _FAR
    low, high = min([-far, *(at - 2 for at in biased)]), max([far, *(at + 2 for at in biased)])
    low = max(low, min(biased, default=0) - 2 * _FAR)
    bars: dict[int, list[HistogramRow]] = defaultdict(list)
    for row in histogram:
        bars[max(low, min(row["position"], high))].append(row)
    return [_bar(position, rows, scale) for position, rows in bars.items()]


def _bar(position: int, rows: Sequence[HistogramRow], scale: Scale) -> HistogramRow:
    is_tail = any(row["position"] != position for row in rows)
    is_low = rows[0]["position"] < position
    return {
        "position": position,
        "label": scale.name_and_beyond(position, is_low=is_low) if is_tail else scale.name(position),
        "count": sum(row["count"] for row in rows),
        "chance": sum(row["chance"] for row in rows),
        "examples": list(dict.fromkeys(example for row in rows for example in row["examples"])),
        "is_biased": rows[0]["is_biased"],
    }


def position_histogram(finding: Finding, table: str) -> Plot:
    """One of the audit's histograms. Each point's `customdata` is its bar's label."""
    bars, rule = bars_of(finding, table), rule_of_histogram(finding, table)
    total = len({example for bar in bars for example in bar["examples"]})  # one may have several gold units
    labels = [bar["label"] for bar in bars]
    figure = blank_plot()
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
