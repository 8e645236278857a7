"""Multiple choice. The options are the units, and the target is the right one's letter."""

from collections.abc import Sequence
from statistics import fmean

from zoe.core.records import GroundedExample
from zoe.tasks.letters import option_named_by
from zoe.tasks.task import Metric, Task


def _is_right(prediction: str, example: GroundedExample) -> float:
    """An option that repeats the right one is as right."""
    option, texts = option_named_by(prediction, example), example.unit_texts
    return float(option is not None and texts[option] == texts[example.evidence_unit])


def _accuracy(predictions: Sequence[str], examples: Sequence[GroundedExample]) -> float:
    return fmean(map(_is_right, predictions, examples))


MCQ = Task(
    prompt="{passage}Question: {question}\nOptions:\n{options}\nAnswer with the letter of the right option.",
    fields=("passage", "question"),
    metrics={"accuracy": Metric("accuracy", "Accuracy", _is_right)},
    alpha=0.2,
    prompting="likeliest letter",
    dev_metric="accuracy",
    dev_score=_accuracy,
    source_of=option_named_by,
    unit="option",
)
