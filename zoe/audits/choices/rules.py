"""The rules that point to an option without reading the question: by its position, its length or its words."""

import numpy as np

from zoe.audits.choices import Clue
from zoe.audits.choices.options_only import MOST_QUESTIONS, OptionsOnly
from zoe.audits.choices.questions import NO_OPTION, Indices, QuestionArrays, numbered
from zoe.audits.choices.shortcuts import Picks, Shortcut, share_of, weight_of

LAST, ANCHOR = "last", "anchor"
_LABELS = {
    LAST: "the last option",
    "longest": "the longest option",
    "shortest": "the shortest option",
    "wording": "the options-only model's pick",
}
_CLUES: dict[str, Clue] = {"longest": "longest", "shortest": "shortest", "wording": "wording", ANCHOR: "wording"}
# Each fold's guesses rest on the other folds' answers, so their luck is shared. That doubles the variance at most.
_FOLDS_INFLATION = 2.0


class Rules:
    """Each points to an option. A position's name is its number, and an anchor's is `anchor` with its text."""

    def __init__(self, questions: QuestionArrays, rows: Indices | None = None, most: int = MOST_QUESTIONS) -> None:
        """The options-only model learns from at most `most` of these rows."""
        self.questions = questions
        self.model = OptionsOnly(questions, questions.every if rows is None else rows, most)
        self._guessed = self.model.hits()

    def picks(self, rule: str, rows: Indices) -> Picks:
        questions = self.questions
        if rule == "wording":
            places = np.searchsorted(self.model.rows, rows).clip(max=len(self.model.rows) - 1)
            is_guessed = self.model.rows[places] == rows
            return Picks(rows[is_guessed], self._guessed[places[is_guessed]], 1 / questions.sizes[rows[is_guessed]])
        if rule == LAST or rule.isdecimal():
            rows = rows[questions.has_order[rows]]
            sizes = questions.sizes[rows]
            place = sizes - 1 if rule == LAST else int(rule)
            return Picks(rows, 1.0 * (questions.answers[rows] == place), (place < sizes) / sizes)
        kind, _, text = rule.partition(" ")
        by_length = {"longest": questions.longest, "shortest": questions.shortest}
        picked = questions.anchor_places[text] if kind == ANCHOR else by_length[rule]
        rows = rows[picked[rows] != NO_OPTION]
        return Picks(rows, 1.0 * (questions.answers[rows] == picked[rows]), 1 / questions.sizes[rows])

    def positions(self, rows: Indices) -> list[str]:
        sizes = self.questions.sizes[rows[self.questions.has_order[rows]]]
        if not len(sizes):
            return []
        return [*map(str, range(sizes.max())), *([LAST] if sizes.min() < sizes.max() else [])]

    def shortcut(self, rule: str, rows: Indices, among: str = "") -> Shortcut | None:
        """None where the rule has an option for none of the rows."""
        picks = self.picks(rule, rows)
        if not len(picks.rows):
            return None
        kind, _, text = rule.partition(" ")
        position = int(rule) if rule.isdecimal() else None
        families = self.questions.families[picks.rows]
        if 10 * len(families) < len(self.questions.families):  # a small part must not cost as much as the whole
            families = numbered(families.tolist())
        coverage = 1.0 if rule == "wording" else len(picks.rows) / len(rows)
        return Shortcut(
            clue=_CLUES.get(kind, "position"),
            rule=rule,
            label=_LABELS.get(rule, f"'{text}'") if position is None else self.questions.labels[position],
            position=position,
            among=among,
            share=share_of(picks, families, inflation=_FOLDS_INFLATION if rule == "wording" else 1),
            chance=float(picks.chances.mean()),
            weight=weight_of(coverage),
        )
