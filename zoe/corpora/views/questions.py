"""A corpus's multiple-choice questions: its own, or those in its candidates or chats."""

from zoe.core.prompted import QUESTIONS, ChoiceQuestion
from zoe.core.records import GroundedExample, Skipped
from zoe.corpora.corpus import Corpus
from zoe.corpora.official import mutual
from zoe.corpora.shapes.choices.chats import questions_of
from zoe.corpora.shapes.choices.keys import SEVERAL
from zoe.corpora.shapes.choices.layouts import letters
from zoe.corpora.shapes.choices.reader import FEW_OPTIONS


def questions_in(corpus: Corpus) -> list[ChoiceQuestion | Skipped]:
    """With the questions that can't be used. A record that is no question is not among them."""
    if QUESTIONS in corpus.profile.also_holds:
        return questions_of(corpus.dialogues())
    if corpus.profile.unit == "candidate":
        is_lettered = corpus.format == mutual.FORMAT
        records = (record for record in corpus.records() if isinstance(record, GroundedExample | Skipped))
        return [record if isinstance(record, Skipped) else _of_candidates(record, is_lettered) for record in records]
    if not corpus.holds(ChoiceQuestion):
        return []
    return [record for record in corpus.records() if isinstance(record, ChoiceQuestion | Skipped)]


def _of_candidates(example: GroundedExample, is_lettered: bool) -> ChoiceQuestion | Skipped:
    if example.other_evidence and len(example.evidence_units) > 1:
        return Skipped(example.id, example.split, SEVERAL)
    if len(example.units) < 2:
        return Skipped(example.id, example.split, FEW_OPTIONS)
    return ChoiceQuestion(
        id=example.id,
        split=example.split,
        group=example.group,
        question=example.question,
        options=tuple(example.unit_texts),
        answer=example.evidence_unit,
        labels=letters(len(example.units)) if is_lettered else (),
        annotator=example.annotator,
    )
