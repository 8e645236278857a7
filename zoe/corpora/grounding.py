"""What the QA readers share: from a document and its questions to grounded examples."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from zoe.records import GroundedExample, PastTurn, Skipped, Span
from zoe.text.locate import locate
from zoe.text.sentences import split_sentences

UNANSWERABLE = "unanswerable"
NO_QUESTION = "empty question"
NO_DOCUMENT = "empty document"
NOT_IN_DOCUMENT = "evidence not in the document"
UNLOCATED = "unlocated evidence"


@dataclass(frozen=True, kw_only=True)
class Question:
    """A question as its file gives it. Without references, it is unanswerable."""

    id: str
    text: str
    references: tuple[str, ...] = ()
    evidence_text: str = ""
    evidence_start: int | None = None


def ground(
    document: str, questions: Iterable[Question], *, split: str, dialogue: str | None
) -> Iterator[GroundedExample | Skipped]:
    """One record for each question. In a dialogue, the skipped ones stay in the history."""
    units = split_sentences(document)
    group = hashlib.sha256(" ".join(document.split()).encode()).hexdigest()[:16]
    history: tuple[PastTurn, ...] = ()
    for question in questions:
        references = tuple(dict.fromkeys(text.strip() for text in question.references if text.strip()))
        found = _find_evidence(document, units, question) if references else UNANSWERABLE
        if isinstance(found, str):
            yield Skipped(question.id, split, found)
        elif not question.text.strip():
            yield Skipped(question.id, split, NO_QUESTION)
        else:
            yield GroundedExample(
                id=question.id,
                split=split,
                group=group,
                document=document,
                units=units,
                question=question.text.strip(),
                references=references,
                evidence=found[0],
                evidence_inferred=found[1],
                dialogue=dialogue,
                history=history,
            )
        if dialogue is not None:
            evidence = None if isinstance(found, str) else found[0]
            history += (PastTurn(question.text.strip(), references[0] if references else "", evidence),)


def _find_evidence(document: str, units: tuple[Span, ...], question: Question) -> tuple[Span, bool] | str:
    """The evidence and whether it was inferred, or the reason why there is none."""
    if not units:
        return NO_DOCUMENT
    quoted = question.evidence_text.strip()
    if question.evidence_start is None or not quoted:
        unit = locate(quoted or question.references[0], [document[start:end] for start, end in units])
        return UNLOCATED if unit is None else (units[unit], True)
    start = question.evidence_start + len(question.evidence_text) - len(question.evidence_text.lstrip())
    if start >= 0 and document.startswith(quoted, start):
        return Span(start, start + len(quoted)), False
    # Offsets drift when a file's line ends or spaces are changed, so take the nearest occurrence.
    occurrences = re.finditer(r"\s+".join(map(re.escape, quoted.split())), document)
    nearest = min(occurrences, key=lambda match: abs(match.start() - start), default=None)
    return NOT_IN_DOCUMENT if nearest is None else (Span(*nearest.span()), False)
