"""Cut a corpus into train, dev and test, without ever cutting a group."""

import hashlib
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import filterfalse
from typing import NamedTuple, TypeVar

from zoe.core.errors import InputError
from zoe.core.records import GroundedExample, LabelledText, Record
from zoe.stats.seeds import derive_seed
from zoe.store.spec import Settings
from zoe.tasks.position import PositionRule
from zoe.text.sentences import split_sentences
from zoe.text.words import words

PAPERS_TRAIN_SIZE = 500
PAPERS_DEV_SIZE = 250
_MOST_DROPPED = 0.2  # of the training examples, to keep a corpus's own split

Examples = list[GroundedExample]
R = TypeVar("R", GroundedExample, LabelledText)
Drawn = TypeVar("Drawn", bound=Record)

_CITATION = re.compile(r"\[\w{1,3}\]")
_STOCK_QUESTION = 0.1  # one that more than this share of the groups asks is the task's wording, and gives nothing away
_KEY_WORDS = 12


@dataclass(frozen=True)
class TaskData:
    examples: list[GroundedExample]
    rule: PositionRule
    notes: tuple[str, ...] = ()
    is_pooled: bool = False  # the corpus's own splits are set aside
    training_notes: tuple[str, ...] = ()  # that hold only where a model is trained


@dataclass(frozen=True)
class Split:
    train: Examples
    dev: Examples
    test: Examples
    rule: str  # how the test set was chosen, in words
    notes: tuple[str, ...] = ()
    natural: Sequence[GroundedExample] = ()  # in a simulation: as many as in `train`, but not picked for their bias

    def parts(self) -> dict[str, Examples]:
        return {"train": self.train, "dev": self.dev, "test": self.test}


class OwnSplit(NamedTuple):
    name: str | None  # of the corpus's split to hold out; None to pool the records and split them by group
    note: str | None = None


def make_split(
    examples: Sequence[GroundedExample], settings: Settings, rule: PositionRule, *, partial: bool, shrink: bool = False
) -> Split:
    """The test groups depend on the split seed alone, and a smaller training set nests in a larger one.

    With `shrink`, a size that isn't there gives what is, as a default does.
    """
    seed, biased_only = settings.split_seed, settings.train_on == "biased"
    test, test_split, described = hold_out(examples, seed, partial, rule.words.group)
    held_out = {example.group for example in test}
    pool = [
        example
        for example in examples
        if example.group not in held_out and (rule.is_biased(example) or not biased_only)
    ]
    kind = "biased examples" if biased_only else "examples"
    if len({example.group for example in pool}) < 2:
        raise InputError(
            f"Outside the test set, fewer than two {rule.words.group}s have {kind}: training and dev need one each."
        )

    def sample(offered: Examples, size: int | None, default: int, part: str, described: str) -> Examples:
        if size is not None and size > len(offered) and not shrink:
            raise InputError(f"A {part} size of {size:,} is more than the {len(offered):,} {described}.")
        # An order over examples spreads a sample across the groups, and keeps the corpus's own mix of positions.
        return sorted(offered, key=lambda example: derive_seed(seed, part, example.id))[: size or default]

    own_dev = _apart(pool, "dev") if test_split == "test" else OwnSplit(None)
    if own_dev.name:
        offered = [example for example in pool if example.split == "dev"]
        dev = sample(offered, settings.dev_size, PAPERS_DEV_SIZE, "dev", f"{kind} in the dev split")
        dev_groups = {example.group for example in offered}
    else:
        default = max(1, min(PAPERS_DEV_SIZE, len(pool) // (3 if biased_only else 10)))
        size = min(settings.dev_size or default, default) if shrink else settings.dev_size or default
        dev = _whole_groups(pool, size, seed, kind, strict=settings.dev_size is not None and not shrink)
        dev_groups = {example.group for example in dev}

    rest = [example for example in pool if example.group not in dev_groups]
    default = PAPERS_TRAIN_SIZE if biased_only else len(rest)
    train = sample(rest, settings.train_size, default, "train", f"{kind} outside the test and dev {rule.words.group}s")
    set_apart = (
        held_out | dev_groups | {example.group for example in examples if own_dev.name and example.split == "dev"}
    )
    unpicked = [example for example in examples if example.group not in set_apart] if biased_only else []
    natural = sample(unpicked, None, len(train), "natural", "")
    if mix := settings.test_mix:
        drawn = sample(test, None, len(test), "test", "")
        test = [*filter(rule.is_biased, drawn)][: mix[0]] + [*filterfalse(rule.is_biased, drawn)][: mix[1]]
    notes = tuple(filter(None, (own_split(examples, partial).note, own_dev.note)))
    test = sample(test, settings.test_size, len(test), "test", "test examples")
    return Split(train, dev, test, described, notes, natural)


def digest_of(test: Iterable[GroundedExample], rule: PositionRule) -> str:
    """Equal for two test sets exactly when scores on them can be paired."""
    rows = []
    for example in test:
        chat = [json.dumps(example.chat_fields(), sort_keys=True)] if example.chat else []
        options = [example.passage, example.document] if example.is_multiple_choice else []
        asked = example.id, example.group, example.question, example.references, rule.of(example)
        rows.append((*asked, *chat, *options))
    return hashlib.sha256(json.dumps([rule.place or rule.name, sorted(rows)]).encode()).hexdigest()


def own_split(records: Sequence[Record], partial: bool) -> OwnSplit:
    """Which of a corpus's own splits to test on."""
    splits = {record.split for record in records}
    name = next((name for name in ("test", "dev") if name in splits), None)
    return _apart(records, name) if name and not partial else OwnSplit(None)


def _apart(records: Sequence[Record], name: str) -> OwnSplit:
    """A split serves if few of the other records must be dropped for sharing its groups."""
    held_out = {record.group for record in records if record.split == name}
    rest = [record for record in records if record.split != name]
    if not held_out or not rest:
        return OwnSplit(None)
    shared = sum(record.group in held_out for record in rest)
    others = f"{shared:,} of the {len(rest):,} other examples"
    overlap = f"The corpus's {name} split shares documents, questions or texts with {others}"
    if shared > _MOST_DROPPED * len(rest):
        return OwnSplit(None, f"{overlap}, so the examples are split again by document.")
    return OwnSplit(name, f"{overlap}, which are left out of training." if shared else None)


def hold_out(
    examples: Sequence[R], seed: int, partial: bool, noun: str = "document"
) -> tuple[list[R], str | None, str]:
    """The test examples, the corpus's split if they are one, and the rule in words."""
    if name := own_split(examples, partial).name:
        return [example for example in examples if example.split == name], name, f"the corpus's own {name} split"
    groups = _groups(examples, seed, "test")
    divisor, share = (3, "a third") if len(groups) < 500 else (5, "a fifth")
    test = [example for group in groups[: max(1, len(groups) // divisor)] for example in group]
    return test, None, f"{share} of the {len(groups):,} {noun}s, pooled over all splits"


def _groups(examples: Iterable[R], seed: int, purpose: str) -> list[list[R]]:
    """The groups in a seeded order, each with its examples in a seeded order."""
    groups: dict[str, list[R]] = defaultdict(list)
    for example in sorted(examples, key=lambda example: derive_seed(seed, purpose, example.id)):
        groups[example.group].append(example)
    return [groups[name] for name in sorted(groups, key=lambda name: derive_seed(seed, purpose, name))]


def _whole_groups(pool: Examples, size: int, seed: int, kind: str, *, strict: bool) -> Examples:
    """Fill the dev set from as few groups as it takes, and leave at least one for training."""
    available = [example for group in _groups(pool, seed, "dev")[:-1] for example in group]
    if strict and size > len(available):
        raise InputError(
            f"A dev size of {size:,} leaves nothing to train on: there are {len(pool):,} {kind} outside the test set."
        )
    return available[:size]


def with_repeats_grouped(examples: list[GroundedExample], unit: str) -> tuple[list[GroundedExample], list[str]]:
    """Groups that share a question or evidence become one, unless that leaves nothing to split. Also the notes."""
    notes = []
    for shared, what in (
        (_groups_sharing_a_question, "questions"),
        (partial(_groups_sharing_evidence, unit=unit), "evidence"),
    ):
        if joined := joined_groups(examples, shared(examples)):
            examples = joined
        else:
            notes.append(f"Most documents are linked by repeated {what}, so the test set shares some with training.")
    return examples, notes


def joined_groups(examples: list[GroundedExample], shared: Sequence[set[str]]) -> list[GroundedExample] | None:
    """Each set of groups as one. None where one would then hold most of the examples."""
    from scipy.cluster.hierarchy import DisjointSet

    if not shared:
        return examples
    joined = DisjointSet({example.group for example in examples})
    for first, *others in shared:
        for other in others:
            joined.merge(first, other)
    names: dict[str, str] = {}
    for members in joined.subsets():
        names |= dict.fromkeys(members, min(members))
    if 2 * max(Counter(names[example.group] for example in examples).values()) > len(examples):
        return None
    return [replace(example, group=names[example.group]) for example in examples]


def _groups_sharing_evidence(examples: Sequence[GroundedExample], unit: str) -> list[set[str]]:
    """Near-copies of a document or a gold passage: with another footer, case or score, or as overlapping chunks."""
    groups: dict[int, set[str]] = defaultdict(set)
    for example in examples:
        for index in example.evidence_units:
            for key in _sentence_keys(example.document[slice(*example.units[index])]):
                groups[key].add(example.group)
    if unit == "sentence":  # among passages, the others are distractors, which join nothing
        for group, document in {(example.group, example.document) for example in examples}:
            for key in filter(groups.__contains__, _sentence_keys(document)):
                groups[key].add(group)
    most = _STOCK_QUESTION * len({example.group for example in examples})
    return [holding for holding in groups.values() if 1 < len(holding) <= most]


def _sentence_keys(text: str) -> list[int]:
    """A long sentence's last words, since a label or a score may stand before it."""
    sentences = (words(text[start:end]) for start, end in split_sentences(text))
    return [hash(tuple(sentence[-_KEY_WORDS:])) for sentence in sentences if len(sentence) >= _KEY_WORDS]


def _groups_sharing_a_question(examples: Sequence[GroundedExample]) -> list[set[str]]:
    """For each question that stands alone and always has one answer, which a model can learn by heart."""
    answers, groups = defaultdict(set), defaultdict(set)
    for example in examples:
        question = " ".join(words(example.question))
        if question and not example.history:
            answers[question].add(" ".join(words(_CITATION.sub("", example.target))))
            groups[question].add(example.group)
    most = _STOCK_QUESTION * len({example.group for example in examples})
    return [asking for question, asking in groups.items() if len(answers[question]) == 1 and 1 < len(asking) <= most]


def in_turn(records: Iterable[Drawn], seed: int, purpose: str) -> list[Drawn]:
    """In a seeded order that takes one from each group first."""
    taken: Counter[str] = Counter()
    turns = []
    for record in sorted(records, key=lambda record: derive_seed(seed, purpose, record.id)):
        turns.append((taken[record.group], record))
        taken[record.group] += 1
    return [record for _, record in sorted(turns, key=lambda turn: turn[0])]
