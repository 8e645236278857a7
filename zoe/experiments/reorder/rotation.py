"""Multiple choice, with the options in each cyclic shift."""

from collections.abc import Mapping, Sequence

from zoe.core.finding import Figure
from zoe.core.prompted import OPTIONS_LISTED, QUESTIONS, ChoiceQuestion, letter_of
from zoe.core.records import Skipped
from zoe.core.wording import points
from zoe.corpora.corpus import Corpus
from zoe.corpora.views.questions import questions_in
from zoe.corpora.views.subjects import subjects_in
from zoe.experiments.reorder.choices import ModelChoices
from zoe.experiments.reorder.order_test import PositionEffect, ReorderTest, first_shift
from zoe.experiments.reorder.questions import Order, OrderedQuestion, rotations
from zoe.experiments.reorder.spread import spread_of
from zoe.perturb.options import FROZEN, anchors_of
from zoe.stats.bootstrap import Array
from zoe.tasks.letters import ShownOptions, option_in
from zoe.tasks.multiple_choice import MCQ


class Rotation(ReorderTest):
    name = "rotate"
    finding = "rotation"
    noun = "question"
    score = "accuracy"
    demo = "demo-choices"
    template = MCQ.defaults()[0]  # so a model that ZOE tuned is asked as it was taught
    fields = ("question", "options")
    optional_fields = ("passage",)

    def why_unsuited(self, corpus: Corpus) -> str | None:
        if corpus.profile.has_questions:
            return None
        return (
            f"Rotating options needs multiple-choice questions, and {corpus.name} has none. "
            f"Even for yes and no, the test needs {OPTIONS_LISTED}."
        )

    def questions(self, corpus: Corpus, seed: int) -> list[OrderedQuestion | Skipped]:
        subjects = subjects_in(corpus)
        return [
            found if isinstance(found, Skipped) else _rotated(found, subjects, seed) for found in questions_in(corpus)
        ]

    def values(self, question: OrderedQuestion, order: Order) -> dict[str, str]:
        lines = (f"{letter}. {text}" for letter, text in zip(question.letters, question.shown(order), strict=True))
        passage = question.passage and f"Passage: {question.passage}\n"
        return {"passage": passage, "question": question.question, "options": "\n".join(lines)}

    def places_in(self, reply: str, question: OrderedQuestion, order: Order) -> tuple[int, ...]:
        place = option_in(reply, ShownOptions(question.shown(order), question.letters))
        return () if place is None else (place,)

    def place_name(self, place: int) -> str:
        return letter_of(place)

    def effect(self, choices: ModelChoices, tests: int = 1) -> PositionEffect:
        spread = spread_of(choices.scored, tests)
        return PositionEffect(spread.figure, spread.groups, spread.best, spread.worst)

    def accuracy(self, scored: ModelChoices) -> Array:
        return scored.as_they_stand

    def figures(self, choices: ModelChoices) -> dict[str, Figure]:
        scored = choices.scored
        return {
            "accuracy": scored.mean(scored.as_they_stand),
            "rotated_accuracy": scored.mean(scored.over_orders),
            "position_drop": spread_of(scored).figure,
            "consistent_share": scored.share(lambda row: row.is_consistent),
        }

    def sentences(self, model: str, effect: PositionEffect, figures: dict[str, Figure], meaning: str) -> str:
        drop, best, worst = effect.figure, letter_of(effect.favoured), letter_of(effect.neglected)
        between = f"with the right answer at {worst} than at {best}"
        size = f"On the same {drop.n:,} questions, its accuracy is {drop.size_in_points()} lower {between}."
        return (
            f"Moving the right answer to another letter costs {model} {points(drop.value)} of accuracy{meaning}. "
            f"{size if drop.value else f'On {drop.n:,} questions, its accuracy is the same at each letter.'} "
            f"As the data stands, it is {figures['accuracy'].percent()}. It picks the same option in every rotation "
            f"for {figures['consistent_share'].percent()} of the questions."
        )

    def notes_on(self, corpus: Corpus, questions: Sequence[OrderedQuestion]) -> list[str]:
        notes = list(corpus.warnings)
        if anchored := [question for question in questions if len(question.orders) < len(question.options)]:
            right = sum(question.answer not in question.free_places for question in anchored)
            notes.append(
                f"Questions with an option such as “all of the above”, which keeps its place: {len(anchored):,}. Where "
                f"it is the right one ({right:,}), the question counts in the accuracy, but at no position."
            )
        if QUESTIONS in corpus.profile.also_holds:
            notes.append("The questions are asked with this test's prompt, and not in the chats' own words.")
            if any(turn.role == "system" and turn.text for chat in corpus.dialogues() for turn in chat.turns):
                notes.append("The chats' system messages are not sent. To keep their words, put them in the prompt.")
        return notes


def _rotated(question: ChoiceQuestion, subjects: Mapping[str, str], seed: int) -> OrderedQuestion | Skipped:
    anchors, size = anchors_of(question.options), len(question.options)
    if anchors.is_frozen or size - len(anchors.fixed) < 2:
        return Skipped(question.id, question.split, FROZEN)
    return OrderedQuestion(
        id=question.id,
        split=question.split,
        group=question.group,
        question=question.question,
        passage=question.passage,
        options=question.options,
        answer=question.answer,
        orders=rotations(size, anchors.fixed, first_shift(question.id, seed, has_order=question.has_order)),
        subject=subjects.get(question.id, ""),
    )
