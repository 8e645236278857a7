"""Conversational question answering. Without a history, it is plain reading comprehension."""

from collections.abc import Sequence

from zoe.records import GroundedExample
from zoe.tasks.task import Metric, Task
from zoe.text import metrics

INSTRUCTION = "Answer the question with words from the passage."


def _preamble(example: GroundedExample, history_turns: int) -> str:
    # Words separate the parts, because FlanT5's vocabulary has no line break.
    recent = example.history[-history_turns:] if history_turns else ()
    history = "".join(
        f" Earlier question: {turn.question} Earlier answer: {turn.answer or 'unknown'}" for turn in recent
    )
    return f"{example.instruction or INSTRUCTION}{history} Question: {example.question} Passage: "


def _dev_score(predictions: Sequence[str], examples: Sequence[GroundedExample]) -> float:
    return metrics.bleu_2(predictions, [example.references for example in examples])


CQA = Task(
    preamble=_preamble,
    metrics={
        "rouge_l": Metric(metrics.ROUGE_L_NAME, metrics.rouge_l),
        "exact_match": Metric("Exact match", metrics.exact_match),
        "token_f1": Metric("Token F1", metrics.token_f1),
        "contains_answer": Metric("Contains the answer", metrics.contains_answer),
    },
    main_metric="rouge_l",
    dev_score=_dev_score,
    alpha=0.1,
)
