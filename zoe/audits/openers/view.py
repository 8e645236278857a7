"""How prompts open, beside their seeds, and what to do about it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from zoe.audits.openers import OPENERS, PATTERNS, SEEDED_BATCHES, SEEDED_OPENERS, STOCK_PHRASES, charts
from zoe.audits.openers.phrases import places_of
from zoe.audits.prompts import prompt_blocks
from zoe.audits.results import listed
from zoe.audits.view import LONGEST_WORD, ROWS_SHOWN, AuditView, NextStep, Share, needs_repair
from zoe.core.finding import Figure, Finding, Row
from zoe.core.records import Span
from zoe.core.wording import percent
from zoe.corpora.corpus import Corpus, by_id
from zoe.corpora.parts import part_of
from zoe.corpora.views.instructions import instructions_in
from zoe.render.blocks import Block, Chart, Point, Table
from zoe.render.charts.style import Plot
from zoe.render.charts.text import shortened
from zoe.render.prompt_cards import instruction_card
from zoe.tasks import tasks_for
from zoe.text.patterns import opener_of

_CAPS = (0.01, 0.02, 0.03, 0.05, 0.1, 0.15, 0.2, 0.3, 0.5)
_MOST_DROPPED = 0.25
_WORTH_CAPPING = 0.02  # of the prompts, dropped


class OpenersView(AuditView):
    noun = "priming by the seeds"

    def evidence(self, finding: Finding) -> Iterable[Block]:
        yield from charts_by_table(finding).values()
        yield from table_blocks(finding)

    def cards(self, finding: Finding, corpus: Corpus, affected: Sequence[str]) -> Iterable[str]:
        return prompt_cards(corpus, None, affected)

    def points(self, finding: Finding, corpus: Corpus) -> Mapping[str, Point]:
        points = {}
        for table, column, label in (
            (SEEDED_OPENERS, "opener", "Opens with “{}”, as its seeds do"),
            (OPENERS, "opener", "Opens with “{}”"),
            (PATTERNS, "pattern", "Has the pattern “{}”"),
            (STOCK_PHRASES, "phrase", "The response says “{}”"),
        ):
            cards = phrase_cards if table is STOCK_PHRASES else prompt_cards
            rows: Mapping[str, Mapping[str, Any]] = table.named(finding)
            for name, row in rows.items():
                if row["examples"] or not row["value"]:
                    said = f"{label.format(shortened(row[column], 60))} ({len(row['examples']):,})"
                    points[name] = Point(said, row["examples"], partial(cards, corpus, row[column]))
        return points

    def glance(self, finding: Finding) -> Sequence[Share]:
        figures = finding.figures
        if "share_where_shown" in figures:
            own = Share("open as their own seeds do", figures["share_where_shown"])
            return own, Share("in the other batches", figures["share_otherwise"])
        rows = OPENERS.rows(finding)[:2]
        shares = [Share(f"open with '{shortened(row['opener'], LONGEST_WORD)}'", Figure.of(row)) for row in rows]
        if rows and rows[0]["seed_share"] is not None:
            return shares[0], Share("of the seeds do", Figure(rows[0]["seed_share"]))
        return shares

    def advice(self, finding: Finding) -> str | None:
        return "collect" if finding.verdict == "strong" else super().advice(finding)

    def remedy(self, finding: Finding) -> str:
        test = "test your model on the prompts that have none of them"
        if finding.advice == "collect":
            return f"Make more prompts from seeds that open in many ways. Cap the commonest openers, and {test}."
        if finding.verdict:
            return f"Vary how the seeds open. Cap the commonest openers, and {test}."
        leading = listed([row["opener"] for row in OPENERS.rows(finding)[:3] if row["count"]])
        return f"If real prompts will open less often with {leading}, cap these openers, and {test}."

    def why_unrepaired(self, after: Finding) -> str:
        return "A cap thins the commonest openers, and adds no others. Only prompts from more varied seeds do that."

    def why_optional(self, finding: Finding) -> str | None:
        if finding.settings.get("optional"):
            return "this is no plain instruction data, and its prompts were only described"
        return None

    def leads(self, finding: Finding) -> bool:
        return bool(finding.figures) and not finding.settings.get("optional")

    def next_steps(self, finding: Finding, corpus: Corpus) -> Iterable[NextStep]:
        if not self.leads(finding) or finding.advice == "keep" or finding.status != "ok":
            return
        if cap := suggested_cap(finding):
            yield NextStep("Cap the commonest", finding.kind, {"repair": True, "cap": f"{cap:g}"})
        if tasks_for(corpus.profile) and finding.figures["answered"].value:
            yield NextStep("Does a model learn it?" if needs_repair(finding) else "Train on it", "train")

    def before_and_after(self, before: Finding, after: Finding) -> tuple[Plot, Plot] | None:
        both = (before, after)
        if not all(map(OPENERS.rows, both)):
            return None
        return charts.openers_beside(before, both), charts.openers_beside(after, both)


def suggested_cap(finding: Finding) -> float | None:
    """The lowest round share that costs at most a quarter of the prompts. None where it would change little."""
    rows = OPENERS.rows(finding)
    shares = [row["value"] for row in rows]
    rest = 1 - sum(shares)
    for cap in (cap for cap in _CAPS if rows and cap * rows[0]["n"] >= 2):
        kept = 1.0
        for _ in range(50):  # the cap is a share of what is left, so it falls with each round
            kept = rest + sum(min(share, cap * kept) for share in shares)
        if kept >= 1 - _MOST_DROPPED:
            return cap if kept <= 1 - _WORTH_CAPPING else None
    return None


def charts_by_table(finding: Finding) -> dict[str, Chart]:
    every = (
        (SEEDED_OPENERS, "Openers that set a batch's seeds apart", charts.seeded_openers),
        (OPENERS, "The commonest openers", charts.openers),
        (PATTERNS, "The commonest patterns", charts.patterns),
        (STOCK_PHRASES, "Stock phrases in the responses", charts.phrases),
    )
    return {table.name: Chart(title, partial(draw, finding)) for table, title, draw in every if table.rows(finding)}


def table_blocks(finding: Finding) -> Iterator[Block]:
    batches = [
        {
            "Batch": row["batch"],
            "Prompts": f"{row['n']:,}",
            "Its seeds' own openers": listed(row["openers"], 4),
            "Open so": Figure.of(row).percent(),
            "In the other batches": f"{row['otherwise']:.1%}",
        }
        for row in SEEDED_BATCHES.rows(finding)
    ]
    yield Table("Each batch against the others", batches, shown=ROWS_SHOWN)
    openers = [
        _counted("Opener", row["opener"], row)
        | (
            {}
            if row["seed_share"] is None
            else {"Seeds": row["seed_count"], "Of the seeds": percent(row["seed_share"])}
        )
        for row in OPENERS.rows(finding)
    ]
    yield Table("Openers", openers, shown=charts.MOST_BARS)
    patterns = [_counted("Pattern", row["pattern"], row) for row in PATTERNS.rows(finding)]
    yield Table("Patterns", patterns, shown=charts.MOST_BARS)
    phrases = STOCK_PHRASES.rows(finding)
    among = f", in the responses to {phrases[0]['n']:,} prompts" if phrases else ""
    rows = [_counted("Phrase", row["phrase"], row) for row in phrases]
    yield Table(f"Stock phrases{among}", rows, shown=charts.MOST_BARS)
    yield from prompt_blocks(finding)


def _counted(heading: str, name: str, row: Mapping[str, Any]) -> Row:
    return {heading: name, "Count": f"{row['count']:,}", "Share": Figure.of(row).percent()}


def prompt_cards(corpus: Corpus, start: str | None, ids: Sequence[str]) -> Iterator[str]:
    """`start` is marked, or else each prompt's opener."""
    for found in by_id(instructions_in(part_of(corpus, ids, corpus.name)), ids):
        yield instruction_card(found, _opening_place(found.prompt, start or opener_of(found.prompt)))


def _opening_place(prompt: str, start: str) -> list[Span]:
    """A template before the request may have the same words. Only at the right place do they decide the opener."""
    places = places_of(start, prompt)
    return [place for place in places if opener_of(f"{prompt[: place.start]}zz ") == "zz"][:1] or places[:1]


def phrase_cards(corpus: Corpus, phrase: str, ids: Sequence[str]) -> Iterator[str]:
    for found in by_id(instructions_in(part_of(corpus, ids, corpus.name)), ids):
        response = next((text for text in found.responses if places_of(phrase, text)), found.responses[0])
        places: list[Span] = places_of(phrase, response)
        yield instruction_card(replace(found, responses=(response,)), in_response=places)
