"""The examples that none of a test's runs was trained on, and what a run has seen of them all the same."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace

from zoe.core.errors import InputError
from zoe.core.records import GroundedExample
from zoe.corpora.corpus import Corpus
from zoe.corpora.documents.reframing import with_frames_apart
from zoe.experiments.move import OPTION_UNITS
from zoe.experiments.splits import Examples, TaskData, in_turn, own_split
from zoe.experiments.task_data import task_data
from zoe.store.run import Run
from zoe.store.spec import Settings
from zoe.tasks.position import rule_of_run
from zoe.text.words import words

_STOCK_QUESTION = 0.1  # one that more than this share of the examples asks is the task's wording
_SHORTEST_SENTENCE = 5  # in words; a shorter one recurs by chance


@dataclass(frozen=True)
class Overlap:
    """How many of a test's examples have something in a run's training data."""

    questions: int = 0
    answered: int = 0  # of those questions, with the same answer, which a model can learn by heart
    evidence: int = 0  # as the evidence of a training example
    distractors: int = 0  # their evidence, but never as that

    def notes(self, model: str, unit: str, examples: int) -> list[str]:
        found = {
            f"the questions of {self.questions:,} of the {examples:,} test examples, {self.answered:,} of them with "
            "the same answer. It may answer those from memory, wherever the evidence stands": self.questions,
            f"the gold {unit} of {self.evidence:,} of the {examples:,} test examples as evidence, so it may know it "
            "by heart": self.evidence,
            f"the gold {unit} of {self.distractors:,} of the {examples:,} test examples only as a distractor. That "
            "matters less, since it never learnt to answer from there": self.distractors,
        }
        return [f"In training, {model} saw {what}." for what, count in found.items() if count]


def unseen_examples(corpus: Corpus | Run, runs: Sequence[Run], trained: dict[Run, str], wanted: Settings) -> TaskData:
    """In a seeded order that takes one from each document first. `trained` names the runs that have weights.

    Its notes say how many examples each of those had seen.
    """
    if isinstance(corpus, Run):
        data = TaskData(_stored(corpus, "test"), rule_of_run(corpus.spec))
        test, digest = data.examples, corpus.spec.source.digest
    else:
        data, digest = task_data(corpus, wanted), corpus.digest
        test = _test_set(corpus, data.examples, runs)
    notes = []
    for run, name in trained.items():
        new = _new_to(run, test, data, is_its_corpus=run.spec.source.digest == digest)
        if not new:
            raise InputError(
                f"The runs were trained on every one of the test documents, {name} on the last {len(test):,} "
                "examples. Test on a file of other questions and passages."
            )
        if len(new) < len(test):
            notes += _why_left_out(run, name, test, new, data.rule.unit)
        test = new
    return replace(data, examples=in_turn(test, wanted.split_seed, "move"), notes=tuple(notes))


def overlap_with(run: Run, examples: Sequence[GroundedExample], unit: str) -> Overlap:
    """By the texts alone, since the run may have been trained on another file, in another order or under other ids."""
    seen = _seen_by(run)
    answers: dict[str, list[str]] = defaultdict(list)
    gold: set[str] = set()
    units: set[str] = set()
    for example in seen:
        answers[_question(example)].append(_answer(example))
        gold.update(_gold(example, unit))
        units.update(example.moving_texts)
    units = set(map(_plain, units))

    def is_known(example: GroundedExample) -> bool:
        """A question that has many answers, as "Summarize this" has, gives nothing away."""
        known = answers.get(_question(example), []) if _question(example) else []
        is_stock = len(known) > max(1, _STOCK_QUESTION * len(seen)) and len(set(known)) > 1
        return not is_stock and (len(set(known)) == 1 or _answer(example) in known)

    asked = list(filter(is_known, examples))
    as_evidence = sum(not gold.isdisjoint(_gold(example, unit)) for example in examples)
    anywhere = sum(not units.isdisjoint(_gold(example, unit)) for example in examples)
    answered = sum(_answer(example) in answers[_question(example)] for example in asked)
    return Overlap(len(asked), answered, as_evidence, anywhere - as_evidence)


def _plain(text: str) -> str:
    return " ".join(words(text))


def _question(example: GroundedExample) -> str:
    """Empty for a later turn, whose meaning rests on its dialogue."""
    return "" if example.history else _plain(example.question)


def _answer(example: GroundedExample) -> str:
    """Without the slots that it cites, which a repair changes."""
    if example.is_multiple_choice:
        return _plain(example.unit_texts[example.evidence_unit])
    pieces = next((pieces for pieces in example.citing if example.written(pieces) == example.target), (example.target,))
    return _plain(" ".join(piece for piece in pieces if isinstance(piece, str)))


def _gold(example: GroundedExample, unit: str) -> list[str]:
    """Many questions share an option, such as "Yes"."""
    if unit in OPTION_UNITS:
        return []
    texts = example.moving_texts
    gold = [_plain(texts[index]) for index in example.evidence_units]
    return [text for text in gold if len(text.split()) >= (_SHORTEST_SENTENCE if unit == "sentence" else 2)]


def _stored(run: Run, part: str) -> Examples:
    examples = run.examples(part)
    return with_frames_apart(examples, run.spec.unit) if run.spec.format == 1 else examples


def _seen_by(run: Run) -> Examples:
    return [*_stored(run, "train"), *_stored(run, "dev")]


def _test_set(corpus: Corpus, examples: Examples, runs: Sequence[Run]) -> Examples:
    """That of a run on this corpus, else the corpus's own, else every record.

    A run gives only the ids: an earlier release may have read its examples in another way.
    """
    if corpus.split:
        return examples
    run = next((run for run in runs if run.spec.source.digest == corpus.digest), None)
    ids = {example.id for example in run.examples("test")} if run else set()
    if of_the_run := [example for example in examples if example.id in ids]:
        return of_the_run
    has_test = any(example.split == "test" for example in examples)
    split = "test" if has_test else own_split(examples, corpus.source.partial).name
    return [example for example in examples if split in (None, example.split)]


def _new_to(run: Run, test: Examples, data: TaskData, *, is_its_corpus: bool) -> Examples:
    """The same example may be in another group by now, or in another file."""
    seen = _seen_by(run)
    asked = {(example.id, example.question, example.target) for example in seen}
    groups = {example.group for example in seen}
    groups |= {example.group for example in data.examples if (example.id, example.question, example.target) in asked}
    test = [example for example in test if example.group not in groups]
    if is_its_corpus and run.spec.format > 1:  # whose split already keeps such examples apart
        return test
    known = _known_to(run)
    return [example for example in test if known.isdisjoint(_contents(example, data.rule.unit))]


def _why_left_out(run: Run, name: str, test: Examples, new: Examples, unit: str) -> list[str]:
    kept, known = {example.id for example in new}, _known_to(run)
    left_out = [example for example in test if example.id not in kept]
    near = sum(known.isdisjoint(_contents(example, unit)) for example in left_out)
    reasons = {
        "their document or gold passage": len(left_out) - near,
        "a near copy of them, with the same question and answer or nearly the same evidence,": near,
    }
    return [
        f"{count:,} of {len(test):,} examples are left out, since {what} was in the training data of {name}."
        for what, count in reasons.items()
        if count
    ]


def _known_to(run: Run) -> set[Hashable]:
    return {content for example in _seen_by(run) for content in _contents(example, run.spec.unit)}


def _contents(example: GroundedExample, unit: str) -> list[Hashable]:
    """Its units in any order, and each gold passage that is more than an option."""
    texts = example.moving_texts
    if unit in OPTION_UNITS:
        return [(example.passage + example.question, frozenset(texts))]
    gold = [texts[index] for index in example.evidence_units if texts[index] != example.target]
    return [frozenset(texts), *(gold if unit == "passage" else ())]
