"""Evidence-moving tests: simulated scores at each position, through the real verdict."""

import random
from collections.abc import Sequence
from functools import partial
from statistics import fmean

import numpy as np

from benchmarks.calibration.trial import PLANTED, Outcome, Trial
from zoe.comparison.judging import UNDETECTED
from zoe.experiments.move.facts import Facts
from zoe.experiments.move.paired import PairedScores, paired_claims
from zoe.experiments.move.verdict import Floors, judge
from zoe.stats.bootstrap import Array
from zoe.stats.verdicts import PASSING, STRONG_FROM

_SKILL = 0.8


def outcome(scores: Array, chance: float, drop: float, per_document: int = 1, facts: Array | None = None) -> Outcome:
    """The model answers from a right unit as often as it scores, and `chance` is a guess's score.

    Without `facts`, the fact scores are the metric's, as they are for short answers.
    """
    nothing = np.zeros(len(scores))
    floors = Floors(
        other_answers=nothing,
        question=nothing,
        document=nothing,
        guess=nothing + chance,
        right_unit_excess=scores.mean(axis=1) - chance,
    )
    facts = scores if facts is None else facts
    found = facts.mean(axis=1)
    taken = Facts(scores=facts, told=np.ones(len(facts), dtype=bool), found=found, lead=found - chance)
    judged = judge(scores, floors, [str(index // per_document) for index in range(len(scores))], taken)
    return Outcome(
        alarm=judged.verdict not in (None, "none"),
        all_clear=judged.verdict in PASSING and not judged.withheld,
        covered=[(judged.drop.figure.low or 0) <= drop <= (judged.drop.figure.high or 0)],
    )


def right_or_wrong(
    source: random.Random, size: int, *, positions: int, noise: float, weak: int | None = None, per_document: int = 1
) -> Outcome:
    """A document has its luck, which is drawn anew for a share `noise` of the positions. The `weak` one is harder."""
    rng, shape = np.random.default_rng(source.getrandbits(64)), (size, positions)
    luck = np.where(rng.random(shape) < noise, rng.random(shape), rng.random((size, 1)))
    skill = np.full(positions, _SKILL)
    if weak is not None:
        skill[weak] -= PLANTED
    scores = np.repeat(luck < skill, per_document, axis=0).astype(float)
    return outcome(scores, 1 / positions, float(_SKILL - skill.min()), per_document)


def graded(source: random.Random, size: int, *, drop: float) -> Outcome:
    """Scores such as ROUGE-L, with any drop in the middle of five positions."""
    rng = np.random.default_rng(source.getrandbits(64))
    scores = rng.uniform(0.4, 0.8, (size, 1)) + rng.uniform(-0.2, 0.2, (size, 5))
    scores[:, 2] -= drop
    return outcome(scores, 0.2, drop)


def wordy(source: random.Random, size: int, *, drop: float) -> Outcome:
    """The metric sees only wording, which varies apart from the facts. Any drop is in those, in the middle of five."""
    rng = np.random.default_rng(source.getrandbits(64))
    scores = rng.uniform(0.4, 0.8, (size, 1)) + rng.uniform(-0.2, 0.2, (size, 5))
    facts = rng.random((size, 5)) < [_SKILL, _SKILL, _SKILL - drop, _SKILL, _SKILL]
    return outcome(scores, 0.2, 0, facts=facts.astype(float))


def guessing(source: random.Random, size: int) -> Outcome:
    """It picks one of three units at random, so its curve is flat. A pass is the error here."""
    rng = np.random.default_rng(source.getrandbits(64))
    return outcome(np.repeat(rng.random((size, 1)) < 1 / 3, 3, axis=1).astype(float), 1 / 3, 0)


def two_models(
    source: random.Random, size: int, *, before: Sequence[float], after: Sequence[float], per_document: int = 1
) -> Outcome:
    """Each has its chance of a right answer at each position. An all-clear is a comparison that would pass a gate."""
    rng = np.random.default_rng(source.getrandbits(64))
    groups = [str(index // per_document) for index in range(size * per_document)]

    def scores(skill: Sequence[float]) -> Array:
        suits = np.repeat(rng.uniform(-0.15, 0.15, (size, 1)), per_document, axis=0)
        return (rng.random((len(groups), len(skill))) < np.array(skill) + suits).astype(float)

    ((moved, worst),) = paired_claims([PairedScores(scores(after), scores(before), groups)])
    truths = [(moved.figure, fmean(after) - fmean(before)), (worst.figure, min(after) - min(before))]
    return Outcome(
        alarm=moved.verdict != UNDETECTED,
        trips="worse" in (moved.verdict, worst.verdict),
        all_clear="worse" not in (moved.verdict, worst.verdict) and (moved.figure.low or 0) > -STRONG_FROM,
        covered=[(figure.low or 0) <= truth <= (figure.high or 0) for figure, truth in truths],
    )


_FLAT, _STEEP = [_SKILL] * 5, [_SKILL, 0.5, 0.4, 0.3, 0.35]

TRIALS = {
    "move, two positions": Trial(partial(right_or_wrong, positions=2, noise=0.5), planted=False),
    "move, ten positions": Trial(partial(right_or_wrong, positions=10, noise=0.3), planted=False),
    "move, three questions a document": Trial(
        partial(right_or_wrong, positions=4, noise=0.5, per_document=3), planted=False
    ),
    "move, graded scores": Trial(partial(graded, drop=0), planted=False),
    "move, worse at the end": Trial(partial(right_or_wrong, positions=2, noise=0, weak=-1), planted=True),
    "move, worse in the middle": Trial(partial(right_or_wrong, positions=5, noise=0.3, weak=2), planted=True),
    "move, graded and worse in the middle": Trial(partial(graded, drop=PLANTED), planted=True),
    "move, facts and wording vary apart": Trial(partial(wordy, drop=0), planted=False),
    "move, worse in the middle in facts alone": Trial(partial(wordy, drop=PLANTED), planted=True),
    "move, a model that guesses": Trial(guessing, planted=True),
    "two models, both flat": Trial(partial(two_models, before=_FLAT, after=_FLAT), planted=False),
    "two models, both steep, three questions a document": Trial(
        partial(two_models, before=_STEEP, after=_STEEP, per_document=3), planted=False
    ),
    "two models, the later one worse": Trial(
        partial(two_models, before=_FLAT, after=[_SKILL - PLANTED] * 5), planted=True
    ),
}
