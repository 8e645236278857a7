"""A word's way from the guideline into the replies, and what to do about it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from math import ceil

from zoe.audits.lexical import BY_TURN, CONTRAST, PRIMED_WORDS, STAGES, ShareRow
from zoe.audits.lexical.compute import tied_to_guideline
from zoe.audits.lexical.exchanges import Exchange, exchanges_of
from zoe.audits.lexical.primed_words import is_surely_rare, verb_places
from zoe.audits.view import LONGEST_WORD, AuditView, NextStep, Share, needs_repair
from zoe.audits.words import class_in_words, term_named
from zoe.core.finding import Figure, Finding, Row
from zoe.core.records import Dialogue, Span, Turn
from zoe.corpora.corpus import Corpus, by_id
from zoe.corpora.labelled_view import why_unlabelled
from zoe.render.blocks import Block, Chart, Table
from zoe.render.cards import turn_line
from zoe.render.charts.parts import add_bars, error_bars
from zoe.render.charts.style import (
    BIASED,
    NEUTRAL,
    NON_BIASED,
    SHARE_AXIS,
    Y_AXIS,
    Plot,
    blank_plot,
    finish,
    name_columns,
)
from zoe.render.charts.text import as_hover, shortened, width_of, wrapped
from zoe.render.html import card

_MOST_TICKS = 12
_MOST_WORDS = 30
_EXCHANGES_ON_A_CARD = 3
_STAGES = {"guideline": "Guideline", "suggestions": "Suggested questions", "first_turn": "First turn", "reply": "Reply"}
_SHARES = {
    "guideline_share": "Guideline's sentences",
    "suggestion_share": "Suggested questions",
    "opening_share": "Assistant's first turns",
    "reply_share": "Users' first replies",
    "opening_and_reply_share": "Both the first turn and its reply",
    "reply_share_primed": "First replies, after a turn with it",
    "reply_share_unprimed": "First replies, after a turn without it",
    "all_replies_primed": "All comparable replies, after a turn with it",
    "all_replies_unprimed": "All comparable replies, after a turn without it",
    "heard_share": "All turns of the assistant that got a reply",
    "primed_share": "All replies that owe it to priming (the primed share)",
}


class LexicalView(AuditView):
    def evidence(self, finding: Finding) -> Iterable[Block]:
        yield Chart("Primed against unprimed replies", partial(contrast, finding))
        yield Chart("From the guideline to the first reply", partial(stages, finding))
        if finding.settings["searched"]:
            yield Table("", primed_words(finding))
        yield Table(f"'{finding.settings['word']}', in any form", shares(finding))

    def cards(self, finding: Finding, corpus: Corpus, affected: Sequence[str]) -> Iterable[str]:
        repeats = next(row for row in CONTRAST.rows(finding) if row["exchanges"] == "all" and row["primed"])
        return exchange_cards(corpus, finding, repeats, affected)

    def glance(self, finding: Finding) -> Sequence[Share]:
        word = shortened(finding.settings["word"], LONGEST_WORD)
        return (
            Share(f"reply with '{word}' after hearing it", finding.figures["all_replies_primed"]),
            Share("otherwise", finding.figures["all_replies_unprimed"]),
        )

    def advice(self, finding: Finding) -> str | None:
        share = finding.figures.get("primed_share", Figure(None))
        return "keep" if is_surely_rare(share) else super().advice(finding)

    def remedy(self, finding: Finding) -> str:
        word = _word_to_vary(finding)
        if finding.advice == "collect":
            return f"Vary the guideline's '{word}' in the data, and test your model without it."
        return (
            f"Vary the assistant's '{word}' in the data, and test your model without it. "
            "Only new dialogues, collected with varied wording, undo the priming."
        )

    def evidence_step(self, finding: Finding) -> NextStep:
        parameters = {"word": _word_to_vary(finding)} if PRIMED_WORDS.rows(finding) else {}
        return NextStep("See the evidence", finding.kind, parameters)

    def next_steps(self, finding: Finding, corpus: Corpus) -> Iterable[NextStep]:
        if not needs_repair(finding):
            return
        word = _word_to_vary(finding)
        label = "Reword it" if why_unlabelled(corpus) else "Test and repair it"
        yield NextStep(label, "perturbations", {"word": word, "pos": _counted_as(finding, word)})
        if finding.tables.get("guideline"):
            yield NextStep("Revise the guideline", "guideline", resets="draft")

    def dismissable(self, finding: Finding) -> Iterable[str]:
        return [row["word"] for row in PRIMED_WORDS.rows(finding)]

    def why_optional(self, finding: Finding) -> str | None:
        if finding.settings.get("optional") and finding.advice is None:
            return "these are chats with a model, and without a guideline it can only find echo"
        return None

    def checks_rewording(self, corpus: Corpus) -> bool:
        return corpus.holds(Dialogue)


def _word_to_vary(finding: Finding) -> str | None:
    tied = tied_to_guideline(PRIMED_WORDS.rows(finding))
    return tied["word"] if tied else finding.settings.get("word")


def _counted_as(finding: Finding, word: str | None) -> str:
    if " " in str(word):
        return "any"
    if finding.settings["verbs"]:
        return "verb"
    rows = (row for row in PRIMED_WORDS.rows(finding) if row["word"] == word)
    part = next((row.get("part_of_speech", "verb") for row in rows), "any")
    return part if part in ("verb", "noun", "adjective", "adverb") else "any"


def shares(finding: Finding) -> list[Row]:
    figures = finding.figures
    return [
        {"Where": label, "Share with the word": figures[name].percent(), "Of": f"{figures[name].n:,}"}
        for name, label in _SHARES.items()
        if name in figures
    ]


def primed_words(finding: Finding) -> list[Row]:
    return [
        {
            "Primed word": row["word"],
            "Part of speech": class_in_words(row),
            "Effect, in points": Figure.of(row).points().replace(" points", ""),
            "Primed share": f"{row['primed_share']:.1%}",
            "z": f"{row['z']:.1f}",
            "Verdict": "set aside" if row.get("topic") else row["verdict"],
        }
        for row in PRIMED_WORDS.rows(finding)[:_MOST_WORDS]
    ]


def row_name(row: ShareRow) -> str:
    if "stage" in row:
        return _STAGES[row["stage"]]
    if "speaker" in row:
        return f"The {row['speaker']} in exchange {row['exchange']}"
    return f"{row['exchanges'].capitalize()} replies, after a turn {'with' if row['primed'] else 'without'} the word"


def counted_places(finding: Finding, texts: Sequence[str]) -> dict[str, list[Span]]:
    """In each text, the uses of a lexical finding's word that the audit counts."""
    term = term_named(finding.settings["word"])
    if not finding.settings["verbs"]:
        return {text: term.places(text) for text in texts}
    as_verb = verb_places(texts, [term])
    return {text: as_verb.get((term, text), []) for text in texts}


def exchange_cards(corpus: Corpus, finding: Finding, row: ShareRow, ids: Sequence[str]) -> Iterator[str]:
    dialogues = by_id(corpus.dialogues(), ids)
    places = counted_places(finding, [turn.text for dialogue in dialogues for turn in dialogue.turns])
    for dialogue in dialogues:
        behind_row = [exchange for exchange in exchanges_of(dialogue) if _belongs(exchange, row, places)]
        shown = behind_row[:_EXCHANGES_ON_A_CARD]
        numbers = ", ".join(str(exchange.number + 1) for exchange in shown)
        caption = " · ".join(filter(None, (dialogue.id, dialogue.annotator, numbers and f"exchange {numbers}")))
        turns = (turn for exchange in shown for turn in exchange.prompt + exchange.reply)
        yield card(caption, [turn_line(turn, places[turn.text]) for turn in turns])


def _belongs(exchange: Exchange, row: ShareRow, places: Mapping[str, Sequence[Span]]) -> bool:
    def has_term(turns: Iterable[Turn]) -> bool:
        return any(places[turn.text] for turn in turns)

    if row.get("exchanges") == "all":
        return has_term(exchange.reply) and has_term(exchange.prompt) == row["primed"]
    return bool(exchange.number + 1 == row.get("exchange", 1))


def stages(finding: Finding) -> Plot:
    """The paper's Figure 1."""
    rows, figure = STAGES.named(finding), blank_plot()
    add_bars(figure, range(len(rows)), rows, list(map(_hover, rows.values())), BIASED)
    names = [
        wrapped(_STAGES[row["stage"]], 12) + "<br>" + (f"{row['value']:.0%}" if row["n"] else "none")
        for row in rows.values()
    ]
    name_columns(figure, names)
    figure.update_xaxes(tickangle=0)
    figure.update_yaxes(title="Share with the word", **SHARE_AXIS)
    return finish(figure, height=300, min_width=Y_AXIS + len(names) * width_of(names))


def contrast(finding: Finding) -> Plot:
    figure = blank_plot()
    for is_primed, name, colour in ((True, "After a turn with it", BIASED), (False, "Without it", NON_BIASED)):
        rows = {key: row for key, row in CONTRAST.named(finding).items() if row["primed"] == is_primed}
        places = [place + (-0.19 if is_primed else 0.19) for place in range(len(rows))]
        add_bars(figure, places, rows, list(map(_hover, rows.values())), colour, name=name, width=0.36)
    figure.update_layout(barmode="overlay")
    name_columns(figure, ["First exchange", "All exchanges"])
    return _finished(figure, "Replies with the word")


def by_turn(finding: Finding) -> Plot:
    figure = blank_plot()
    for speaker, colour in (("assistant", NEUTRAL), ("user", BIASED)):
        rows = {key: row for key, row in BY_TURN.named(finding).items() if row["speaker"] == speaker}
        rows = {key: row for key, row in rows.items() if row["low"] is not None} or rows
        figure.add_scatter(
            name=speaker.capitalize(),
            x=[row["exchange"] for row in rows.values()],
            y=[row["value"] for row in rows.values()],
            error_y=error_bars(list(rows.values())),
            customdata=list(rows),
            hovertext=[as_hover(_hover(row)) for row in rows.values()],
            hoverinfo="text",
            mode="lines+markers",
            marker={"size": 9},
            line={"color": colour},
        )
    last = max((row["exchange"] for row in BY_TURN.rows(finding)), default=1)
    figure.update_xaxes(title="Exchange", dtick=ceil(last / _MOST_TICKS))
    return _finished(figure, "Turns with the word", height=260)


def _hover(row: ShareRow) -> str:
    return f"{row_name(row)}: {Figure.of(row).percent()}, n = {row['n']:,}"


def _finished(figure: Plot, title: str, height: int = 280) -> Plot:
    figure.update_yaxes(title=title, **SHARE_AXIS)
    return finish(figure, height=height)
