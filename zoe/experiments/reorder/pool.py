"""Which of a corpus's questions a test asks, and which serve as its shots."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace

from zoe.core.errors import InputError
from zoe.core.records import Skipped
from zoe.core.wording import counts
from zoe.corpora.corpus import DUPLICATE, Corpus
from zoe.experiments.reorder.order_test import ReorderTest
from zoe.experiments.reorder.questions import OrderedQuestion
from zoe.experiments.splits import in_turn, own_split
from zoe.experiments.subjects import Subject
from zoe.text.words import words

_ORDER = "reorder"


@dataclass(frozen=True)
class QuestionPool:
    questions: list[OrderedQuestion]  # in a seeded order that takes one from each group first
    shots: list[OrderedQuestion]
    lost: Counter[str]  # those that can't be asked, by the reason
    notes: list[str]

    @property
    def covered(self) -> float:
        return len(self.questions) / (len(self.questions) + self.lost.total() - self.lost[DUPLICATE])


def pool_of(test: ReorderTest, corpus: Corpus, subjects: Sequence[Subject], *, shots: int, seed: int) -> QuestionPool:
    if reason := test.why_unsuited(corpus):
        raise InputError(reason)
    whole = replace(corpus, split=None) if corpus.split else corpus
    rows = {record.id: row for row, record in enumerate(whole.records())}
    found = test.questions(whole, seed)
    usable = [replace(record, row=rows[record.id]) for record in found if isinstance(record, OrderedQuestion)]
    split, notes = corpus.split or _test_split(usable, corpus), list[str]()
    questions = in_turn([question for question in usable if split in (None, question.split)], seed, _ORDER)
    lost = Counter(record.reason for record in found if isinstance(record, Skipped) and split in (None, record.split))
    if not questions:
        raise InputError(f"None of the {test.noun}s of {corpus.name} can be asked in another order ({counts(lost)}).")
    if split and not corpus.split and len(questions) < len(usable):
        notes.append(f"Only the {split} split is tested, since a model may have seen the others.")
    for subject in subjects:
        new = _new_to(subject, questions, corpus)
        if not new:
            raise InputError(f"{subject.name} was trained on every one of these {test.noun}s. Test it on others.")
        if seen := len(questions) - len(new):
            notes.append(
                f"{seen:,} of {len(questions):,} {test.noun}s are left out: {subject.name} was trained on them."
            )
        questions = new
    chosen = _shots([question for question in usable if split not in (None, question.split)], questions, shots, seed)
    shown = {shot.group for shot in chosen}
    unseen = [question for question in questions if question.group not in shown]
    if len(chosen) < shots or not unseen:
        raise InputError(f"{corpus.name} has too few {test.noun}s for {shots} shots and a test. Ask for fewer shots.")
    if len(unseen) < len(questions):
        notes.append(f"The shots take {len(questions) - len(unseen):,} {test.noun}s out of the test.")
    return QuestionPool(unseen, chosen, lost, notes)


def _test_split(questions: Sequence[OrderedQuestion], corpus: Corpus) -> str | None:
    if any(question.split == "test" for question in questions):
        return "test"
    return own_split(questions, corpus.source.partial).name


def _shots(
    others: Sequence[OrderedQuestion], tested: Sequence[OrderedQuestion], count: int, seed: int
) -> list[OrderedQuestion]:
    """From the other splits first. A sample is the start of the tested ones, so those give their last."""
    candidates = [*in_turn(others, seed, _ORDER), *reversed(tested)] if count else []
    solved = [shot for shot in candidates if shot.answer is not None]
    return sorted(solved, key=lambda shot: len(shot.orders) < len(shot.options))[:count]


def _new_to(subject: Subject, questions: list[OrderedQuestion], corpus: Corpus) -> list[OrderedQuestion]:
    """By their texts, since the run may have been trained on another file, or on a repaired copy."""
    if not (subject.run and subject.has_weights):
        return questions
    seen = [*subject.run.examples("train"), *subject.run.examples("dev")]
    known = {_content(example.passage, example.question, example.unit_texts) for example in seen}
    groups = {example.group for example in seen if subject.run.spec.source.digest == corpus.digest}
    return [
        question
        for question in questions
        if question.group not in groups and _content(question.passage, question.question, question.options) not in known
    ]


def _content(passage: str, question: str, options: Iterable[str]) -> Hashable:
    return tuple(words(f"{passage} {question}")), frozenset(options)
