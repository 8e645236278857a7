"""A multiple-choice audit's charts, tables and examples, and what to do about it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from zoe.audits.choices import CUES, PART_POSITIONS, POSITIONS, SHORTCUTS, SUBJECTS, OptionPlaceRow, ShortcutRow
from zoe.audits.choices.charts import cues_chart, positions_chart, shortcut_name, shortcuts_chart
from zoe.audits.choices.verdict import word_in_a_sentence
from zoe.audits.prompts import prompt_blocks, prompt_points
from zoe.audits.results import BIASED
from zoe.audits.view import AuditView, NextStep, Share, by_chance
from zoe.core.finding import Figure, Finding, Row
from zoe.core.prompted import ChoiceQuestion
from zoe.corpora.corpus import Corpus, by_id
from zoe.corpora.views.questions import questions_in
from zoe.render.blocks import Block, Chart, Point, Table
from zoe.render.charts.style import Plot
from zoe.render.prompt_cards import question_card
from zoe.tasks import tasks_for

_MANY_ANCHORED = 0.1
_TRAITS = {"length": {"longest", "shortest"}, "wording": {"wording"}}
_CAUSES = {None: "", "classes": ", from recurring options", "anchors": ", from an option that refers to others"}


class ChoicesView(AuditView):
    def evidence(self, finding: Finding) -> Iterable[Block]:
        """The chart that shows what the verdict is on comes first."""
        shortcuts, positions = SHORTCUTS.rows(finding), []
        if PART_POSITIONS.rows(finding):
            title = f"Where the right answer is, {_position_row(finding)['among']}"
            positions.append(Chart(title, partial(positions_chart, finding, PART_POSITIONS)))
        if POSITIONS.rows(finding):
            positions.append(Chart("Where the right answer is", partial(positions_chart, finding, POSITIONS)))
        others = [Chart("Guessing without the question", partial(shortcuts_chart, finding))]
        if _shows_cues(finding):
            others.append(Chart("Words that mark right or wrong options", partial(cues_chart, finding)))
        is_on_a_position = shortcuts[0]["label"].startswith("position")
        yield from positions + others if is_on_a_position else others + positions
        yield Table("Guessing without the question", list(map(_shortcut_line, shortcuts)))
        yield Table("Subjects with a position bias", list(map(_shortcut_line, SUBJECTS.rows(finding))))
        yield Table("Right answers by position", _position_lines(POSITIONS.rows(finding)))
        yield Table("Words that mark right or wrong options", _cue_lines(finding) if _shows_cues(finding) else [])
        yield from prompt_blocks(finding)

    def cards(self, finding: Finding, corpus: Corpus, affected: Sequence[str]) -> Iterable[str]:
        return _cards(corpus, affected)

    def points(self, finding: Finding, corpus: Corpus) -> Mapping[str, Point]:
        def point(label: str, ids: Sequence[str], count: float = 0) -> Point:
            some = f" (the first {len(ids):,})" if round(count) > len(ids) else ""
            return Point(label + some, ids, partial(_cards, corpus))

        points = {}
        for name, row in SHORTCUTS.named(finding).items():
            count = 0 if row["clue"] == "wording" else row["value"] * row["n"]  # the model's ties count in part
            points[name] = point(f"{shortcut_name(row)}: where it is right", row["examples"], count)
        for table in (PART_POSITIONS, POSITIONS):
            among = f", {_position_row(finding)['among']}" if table is PART_POSITIONS and table.rows(finding) else ""
            for name, place in table.named(finding).items():
                points[name] = point(f"The answer is {place['label']}{among}", place["examples"], place["count"])
        for name, cue in CUES.named(finding).items() if _shows_cues(finding) else ():
            kind = "The right" if cue["value"] > cue["chance"] else "A wrong"
            points[name] = point(f"{kind} option has {word_in_a_sentence(cue['word'])}", cue["examples"])
        flawed = prompt_points(finding, corpus)
        return points | {name: replace(flaw, cards=partial(_cards, corpus)) for name, flaw in flawed.items()}

    def glance(self, finding: Finding) -> Sequence[Share]:
        rows = SHORTCUTS.rows(finding)
        if not rows:
            return ()
        return Share(f"right with {rows[0]['label']}", Figure.of(rows[0])), by_chance(rows[0]["chance"])

    def remedy(self, finding: Finding) -> str:
        """A repair moves options, so it cures only their position."""
        rows, sentences = _to_mend(finding), []
        if any(row["clue"] == "position" for row in rows):
            sentences.append("Balance the options' order with `zoe repair`, so that no position gives the answer away.")
            anchored = finding.figures["anchored"]
            if (anchored.value or 0) >= _MANY_ANCHORED * anchored.n:
                sentences.append(f"Options that refer to others stay in place, in {anchored.value:,.0f} questions.")
        clues = {row["clue"] for row in rows}
        traits = [trait for trait, causes in _TRAITS.items() if clues & causes]
        if traits:
            match = f"to match the right one in {' and '.join(traits)}"
            sentences.append(f"Rewrite the wrong options {match}: no order of the options cures that.")
        for row in (row for row in rows if row["clue"] == "anchor"):
            truth = "right" if row["is_avoided"] else "wrong"
            sentences.append(f"Offer {row['label']} in more questions where it is {truth}, or replace it.")
        return " ".join(sentences) or "Add questions with the rarer answers, since no order of the options cures that."

    def next_steps(self, finding: Finding, corpus: Corpus) -> Iterable[NextStep]:
        if any(row["clue"] == "position" for row in _to_mend(finding)):
            yield NextStep("Repair it", finding.kind, {"repair": True})
        if finding.figures and tasks_for(corpus.profile):
            yield NextStep("See if a model learns it", "train")
        if finding.figures and corpus.profile.has_questions:
            yield NextStep("Test a model with the options rotated", "model")

    def why_unrepaired(self, after: Finding) -> str:
        if all(row["clue"] != "position" for row in _to_mend(after)):
            return self.remedy(after)
        return (
            "Some options can't move, since they refer to others. If few do, try another seed; "
            "else change which of those questions' options are right."
        )

    def before_and_after(self, before: Finding, after: Finding) -> tuple[Plot, Plot] | None:
        if not (POSITIONS.rows(before) and POSITIONS.rows(after)):
            return None
        plots = positions_chart(before, POSITIONS), positions_chart(after, POSITIONS)
        tallest = max(share for plot in plots for trace in plot.data for share in trace.y)
        height = max(plot.layout.height for plot in plots)  # their legends differ
        for plot in plots:
            plot.update_layout(height=height).update_yaxes(range=[0, 1.08 * tallest])
        return plots


def _cards(corpus: Corpus, ids: Sequence[str]) -> Iterator[str]:
    questions = (record for record in questions_in(corpus) if isinstance(record, ChoiceQuestion))
    return map(question_card, by_id(questions, ids))


def _to_mend(finding: Finding) -> list[ShortcutRow]:
    rows = (*SHORTCUTS.rows(finding), *SUBJECTS.rows(finding))
    return [row for row in rows if row["verdict"] in BIASED and not row["follows_from"]]


def _position_row(finding: Finding) -> ShortcutRow:
    return next(row for row in SHORTCUTS.rows(finding) if row["clue"] == "position")


def _shows_cues(finding: Finding) -> bool:
    """Among many words, some stand out by luck. They are shown only where the model gains by them."""
    return any(row["clue"] == "wording" for row in _to_mend(finding)) and bool(CUES.rows(finding))


def _shortcut_line(row: ShortcutRow) -> Row:
    verdict = row["verdict"] or "too little data"
    return {
        "Option": shortcut_name(row),
        "Questions": f"{row['n']:,}",
        "Right": Figure.of(row).percent(),
        "By chance": Figure(row["chance"]).percent(),
        "Gain over a guess": Figure(row["gain"]).points() + (", if ruled out" if row["is_avoided"] else ""),
        "Verdict": verdict + _CAUSES[row["follows_from"]],
    }


def _position_lines(rows: Sequence[OptionPlaceRow]) -> list[Row]:
    tallest = max((row["count"] for row in rows), default=1)
    return [
        {
            "Position": row["label"],
            "Count": f"{row['count']:,}",
            "": "█" * round(40 * row["count"] / tallest),
            "By chance": f"{row['chance']:,.0f}",
        }
        for row in rows
    ]


def _cue_lines(finding: Finding) -> list[Row]:
    return [
        {
            "An option has": word_in_a_sentence(row["word"]),
            "Options with it": f"{row['n']:,}",
            "Right": Figure.of(row).percent(),
            "By chance": Figure(row["chance"]).percent(),
        }
        for row in CUES.rows(finding)
    ]
