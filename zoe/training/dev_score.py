"""The dev score, which chooses a run's best epoch, a sweep's best setting and auto's remedy. No torch here.

It is the run's own metric on the dev copies, or on dev itself where there are none. Where the copies include the
examples as they are, each kind counts half.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from zoe.core.finding import Figure
from zoe.core.records import GroundedExample
from zoe.perturb.copies import DEV_COPIES, MOVED, original_id
from zoe.stats.bootstrap import Array, Mask, Resampled, stratified_mean
from zoe.store.run import Run
from zoe.tasks import get_task, main_metric
from zoe.tasks.position import rule_of_run


@dataclass(frozen=True)
class DevSet:
    """Scores have the shape (examples,)."""

    run: Run

    @cached_property
    def examples(self) -> list[GroundedExample]:
        return self.run.examples(DEV_COPIES if self.run.has_records(DEV_COPIES) else "dev")

    @property
    def is_the_papers(self) -> bool:
        return self.run.spec.settings.best_epoch == "paper"

    @cached_property
    def is_biased(self) -> Mask:
        return np.array(list(map(rule_of_run(self.run.spec).is_biased, self.examples)))

    @cached_property
    def _weights(self) -> Array:
        """Within a kind, each label counts alike, and so does each example, however many copies it has."""
        copies = [(_kind(example), original_id(example)) for example in self.examples]
        of_example = Counter(copies)
        of_kind = Counter(kind for kind, _ in of_example)
        return np.array([1 / of_example[kind, name] / of_kind[kind] for kind, name in copies])

    def scores_of(self, answers: Sequence[str]) -> Array:
        metric = main_metric(self.run.spec.settings)[1]
        return np.array([metric.score(*pair) for pair in zip(answers, self.examples, strict=True)])

    def score(self, answers: Sequence[str]) -> float:
        if self.is_the_papers:
            return get_task(self.run.spec.settings.task).dev_score(answers, self.examples)
        return self.mean(self.scores_of(answers))

    def mean(self, scores: Array) -> float:
        return float(np.average(scores, weights=self._weights))

    def mean_where(self, scores: Array, mask: Mask) -> float | None:
        return float(np.average(scores[mask], weights=self._weights[mask])) if mask.any() else None

    def difference(self, scores: Array, baseline: Array) -> Figure:
        """Paired, with an interval over documents."""
        is_moved = np.array([example.split == MOVED for example in self.examples])
        places = [is_moved & self.is_biased, is_moved & ~self.is_biased]
        return stratified_mean(scores - baseline, self._weights, self._groups, places)

    @cached_property
    def places(self) -> list[Mask]:
        """For each place from the start, and for the last: the examples whose evidence is there."""
        units = np.array([example.evidence_unit for example in self.examples])
        is_last = np.array([len(example.units) - 1 in example.evidence_units for example in self.examples])
        return [*(units == unit for unit in np.unique(units)), is_last]

    def gap(self, scores: Array, place: Mask) -> Figure:
        """The examples in that place minus the others."""
        inside, outside = self._weights * place, self._weights * ~place
        resampled = Resampled(np.column_stack([inside * scores, inside, outside * scores, outside]), self._groups)
        return resampled.figure(lambda sums: sums[..., 0] / sums[..., 1] - sums[..., 2] / sums[..., 3], place, ~place)

    def record(self, answers: Sequence[str]) -> None:
        """Of the weights that the run keeps."""
        scores = {} if self.is_the_papers else {"scores": self.scores_of(answers).tolist()}
        self.run.write_note("dev", {"score": self.score(answers), **scores})

    @property
    def _groups(self) -> list[str]:
        return [example.group for example in self.examples]


def _kind(example: GroundedExample) -> object:
    return example.target if example.labels else example.split == MOVED


def dev_score_of(run: Run) -> float | None:
    """Of the weights that it kept. Before format 4, only the table of epochs holds it."""
    best = max((row["dev_score"] for row in run.rows("epochs")), default=None)
    score: float | None = run.note("dev").get("score", best)
    return score


def dev_score_in_words(run: Run) -> str:
    settings = run.spec.settings
    if settings.best_epoch == "paper":
        return get_task(settings.task).dev_metric
    metric = main_metric(settings)[1].short
    return f"{metric} with {rule_of_run(run.spec).words.moving} moved" if run.has_records(DEV_COPIES) else metric
