"""A test example of any task as a card, with the runs' answers."""

from collections.abc import Sequence
from html import escape

from zoe.core.records import GroundedExample, Span
from zoe.render.cards import Answer, example_card, marked
from zoe.render.charts.style import NEUTRAL, TRUE
from zoe.render.html import card, tag

_EARLIER_MESSAGES = 2


def case_card(example: GroundedExample, unit: str, caption: str, answers: Sequence[Answer] = ()) -> str:
    """`unit` is the run's."""
    if unit == "option":
        return card(caption, _question_lines(example, answers))
    if unit == "prompt":
        return card(caption, _instruction_lines(example, answers))
    return example_card(example, caption, answers)


def _question_lines(example: GroundedExample, answers: Sequence[Answer]) -> list[str]:
    """The right option is marked, and each answer's tag follows the option that it chose."""
    lines = [marked(text, ()) for text in (example.passage, example.question) if text]
    for unit, (letter, option) in enumerate(zip(example.slot_names, example.unit_texts, strict=True)):
        is_right = unit == example.evidence_unit
        text = marked(option, [Span(0, len(option))] if is_right else ())
        chosen_by = "".join(tag(answer.label, answer.colour) for answer in answers if answer.unit == unit)
        lines.append(f"{tag(letter, TRUE if is_right else NEUTRAL)}{text} {chosen_by}")
    for answer in answers:
        if answer.unit is None:
            lines.append(_answer_line(answer, f"{answer.note}, unparsed"))
        elif answer.text not in example.slot_names or answer.note.startswith("not judged"):
            lines.append(_answer_line(answer, answer.note))
    return lines


def _instruction_lines(example: GroundedExample, answers: Sequence[Answer]) -> list[str]:
    messages = [message for message in example.chat_fields()["messages"] if message["content"]]
    shown = messages[-1 - _EARLIER_MESSAGES :]
    lines = ["…"] if len(shown) < len(messages) else []
    lines += [tag(message["role"].capitalize(), NEUTRAL) + marked(message["content"], ()) for message in shown]
    lines.append(tag("Target", TRUE) + marked(example.target, ()))
    return [*lines, *(_answer_line(answer, answer.note) for answer in answers)]


def _answer_line(answer: Answer, note: str) -> str:
    text = marked(answer.text or "(empty)", ())
    return f'{tag(answer.label, answer.colour)}{text} <span class="zoe-small">{escape(note)}</span>'
