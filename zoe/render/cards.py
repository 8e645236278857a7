"""Examples, texts and dialogues as cards, with their evidence or some of their words marked."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from difflib import SequenceMatcher
from functools import singledispatch
from html import escape
from itertools import pairwise
from typing import Any

from zoe.core.records import BETWEEN_MESSAGES, Dialogue, GroundedExample, LabelledText, Span, Turn
from zoe.render.charts.style import NEUTRAL, TRUE
from zoe.render.html import card, tag

_LONGEST_SHOWN = 3000
_NEXT_MESSAGE = '<span class="zoe-next-message zoe-small">In a later message</span>'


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
        note = escape(answer.note)
        if answer.unit is None and not example.labels:
            note += ", unlocated"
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
        text = escape(example.document[start:end]).replace(BETWEEN_MESSAGES, _NEXT_MESSAGE)
        if any(span.start <= start < span.end for span in example.all_evidence):
            text = f"<mark>{text}</mark>"
        for span, colour in underlined:
            if span.start <= start < span.end:
                text = f'<span class="zoe-marked" style="--tone: {colour}">{text}</span>'
        pieces.append(text)
    return "".join(pieces)


def marked(text: str, places: Iterable[Span | tuple[Span, str]]) -> str:
    """Escaped HTML. A place may come with a name, which is shown as a tag."""
    named = sorted((place, "") if isinstance(place, Span) else place for place in places)
    # Of a very long text, the part around the first mark is shown.
    first = done = max(0, named[0][0].start - _LONGEST_SHOWN // 2) if named and len(text) > _LONGEST_SHOWN else 0
    last, pieces = first + _LONGEST_SHOWN, ["…"] if first else []
    for (start, end), name in (place for place in named if place[0].start < last):
        start = max(start, done)
        pieces += [escape(text[done:start]), tag(name, TRUE) if name else "", f"<mark>{escape(text[start:end])}</mark>"]
        done = max(done, end)
    return "".join([*pieces, escape(text[done:last]), "…" if len(text) > max(last, done) else ""])


def differences(old: str, new: str) -> str:
    """Escaped HTML, with what went struck through and what came marked."""
    before, after = (re.findall(r"\w+|\W", text[:_LONGEST_SHOWN]) for text in (old, new))
    # Spaces match anywhere, and would cut one replacement into pieces.
    matcher = SequenceMatcher(str.isspace, before, after, autojunk=False)
    pieces = []
    for change, *edges in matcher.get_opcodes():
        gone, come = escape("".join(before[slice(*edges[:2])])), escape("".join(after[slice(*edges[2:])]))
        if change == "equal":
            pieces.append(gone)
        else:
            pieces += [f"<del>{gone}</del>" if gone else "", f"<mark>{come}</mark>" if come else ""]
    return "".join(pieces) + ("…" if max(len(old), len(new)) > _LONGEST_SHOWN else "")


def turn_line(turn: Turn, places: Iterable[Span | tuple[Span, str]]) -> str:
    return tag(turn.speaker or "?", NEUTRAL) + marked(turn.text, places)


def text_card(text: LabelledText, places: Sequence[Iterable[Span]] = ((), ())) -> str:
    """`places` has those of the text, and those of its pair."""
    parts = zip(filter(None, (text.text, text.text_pair)), places, strict=False)
    caption = " · ".join(filter(None, (text.id, text.label, text.annotator)))
    return card(caption, [marked(part, in_part) for part, in_part in parts])


@singledispatch
def record_card(record: Any) -> str:
    """A record with nothing marked. A type that registers no card shows its fields."""
    values = {field.name: getattr(record, field.name) for field in fields(record) if field.name != "id"}
    return card(record.id, [tag(name, NEUTRAL) + marked(str(value), ()) for name, value in values.items() if value])


record_card.register(LabelledText, text_card)
record_card.register(GroundedExample, lambda example: example_card(example, example.id))
record_card.register(Dialogue, lambda dialogue: card(dialogue.id, [turn_line(turn, ()) for turn in dialogue.turns]))
