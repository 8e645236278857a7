"""What a draft guideline overuses, what will be copied from it, and its counterbalanced versions."""

from collections.abc import Iterable, Sequence
from functools import partial

from zoe.audits.collection import ALONE
from zoe.audits.guideline import OVERUSED_WORDS, PROPOSALS, STEPS, VERSIONS
from zoe.audits.guideline.compute import counterbalanced
from zoe.audits.lexical.pilot import Pilot, pilot_table
from zoe.audits.view import AuditView
from zoe.audits.words import class_in_words
from zoe.core.errors import InputError
from zoe.core.finding import Figure, Finding, Row
from zoe.render.blocks import Block, Chart, Table, Tone
from zoe.render.charts.parts import add_bars, finish_rows
from zoe.render.charts.style import BIASED, NON_BIASED, SHARE_AXIS, Plot, blank_plot


class GuidelineView(AuditView):
    noun = "overuse"

    def evidence(self, finding: Finding) -> Iterable[Block]:
        if OVERUSED_WORDS.rows(finding):
            yield Chart("Overused words", partial(word_bars, finding))
        yield Table("", overused_words(finding))
        yield Table("", [{"Phrases that will be copied": row["phrase"]} for row in finding.tables["example_phrases"]])
        yield Table("", [{"List": row["list"], "Steps in a fixed order": row["step"]} for row in STEPS.rows(finding)])
        yield Table("", [{"Varied wording to consider": row["proposal"]} for row in PROPOSALS.rows(finding)])
        title = "Counterbalanced versions, which -o FILE writes out. With --goal, only those steps move."
        yield Table(title, version_orders([row["order"] for row in VERSIONS.rows(finding)]))
        pilot = pilot_of(finding)
        yield Table(pilot.assumptions(), pilot_table(pilot.rows()))

    def title(self, finding: Finding, subject: str) -> tuple[str, Tone]:
        title, tone = super().title(finding, subject)
        is_passed = ALONE.rows(finding) and finding.verdict not in (None, "worse") and not finding.withheld
        if is_passed and finding.alone.verdict in ("moderate", "strong"):
            return f"{title}, but a word is overused", "warning"
        return title, tone

    def advice(self, finding: Finding) -> str | None:
        return None  # there is no data yet to keep or repair

    def export(self, finding: Finding) -> tuple[str, Sequence[Row]]:
        if not finding.settings["goals"]:
            raise InputError(f"{finding.source.name} has no list of steps. Give the goals with --goal.")
        return "versions", version_steps(counterbalanced(finding.settings["goals"]))


def pilot_of(finding: Finding) -> Pilot:
    return Pilot(exchanges=finding.settings["exchanges"], words=finding.settings["words_searched"])


def overused_words(finding: Finding) -> list[Row]:
    return [
        {
            "Word": row["word"],
            "Part of speech": class_in_words(row),
            "Sentences": Figure.of(row).percent(),
            "Against everyday English": f"{row['times_everyday']:,.0f}×",
            "Vary it with": "; ".join(row["alternatives"]) or ("" if row["topic"] else "your own paraphrases"),
        }
        for row in OVERUSED_WORDS.rows(finding)
    ]


def version_steps(versions: Sequence[Sequence[str]]) -> list[Row]:
    """Counterbalanced versions, as they are exported."""
    return [
        {"version": number, **{f"step {place}": goal for place, goal in enumerate(order, start=1)}}
        for number, order in enumerate(versions, start=1)
    ]


def version_orders(versions: Sequence[Sequence[str]]) -> list[Row]:
    """The same to read. Long goals are given by their numbers in the first version."""
    is_short = bool(versions) and max(map(len, versions[0])) <= 20
    return [
        {
            "Version": number,
            "Order": " → ".join(goal if is_short else str(versions[0].index(goal) + 1) for goal in order),
        }
        for number, order in enumerate(versions, start=1)
    ]


def word_bars(finding: Finding) -> Plot:
    every, figure = OVERUSED_WORDS.named(finding), blank_plot()
    for is_topic, name, colour in ((False, "Wording", BIASED), (True, "Topic words", NON_BIASED)):
        if rows := {key: row for key, row in every.items() if row["topic"] == is_topic}:
            hovers = [
                f"{row['word']}: {Figure.of(row).percent()}, against {row['expected']:.1%} in everyday English"
                for row in rows.values()
            ]
            add_bars(
                figure, list(map(list(every).index, rows)), rows, hovers, colour, horizontal=True, name=name, width=0.7
            )
    figure.update_layout(barmode="overlay")
    figure.update_xaxes(title="Share of sentences", **SHARE_AXIS)
    return finish_rows(figure, [row["word"] for row in every.values()])
