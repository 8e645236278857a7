"""What is compared of a record, when two exports are held against each other."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import fields
from typing import Any, NamedTuple

from zoe.core.records import Dialogue, GroundedExample, LabelledSpan, LabelledText, Record
from zoe.corpora.mapping.speakers import name_key

_WORD = re.compile(r"[\u2e80-\u9fff]|\w+")


class RecordDetails(NamedTuple):
    """An export may lack these."""

    annotator: str | None
    guideline: str | None
    evidence: str | None


def details_of(record: Record) -> RecordDetails:
    evidence = None
    if isinstance(record, GroundedExample) and not record.evidence_inferred:
        evidence = repr(_plain([record.document[start:end] for start, end in record.all_evidence]))
    names = (getattr(record, role, None) for role in ("annotator", "guideline"))
    annotator, guideline = (name_key(str(name)) if name else None for name in names)
    return RecordDetails(annotator, guideline, evidence)


def content_digest(record: Record) -> bytes:
    return hashlib.blake2b(ascii(_plain(_content_of(record))).encode(), digest_size=16).digest()


def written_words(record: Record) -> list[list[str]]:
    """Of each text that its writer wrote: a document is given to many."""
    written: Sequence[Any]
    match record:
        case Dialogue():
            written = [turn.text for turn in record.turns]
        case LabelledText():
            written = [record.text, record.text_pair]
        case GroundedExample():
            written = [record.question, *record.references]
        case _:
            written = _content_of(record)
    return [_WORD.findall(text.casefold()) for text in written if isinstance(text, str)]


def _content_of(record: Record) -> Sequence[Any]:
    """Without ids, splits and offsets, which differ from export to export."""
    match record:
        case Dialogue():
            return [
                (turn.role or turn.speaker.casefold(), turn.text, _marked(turn.text, turn.spans))
                for turn in record.turns
            ]
        case LabelledText():
            return record.text, record.text_pair, record.label, _marked(record.text, record.spans)
        case GroundedExample():
            earlier = [(turn.question, turn.answer) for turn in record.history]
            return " ".join(record.moving_texts), record.question, record.references, earlier, record.instruction
    left_out = ("id", "split", "group", "annotator", "guideline")
    return [getattr(record, field.name) for field in fields(record) if field.compare and field.name not in left_out]


def _marked(text: str, marks: Iterable[LabelledSpan]) -> list[tuple[str, str, str | None]]:
    return [(text[slice(*mark.span)], mark.label, mark.kind) for mark in marks]


def _plain(value: Any) -> Any:
    if isinstance(value, str):
        return " ".join(unicodedata.normalize("NFC", value).split())
    return tuple(map(_plain, value)) if isinstance(value, list | tuple) else value
