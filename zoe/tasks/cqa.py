"""Conversational question answering. Without a history, it is plain reading comprehension."""

from zoe.tasks.task import ROUGES, Metric, Task, best_over_references
from zoe.text import metrics

CQA = Task(
    instruction="Answer the question with words from the passage.",
    layout="{history} Question: {question} Passage: {document}",
    fields=("history", "question"),
    metrics={
        **ROUGES,
        "exact_match": Metric("exact match", "Exact match", best_over_references(metrics.exact_match)),
        "token_f1": Metric("token F1", "Token F1", best_over_references(metrics.token_f1)),
        "contains_answer": Metric(
            "answers contained", "Contains the answer", best_over_references(metrics.contains_answer)
        ),
    },
    alpha=0.1,
)
