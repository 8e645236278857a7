"""Shorten a training document so that its evidence stays within the length limit.

A model that is trained without the evidence learns to guess, and one that is trained only where the evidence comes
early learns a lead bias. A test input is never shortened in this way, since that would give its evidence away.
"""

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from random import Random

from zoe.core.records import BETWEEN_MESSAGES, GroundedExample, Span
from zoe.models.prompts import PromptBuilder
from zoe.stats.seeds import derive_seed

_SPARE_TOKENS = (0, 4, 16, 64, 256)  # a prompt has more than its document's own, such as the dashes before options
_REST_OF_WORD = re.compile(r"\S{0,40}\s+")


def around_evidence(example: GroundedExample, builder: PromptBuilder) -> GroundedExample | None:
    """Without some of the text before its evidence, which ends at a random place that the model sees.

    None where the evidence alone is too long. A unit that is dropped stays as an empty one, so positions are kept.
    """
    if example.is_multiple_choice:  # it can do without none of its options
        return None
    starts, room = builder.token_starts(example.document), builder.room_for_document(example)
    for kept in (_with_their_units(example), sorted(example.all_evidence)):
        for spare in _SPARE_TOKENS:
            dropped = _to_drop(example, kept, starts, room - spare)
            if dropped is None:
                break
            shortened = _without(example, _sparing_the_frame(example, dropped))
            if not builder.prompts([shortened])[0].evidence_cut:
                return shortened
    return None


def _with_their_units(example: GroundedExample) -> list[Span]:
    """Each piece of evidence with the rest of its unit, and the label before that."""
    spans = []
    for span in sorted(example.all_evidence):
        unit = example.unit_at(span.start)
        label_start = example.units[unit - 1].end if unit else 0
        spans.append(Span(min(label_start, span.start), max(span.end, example.units[unit].end)))
    return spans


def _to_drop(example: GroundedExample, kept: Sequence[Span], starts: Sequence[int], room: int) -> list[Span] | None:
    """The earliest text outside `kept`. `starts` has the offset of each token."""
    gaps, done = [], 0
    for span in kept:
        if span.start > done:
            gaps.append(Span(done, span.start))
        done = max(done, span.end)
    tokens = [range(bisect_left(starts, gap.start), bisect_left(starts, gap.end)) for gap in gaps]
    least, available = max(0, bisect_left(starts, done) - room), sum(map(len, tokens))
    if least > available:
        return None
    most = max(least, min(available, len(starts) - room))  # any more would leave room unused
    left = Random(derive_seed("window", example.id, example.evidence.start)).randint(least, most)
    dropped = []
    for gap, inside in zip(gaps, tokens, strict=True):
        if left >= len(inside):
            dropped.append(gap)
        elif left > 0:
            dropped.append(Span(gap.start, min(gap.end, _next_break(example, starts[inside[left]]))))
        left -= len(inside)
    return dropped


def _next_break(example: GroundedExample, offset: int) -> int:
    """Between words or, where passages are cited by their labels, between passages."""
    if example.slot_names or example.inner_labels or (example.chat and example.chat.is_listed):
        return example.units[example.unit_at(offset - 1)].end
    rest = _REST_OF_WORD.match(example.document, max(0, offset - 1))
    return max(offset, rest.end()) if rest else offset


def _sparing_the_frame(example: GroundedExample, dropped: Sequence[Span]) -> list[Span]:
    """A chat's list stays a list, and what its messages keep of the document stays in each."""
    if example.chat and example.chat.is_listed:
        return [Span(*(example.units[example.unit_at(edge)].start for edge in span)) for span in dropped]
    marks = [mark.span() for mark in re.finditer(BETWEEN_MESSAGES, example.document)]
    spared = []
    for start, end in dropped:
        for mark_start, mark_end in marks:
            if mark_start < end and start < mark_end:
                spared.append(Span(start, mark_start))
                start = mark_end
        spared.append(Span(start, end))
    return [span for span in spared if span.start < span.end]


def _without(example: GroundedExample, dropped: Sequence[Span]) -> GroundedExample:
    pieces, done = [], 0
    for span in dropped:
        pieces.append(example.document[done : span.start])
        done = span.end

    def moved(span: Span) -> Span:
        return Span(*(edge - sum(max(0, min(edge, end) - start) for start, end in dropped) for edge in span))

    shortened = example.with_document("".join([*pieces, example.document[done:]]), moved)
    history = tuple(
        replace(turn, evidence=None) if turn.evidence and turn.evidence.start == turn.evidence.end else turn
        for turn in shortened.history
    )
    return replace(shortened, history=history)
