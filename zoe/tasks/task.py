"""What every task supplies."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NotRequired, TypedDict

from zoe.core.records import GroundedExample
from zoe.text import metrics
from zoe.text.locate import Locator, with_repeats_as_evidence


@dataclass(frozen=True)
class Metric:
    short: str
    label: str
    score: Callable[[str, GroundedExample], float]  # of a prediction


def best_over_references(against: Callable[[str, str], float]) -> Callable[[str, GroundedExample], float]:
    return lambda prediction, example: max(against(prediction, reference) for reference in example.references)


ROUGES = {
    "rouge_l": Metric("ROUGE-L", "ROUGE-L (F1, Unicode words)", best_over_references(metrics.rouge_l)),
    "rouge_l_paper": Metric(
        "the paper's ROUGE-L",
        "ROUGE-L (the paper's: nlg-eval)",
        lambda prediction, example: metrics.papers_rouge_l(prediction, example.references),
    ),
}


def _bleu_2(predictions: Sequence[str], examples: Sequence[GroundedExample]) -> float:
    return metrics.bleu_2(predictions, [example.references for example in examples])


def _source_of(answer: str, example: GroundedExample) -> int | None:
    """A tie is no place, unless it is among units that all hold the evidence."""
    found = Locator(example.unit_texts).all(answer)
    if len(found) < 2:
        return next(iter(found), None)
    return example.evidence_unit if set(found) <= set(with_repeats_as_evidence(example).evidence_units) else None


@dataclass(frozen=True, kw_only=True)
class Task:
    prompt: str  # words separate its parts, because FlanT5's vocabulary has no line break
    # A chat's system message takes the place of one that starts or ends a prompt. Stored runs have the later ones.
    instructions: tuple[str, ...] = ()
    turn: str = " Earlier question: {question} Earlier answer: {answer}"
    fields: tuple[str, ...]  # that a prompt may have, beside the document
    metrics: Mapping[str, Metric]  # the first is the default
    alpha: float
    prompting: Literal["instruction only", "diverse", "in-context", "likeliest letter"] = "instruction only"
    takes_a_prompt: bool = True  # else a model gets the person's messages alone
    unit: str | None = None  # where it is not the corpus's
    source_of: Callable[[str, GroundedExample], int | None] = _source_of  # the unit that an answer came from
    dev_metric: str = "BLEU-2"
    dev_score: Callable[[Sequence[str], Sequence[GroundedExample]], float] = _bleu_2  # the paper's
    from_record: Callable[[GroundedExample], GroundedExample] = lambda record: record
    for_candidates: tuple[str, str] | None = None  # the prompt and the metric, where the units are candidate targets

    def defaults(self, unit: str = "sentence") -> tuple[str, str]:
        """The prompt and the metric."""
        usual = self.prompt, next(iter(self.metrics))
        return (unit == "candidate" and self.for_candidates) or usual


class PredictionRow(TypedDict):
    id: str
    prediction: str
    unit: int | None  # where the answer came from
    evidence_cut: bool
    scores: dict[str, float]  # by metric
    missing: NotRequired[bool]  # a file lacks it, or a call gave none
    reason: NotRequired[str]  # why the call gave none


def scored_prediction(task: Task, example: GroundedExample, answer: str, *, evidence_cut: bool) -> PredictionRow:
    return {
        "id": example.id,
        "prediction": answer,
        "unit": None if example.labels else task.source_of(answer, example),
        "evidence_cut": evidence_cut,
        "scores": {name: metric.score(answer, example) for name, metric in task.metrics.items()},
    }
