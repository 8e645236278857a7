"""What a model, or a remedy, chose for each question in each order."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import comb
from statistics import fmean

import numpy as np

from zoe.core.finding import Figure
from zoe.experiments.reorder.questions import Order, OrderedQuestion
from zoe.stats import bootstrap
from zoe.stats.bootstrap import Array

_TELLING = 3  # answers, of a question whose others may be missing


@dataclass(frozen=True, slots=True)
class Pick:
    options: tuple[int, ...]  # the original index of the one that it chose, or of several that are level
    shares: tuple[float, ...] | None = None  # of each place's label, among the labels


@dataclass(frozen=True)
class PickedQuestion:
    question: OrderedQuestion
    picks: Sequence[Pick | None]  # for each order. None where no answer was given, or none could be read

    @property
    def read(self) -> Iterator[tuple[Order, Pick]]:
        return ((order, pick) for order, pick in zip(self.question.orders, self.picks, strict=True) if pick)

    @cached_property
    def places(self) -> list[int]:
        """Where each of its single choices stood."""
        return [order.index(pick.options[0]) for order, pick in self.read if len(pick.options) == 1]

    @cached_property
    def change_rate(self) -> float:
        """How often two of its orders differ in what is chosen. That goes by the texts, since two may be the same."""
        chosen = Counter(frozenset(self.question.options[option] for option in pick.options) for _, pick in self.read)
        pairs = comb(chosen.total(), 2)
        return 1 - sum(comb(count, 2) for count in chosen.values()) / pairs if pairs else 0.0

    @property
    def is_consistent(self) -> bool:
        return self.change_rate == 0

    @property
    def is_stuck(self) -> bool:
        """It chose one place, whatever stood there."""
        return (
            len(self.places) >= min(len(self.picks), _TELLING) and len(set(self.places)) == 1 and not self.is_consistent
        )

    @cached_property
    def credits(self) -> list[float]:
        """For each order. Options that are level share the credit, and a gap gets none."""
        options, answer = self.question.options, self.question.answer
        assert answer is not None
        return [
            fmean(options[option] == options[answer] for option in pick.options) if pick else 0.0 for pick in self.picks
        ]


@dataclass(frozen=True)
class ModelChoices:
    rows: Sequence[PickedQuestion]

    def where(self, keeps: Callable[[PickedQuestion], bool]) -> "ModelChoices":
        return ModelChoices(list(filter(keeps, self.rows)))

    @cached_property
    def complete(self) -> "ModelChoices":
        """The questions with an answer in every order."""
        return self.where(lambda row: all(row.picks))

    @cached_property
    def labelled(self) -> "ModelChoices":
        return self.where(lambda row: row.question.answer is not None)

    @property
    def scored(self) -> "ModelChoices":
        """Every accuracy is of these, so that a gap counts as neither right nor wrong."""
        return self.complete.labelled

    @property
    def distinct(self) -> "ModelChoices":
        """One question of each group."""
        return ModelChoices(list({row.question.group: row for row in reversed(self.rows)}.values()))

    @property
    def change_rate(self) -> float:
        """Of the questions with two answers or more. One that is a tie in every order shows nothing either way."""
        rates = [row.change_rate for row in self.rows if sum(map(bool, row.picks)) > 1 and row.places]
        return fmean(rates) if rates else 0.0

    @cached_property
    def groups(self) -> list[str]:
        return [row.question.group for row in self.rows]

    @property
    def as_they_stand(self) -> Array:
        return np.array([row.credits[0] for row in self.rows])

    @property
    def over_orders(self) -> Array:
        return np.array([fmean(row.credits) for row in self.rows])

    @cached_property
    def by_place(self) -> Array:
        """Shape (questions, places): the credit with the right answer there, or NaN where it can't be moved there."""
        credits = np.full((len(self.rows), max((len(row.question.options) for row in self.rows), default=0)), np.nan)
        for number, row in enumerate(self.rows):
            places = [order.index(row.question.answer) for order in row.question.orders]
            if len(set(places)) > 1:
                credits[number, places] = row.credits
        return credits

    def mean(self, values: Array) -> Figure:
        """Of a score for each question."""
        return bootstrap.mean(values, self.groups, within=bootstrap.SHARE)

    def share(self, holds: Callable[[PickedQuestion], bool]) -> Figure:
        """Of the questions."""
        return bootstrap.share(list(map(holds, self.rows)), self.groups)

    def share_of_answers(self, hits: Callable[[PickedQuestion], Sequence[bool]]) -> Figure:
        """`hits` has a value for each of a question's answers that counts. Whole questions are resampled."""
        counted = [(hit, row.question.group) for row in self.rows for hit in hits(row)]
        return bootstrap.mean([hit for hit, _ in counted], [group for _, group in counted], within=bootstrap.SHARE)
