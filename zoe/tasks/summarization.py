"""Summarization."""

from zoe.tasks.task import ROUGES, Task

SUMMARIZATION = Task(
    instruction="Summarize this article.", layout=" Article: {document}", fields=(), metrics=ROUGES, alpha=0.1
)
