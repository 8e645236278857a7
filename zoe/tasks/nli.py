"""Natural language inference, and any other labelling of pairs. The first text stands as the document."""

from collections.abc import Sequence
from statistics import fmean

from zoe.core.records import GroundedExample, LabelledText, Span
from zoe.tasks.answers import labels_named_by
from zoe.tasks.task import Metric, Task


def label_word(label: str) -> str:
    return label.replace("_", " ")


def as_example(pair: LabelledText, labels: Sequence[str], artifact: str | None) -> GroundedExample:
    whole = Span(0, len(pair.text))
    return GroundedExample(
        id=pair.id,
        split=pair.split,
        group=pair.group,
        document=pair.text,
        units=(whole,),
        question=pair.text_pair or "",
        references=(label_word(str(pair.label)),),
        evidence=whole,
        labels=tuple(labels),
        artifact=artifact,
    )


def _is_right(prediction: str, example: GroundedExample) -> float:
    """Another model's `Entailment.` or `Yes` counts, as long as that tells the labels apart."""
    alike = labels_named_by(prediction, example.labels)
    return float(label_word(prediction.strip()) == example.target or alike == [example.target])


def _macro_accuracy(predictions: Sequence[str], examples: Sequence[GroundedExample]) -> float:
    pairs = list(zip(predictions, examples, strict=True))
    labels = {example.target for example in examples}
    return fmean(fmean(_is_right(*pair) for pair in pairs if pair[1].target == label) for label in sorted(labels))


NLI = Task(
    prompt="Premise: {document} Hypothesis: {question} Does the premise entail the hypothesis? OPTIONS: {answers}",
    fields=("question", "answers", "labels"),
    metrics={"accuracy": Metric("macro accuracy", "Macro accuracy", _is_right)},
    alpha=0.2,
    prompting="in-context",
    dev_metric="macro accuracy",
    dev_score=_macro_accuracy,
)
