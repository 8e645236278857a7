"""The rules that point to an option without reading the question: by its position, its length or its words."""

from functools import cached_property

import numpy as np

from zoe.audits.choices import Clue
from zoe.audits.choices.options_only import MOST_QUESTIONS, OptionsOnly
from zoe.audits.choices.questions import NO_OPTION, Indices, QuestionArrays, numbered
from zoe.audits.choices.shortcuts import Picks, Shortcut, share_of, weight_of
from zoe.stats.bootstrap import Mask

LAST, ANCHOR, FAVOURITE = "last", "anchor", "favourite"
# These may point to several options of one length, and then guess among them.
LENGTH_RANKS: dict[str, Clue] = {
    "tied_longest": "longest",
    "tied_shortest": "shortest",
    "second_longest": "longest",
    "second_shortest": "shortest",
}
_LABELS = {
    LAST: "the last option",
    FAVOURITE: "each subject's favourite position",
    "tied_longest": "a guess among the tied longest options",
    "tied_shortest": "a guess among the tied shortest options",
    "second_longest": "the second-longest option",
    "second_shortest": "the second-shortest option",
    "longest": "the longest option",
    "shortest": "the shortest option",
    "wording": "the options-only model's pick",
}
_CLUES: dict[str, Clue] = {"longest": "longest", "shortest": "shortest", "wording": "wording", ANCHOR: "anchor"}
_CLUES |= LENGTH_RANKS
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
        if rule in LENGTH_RANKS:
            widths, has_answer = self._by_length[rule]
            rows = rows[widths[rows] > 0]
            return Picks(rows, has_answer[rows] / widths[rows], 1 / questions.sizes[rows])
        pointed = self.pointed_to(rule, rows)
        rows, pointed = rows[pointed != NO_OPTION], pointed[pointed != NO_OPTION]
        sizes = questions.sizes[rows]
        return Picks(rows, 1.0 * (questions.answers[rows] == pointed), (pointed < sizes) / sizes)

    @cached_property
    def _by_length(self) -> dict[str, tuple[Indices, Mask]]:
        """For each question, how many options the rule points to, and whether the right one is among them."""
        questions, found = self.questions, {}
        starts = questions.sizes.cumsum() - questions.sizes
        for rule, has_rank in zip(LENGTH_RANKS, questions.length_ranks, strict=True):
            widths = np.add.reduceat(has_rank, starts, dtype=np.intp)
            if rule.startswith("tied"):
                widths[widths == 1] = 0
            found[rule] = widths, has_rank[starts + questions.answers]
        return found

    def pointed_to(self, rule: str, rows: Indices) -> Indices:
        """A position or NO_OPTION for each row. It is NO_OPTION for a rule that may point to several."""
        questions = self.questions
        if rule == "wording" or rule in LENGTH_RANKS:
            return np.full(len(rows), NO_OPTION)
        if rule == FAVOURITE:
            return questions.favourites[rows]
        if rule == LAST or rule.isdecimal():
            place = questions.sizes[rows] - 1 if rule == LAST else int(rule)
            return np.where(questions.has_order[rows], place, NO_OPTION)
        kind, _, text = rule.partition(" ")
        by_length = {"longest": questions.longest, "shortest": questions.shortest}
        return (questions.anchor_places[text] if kind == ANCHOR else by_length[rule])[rows]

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
        width = np.average(self._by_length[rule][0][picks.rows], weights=picks.chances) if rule in LENGTH_RANKS else 1
        coverage = 1.0 if rule == "wording" else len(picks.rows) / len(rows)
        return Shortcut(
            clue=_CLUES.get(kind, "position"),
            rule=rule,
            label=_LABELS.get(rule, f"'{text}'") if position is None else self.questions.labels[position],
            position=position,
            among=among,
            share=share_of(picks, families, inflation=_FOLDS_INFLATION if rule in ("wording", FAVOURITE) else 1),
            chance=float(picks.chances.mean()),
            is_further=kind in (ANCHOR, FAVOURITE, *LENGTH_RANKS),
            width=float(width),
            weight=weight_of(coverage),
        )
