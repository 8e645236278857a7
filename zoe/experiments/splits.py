"""Cut a corpus into train, dev and test, without ever cutting a group."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import filterfalse
from typing import NamedTuple, TypeVar

from zoe.errors import InputError
from zoe.records import GroundedExample, LabelledText
from zoe.stats.seeds import derive_seed
from zoe.store.spec import Settings
from zoe.tasks.position import PositionRule

PAPERS_TRAIN_SIZE = 500
PAPERS_DEV_SIZE = 250
_MOST_DROPPED = 0.2  # of the training examples, to keep a corpus's own split

Examples = list[GroundedExample]
R = TypeVar("R", GroundedExample, LabelledText)


@dataclass(frozen=True)
class Split:
    train: Examples
    dev: Examples
    test: Examples
    rule: str  # how the test set was chosen, in words
    notes: tuple[str, ...] = ()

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
    test, test_split, described = hold_out(examples, seed, partial)
    held_out = {example.group for example in test}
    pool = [
        example
        for example in examples
        if example.group not in held_out and (rule.is_biased(example) or not biased_only)
    ]
    kind = "biased examples" if biased_only else "examples"
    if len({example.group for example in pool}) < 2:
        raise InputError(f"Outside the test set, fewer than two documents have {kind}: training and dev need one each.")

    def sample(own: Examples, size: int | None, default: int, part: str, described: str) -> Examples:
        if size is not None and size > len(own) and not shrink:
            raise InputError(f"A {part} size of {size:,} is more than the {len(own):,} {described}.")
        # An order over examples spreads a sample across the groups, and keeps the corpus's own mix of positions.
        return sorted(own, key=lambda example: derive_seed(seed, part, example.id))[: size or default]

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
    train = sample(rest, settings.train_size, default, "train", f"{kind} outside the test and dev documents")
    if mix := settings.test_mix:
        drawn = sample(test, None, len(test), "test", "")
        test = [*filter(rule.is_biased, drawn)][: mix[0]] + [*filterfalse(rule.is_biased, drawn)][: mix[1]]
    notes = tuple(filter(None, (own_split(examples, partial).note, own_dev.note)))
    return Split(train, dev, sample(test, settings.test_size, len(test), "test", "test examples"), described, notes)


def digest_of(test: Iterable[GroundedExample], rule: PositionRule) -> str:
    """Equal for two test sets exactly when scores on them can be paired."""
    rows = sorted(
        (example.id, example.group, example.question, example.references, rule.of(example)) for example in test
    )
    return hashlib.sha256(json.dumps([rule.place or rule.name, rows]).encode()).hexdigest()


def own_split(records: Sequence[R], partial: bool) -> OwnSplit:
    """Which of a corpus's own splits to test on."""
    splits = {record.split for record in records}
    name = next((name for name in ("test", "dev") if name in splits), None)
    return _apart(records, name) if name and not partial else OwnSplit(None)


def _apart(records: Sequence[R], name: str) -> OwnSplit:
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


def hold_out(examples: Sequence[R], seed: int, partial: bool) -> tuple[list[R], str | None, str]:
    """The test examples, the corpus's split if they are one, and the rule in words."""
    if own := own_split(examples, partial).name:
        return [example for example in examples if example.split == own], own, f"the corpus's own {own} split"
    groups = _groups(examples, seed, "test")
    divisor, share = (3, "a third") if len(groups) < 500 else (5, "a fifth")
    test = [example for group in groups[: max(1, len(groups) // divisor)] for example in group]
    return test, None, f"{share} of the {len(groups):,} documents, pooled over all splits"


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
