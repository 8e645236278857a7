"""What the readers of grounded examples share: from a document and its questions to records."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

from zoe.records import GroundedExample, PastTurn, Skipped, Span
from zoe.text.front_matter import body_sentences
from zoe.text.locate import locate
from zoe.text.sentences import split_sentences

UNANSWERABLE = "unanswerable"
NO_QUESTION = "empty question"
NO_DOCUMENT = "empty document"
NOT_IN_DOCUMENT = "evidence not in the document"
UNLOCATED = "unlocated evidence"

_BETWEEN_PASSAGES = "\n\n"


@dataclass(frozen=True, kw_only=True)
class Question:
    """A question as its file gives it. Without references it is unanswerable; without evidence that is inferred."""

    id: str
    text: str | None  # None where the task asks nothing, as in summarization
    references: tuple[str, ...] = ()
    evidence_text: str = ""
    evidence_start: int | None = None
    evidence_index: int | None = None
    unusable: str | None = None  # the reader's own reason to skip it
    split: str | None = None
    group: str | None = None
    annotator: str | None = None
    instruction: str | None = None
    place: str = ""


def digest_of(text: str) -> str:
    return hashlib.sha256(" ".join(unicodedata.normalize("NFC", text).split()).encode()).hexdigest()[:16]


def ground(
    document: str, questions: Iterable[Question], *, split: str, dialogue: str | None
) -> Iterator[GroundedExample | Skipped]:
    """One record for each question, by sentence. In a dialogue, the skipped ones stay in the history."""
    units = body_sentences(document) if dialogue is None else split_sentences(document)
    return _ground(document, units, questions, split, dialogue)


def ground_in_passages(
    passages: Sequence[str], questions: Iterable[Question], *, split: str, dialogue: str | None
) -> Iterator[GroundedExample | Skipped]:
    texts = [passage.strip() for passage in passages]
    starts = accumulate((len(text) + len(_BETWEEN_PASSAGES) for text in texts), initial=0)
    units = tuple(Span(start, start + len(text)) for start, text in zip(starts, texts, strict=False))
    return _ground(_BETWEEN_PASSAGES.join(texts), units if any(texts) else (), questions, split, dialogue)


def _ground(
    document: str, units: tuple[Span, ...], questions: Iterable[Question], split: str, dialogue: str | None
) -> Iterator[GroundedExample | Skipped]:
    group = digest_of(document)
    history: tuple[PastTurn, ...] = ()
    for question in questions:
        references = tuple(dict.fromkeys(text.strip() for text in question.references if text.strip()))
        asked = (question.text or "").strip()
        found = question.unusable or (
            _find_evidence(document, units, question, references[0]) if references else UNANSWERABLE
        )
        if isinstance(found, str) or (question.text is not None and not asked):
            reason = found if isinstance(found, str) else NO_QUESTION
            yield Skipped(question.id, question.split or split, reason, question.place)
        else:
            yield GroundedExample(
                id=question.id,
                split=question.split or split,
                group=question.group or group,
                document=document,
                units=units,
                question=asked,
                references=references,
                evidence=found[0],
                evidence_inferred=found[1],
                dialogue=dialogue,
                history=history,
                annotator=question.annotator,
                instruction=question.instruction,
            )
        if dialogue is not None:
            evidence = None if isinstance(found, str) else found[0]
            history += (PastTurn(asked, references[0] if references else "", evidence),)


def _find_evidence(document: str, units: tuple[Span, ...], question: Question, target: str) -> tuple[Span, bool] | str:
    """The evidence and whether it was inferred, or the reason why there is none."""
    if not units:
        return NO_DOCUMENT
    if (index := question.evidence_index) is not None:
        return (units[index], False) if 0 <= index < len(units) else NOT_IN_DOCUMENT
    quoted, start = question.evidence_text.strip(), question.evidence_start
    if quoted:
        span = _find_quote(document, units, question.evidence_text, start)
        return span if isinstance(span, str) else (span, False)
    if start is None:
        unit = locate(target, [document[start:end] for start, end in units])
        return UNLOCATED if unit is None else (units[unit], True)
    if not 0 <= start < len(document):
        return NOT_IN_DOCUMENT
    # An offset alone points at the target, or at a rationale for a target in other words.
    span = _find_quote(document, units, target, start)
    if isinstance(span, Span) and abs(span.start - start) <= 2 + document.count("\n"):
        return span, False
    return next(((Span(start, unit.end), False) for unit in units if unit.end > start), NOT_IN_DOCUMENT)


def _find_quote(document: str, units: tuple[Span, ...], text: str, start: int | None) -> Span | str:
    quoted = text.strip()
    if start is not None:
        start += len(text) - len(text.lstrip())
        if start >= 0 and document.startswith(quoted, start):
            return Span(start, start + len(quoted))
    pattern = r"\s+".join(map(re.escape, quoted.split()))
    occurrences = [Span(*match.span()) for match in re.finditer(pattern, document)]
    occurrences = occurrences or [Span(*match.span()) for match in re.finditer(pattern, document, re.IGNORECASE)]
    if not occurrences:
        return NOT_IN_DOCUMENT
    if start is not None:  # offsets drift when a file's line ends or spaces are changed
        return min(occurrences, key=lambda span: abs(span.start - start))
    in_one_unit = not any(occurrences[0].start < unit.end <= occurrences[-1].start for unit in units)
    return occurrences[0] if in_one_unit else UNLOCATED
