"""Remedies without training: averaging over the orders, and PriDe. Both reuse the test's own answers."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import ceil

import numpy as np

from zoe.experiments.reorder.choices import ModelChoices, Pick, PickedQuestion
from zoe.experiments.reorder.questions import Order, OrderedQuestion
from zoe.stats.bootstrap import Array
from zoe.stats.seeds import derive_seed

PLAIN, PRIDE, AVERAGED = "plain", "pride", "averaged"
LABELS = {PLAIN: "The plain model", PRIDE: "PriDe", AVERAGED: "Averaging over orders"}
PRIOR_SHARE = 0.05  # of the questions
_LEAST_WITH_SHARES = 0.8  # of the answers, or PriDe would leave too many as they are
_LEAST_SHARE = 1e-12  # so that it has a logarithm
_LEVEL = 1e-12

Layout = tuple[int, tuple[int, ...]]  # how many options, and which places are free


@dataclass(frozen=True)
class Remedied:
    name: str
    choices: ModelChoices  # had the data stood in each order
    calls: int  # to answer every question once

    @property
    def undecided(self) -> int:
        """The questions for which it leaves several options level."""
        return sum(len(row.picks[0].options) > 1 for row in self.choices.rows if row.picks[0])


def remedied(choices: ModelChoices, seed: int) -> list[Remedied]:
    """The plain model and each remedy that its answers allow, cheapest first."""
    rows = choices.rows
    averaged = ModelChoices(list(map(_averaged, rows)))
    found = [Remedied(PLAIN, choices, len(rows)), Remedied(AVERAGED, averaged, sum(len(row.picks) for row in rows))]
    picks = [pick for row in rows for _, pick in row.read]
    if picks and sum(pick.shares is not None for pick in picks) >= _LEAST_WITH_SHARES * len(picks):
        found.insert(1, _pride(choices, seed))
    return found


def likeliest(values: Array, order: Order) -> tuple[int, ...]:
    """The options in the places with the highest value. Taking the first of several would itself favour a place."""
    return tuple(sorted(order[place] for place in np.flatnonzero(values >= values.max() - _LEVEL)))


def _averaged(row: PickedQuestion) -> PickedQuestion:
    """Each option's mean probability. An answer without probabilities is a vote."""
    if not all(row.picks):
        return PickedQuestion(row.question, [None] * len(row.picks))
    totals = np.zeros(len(row.question.options))
    for order, pick in row.read:
        if pick.shares:
            totals[list(order)] += pick.shares
        else:
            totals[list(pick.options)] += 1 / len(pick.options)
    return _always(row.question, totals)


def _pride(choices: ModelChoices, seed: int) -> Remedied:
    """The questions that give the prior were asked in every order, so they get the mean of their log-probabilities."""
    samples = _prior_samples(choices, seed)
    priors = {layout: np.mean(list(map(_prior, sample)), axis=0) for layout, sample in samples.items()}
    sampled = {row.question.id for sample in samples.values() for row in sample}
    rows, calls = [], 0
    for row in choices.rows:
        question = row.question
        if question.id in sampled:
            totals = np.zeros(len(question.options))
            for order, logs in zip(question.orders, _logs(row), strict=True):
                totals[list(order)] += logs
            rows.append(_always(question, totals))
        else:
            prior = priors.get(_layout(question, priors.__contains__))
            picks = [_divided(pick, order, prior) for order, pick in zip(question.orders, row.picks, strict=True)]
            rows.append(PickedQuestion(question, picks))
        calls += len(row.picks) if question.id in sampled else 1
    return Remedied(PRIDE, ModelChoices(rows), calls)


def _prior_samples(choices: ModelChoices, seed: int) -> dict[Layout, Sequence[PickedQuestion]]:
    """A prior holds for one number of options. It comes from questions whose options all move, if there are any."""
    usable = [row for row in choices.complete.rows if all(pick.shares for _, pick in row.read)]
    known = {(len(row.question.options), row.question.free_places) for row in usable}
    sizes: dict[Layout, int] = defaultdict(int)
    for row in choices.rows:
        sizes[_layout(row.question, known.__contains__)] += 1
    usable.sort(key=lambda row: derive_seed(seed, "prior", row.question.id))
    samples: dict[Layout, list[PickedQuestion]] = defaultdict(list)
    for row in usable:
        layout = len(row.question.options), row.question.free_places
        if len(samples[layout]) < ceil(PRIOR_SHARE * sizes[layout]):
            samples[layout].append(row)
    return {layout: sample for layout, sample in samples.items() if sample}


def _layout(question: OrderedQuestion, is_known: Callable[[Layout], bool]) -> Layout:
    size = len(question.options)
    all_free = size, tuple(range(size))
    return all_free if is_known(all_free) else (size, question.free_places)


def _prior(row: PickedQuestion) -> Array:
    """The softmax of each label's mean log-probability. A fixed option's label can't be told from its content."""
    means, free = _logs(row).mean(axis=0), list(row.question.free_places)
    odds = np.exp(means[free] - means[free].max())
    prior = np.full(len(means), odds.mean())
    prior[free] = odds
    return np.asarray(prior / prior.sum())


def _logs(row: PickedQuestion) -> Array:
    """Shape (orders, places)."""
    return np.log(np.maximum(np.array([pick.shares for _, pick in row.read]), _LEAST_SHARE))


def _divided(pick: Pick | None, order: Order, prior: Array | None) -> Pick | None:
    if pick is None or pick.shares is None or prior is None:
        return pick
    return Pick(likeliest(np.log(np.maximum(pick.shares, _LEAST_SHARE) / prior), order))


def _always(question: OrderedQuestion, totals: Array) -> PickedQuestion:
    """The option with the highest total, whichever order the data stood in."""
    return PickedQuestion(question, [Pick(likeliest(totals, tuple(range(len(totals)))))] * len(question.orders))
