"""What every task supplies."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from zoe.records import GroundedExample


@dataclass(frozen=True)
class Metric:
    label: str
    against: Callable[[str, str], float]  # prediction, reference

    def score(self, prediction: str, example: GroundedExample) -> float:
        """The best over the references."""
        return max(self.against(prediction, reference) for reference in example.references)


@dataclass(frozen=True, kw_only=True)
class Task:
    # The prompt up to the document, given how many turns of history to show.
    # The document comes last, so that the length limit cuts nothing else.
    preamble: Callable[[GroundedExample, int], str]
    metrics: Mapping[str, Metric]
    main_metric: str
    dev_score: Callable[[Sequence[str], Sequence[GroundedExample]], float]  # chooses the best epoch
    alpha: float
