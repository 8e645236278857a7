"""The records that readers produce and everything else consumes."""

import json
from bisect import bisect_right
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from itertools import repeat
from operator import attrgetter
from typing import Any, Literal, NamedTuple


class Span(NamedTuple):
    """Character offsets into a document; the end is excluded."""

    start: int
    end: int


def spans_of(pairs: Iterable[tuple[int, int]]) -> tuple[Span, ...]:
    """For many at once: `Span(start, end)` runs Python code, and takes twice as long."""
    return tuple(map(tuple.__new__, repeat(Span), pairs))


ORDINALS = (
    *("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth", "eleventh"),
    *("twelfth", "thirteenth", "fourteenth", "fifteenth", "sixteenth", "seventeenth", "eighteenth", "nineteenth"),
    "twentieth",
)


class Ordinal(NamedTuple):
    """A citation in words, as in "the first document"."""

    unit: int
    is_capital: bool


# An answer in pieces: its text, and in place of each citation the index of the cited unit.
Citing = tuple[str | int | Ordinal, ...]

BETWEEN_MESSAGES = "\n\x1e\n"  # in a document whose passages stand in several messages


@dataclass(frozen=True, slots=True)
class OwnMessage:
    """One of the person's messages, without any of the document."""

    role: Literal["system", "user", "assistant", "tool"]
    pieces: Citing
    document_at: int | None = None  # the piece before which it holds the document, or its part of it
    fields: str = ""  # what a chat template reads beside the text, such as `tool_calls`, as a JSON object


@dataclass(frozen=True, slots=True)
class OwnChat:
    """All that stands before an answer in the person's file, so that a model sees what they would show it."""

    messages: tuple[OwnMessage, ...]
    beside: str | None = None  # the key that holds the document, where no message does
    is_listed: bool = False  # that key holds a list, which the document spells out as JSON
    tools: str = ""  # as JSON

    @property
    def cites(self) -> bool:
        return any(not isinstance(piece, str) for message in self.messages for piece in message.pieces)


@dataclass(frozen=True, slots=True, kw_only=True)
class Record:
    """What every usable record has. A shape's own record is a frozen dataclass that extends it."""

    id: str
    split: str
    group: str  # splits never cut a group, and intervals resample whole ones


@dataclass(frozen=True, slots=True)
class PastTurn:
    """An earlier question of the dialogue. An unanswerable one has no evidence."""

    question: str
    answer: str
    evidence: Span | None


@dataclass(frozen=True, slots=True, kw_only=True)
class GroundedExample(Record):
    """A question whose answer rests on one place in a document, or on several.

    What lies outside the units is the document's frame: headings, separators, tags and the labels of slots.
    It stays where it is when units move.
    """

    document: str
    units: tuple[Span, ...]
    question: str
    references: tuple[str, ...]  # the first is the training target
    evidence: Span
    other_evidence: tuple[Span, ...] = ()  # further gold units, each of which counts as much as the first
    evidence_inferred: bool = False
    slot_names: tuple[str, ...] = ()  # what an answer cites each unit's slot by: "1", "2" or "A", "B"
    citing: tuple[Citing, ...] = ()  # the references that do so
    # For each unit, the labels of its slot that stand inside it, as after a title. They are frame too.
    inner_labels: tuple[tuple[Span, ...], ...] = ()
    dialogue: str | None = None
    history: tuple[PastTurn, ...] = ()
    annotator: str | None = None
    instruction: str | None = None  # a chat's system message
    chat: OwnChat | None = None  # where the file has chats. A model gets it in the place of a task's prompt.
    row: int | None = field(default=None, compare=False)  # its number among the rows of a table, from 0
    # A task or a method fills in the rest.
    answer: str | None = None  # where the question is the target
    labels: tuple[str, ...] = ()  # where the target is one of them
    artifact: str | None = None  # what gives that label away
    noun_phrases: tuple[Span, ...] = ()
    fixed_units: tuple[int, ...] = ()  # that keep their slots, as "none of the above" must
    option_labels: tuple[str, ...] = ()  # of a multiple-choice question, as its data names the slots
    passage: str = ""  # that such a question is about
    pattern: str | None = None  # the dominant pattern that an instruction opens with

    def __getstate__(self) -> dict[str, Any]:
        """Records travel between processes, and plain pairs pickle several times faster than spans."""
        return {name: getattr(self, name) for name in self.__dataclass_fields__} | {"units": [*map(tuple, self.units)]}

    def __setstate__(self, state: dict[str, Any]) -> None:
        for name, value in (state | {"units": spans_of(state["units"])}).items():
            object.__setattr__(self, name, value)

    @property
    def target(self) -> str:
        return self.references[0]

    @property
    def is_multiple_choice(self) -> bool:
        """Its units are options, and its target is the right one's letter."""
        return bool(self.option_labels)

    @property
    def choices(self) -> tuple[str, ...]:
        """The labels or letters that its target is one of."""
        return self.slot_names if self.is_multiple_choice else self.labels

    @property
    def unit_texts(self) -> list[str]:
        return [self.document[start:end] for start, end in self.units]

    @property
    def moving_texts(self) -> list[str]:
        """Each unit without its inner labels, and so the same in any slot."""
        texts = self.unit_texts
        for unit, labels in enumerate(self.inner_labels):
            offset = self.units[unit].start
            for start, end in reversed(labels):
                texts[unit] = texts[unit][: start - offset] + texts[unit][end - offset :]
        return texts

    @property
    def evidence_unit(self) -> int:
        return self.unit_at(self.evidence.start)

    @property
    def all_evidence(self) -> tuple[Span, ...]:
        return (self.evidence, *self.other_evidence)

    @property
    def evidence_units(self) -> tuple[int, ...]:
        """The units where a piece of evidence starts, in the document's order."""
        if not self.other_evidence:
            return (self.evidence_unit,)
        return tuple(sorted({self.unit_at(span.start) for span in self.all_evidence}))

    @property
    def previous_unit(self) -> int | None:
        """Where the last answered turn's evidence starts, if there is such a turn."""
        for turn in reversed(self.history):
            if turn.evidence is not None:
                return self.unit_at(turn.evidence.start)
        return None

    def unit_at(self, offset: int) -> int:
        """The unit that holds an offset. White space belongs to the unit after it."""
        return min(bisect_right(self.units, offset, key=attrgetter("end")), len(self.units) - 1)

    def with_document(self, document: str, moved: Callable[[Span], Span]) -> "GroundedExample":
        """`moved` says where a span's text stands in the new document. Citations follow their units."""
        units = [moved(unit) for unit in self.units]
        in_order = tuple(sorted(units))

        def followed(piece: str | int | Ordinal) -> str | int | Ordinal:
            if isinstance(piece, Ordinal):
                return piece._replace(unit=in_order.index(units[piece.unit]))
            return piece if isinstance(piece, str) else in_order.index(units[piece])

        citing = tuple(tuple(map(followed, pieces)) for pieces in self.citing)
        chat = self.chat
        if chat and chat.cites:
            messages = (replace(message, pieces=tuple(map(followed, message.pieces))) for message in chat.messages)
            chat = replace(chat, messages=tuple(messages))
        recited = {self.written(old): self.written(new) for old, new in zip(self.citing, citing, strict=True)}
        return replace(
            self,
            document=document,
            units=in_order,
            evidence=moved(self.evidence),
            other_evidence=tuple(map(moved, self.other_evidence)),
            references=tuple(recited.get(text, text) for text in self.references),
            answer=self.answer and recited.get(self.answer, self.answer),
            citing=citing,
            chat=chat,
            inner_labels=tuple(sorted(tuple(map(moved, labels)) for labels in self.inner_labels)),
            history=tuple(replace(turn, evidence=turn.evidence and moved(turn.evidence)) for turn in self.history),
            noun_phrases=tuple(sorted(map(moved, self.noun_phrases))),
        )

    def chat_fields(self, document: str | None = None) -> dict[str, Any]:
        """Its chat as a row of a training file: `messages`, with any `tools` and the key that holds the document.

        `document` takes the place of the example's own, as one that was cut short does.
        """
        assert self.chat, "only an example from a chat has one"
        document = self.document if document is None else document
        parts, messages = iter(document.split(BETWEEN_MESSAGES)), []
        for message in self.chat.messages:
            pieces, at = message.pieces, message.document_at
            content = self.written(pieces if at is None else (*pieces[:at], next(parts, ""), *pieces[at:]))
            messages.append({"role": message.role, "content": content, **json.loads(message.fields or "{}")})
        fields: dict[str, Any] = {"messages": messages}
        if self.chat.beside:
            fields[self.chat.beside] = json.loads(document) if self.chat.is_listed else document
        if self.chat.tools:
            fields["tools"] = json.loads(self.chat.tools)
        return fields

    def written(self, pieces: Citing) -> str:
        return "".join(map(self._written_piece, pieces))

    def _written_piece(self, piece: str | int | Ordinal) -> str:
        if isinstance(piece, Ordinal):
            return ORDINALS[piece.unit].capitalize() if piece.is_capital else ORDINALS[piece.unit]
        return piece if isinstance(piece, str) else self.slot_names[piece]


Role = Literal["assistant", "user", "system"]


@dataclass(frozen=True, slots=True)
class LabelledSpan:
    span: Span
    label: str
    kind: str | None = None  # CCPE-M's annotation type, beside its entity type


@dataclass(frozen=True, slots=True)
class Turn:
    speaker: str
    text: str
    role: Role | None = None
    spans: tuple[LabelledSpan, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Dialogue(Record):
    turns: tuple[Turn, ...]
    guideline: str | None = None  # the name of the one that it was collected under
    annotator: str | None = None
    is_good: bool | None = None  # where its last response is marked good or bad


@dataclass(frozen=True, slots=True, kw_only=True)
class LabelledText(Record):
    text: str
    text_pair: str | None = None
    label: str | None = None  # None where the file has no labels at all
    spans: tuple[LabelledSpan, ...] = ()
    annotator: str | None = None


class Candidates(NamedTuple):
    """Where a skipped record's evidence may be: in the units that tie, or in the one under its heading."""

    group: str
    size: int  # the number of units
    previous: int  # the unit of the previous answer, or 0
    units: tuple[int, ...]


@dataclass(frozen=True, slots=True)
class Skipped:
    """A record that a reader found but could not use."""

    id: str
    split: str
    reason: str
    place: str = ""  # its file and line, where a table has them
    candidates: Candidates | None = None
