"""Low-bias inference: the untuned model, which has not learnt the corpus's positions, answers the training inputs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import exp

from zoe.core.records import GroundedExample
from zoe.models.prompts import Prompt
from zoe.tasks.task import Task
from zoe.tasks.template import around_document, as_answered, without_instruction
from zoe.training import stages
from zoe.training.context import RunContext

# Training sets nest, so those of 50, 100 or 500 examples share the responses to whole blocks of this many.
BLOCK = 50
QUESTION_WORDS = ("what", "who", "when", "where", "why", "how")
# A small model follows this, but ignores the word in a request for a "why" question, or beside another instruction.
_ASKING = " Generate a question. The first word is {question}. Question: {question}"


def demonstrations(examples: Sequence[GroundedExample], task: Task, template: str) -> list[str]:
    """For each example: the shortest one of each label in the first block, but never itself."""

    def shown(example: GroundedExample) -> str:
        head, tail = around_document(template, task, example, 0)
        return f"{head}{example.document}{tail} Answer: {as_answered(example.target, example, template)} "

    shortest = sorted(examples[:BLOCK], key=lambda example: len(example.document) + len(example.question))
    of_label = [[other for other in shortest if other.target == label][:2] for label in examples[0].labels]
    return [
        "".join(next((shown(other) for other in pair if other.id != example.id), "") for pair in of_label)
        for example in examples
    ]


@dataclass(frozen=True)
class Response:
    example: GroundedExample
    text: str
    asked_for: str | None = None  # a question word
    probability: float | None = None  # of a label, or of a question's least likely token


def instruction_only(context: RunContext, examples: Sequence[GroundedExample]) -> list[Response]:
    """One response to each example's own prompt."""
    prompts = context.builder.prompts(examples)
    texts = context.generate(prompts, stage=stages.RESPONSES, untuned=True, block=BLOCK)
    return [Response(example, text) for example, text in zip(examples, texts, strict=True)]


def diverse(context: RunContext, examples: Sequence[GroundedExample]) -> list[Response]:
    """One question for each question word."""
    wanted = [Response(example, "", word) for example in examples for word in QUESTION_WORDS]
    block = BLOCK * len(QUESTION_WORDS)
    texts = context.generate(_question_prompts(context, wanted), stage=stages.RESPONSES, untuned=True, block=block)
    return [replace(response, text=text) for response, text in zip(wanted, texts, strict=True)]


def with_least_probabilities(context: RunContext, questions: Sequence[Response]) -> list[Response]:
    def least(pair: tuple[Prompt, str]) -> float:
        prompt, question = pair
        return exp(min(context.answerer.log_probabilities(prompt.messages, question)))

    pairs = list(zip(_question_prompts(context, questions), [question.text for question in questions], strict=True))
    found = context.one_by_one(least, pairs, stage=stages.CHECKING, untuned=True)
    return [replace(question, probability=value) for question, value in zip(questions, found, strict=True)]


def in_context(context: RunContext, examples: Sequence[GroundedExample]) -> list[Response]:
    """Every label, with its probability after a few demonstrations."""
    return every_choice(context, examples, demonstrations(examples, context.task, context.builder.template))


def every_choice(
    context: RunContext, examples: Sequence[GroundedExample], openings: Sequence[str] = ()
) -> list[Response]:
    """Every label or letter, with its probability. Demonstrations of letters would bring the corpus's bias along."""
    prompts = context.builder.prompts(examples, openings)
    found = context.choice_shares(examples, prompts, stage=stages.RESPONSES, untuned=True, block=BLOCK)
    return [
        Response(example, label, probability=share)
        for example, shares in zip(examples, found, strict=True)
        for label, share in zip(example.choices, shares, strict=True)
    ]


def _question_prompts(context: RunContext, wanted: Sequence[Response]) -> Sequence[Prompt]:
    """The question word comes in the field that this task leaves empty."""
    template, openers = context.builder.template, [response.asked_for or "" for response in wanted]
    if context.run.about.format < 4:  # a stored run keeps the prompt that it was launched with
        template += ' Ask a "{question}" question.'
    else:
        template = without_instruction(template, context.task) + _ASKING
        openers = [opener.capitalize() for opener in openers]
    settings = context.settings.model_copy(update={"prompt": template})
    asking = [replace(response.example, question=word) for response, word in zip(wanted, openers, strict=True)]
    return context.workload.model.prompt_builder(settings).prompts(asking)
