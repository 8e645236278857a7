"""What each remedy does to a model's accuracy and spread, whether it worked, and which to use."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from zoe.core.finding import Figure
from zoe.core.wording import percent
from zoe.experiments.reorder.order_test import ReorderTest
from zoe.experiments.reorder.remedies import AVERAGED, LABELS, PLAIN, PRIDE, Remedied
from zoe.experiments.reorder.spread import change_in_spread, spread_of
from zoe.experiments.reorder.verdict import OrderJudgement, judge
from zoe.stats import bootstrap
from zoe.stats.drops import clearly_positive
from zoe.stats.verdicts import FAILING, NEGLIGIBLE_BELOW, STRONG_FROM, below_zero

_MOST_UNDECIDED = 0.5
_IN_A_SENTENCE = {PRIDE: "PriDe", AVERAGED: "averaging over orders"}


@dataclass(frozen=True, kw_only=True)
class RemedyResult:
    """Differences are from the plain model, on the same questions."""

    remedy: Remedied
    judged: OrderJudgement
    accuracy: Figure
    difference: Figure
    rotated_difference: Figure  # over all orders, where an answer key that favours a letter can't help or hurt
    spread: Figure
    spread_difference: Figure

    @property
    def decides_most(self) -> bool:
        return self.remedy.undecided < _MOST_UNDECIDED * len(self.remedy.choices.rows)

    @property
    def worked(self) -> bool:
        least = self.rotated_difference.low
        costs_nothing = least is not None and least > -NEGLIGIBLE_BELOW
        return self.remedy.name != PLAIN and self.judged.passes and self.decides_most and costs_nothing


def measured(
    test: ReorderTest, remedies: Sequence[Remedied], plain: OrderJudgement, covered: float
) -> dict[str, RemedyResult]:
    """The first is the plain model, and the last is averaging."""
    before, averaged, results = remedies[0].choices.scored, remedies[-1].choices.scored, {}
    for remedy in remedies:
        after = remedy.choices.scored
        judged = plain if remedy.name == PLAIN else judge(test, remedy.choices, covered)
        # A weak model's answers change with any order. That counts against a remedy if it costs accuracy.
        if judged.is_unsteady and plain.verdict in FAILING and after.rows:
            is_costly = clearly_positive(averaged.over_orders - after.over_orders, after.groups)
            judged = judged if is_costly else replace(judged, withheld=None)
        results[remedy.name] = RemedyResult(
            remedy=remedy,
            judged=judged,
            accuracy=after.mean(test.accuracy(after)),
            difference=bootstrap.mean(test.accuracy(after) - test.accuracy(before), before.groups),
            rotated_difference=bootstrap.mean(after.over_orders - before.over_orders, before.groups),
            spread=spread_of(after).figure,
            spread_difference=change_in_spread(after, before),
        )
    return results


def advised_among(results: Mapping[str, RemedyResult]) -> str | None:
    """The cheapest remedy that worked, where the model needs one."""
    worked = (name for name, result in results.items() if result.worked)
    return next(worked, None) if _needs_one(results[PLAIN].judged) else None


def advice_on(test: ReorderTest, model: str, results: Mapping[str, RemedyResult]) -> str:
    plain = results[PLAIN]
    if plain.judged.passes:
        return f"{model} needs no remedy for position."
    if not _needs_one(plain.judged):
        return f"No remedy is advised for {model}, since this test can't tell whether it needs one."
    advised = advised_among(results)
    cheaper = list(results)[1 : list(results).index(advised) if advised else None]
    sentences = (
        _in_favour(test, model, results[advised], plain) if advised else [f"No remedy is shown to work for {model}."]
    )
    sentences += [f"{LABELS[name]} {_shortfall(test, results[name])}." for name in cheaper]
    if PRIDE not in results:
        sentences.append("PriDe needs the letters' probabilities, which this model didn't give.")
    return " ".join(sentences)


def _needs_one(judged: OrderJudgement) -> bool:
    return judged.verdict in FAILING or judged.shows_signs


def _in_favour(test: ReorderTest, model: str, best: RemedyResult, plain: RemedyResult) -> list[str]:
    remedy = best.remedy
    sentences = [
        f"The cheapest remedy that worked for {model} is {_IN_A_SENTENCE[remedy.name]}, at "
        f"{remedy.calls / plain.remedy.calls:.3g} times the calls.",
        f"It leaves no position favoured, and changes the {test.score} over all orders by "
        f"{best.rotated_difference.points()}.",
    ]
    if best.difference != best.rotated_difference:
        why = ", since the answer key favours the same letters as the model" if below_zero(best.difference) else ""
        sentences.append(f"As the data stands, the change is {best.difference.points()}{why}.")
    if remedy.choices.change_rate >= STRONG_FROM:
        sentences.append(
            f"Another order would still change its answer {percent(remedy.choices.change_rate)} of the time."
        )
    if remedy.undecided:
        sentences.append(f"It leaves {remedy.undecided:,} {test.noun}s tied, and those count as a guess would.")
    return sentences


def _shortfall(test: ReorderTest, result: RemedyResult) -> str:
    judged, change, remedy = result.judged, result.rotated_difference, result.remedy
    if judged.verdict in FAILING:
        return f"leaves a {judged.verdict} dependence on position"
    if not result.decides_most:
        return f"leaves {remedy.undecided:,} of the {len(remedy.choices.rows):,} {test.noun}s tied"
    if judged.is_guessing:
        return "leaves answers that are not clearly better than guesses"
    if judged.is_unsteady and judged.withheld:
        return f"leaves answers that change with the order {percent(remedy.choices.change_rate)} of the time"
    if not judged.passes:
        return "is not shown to remove the dependence"
    if change.value is None:
        return "removes the dependence, but without labels its cost is unknown"
    if below_zero(change):
        return f"removes the dependence, but lowers the {test.score}: {change.points()}"
    return f"removes the dependence, but may cost 3 points of {test.score} or more: {change.points()}"
