"""An example as a card, with its evidence and other sentences marked in the document."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from itertools import pairwise

from zoe.charts.style import NEUTRAL, TRUE
from zoe.records import GroundedExample
from zoe.report.parts import tag


@dataclass(frozen=True)
class Answer:
    """A model's answer, and the unit that it came from."""

    label: str
    colour: str
    text: str
    note: str  # such as its score
    unit: int | None


def example_card(example: GroundedExample, caption: str, answers: Sequence[Answer] = ()) -> str:
    lines = [f'<p class="zoe-small">{escape(caption)}</p>']
    lines += [
        f'<p class="zoe-small">Before: {escape(turn.question)} — {escape(turn.answer or "(no answer)")}</p>'
        for turn in example.history[-1:]
    ]
    if example.labels:
        lines.append(f'<p dir="auto">{escape(example.document)}</p>')
    if example.question:
        lines.append(f'<p class="zoe-question" dir="auto">{escape(example.question)}</p>')
    lines.append(f"<p>{tag('Target', TRUE)}{escape(example.target)}</p>")
    for answer in answers:
        note = escape(answer.note) + ", unlocated" * (answer.unit is None and not example.labels)
        text = escape(answer.text or "(empty)")
        lines.append(f'<p>{tag(answer.label, answer.colour)}{text} <span class="zoe-small">{note}</span></p>')
    if example.artifact:
        lines.append(f'<p class="zoe-small">Artifact: {escape(example.artifact)}</p>')
    if not example.labels:
        lines.append(f'<div class="zoe-document" dir="auto">{marked_document(example, answers)}</div>')
    return f'<div class="zoe-card">{"".join(lines)}</div>'


def marked_document(example: GroundedExample, answers: Sequence[Answer]) -> str:
    """The evidence is highlighted. A tag opens each sentence that an answer came from, and a line runs under it."""
    marks = [
        (example.previous_unit, "Previous answer", NEUTRAL),
        *((unit, "Target", TRUE) for unit in example.evidence_units),
    ]
    marks += [(answer.unit, answer.label, answer.colour) for answer in answers]
    tagged = [(example.units[unit], label, colour) for unit, label, colour in marks if unit is not None]
    underlined = [(example.units[answer.unit], answer.colour) for answer in answers if answer.unit is not None]
    spans = [*example.all_evidence, *(span for span, *_ in tagged)]
    cuts = sorted({0, len(example.document), *(edge for span in spans for edge in span)})
    pieces = []
    for start, end in pairwise(cuts):
        pieces += [tag(label, colour) for span, label, colour in tagged if span.start == start]
        text = escape(example.document[start:end])
        if any(span.start <= start < span.end for span in example.all_evidence):
            text = f"<mark>{text}</mark>"
        for span, colour in underlined:
            if span.start <= start < span.end:
                text = f'<span class="zoe-marked" style="--tone: {colour}">{text}</span>'
        pieces.append(text)
    return "".join(pieces)
