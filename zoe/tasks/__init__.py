"""Tasks: what a model is asked, and how its answer is scored."""

from zoe.core.prompted import INSTRUCTIONS, ChoiceQuestion
from zoe.core.registry import Entry, look_up
from zoe.corpora.reading import Profile
from zoe.store.spec import Settings
from zoe.tasks.task import Metric, Task

TASKS = {
    "cqa": Entry("Question answering", "Document, history and question in; answer out", "zoe.tasks.generative:CQA"),
    "cqg": Entry("Question generation", "Document and history in; the next question out", "zoe.tasks.generative:CQG"),
    "kgc": Entry(
        "Grounded conversation", "Document or candidates, and dialogue in; reply out", "zoe.tasks.generative:KGC"
    ),
    "summarization": Entry("Summarization", "Article in; summary out", "zoe.tasks.generative:SUMMARIZATION"),
    "nli": Entry("Inference", "A pair of texts in; their label out", "zoe.tasks.nli:NLI"),
    "mcq": Entry("Multiple choice", "A question and its options in; a letter out", "zoe.tasks.multiple_choice:MCQ"),
    "instructions": Entry("Instructions", "The messages in; the response out", "zoe.tasks.instructions:INSTRUCTIONS"),
}
_OF_DOCUMENTS = ("cqa", "cqg", "kgc")


def get_task(name: str) -> Task:
    return look_up(TASKS, name, "task").load()


def tasks_for(profile: Profile) -> list[str]:
    """The tasks that a corpus serves, its own first."""
    if profile.has_preferences:
        return []
    if profile.holds(ChoiceQuestion):
        return ["mcq", *_OF_DOCUMENTS]  # which take the options for a document, and the right one's text for its answer
    tasks = [profile.task] if profile.task else []
    if profile.task in ("cqa", "kgc") and profile.unit != "candidate":
        tasks += _OF_DOCUMENTS
    if profile.has_questions:
        tasks.append("mcq")
    if INSTRUCTIONS in profile.also_holds:
        tasks.append("instructions")
    return list(dict.fromkeys(tasks))


def main_metric(settings: Settings) -> tuple[str, Metric]:
    task = get_task(settings.task)
    name = settings.metric or task.defaults()[1]
    return name, look_up(task.metrics, name, f"{settings.task} metric")
