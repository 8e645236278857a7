"""An audit of preferences as charts, tables and examples, and what to do about it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial

from zoe.audits.pairs import BY_LENGTH, BY_ORDER, CUES, LEANS, CueRow, LeanRow, charts, leading_cues
from zoe.audits.pairs.charts import is_rated, leans_by_length, leans_by_order
from zoe.audits.pairs.cues import decides_much
from zoe.audits.pairs.formats import cue_in_words, places_of
from zoe.audits.pairs.leans import FIRST, HALF, LONGER, TRAITS, Trait
from zoe.audits.prompts import prompt_blocks, prompt_points
from zoe.audits.results import BIASED, listed
from zoe.audits.view import ROWS_SHOWN, AuditView, NextStep, Share, by_chance, needs_repair
from zoe.core.finding import Figure, Finding, Row
from zoe.core.prompted import PreferencePair
from zoe.core.records import Span
from zoe.corpora.corpus import Corpus, by_id
from zoe.corpora.views.preferences import pairs_by_id, ratings_in
from zoe.render.blocks import Block, Chart, Point, Table, Tone
from zoe.render.charts.style import Plot
from zoe.render.prompt_cards import pair_card, rating_card


class PairsView(AuditView):
    def title(self, finding: Finding, subject: str) -> tuple[str, Tone]:
        if finding.alone is finding and finding.withheld and any(map(decides_much, CUES.rows(finding))):
            return f"{subject}: a cue other than length, for you to judge", "warning"
        return super().title(finding, subject)

    def evidence(self, finding: Finding) -> Iterable[Block]:
        drawn = []
        if BY_LENGTH.rows(finding):
            title = "Good responses, by length" if is_rated(finding) else "How often the longer response wins"
            drawn.append(Chart(title, partial(charts.length_chart, finding)))
        if BY_ORDER.rows(finding):
            drawn.append(Chart("How often each place wins", partial(charts.order_chart, finding)))
        yield from reversed(drawn) if _is_on_order(finding) else drawn
        if CUES.rows(finding):
            yield Chart("What else predicts the outcome", partial(charts.cue_chart, finding))
        yield Table("", list(map(_lean_line, LEANS.rows(finding))))
        yield Table("By length", _length_lines(finding))
        yield Table("Cues, once length is accounted for", _cue_lines(finding), shown=ROWS_SHOWN)
        yield from prompt_blocks(finding)

    def cards(self, finding: Finding, corpus: Corpus, affected: Sequence[str]) -> Iterable[str]:
        return preference_cards(corpus, None, affected)

    def points(self, finding: Finding, corpus: Corpus) -> Mapping[str, Point]:
        plain = partial(preference_cards, corpus, None)
        by_length = {
            name: Point(charts.length_label(finding, row), row["examples"], plain)
            for name, row in reversed(BY_LENGTH.named(finding).items())
        }
        by_order = {
            name: Point(charts.order_label(row), row["examples"], plain)
            for name, row in BY_ORDER.named(finding).items()
        }
        cues = {
            name: Point(charts.cue_label(finding, row), row["examples"], partial(preference_cards, corpus, row))
            for name, row in leading_cues(finding).items()
        }
        flaws = {name: Point(flaw.label, flaw.ids, plain) for name, flaw in prompt_points(finding, corpus).items()}
        # The page opens with the first.
        if not needs_repair(finding) and any(map(decides_much, CUES.rows(finding))):
            return cues | by_length | by_order | flaws
        return (by_order | by_length if _is_on_order(finding) else by_length | by_order) | cues | flaws

    def glance(self, finding: Finding) -> Sequence[Share]:
        if not (rows := LEANS.rows(finding)):
            return ()
        row, trait = rows[0], TRAITS[rows[0]["trait"]]
        share = Figure.of(row) if row["value"] >= HALF else _complement(Figure.of(row))
        name = "the good one is {}" if is_rated(finding) else "won by the {} response"
        where = ", in a part" if row["among"] else ""
        return Share(name.format(trait.way(row["value"])) + where, share), by_chance(HALF)

    def remedy(self, finding: Finding) -> str:
        remedies = []
        if leans_by_length(finding):
            remedies.append(
                "Match lengths with `zoe repair --match-length`, or train with a loss that controls for length, so "
                f"that a model doesn't learn to prefer the {_way(finding, by_order=False)} response. "
                "Read some examples first: it may really be better."
            )
        if leans_by_order(finding):
            remedies.append(
                "Balance the order with `zoe repair`, so that a judge doesn't learn to pick the "
                f"{_way(finding, by_order=True)} response. That doesn't mend votes which the order swayed."
            )
        return " ".join(remedies[::-1] if _is_on_order(finding) else remedies)

    def next_steps(self, finding: Finding, corpus: Corpus) -> Iterable[NextStep]:
        """Matching lengths balances the order too."""
        if needs_repair(finding) and leans_by_length(finding):
            yield NextStep("Repair it, by matching lengths", finding.kind, {"repair": True, "match_length": True})
        elif needs_repair(finding):
            yield NextStep("Repair it", finding.kind, {"repair": True})
        if corpus.holds(PreferencePair):
            yield NextStep("Test a judge with the responses swapped", "model")

    def before_and_after(self, before: Finding, after: Finding) -> tuple[Plot, Plot] | None:
        if not (BY_LENGTH.rows(before) or BY_ORDER.rows(before)) or not LEANS.rows(after):
            return None
        draw = charts.shares_chart if BY_ORDER.rows(before) else charts.length_chart
        return draw(before), draw(after)

    def dismissable(self, finding: Finding) -> Iterable[str]:
        return list(dict.fromkeys(row["cue"] for row in CUES.rows(finding)))


def preference_cards(corpus: Corpus, cue: CueRow | None, ids: Sequence[str]) -> Iterator[str]:
    def places(text: str) -> list[Span]:
        return places_of(cue["cue"], cue["kind"], text) if cue else []

    if corpus.holds(PreferencePair):
        return (pair_card(pair, list(map(places, pair.responses))) for pair in pairs_by_id(corpus, ids))
    return (rating_card(rated, places(rated.response)) for rated in by_id(ratings_in(corpus), ids))


def _is_on_order(finding: Finding) -> bool:
    return leans_by_order(finding) and LEANS.rows(finding)[0]["trait"] == FIRST.name


def _way(finding: Finding, *, by_order: bool) -> str:
    rows = (row for row in LEANS.rows(finding) if (row["trait"] == FIRST.name) == by_order)
    row = next(row for row in rows if row["verdict"] in BIASED)
    return TRAITS[row["trait"]].way(row["value"])


def _complement(share: Figure) -> Figure:
    value, low, high = (None if end is None else 1 - end for end in (share.value, share.high, share.low))
    return Figure(value, low, high, share.n)


def _what(trait: Trait) -> str:
    return f"The {trait.ways[0]} wins" if trait in (LONGER, FIRST) else f"The good one is {trait.ways[0]}"


def _lean_line(row: LeanRow) -> Row:
    return {
        "How often": _what(TRAITS[row["trait"]]),
        "Among": f"{row['among'][:1].upper()}{row['among'][1:] or 'All'} ({row['n']:,})",
        "Share": Figure.of(row).percent(),
        "Verdict": row["verdict"] or "too little data",
    }


def _length_lines(finding: Finding) -> list[Row]:
    headings = ("Characters", "Responses", "Good") if is_rated(finding) else ("Longer by", "Pairs", "The longer wins")
    cells = ((row["label"], f"{row['n']:,}", Figure.of(row).percent()) for row in BY_LENGTH.rows(finding))
    return [dict(zip(headings, line, strict=True)) for line in cells]


def _cue_lines(finding: Finding) -> list[Row]:
    cues = CUES.rows(finding)

    def companions(place: int) -> str:
        names = dict.fromkeys(row["cue"] for row in cues if row["follows"] == place)
        return listed([name for name in names if name != cues[place]["cue"]])

    return [
        {
            "A response with": cue_in_words(row["cue"], row["kind"]),
            "Responses" if is_rated(finding) else "Pairs": f"{row['n']:,}",
            "Is good" if is_rated(finding) else "Wins": Figure.of(row).percent(),
            "Expected": Figure(row["expected"]).percent(),
            "Comes with": companions(place),
        }
        for place, row in enumerate(cues)
        if row["follows"] is None
    ]
