"""What shared code asks of an audit's finding, with an answer to each question that suits any audit."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from zoe.audits import AUDITS
from zoe.audits.collection import ALONE
from zoe.audits.collection.view import change_blocks, change_title, group_blocks
from zoe.audits.collection.wording import needing_repair
from zoe.audits.entry import AFFECTED
from zoe.audits.results import BIASED as BIASED_VERDICTS
from zoe.core.finding import Figure, Finding, Row, columns_of
from zoe.core.wording import percent
from zoe.corpora.corpus import Corpus
from zoe.render.blocks import Block, Examples, Point, Tone, figures_table
from zoe.render.cards import record_card
from zoe.render.charts.parts import intervals
from zoe.render.charts.style import BIASED, NEUTRAL, NON_BIASED, Plot, blank_plot, finish
from zoe.render.charts.text import as_text, shortened
from zoe.render.views import View, verdict_of, view_of

ROWS_SHOWN = 15
EXAMPLES_SHOWN = 3
LONGEST_WORD = 14  # of the corpus's, within a line of a glance
_LONGEST_LINE = 44  # what fits 300 pixels
# Any other outcome is grey: it is no all-clear.
_COLOURS = {"strong": BIASED, "moderate": BIASED, "negligible": NON_BIASED, "none": NON_BIASED}


class Share(NamedTuple):
    name: str
    figure: Figure


@dataclass(frozen=True)
class NextStep:
    """A button that leads to a page, with that page's parameters. The chosen corpus follows by itself."""

    label: str
    page: str
    parameters: dict[str, Any] = field(default_factory=dict)
    resets: str = ""  # what the page is to start afresh, which a link can't carry


class AuditView(View):
    def evidence(self, finding: Finding) -> Iterable[Block]:
        """Its charts and tables. A Finding without figures is not asked."""
        yield figures_table(finding.figures)

    def blocks(self, finding: Finding) -> Iterable[Block]:
        alone = finding.alone
        if ALONE.rows(finding):
            yield from change_blocks(finding)
            yield replace(verdict_of(alone, "By itself"), scope=[])
        if alone.figures.keys() - {"change"}:
            yield from self.evidence(alone)
        yield from group_blocks(finding)

    def title(self, finding: Finding, subject: str) -> tuple[str, Tone]:
        if ALONE.rows(finding):
            title, tone = change_title(finding)
            return f"{subject}: {title}", tone
        if finding.withheld and not needs_repair(finding) and self.part_verdicts(finding):
            return f"{subject}: a bias in a part of it", "warning"
        if finding.verdict in BIASED_VERDICTS and finding.advice == "keep":
            return f"{subject}: a {finding.verdict} effect, too rare to need a repair", "good"
        return super().title(finding, subject)

    def part_verdicts(self, finding: Finding) -> dict[str, str]:
        rows = needing_repair(finding) if finding.settings.get("by_is_asked") and not ALONE.rows(finding) else []
        return {f"{finding.settings['by']} '{row['group']}'": str(row["verdict"]) for row in rows}

    def examples(self, finding: Finding, behind: Corpus) -> Iterable[Block]:
        if affected := [record for row in AFFECTED.rows(finding) for record in row["examples"][:EXAMPLES_SHOWN]]:
            yield Examples(list(self.cards(finding, behind, affected[:EXAMPLES_SHOWN])))

    def cards(self, finding: Finding, corpus: Corpus, affected: Sequence[str]) -> Iterable[str]:
        """Some of the records that it rests on: by default, these first ones of its table `affected`."""
        return record_cards(corpus, affected)

    def points(self, finding: Finding, corpus: Corpus) -> Mapping[str, Point]:
        """The examples behind its charts, by each point's `customdata`."""
        return {}

    def glance(self, finding: Finding) -> Sequence[Share]:
        """For its card: the share that the verdict rests on, and what that is held against."""
        name = AUDITS[finding.kind].effect
        effect = finding.figures.get(name, Figure(None))
        return [Share(name.replace("_", " "), effect)] if 0 <= (effect.value or 0) <= 1 else []

    def advice(self, finding: Finding) -> str | None:
        """On a verdict that is not withheld. An audit that counts the `dialogues_needed` advises collecting them."""
        if "dialogues_needed" in finding.figures:
            return "collect"
        return "repair" if finding.verdict in BIASED_VERDICTS else "keep"

    def remedy(self, finding: Finding) -> str:
        """What to do, where the advice is not `keep`, or the finding only describes."""
        return f"Look into what the audit '{AUDITS[finding.kind].label}' found before you train on this data."

    def why_optional(self, finding: Finding) -> str | None:
        """Why it neither gives nor blocks an all-clear, as what follows "Not checked, since"."""
        return None

    def leads(self, finding: Finding) -> bool:
        """Whether it is listed first, whatever its verdict, since it looks at what the corpus is for."""
        return False

    def evidence_step(self, finding: Finding) -> NextStep:
        return NextStep("See the evidence", finding.kind)

    def next_steps(self, finding: Finding, corpus: Corpus) -> Iterable[NextStep]:
        return ()

    def steps_to_apply(self, corpus: Corpus) -> Iterable[NextStep]:
        """Where it doesn't apply, but the person could change that."""
        return ()

    def before_and_after(self, before: Finding, after: Finding) -> "tuple[Plot, Plot] | None":
        """A repair's two charts, on one scale."""
        return None

    def why_unrepaired(self, after: Finding) -> str:
        """Where a bias remains in a repaired copy, and the repair knows of no cause."""
        return self.remedy(after)

    def dismissable(self, finding: Finding) -> Iterable[str]:
        """The words that it rests on, which the person may set aside."""
        return ()

    def checks_rewording(self, corpus: Corpus) -> bool:
        """Whether it finds, in this corpus, the words that a repair varies."""
        return False

    def export(self, finding: Finding) -> tuple[str, Sequence[Row]]:
        """For an entry with an `output`: what the rows are, and the rows."""
        return "figures", [{"figure": name, **columns_of(figure)} for name, figure in finding.figures.items()]


def audit_view(finding: Finding) -> AuditView:
    return view_of(finding)


def needs_repair(finding: Finding) -> bool:
    return finding.advice in ("repair", "collect")


def record_cards(corpus: Corpus, ids: Sequence[str]) -> Iterator[str]:
    wanted = set(ids)
    return (record_card(record) for record in corpus.usable() if record.id in wanted)


def by_chance(chance: float | None) -> Share:
    return Share("by chance", Figure(chance))


def glance(finding: Finding) -> "Plot | None":
    """The bars on an audit's card, 130 pixels high. None where the finding has nothing to show."""
    shares = audit_view(finding).glance(finding) if finding.figures else ()
    if not shares or any(share.figure.value is None for share in shares):
        return None
    figure, places = blank_plot(), list(range(len(shares)))
    lead = NON_BIASED if finding.advice == "keep" else _COLOURS.get(finding.outcome, NEUTRAL)
    colours = [NEUTRAL if place else lead for place in places]
    figure.add_bar(
        x=[share.figure.value for share in shares],
        y=places,
        orientation="h",
        width=0.36,
        marker={"color": colours, "cornerradius": 3},
        hovertext=[as_text(share.figure.percent()) for share in shares],
        hoverinfo="text",
    )
    figure.add_traces(intervals(places, [columns_of(share.figure) for share in shares], horizontal=True))
    for place, share in enumerate(shares):
        text = f"<b>{percent(share.figure.value)}</b> {as_text(shortened(share.name, _LONGEST_LINE))}"
        above = {"x": 0, "y": place - 0.2, "xanchor": "left", "yanchor": "bottom", "borderpad": 0}
        figure.add_annotation(text=text, showarrow=False, font_size=12, **above)
        track = {"x0": 0, "x1": 1, "y0": place - 0.18, "y1": place + 0.18}
        figure.add_shape(type="rect", fillcolor=NEUTRAL, opacity=0.15, line_width=0, layer="below", **track)
    figure.update_xaxes(range=[0, 1.01], visible=False)
    figure.update_yaxes(range=[max(places[-1], 1) + 0.3, -0.65], visible=False)
    finish(figure, height=130, min_width=280)
    return figure.update_layout(showlegend=False, margin={"l": 0, "r": 0, "t": 4, "b": 4})


def affected_ids(findings: Sequence[Finding]) -> list[Row]:
    return [
        {"id": record, "annotator": row["annotator"], "audit": finding.kind}
        for finding in findings
        for row in AFFECTED.rows(finding)
        for record in row["examples"]
    ]
