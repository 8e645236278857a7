"""A prompt's template: text with fields such as `{question}`. Braces around anything but one word are text."""

import re
from collections.abc import Sequence

from zoe.core.errors import InputError
from zoe.core.records import BETWEEN_MESSAGES, GroundedExample, Span
from zoe.tasks.answers import answers_to
from zoe.tasks.task import Task
from zoe.text import edits

DOCUMENT_FIELDS = ("document", "options")  # the second puts a dash before each unit that has no letter
FIELD = re.compile(r"\{(\w+)\}")
_DOCUMENT = re.compile(r"\{(?:document|options)\}")


def with_marks(example: GroundedExample, marks: Sequence[tuple[int, str]]) -> GroundedExample:
    """Each mark is an offset and a text. Marks at one offset keep their order."""
    pieces, done = [], 0
    for offset, text in sorted(marks, key=lambda mark: mark[0]):
        pieces += [example.document[done:offset], text]
        done = offset

    def moved(span: Span) -> Span:
        return Span(
            span.start + sum(len(text) for offset, text in marks if offset <= span.start),
            span.end + sum(len(text) for offset, text in marks if offset < span.end),
        )

    return example.with_document("".join([*pieces, example.document[done:]]), moved)


def check_template(template: str, task: Task) -> None:
    allowed = [*DOCUMENT_FIELDS, *task.fields]
    if unknown := [name for name in FIELD.findall(template) if name not in allowed]:
        listed = ", ".join(f"{{{name}}}" for name in allowed)
        raise InputError(f"The prompt has {{{unknown[0]}}}, which is no field of this task. Its fields are: {listed}.")
    if len(_DOCUMENT.findall(template)) != 1:
        raise InputError("The prompt needs {document} or {options}, exactly once.")
    if "question" in task.fields and "{question}" not in template:
        raise InputError("The prompt needs {question}.")


def uses_chat(example: GroundedExample, prompt: str | None) -> bool:
    """Whether a model gets the person's own messages, in the place of a filled template."""
    return example.chat is not None and not prompt


def as_shown(example: GroundedExample, template: str) -> GroundedExample:
    if BETWEEN_MESSAGES in example.document:  # a template has one place for all of it
        breaks = [edits.Edit(*mark.span(), "\n\n") for mark in re.finditer(BETWEEN_MESSAGES, example.document)]
        example = example.with_document(edits.edited(example.document, breaks), lambda span: edits.moved(span, breaks))
    if "{options}" in template and not example.is_multiple_choice:
        return with_marks(example, [(unit.start, "- ") for unit in example.units])
    return example


def as_answered(text: str, example: GroundedExample, template: str) -> str:
    """What the model says for a target or a response: a label becomes its answer, if the prompt lists those."""
    return answers_to(tuple(example.labels)).get(text, text) if "{answers}" in template else text


def without_instruction(template: str, task: Task) -> str:
    for instruction in task.instructions:
        template = template.removeprefix(instruction).removesuffix(instruction)
    return template


def around_document(template: str, task: Task, example: GroundedExample, turns: int) -> tuple[str, str]:
    """The text before the document and after it, with so many turns of history, and without a system message."""
    values = {
        "history": "".join(
            task.turn.format(question=turn.question, answer=turn.answer or "unknown")
            for turn in (example.history[-turns:] if turns else ())
        ),
        "passage": example.passage and f"Passage: {example.passage}\n",
        "question": example.question,
        "labels": " ".join(f"- {label}" for label in example.labels),
        "answers": " ".join(f"- {answer}" for answer in answers_to(tuple(example.labels)).values()),
        "answer": example.answer or "",
    }
    layout = without_instruction(template, task) if example.instruction else template
    if example.passage and "{passage}" not in layout:  # its question can't be answered without it
        layout = "{passage}" + layout
    head, tail = (FIELD.sub(lambda field: values[field[1]], part) for part in _DOCUMENT.split(layout))
    return head.lstrip(), tail.rstrip()
