"""A question with what a model chose in each order."""

from zoe.experiments.reorder.choices import Pick, PickedQuestion
from zoe.experiments.reorder.questions import Order, OrderedQuestion
from zoe.experiments.reorder.result import OrderResult
from zoe.models.answerer import Reply
from zoe.render.charts.text import shortened
from zoe.render.html import small, table
from zoe.render.prompt_cards import labelled_text

_LONGEST_OPTION = 60
_LONGEST_REPLY = 300


def choices_card(result: OrderResult, row: PickedQuestion) -> str:
    """Options are numbered as the data has them, since their letters change."""
    question, replies = row.question, result.replies.replies[row.question.id]
    parts = [labelled_text(text) for text in (question.passage, question.question) if text]
    for number, option in enumerate(question.options):
        is_right = number == question.answer
        parts.append(labelled_text(option, f"{number + 1}{', right' if is_right else ''}", is_right=is_right))
    asked = zip(question.orders, row.picks, replies, strict=True)
    orders = [
        {
            "Shown as": "  ".join(
                f"{letter}={option + 1}" for letter, option in zip(question.letters, order, strict=True)
            ),
            "It chose": _chosen(question, order, pick),
            "Its reply": _reply(question, reply),
        }
        for order, pick, reply in asked
    ]
    return f'<div class="zoe-card">{small(f"{question.id} · {result.name}")}{"".join(parts)}{table(orders)}</div>'


def _chosen(question: OrderedQuestion, order: Order, pick: Pick | None) -> str:
    if pick is None:
        return "nothing that can be read"
    if len(pick.options) > 1:
        return "a tie"
    (option,) = pick.options
    mark = "✓" if option == question.answer else ""
    text = shortened(" ".join(question.options[option].split()), _LONGEST_OPTION)
    return f"{question.letters[order.index(option)]}={option + 1}: {text} {mark}".strip()


def _reply(question: OrderedQuestion, reply: Reply) -> str:
    parts = [shortened(reply.text, _LONGEST_REPLY) if reply.text else reply.failure]
    if reply.probabilities:
        shares = zip(question.letters, reply.probabilities, strict=True)
        parts.append(", ".join(f"{letter} {share:.0%}" for letter, share in shares))
    return " · ".join(filter(None, parts))
