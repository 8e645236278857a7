"""One model's result in a test of rotated options or swapped responses, with what each remedy does to it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from zoe.comparison.arms import labels
from zoe.core.finding import Figure
from zoe.core.wording import name_of
from zoe.experiments.reorder import ReorderSpec
from zoe.experiments.reorder.advice import RemedyResult, advice_on, advised_among, measured
from zoe.experiments.reorder.choices import ModelChoices
from zoe.experiments.reorder.order_test import ReorderTest
from zoe.experiments.reorder.remedies import remedied
from zoe.experiments.reorder.replies import RunReplies, replies_of
from zoe.experiments.reorder.verdict import OrderJudgement, judge
from zoe.store.run import Run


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
        return measured(self.test, found, self.judged, self.spec.covered)

    @property
    def advised(self) -> str | None:
        return advised_among(self.remedies)

    @property
    def advice(self) -> str:
        return advice_on(self.test, name_of(self.name), self.remedies)


def order_results(runs: Sequence[Run]) -> list[OrderResult]:
    return [OrderResult(run, name, replies_of(run)) for run, name in labels(runs).items()]
