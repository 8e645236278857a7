"""A corpus's multiple-choice questions: its own, or those in its candidates or chats."""

from zoe.core.prompted import ChoiceQuestion
from zoe.core.records import GroundedExample, Skipped
from zoe.corpora.corpus import Corpus


def questions_in(corpus: Corpus) -> list[ChoiceQuestion | Skipped]:
    """With the questions that can't be used. A record that is no question is not among them."""
    if corpus.profile.unit == "candidate":
        return [record if isinstance(record, Skipped) else _of_candidates(record) for record in corpus.records()]  # type: ignore[arg-type]
    return [record for record in corpus.records() if isinstance(record, ChoiceQuestion | Skipped)]


def _of_candidates(example: GroundedExample) -> ChoiceQuestion:
    return ChoiceQuestion(
        id=example.id,
        split=example.split,
        group=example.group,
        question=example.question,
        options=tuple(example.unit_texts),
        answer=example.evidence_unit,
        annotator=example.annotator,
    )
