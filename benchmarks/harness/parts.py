"""Each part makes a run of `perturb rotate`, and then gives its prompts to lm-eval."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.speed.measure import apart
from zoe.core.finding import Row
from zoe.core.records import Skipped
from zoe.corpora.corpus import Corpus
from zoe.corpora.views.questions import questions_in
from zoe.experiments.reorder.order_test import order_test
from zoe.experiments.reorder.plan import plan_reorder
from zoe.experiments.reorder.questions import OrderedQuestion
from zoe.store.kind import PreparedRun
from zoe.store.run import Run


@dataclass(frozen=True)
class HarnessTrial:
    corpus: Corpus
    model: str
    peers: Path  # where lm-eval is installed
    scratch: Path

    def agreement(self, size: int | None, batch_size: int) -> Row:
        """On each question as it stands, even one whose options the test would not rotate."""
        questions = [
            OrderedQuestion(
                id=question.id,
                split=question.split,
                group=question.group,
                question=question.question,
                passage=question.passage,
                options=question.options,
                answer=question.answer,
                orders=(tuple(range(len(question.options))),),
            )
            for question in questions_in(self.corpus)
            if not isinstance(question, Skipped)
        ]
        return self._compared(self._planned(shots=0, test_size=1), questions[:size], [batch_size])

    def rotations(self, size: int, shots: int, batch_sizes: Sequence[int]) -> Row:
        planned = self._planned(shots=shots, test_size=size)
        return {"shots": shots} | self._compared(planned, planned.records["test"], batch_sizes)

    def _planned(self, **settings: int) -> PreparedRun:
        given = {"device": "cpu", "precision": "fp32", **settings}
        plan = plan_reorder(order_test("rotate"), self.corpus, [self.model], given)
        return plan.runs(name="harness", submission="harness")[0]

    def _compared(self, planned: PreparedRun, questions: Sequence[object], batch_sizes: Sequence[int]) -> Row:
        run, file = Run.create(self.scratch / "run", planned.spec, {"test": questions}), self.scratch / "prompts.json"
        ours = apart("ours:choose", run.folder, file, package="harness").result
        arguments = self.model, file, ours["threads"], batch_sizes
        theirs = apart("peers:choose", *arguments, package="harness", peers=self.peers).result
        agreed = agreement_of(ours.pop("probabilities"), theirs.pop("probabilities"))
        speed_up = theirs["seconds"] / ours["seconds"]
        return {"questions": len(questions), **agreed, "speed_up": speed_up, "zoe": ours, "lm_eval": theirs}


def agreement_of(ours: Sequence[Sequence[float]], theirs: Sequence[Sequence[float]]) -> Row:
    """Among the labels: lm-eval also scores a line break that ends the prompt, which scales them all alike."""
    pairs = [
        (np.divide(left, sum(left)), np.divide(right, sum(right))) for left, right in zip(ours, theirs, strict=True)
    ]
    return {
        "prompts": len(pairs),
        "same_choices": sum(1 for left, right in pairs if left.argmax() == right.argmax()),
        "largest_difference": max(float(np.abs(left - right).max()) for left, right in pairs),
    }
