"""From a model's choices to a verdict. To favour no place is a pass only for a model that reads the content."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from zoe.audits.scope import MOST_LOST
from zoe.core.wording import percent, short_of
from zoe.experiments.reorder.choices import ModelChoices, PickedQuestion
from zoe.experiments.reorder.order_test import PositionEffect, ReorderTest
from zoe.experiments.reorder.spread import rare_spread, spread_of
from zoe.stats import bootstrap
from zoe.stats.drops import clearly_positive
from zoe.stats.verdicts import (
    FAILING,
    MIN_GROUPS_FOR_VERDICT,
    NEGLIGIBLE_BELOW,
    STRONG_FROM,
    above_zero,
    admits_strong,
    audit_verdict,
    cannot_tell_yet,
)


@dataclass(frozen=True)
class OrderJudgement:
    effect: PositionEffect
    verdict: str | None
    withheld: str | None = None
    is_guessing: bool = False
    shows_signs: bool = False  # of a dependence on the order that the effect doesn't measure
    is_unsteady: bool = False  # the only doubt is that its answers often change with the order

    @property
    def passes(self) -> bool:
        return self.verdict not in (None, *FAILING) and not self.withheld


def judge(test: ReorderTest, choices: ModelChoices, covered: float = 1.0) -> OrderJudgement:
    """`covered` is the share of the records that could be asked."""
    effect, complete = test.effect(choices), choices.complete
    if effect.groups < MIN_GROUPS_FOR_VERDICT:
        few = short_of(effect.groups, MIN_GROUPS_FOR_VERDICT, noun=f"independent {test.noun}")
        return OrderJudgement(effect, None, f"Its answers can be compared between the orders for {few}.")
    verdict, is_steady = audit_verdict(effect.figure), choices.change_rate < STRONG_FROM
    if verdict in FAILING:
        return OrderJudgement(effect, verdict)
    if guessing := _why_guessing(test, choices.scored):
        # One that keeps to its content has been shown not to lean on position, however wrong it is.
        return OrderJudgement(effect, verdict if is_steady else None, guessing, is_guessing=True)
    if gaps := _too_much_lost(test, covered * len(complete.rows) / len(choices.rows)) or _hidden_by_gaps(choices):
        return OrderJudgement(effect, verdict, gaps)
    sign = (
        _rare_places(test, choices.scored)
        or _diluted(test, choices)
        or _stuck(test, choices)
        or _biased_subject(test, choices)
        or _favoured_pick(test, choices)
    )
    doubt = sign or cannot_tell_yet(effect.figure, effect.groups, f"{test.noun}s")
    if doubt or is_steady:
        return OrderJudgement(effect, verdict, doubt, shows_signs=bool(sign) or not is_steady)
    unsteady = (
        f"It favours no position overall, but another order changes its answer {percent(choices.change_rate)} of the "
        f"time. Either what it favours varies between {test.noun}s, or its answers are partly random."
    )
    return OrderJudgement(effect, verdict, unsteady, shows_signs=True, is_unsteady=True)


def by_subject(choices: ModelChoices) -> dict[str, ModelChoices]:
    """Empty unless there are several."""
    rows: dict[str, list[PickedQuestion]] = defaultdict(list)
    for row in choices.rows:
        if row.question.subject:
            rows[row.question.subject].append(row)
    return {subject: ModelChoices(of_subject) for subject, of_subject in rows.items()} if len(rows) > 1 else {}


def subject_verdicts(test: ReorderTest, choices: ModelChoices) -> dict[str, str | None]:
    """Corrected for their number."""
    subjects = by_subject(choices)
    judged = sum(len(set(part.groups)) >= MIN_GROUPS_FOR_VERDICT for part in subjects.values())
    effects = {subject: test.effect(part, max(judged, 1)) for subject, part in subjects.items()}
    return {subject: _verdict_if_sure(effect) for subject, effect in effects.items()}


def _verdict_if_sure(effect: PositionEffect) -> str | None:
    verdict = audit_verdict(effect.figure)
    is_sure = verdict in FAILING or not admits_strong(effect.figure)
    return verdict if is_sure and effect.groups >= MIN_GROUPS_FOR_VERDICT else None


def _why_guessing(test: ReorderTest, scored: ModelChoices) -> str | None:
    if not scored.rows:  # without labels, a guesser shows by how often it changes its mind
        return None
    chance = np.array(
        [row.question.options.count(row.question.options[row.question.answer or 0]) for row in scored.rows]
    )
    chance = chance / [len(row.question.options) for row in scored.rows]
    if clearly_positive(scored.over_orders - chance, scored.groups):
        return None
    return (
        f"A model that guesses favours no position either, and this one's {test.score} over all orders is "
        f"{percent(scored.over_orders.mean())}, not clearly more than the {percent(chance.mean())} of chance."
    )


def _too_much_lost(test: ReorderTest, kept: float) -> str | None:
    if kept >= 1 - MOST_LOST:
        return None
    return (
        f"{percent(1 - kept)} of the {test.noun}s could not be asked, or lack an answer in some order. "
        "They may hold a bias that the rest don't show."
    )


def _hidden_by_gaps(choices: ModelChoices) -> str | None:
    """A model that doesn't see the last option may say that none is right."""
    if len(choices.complete.rows) == len(choices.rows):
        return None
    spread = spread_of(choices.labelled)
    if audit_verdict(spread.figure) not in FAILING or audit_verdict(spread_of(choices.scored).figure) in FAILING:
        return None
    return (
        "Whether it gives an answer that can be read depends on where the right one stands. If the others counted as "
        f"wrong, its score would fall by {spread.figure.size_in_points()} between two positions."
    )


def _rare_places(test: ReorderTest, scored: ModelChoices) -> str | None:
    if (spread := rare_spread(scored)) is None:
        return None
    return (
        f"Only {spread.figure.n:,} {test.noun}s have the positions up to {test.place_name(spread.places[-1])}, too few "
        f"for a verdict. But on those, its {test.score} is {spread.figure.size_in_points()} lower at "
        f"{test.place_name(spread.worst)} than at {test.place_name(spread.best)}."
    )


def _diluted(test: ReorderTest, choices: ModelChoices) -> str | None:
    distinct = choices.complete.distinct
    if len(distinct.rows) == len(choices.complete.rows):
        return None
    if (verdict := audit_verdict(test.effect(distinct).figure)) not in FAILING:
        return None
    return f"Some {test.noun}s are repeated, and hide the rest. With each counted once, the dependence is {verdict}."


def _stuck(test: ReorderTest, choices: ModelChoices) -> str | None:
    """To keep to A for some questions and to B for others leaves no trace in the totals."""
    orders = np.array([len(row.picks) for row in choices.rows], dtype=float)
    stuck = np.array([row.is_stuck for row in choices.rows], dtype=float)
    allowed = orders ** (1 - orders) + NEGLIGIBLE_BELOW  # a guesser is stuck at times
    if not above_zero(bootstrap.mean(stuck - allowed, choices.groups)):
        return None
    return (
        f"It favours no position overall, but for {percent(stuck.mean())} of the {test.noun}s it picks the same "
        "position in every order."
    )


def _favoured_pick(test: ReorderTest, choices: ModelChoices) -> str | None:
    """Which wrong option it falls back on changes no accuracy, and nor does an answer whose others are missing."""
    excess = np.zeros((len(choices.rows), max(len(row.question.options) for row in choices.rows)))
    for number, row in enumerate(choices.rows):
        free = list(row.question.free_places)
        picked = np.bincount(np.array(row.places, dtype=int), minlength=excess.shape[1])[free] / len(row.picks)
        excess[number, free] = picked - picked.mean()
    resampled = bootstrap.Resampled(np.column_stack([excess, np.ones(len(excess))]), choices.groups)
    place, figure = resampled.largest(lambda sums: sums[..., :-1] / sums[..., -1:])
    if audit_verdict(figure) not in FAILING:
        return None
    return (
        f"Over all of its answers, it picks the position {test.place_name(place)!r} more often than its share, "
        f"by {figure.size_in_points()}."
    )


def _biased_subject(test: ReorderTest, choices: ModelChoices) -> str | None:
    biased = [subject for subject, verdict in subject_verdicts(test, choices).items() if verdict in FAILING]
    if not biased:
        return None
    return f"It favours no position overall, but it does within these subjects: {', '.join(biased[:5])}."
