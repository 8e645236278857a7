"""Tasks: what a model is asked, and how its answer is scored."""

from zoe.registry import Entry, look_up
from zoe.tasks.task import Task

TASKS = {
    "cqa": Entry("Question answering", "Document, history and question in; answer out", "zoe.tasks.cqa:CQA"),
}


def get_task(name: str) -> Task:
    task: Task = look_up(TASKS, name, "task").load()
    return task
