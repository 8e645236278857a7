"""A question with what a model chose in each order, and with its prompts."""

from collections.abc import Iterable, Sequence
from html import escape

from zoe.experiments.reorder.choices import Pick, PickedQuestion
from zoe.experiments.reorder.prompts import PromptWording
from zoe.experiments.reorder.questions import Order, OrderedQuestion
from zoe.experiments.reorder.replies import has_answer
from zoe.experiments.reorder.result import OrderResult
from zoe.models.answerer import Reply
from zoe.render.charts.style import BIASED, NEUTRAL, TRUE
from zoe.render.html import small, tag
from zoe.render.prompt_cards import labelled_text

_LONGEST_OPTION = 32


def choices_card(result: OrderResult, row: PickedQuestion) -> str:
    """A line for each order and a column for each position, so that a model that keeps to one draws a stripe."""
    question, replies = row.question, result.replies.replies[row.question.id]
    parts = [labelled_text(text) for text in (question.passage, question.question) if text]
    names = list(question.options)
    if any(len(option) > _LONGEST_OPTION or "\n" in option for option in names):
        # Numbered as the data has them, since their letters change.
        names = [f"#{number}" for number in range(1, len(names) + 1)]
        listed = enumerate(zip(question.options, names, strict=True))
        parts.append(_beside(labelled_text(text, name, is_right=at == question.answer) for at, (text, name) in listed))
    head = "".join(f"<th>{escape(name)}</th>" for name in ("Order", *question.letters))
    lines, said = [], []
    for number, (order, pick, reply) in enumerate(zip(question.orders, row.picks, replies, strict=True), start=1):
        cells = [str(number), *(_cell(question, names, order, place, pick) for place in range(len(order)))]
        lines.append(f"<tr>{''.join(f'<td>{cell}</td>' for cell in cells)}</tr>")
        said.append(_reply(question, number, pick, reply))
    parts.append(
        f'<div class="zoe-scroll"><table class="zoe-table zoe-orders"><tr>{head}</tr>{"".join(lines)}</table></div>'
    )
    return _card(f"{question.id} · {result.name}", [*parts, *said])


def prompts_card(asking: PromptWording, question: OrderedQuestion) -> str:
    """The shots are the same in each order, so they are shown once."""
    shots = labelled_text(asking.opening.strip(), "Every prompt opens with") if asking.opening else ""
    prompts = []
    for number, order in enumerate(question.orders, start=1):
        name = f"Order {number}"
        if question.answer is not None:
            name += f", with the right one at {question.letters[order.index(question.answer)]}"
        text = asking.text(question, order).removeprefix(asking.opening)
        prompts.append(f'<div class="zoe-prompt">{tag(name, NEUTRAL)}{labelled_text(text)}</div>')
    return _card(question.id, [shots, _beside(prompts)])


def _cell(question: OrderedQuestion, names: Sequence[str], order: Order, place: int, pick: Pick | None) -> str:
    option = order[place]
    cell = f"<bdi>{escape(names[option])}</bdi> "
    if option == question.answer:
        cell = f'<b title="The right one">✓ {cell}</b>'
    share = f"{pick.shares[place]:.0%}" if pick and pick.shares else ""
    if pick is None or option not in pick.options:
        return f'{cell}<span class="zoe-small">({share})</span>' if share else cell
    if len(pick.options) > 1 or question.answer is None:
        colour = NEUTRAL
    else:
        colour = TRUE if question.options[option] == question.options[question.answer] else BIASED
    return cell + tag(f"{'tied' if len(pick.options) > 1 else 'picked'} {share}".strip(), colour)


def _reply(question: OrderedQuestion, number: int, pick: Pick | None, reply: Reply) -> str:
    """Only where it says more than the table does."""
    if not has_answer(reply):
        return labelled_text(reply.failure or "The reply is missing or blank.", f"Order {number}, no answer")
    text = (reply.text or "").strip()
    if pick is None:
        return labelled_text(text, f"Order {number}, can't be read")
    return "" if text in ("", *question.letters) else labelled_text(text, f"Order {number}, its reply")


def _beside(parts: Iterable[str]) -> str:
    return f'<div class="zoe-beside">{"".join(parts)}</div>'


def _card(caption: str, parts: Iterable[str]) -> str:
    return f'<div class="zoe-card">{small(caption)}{"".join(parts)}</div>'
