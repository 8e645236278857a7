"""One model's result in a test of rotated options or swapped responses, with what each remedy does to it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from zoe.comparison.arms import labels
from zoe.core.finding import Figure
from zoe.core.wording import name_of
from zoe.experiments.reorder import ReorderSpec
from zoe.experiments.reorder.choices import ModelChoices
from zoe.experiments.reorder.order_test import ReorderTest
from zoe.experiments.reorder.remedies import LABELS, PLAIN, PRIDE, Remedied, remedied
from zoe.experiments.reorder.replies import RunReplies, replies_of
from zoe.experiments.reorder.spread import change_in_spread, spread_of
from zoe.experiments.reorder.verdict import OrderJudgement, judge
from zoe.stats import bootstrap
from zoe.stats.verdicts import FAILING, NEGLIGIBLE_BELOW, below_zero
from zoe.store.run import Run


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
    def costs_nothing(self) -> bool:
        return self.rotated_difference.low is not None and self.rotated_difference.low > -NEGLIGIBLE_BELOW

    @property
    def worked(self) -> bool:
        return self.judged.passes and self.costs_nothing


@dataclass(frozen=True)
class OrderResult:
    run: Run
    name: str
    replies: RunReplies

    @property
    def spec(self) -> ReorderSpec:
        return self.run.spec_of(ReorderSpec)

    @property
    def test(self) -> ReorderTest:
        return self.replies.test

    @property
    def choices(self) -> ModelChoices:
        return self.replies.choices

    @cached_property
    def judged(self) -> OrderJudgement:
        return judge(self.test, self.choices, self.spec.covered)

    @cached_property
    def figures(self) -> dict[str, Figure]:
        return self.test.figures(self.choices) | {"unparsed_share": self.replies.unparsed_share}

    @cached_property
    def remedies(self) -> dict[str, RemedyResult]:
        """The plain model first, and then by their cost."""
        found = remedied(self.choices, self.spec.settings.split_seed)
        return {remedy.name: self._measured(remedy) for remedy in found}

    @cached_property
    def advised(self) -> str | None:
        """The cheapest remedy that worked, where the model needs one."""
        worked = (name for name, result in self.remedies.items() if result.worked)
        return next(worked, None) if self.judged.verdict in FAILING else None

    @property
    def advice(self) -> str:
        model, test = name_of(self.name), self.test
        if self.judged.passes:
            return f"{model} needs no remedy for position."
        if self.judged.verdict not in FAILING:
            return f"No remedy is advised for {model}, since this test can't tell whether it needs one."
        tried = [result for name, result in self.remedies.items() if name != PLAIN]
        lacking = (
            "" if PRIDE in self.remedies else " PriDe needs the labels' probabilities, which this model didn't give."
        )
        if self.advised is None:
            reasons = " ".join(f"{LABELS[result.remedy.name]} {_shortfall(test, result)}." for result in tried)
            return f"No remedy is shown to work for {model}. {reasons}{lacking}"
        best = self.remedies[self.advised]
        cost = best.remedy.calls / self.remedies[PLAIN].remedy.calls
        advice = (
            f"The cheapest remedy that worked for {model} is {LABELS[self.advised].replace('Av', 'av')}, at "
            f"{cost:.3g} times the calls. It leaves no dependence on position that matters, and changes the "
            f"{test.score} over all orders by {best.rotated_difference.points()}."
        )
        if test.accuracy(self.choices.scored).tolist() != self.choices.scored.over_orders.tolist():
            advice += f" As the data stands, the change is {best.difference.points()}"
            advice += ": its answers favour the letters that the model does." if below_zero(best.difference) else "."
        if undecided := best.remedy.undecided:
            advice += f" It leaves {undecided:,} {test.noun}s undecided, which count as a guess among their best would."
        return advice + lacking

    def _measured(self, remedy: Remedied) -> RemedyResult:
        test, before, after = self.test, self.choices.scored, remedy.choices.scored
        accuracy = test.accuracy(after)
        return RemedyResult(
            remedy=remedy,
            judged=self.judged if remedy.name == PLAIN else judge(test, remedy.choices, self.spec.covered),
            accuracy=after.mean(accuracy),
            difference=bootstrap.mean(accuracy - test.accuracy(before), before.groups),
            rotated_difference=bootstrap.mean(after.over_orders - before.over_orders, before.groups),
            spread=spread_of(after).figure,
            spread_difference=change_in_spread(after, before),
        )


def order_results(runs: Sequence[Run]) -> list[OrderResult]:
    return [OrderResult(run, name, replies_of(run)) for run, name in labels(runs).items()]


def _shortfall(test: ReorderTest, result: RemedyResult) -> str:
    judged, change = result.judged, result.rotated_difference
    if judged.verdict in FAILING:
        return f"leaves a {judged.verdict} dependence on position"
    if judged.is_guessing:
        return "leaves answers that are no better than guesses"
    if not judged.passes:
        return "may leave a dependence on position, which these answers can't rule out"
    if below_zero(change):
        return f"removes the dependence, but lowers the {test.score}: {change.points()}"
    return f"removes the dependence, but may cost 3 points of {test.score} or more: {change.points()}"
