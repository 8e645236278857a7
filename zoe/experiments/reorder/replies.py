"""A finished run's replies, and the choices that are read from them."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from statistics import median

import numpy as np

from zoe.core.errors import InputError
from zoe.core.finding import Figure
from zoe.core.wording import counts, percent
from zoe.experiments.reorder import ReorderSpec
from zoe.experiments.reorder.choices import ModelChoices, Pick, PickedQuestion
from zoe.experiments.reorder.order_test import ReorderTest, order_test
from zoe.experiments.reorder.questions import Order, OrderedQuestion
from zoe.experiments.reorder.remedies import likeliest
from zoe.models.answerer import Reply
from zoe.store.run import Run

_BLANK = "were missing or blank"
_LEAST_ON_LABELS = 0.5
_LONGEST_QUOTE = 60


@dataclass(frozen=True)
class RunReplies:
    test: ReorderTest
    questions: list[OrderedQuestion]
    replies: dict[str, list[Reply]]  # for each order, by the question's id

    @cached_property
    def choices(self) -> ModelChoices:
        rows = []
        for question in self.questions:
            asked = zip(self.replies[question.id], question.orders, strict=True)
            rows.append(PickedQuestion(question, [self._pick(reply, question, order) for reply, order in asked]))
        return ModelChoices(rows)

    @cached_property
    def unparsed_share(self) -> Figure:
        """Of the replies that came."""
        return self.choices.share_of_answers(
            lambda row: [pick is None for reply, pick in self._with_replies(row) if has_answer(reply)]
        )

    def notes(self, model: str) -> list[str]:
        replies = [pair for row in self.choices.rows for pair in self._with_replies(row)]
        out = f"A {self.test.noun} that lacks an answer in any order is not scored."
        notes = []
        if failed := Counter(reply.failure or _BLANK for reply, _ in replies if not has_answer(reply)):
            notes.append(
                f"{failed.total():,} of the {len(replies):,} calls to {model} gave no answer ({counts(failed)})."
            )
        if unread := [
            " ".join((reply.text or "").split()) for reply, pick in replies if has_answer(reply) and not pick
        ]:
            notes.append(
                f"{len(unread):,} of the {len(replies):,} replies of {model} name no single choice, such as "
                f"“{unread[0][:_LONGEST_QUOTE]}”."
            )
        notes = [f"{note} {out}" for note in notes]
        on_labels = [sum(reply.probabilities) for reply, _ in replies if reply.probabilities]
        if on_labels and median(on_labels) < _LEAST_ON_LABELS:
            notes.append(
                f"The likeliest letter counts as the answer of {model}, but it would rather start in another way: "
                f"in the median, the letters have {percent(median(on_labels))} of its probability. Shots may help."
            )
        return notes

    def _with_replies(self, row: PickedQuestion) -> list[tuple[Reply, Pick | None]]:
        return list(zip(self.replies[row.question.id], row.picks, strict=True))

    def _pick(self, reply: Reply, question: OrderedQuestion, order: Order) -> Pick | None:
        if reply.probabilities and sum(reply.probabilities) > 0:
            shares = np.array(reply.probabilities) / sum(reply.probabilities)
            return Pick(likeliest(shares, order), tuple(shares.tolist()))
        places = self.test.places_in(reply.text, question, order) if reply.text else ()
        return Pick(tuple(sorted(order[place] for place in places))) if places else None


def has_answer(reply: Reply) -> bool:
    return bool(reply.probabilities or (reply.text or "").strip())


def replies_of(run: Run) -> RunReplies:
    run.require_done()
    spec, questions, rows = run.spec_of(ReorderSpec), run.records("test", OrderedQuestion), run.rows("predictions")
    asked = [(question.id, list(order)) for question in questions for order in question.orders]
    if [(row["id"], row["order"]) for row in rows] != asked:
        raise InputError(f"Run {run.id} is damaged: its predictions don't match its test set.")
    stored = (Reply(row["text"], row["probabilities"], row["failure"]) for row in rows)
    replies = {question.id: list(islice(stored, len(question.orders))) for question in questions}
    return RunReplies(order_test(spec.test), questions, replies)
