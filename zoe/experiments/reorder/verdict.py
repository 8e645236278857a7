"""From a model's choices to a verdict. To favour no place is a pass only for a model that reads the content."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from zoe.audits.scope import MOST_LOST
from zoe.core.wording import percent, short_of
from zoe.experiments.reorder.choices import ModelChoices, PickedQuestion
from zoe.experiments.reorder.order_test import PositionEffect, ReorderTest
from zoe.experiments.reorder.spread import spread_of
from zoe.stats import bootstrap
from zoe.stats.drops import clearly_positive
from zoe.stats.verdicts import (
    FAILING,
    MIN_GROUPS_FOR_VERDICT,
    NEGLIGIBLE_BELOW,
    STRONG_FROM,
    above_zero,
    audit_verdict,
    cannot_tell_yet,
)

_NEARLY_ALWAYS = 0.9


@dataclass(frozen=True)
class OrderJudgement:
    effect: PositionEffect
    verdict: str | None
    withheld: str | None = None
    is_guessing: bool = False

    @property
    def passes(self) -> bool:
        return self.verdict not in (None, *FAILING) and not self.withheld


def judge(test: ReorderTest, choices: ModelChoices, covered: float = 1.0) -> OrderJudgement:
    """`covered` is the share of the records that could be asked."""
    effect, complete = test.effect(choices), choices.complete
    if effect.groups < MIN_GROUPS_FOR_VERDICT:
        few = short_of(effect.groups, MIN_GROUPS_FOR_VERDICT, noun=f"independent {test.noun}")
        return OrderJudgement(effect, None, f"Its answers can be compared between the orders for {few}.")
    verdict = audit_verdict(effect.figure)
    if verdict in FAILING:
        return OrderJudgement(effect, verdict)
    if guessing := _why_guessing(test, choices.scored):
        # One that keeps to its content has been shown not to lean on position, however wrong it is.
        is_steady = sum(row.is_consistent for row in complete.rows) > _NEARLY_ALWAYS * len(choices.rows)
        return OrderJudgement(effect, verdict if is_steady else None, guessing, is_guessing=True)
    doubt = (
        _too_much_lost(test, covered * len(complete.rows) / len(choices.rows))
        or _hidden_by_gaps(choices)
        or _stuck(test, complete)
        or _biased_subject(test, choices)
        or cannot_tell_yet(effect.figure, effect.groups, f"{test.noun}s")
    )
    return OrderJudgement(effect, verdict, doubt)


def by_subject(choices: ModelChoices) -> dict[str, ModelChoices]:
    """Empty unless there are several."""
    rows: dict[str, list[PickedQuestion]] = defaultdict(list)
    for row in choices.rows:
        if row.question.subject:
            rows[row.question.subject].append(row)
    return {subject: ModelChoices(of_subject) for subject, of_subject in rows.items()} if len(rows) > 1 else {}


def subject_effects(test: ReorderTest, choices: ModelChoices) -> dict[str, tuple[PositionEffect, str | None]]:
    """Each with its verdict, which is corrected for their number."""
    subjects = by_subject(choices)
    judged = sum(len(set(part.groups)) >= MIN_GROUPS_FOR_VERDICT for part in subjects.values())
    effects = {subject: test.effect(part, max(judged, 1)) for subject, part in subjects.items()}
    return {
        subject: (effect, audit_verdict(effect.figure) if effect.groups >= MIN_GROUPS_FOR_VERDICT else None)
        for subject, effect in effects.items()
    }


def _why_guessing(test: ReorderTest, scored: ModelChoices) -> str | None:
    if not scored.rows:
        return f"No {test.noun} has both a right answer and an answer in every order, so it may only be guessing."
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
        "Whether it gives an answer that can be read depends on where the right one stands. With the gaps counted as "
        f"wrong, its score would fall by {spread.figure.score()} between two positions."
    )


def _stuck(test: ReorderTest, complete: ModelChoices) -> str | None:
    """To keep to A for some questions and to B for others leaves no trace in the totals."""
    orders = np.array([len(row.picks) for row in complete.rows], dtype=float)
    stuck = np.array([row.is_stuck for row in complete.rows], dtype=float)
    allowed = np.minimum(orders ** (1 - orders) + NEGLIGIBLE_BELOW, STRONG_FROM)  # a guesser is stuck at times
    if not above_zero(bootstrap.mean(stuck - allowed, complete.groups)):
        return None
    return (
        f"It favours no position overall, but for {percent(stuck.mean())} of the {test.noun}s it picks the same "
        "position in every order. Either its answers are partly random, or what it favours varies."
    )


def _biased_subject(test: ReorderTest, choices: ModelChoices) -> str | None:
    biased = [subject for subject, (_, verdict) in subject_effects(test, choices).items() if verdict in FAILING]
    if not biased:
        return None
    return f"It favours no position overall, but it does within these subjects: {', '.join(biased[:5])}."
