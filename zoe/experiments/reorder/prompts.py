"""From a question in one order to its prompt, after any solved examples."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from zoe.core.errors import InputError
from zoe.experiments.outside import AskedPrompt, Prompts
from zoe.experiments.reorder.order_test import ReorderTest
from zoe.experiments.reorder.questions import Order, OrderedQuestion
from zoe.models.answerer import ChoicePrompt
from zoe.models.prompts import PromptBuilder
from zoe.stats.seeds import derive_seed
from zoe.tasks.template import FIELD


@dataclass(frozen=True)
class PromptWording:
    """How one test words its questions."""

    test: ReorderTest
    template: str
    opening: str = ""

    def text(self, question: OrderedQuestion, order: Order) -> str:
        values, template = self.test.values(question, order), self.template
        if values.get("passage") and "{passage}" not in template:  # its question can't be answered without it
            template = "{passage}" + template
        return self.opening + FIELD.sub(lambda field: values[field[1]], template).strip()

    def choice_prompts(self, questions: Sequence[OrderedQuestion], builder: PromptBuilder) -> list[ChoicePrompt]:
        asked = [(number, question, order) for number, question in enumerate(questions) for order in question.orders]
        built = builder.uncut([self.text(question, order) for _, question, order in asked])
        return [
            ChoicePrompt(prompt.messages, prompt.length, question.letters, number)
            for prompt, (number, question, _) in zip(built, asked, strict=True)
        ]

    def prompts(self, questions: Sequence[OrderedQuestion]) -> Prompts:
        """For a model that ZOE doesn't load."""
        asked = [
            AskedPrompt(question.id, question.row, order, {"prompt": self.text(question, order)}, question.answer)
            for question in questions
            for order in question.orders
        ]
        return Prompts(self.test.name, asked)

    def after(self, shots: Sequence[OrderedQuestion], seed: int) -> "PromptWording":
        """The shots' right answers go round the letters, or they would teach the very bias that is tested."""
        random, solved = Random(derive_seed(seed, "shots' places")), []
        for shot, turn in zip(shots, random.sample(range(len(shots)), len(shots)), strict=True):
            orders = sorted(shot.orders, key=lambda order: order.index(shot.answer))
            order = orders[turn % len(orders)]
            solved.append(f"{self.text(shot, order)}\n{shot.letters[order.index(shot.answer)]}\n\n")
        return PromptWording(self.test, self.template, "".join(solved))


def asking_with(test: ReorderTest, template: str | None) -> PromptWording:
    if not template:
        return PromptWording(test, test.template)
    found = FIELD.findall(template)
    if unknown := [name for name in found if name not in (*test.fields, *test.optional_fields)]:
        raise InputError(
            f"The prompt has {{{unknown[0]}}}, which is no field of this test. Its fields are {test.fields_in_words}."
        )
    if missing := [name for name in test.fields if name not in found]:
        raise InputError(f"The prompt needs {{{missing[0]}}}.")
    if {"response_a", "response_b"} <= set(found) and found.index("response_b") < found.index("response_a"):
        raise InputError("The prompt must show {response_a} before {response_b}: A is the one that is shown first.")
    return PromptWording(test, template)
