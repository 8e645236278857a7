"""Cut a corpus into train, dev and test, without ever cutting a group."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from zoe.errors import InputError
from zoe.records import GroundedExample
from zoe.stats.seeds import derive_seed
from zoe.store.spec import Settings
from zoe.tasks.position import PositionRule

PAPERS_TRAIN_SIZE = 500
PAPERS_DEV_SIZE = 250

Examples = list[GroundedExample]


@dataclass(frozen=True)
class Split:
    train: Examples
    dev: Examples
    test: Examples
    rule: str  # how the test set was chosen, in words

    def parts(self) -> dict[str, Examples]:
        return {"train": self.train, "dev": self.dev, "test": self.test}


def make_split(examples: Sequence[GroundedExample], settings: Settings, rule: PositionRule, *, partial: bool) -> Split:
    """The test groups depend on the split seed alone, and a smaller training set nests in a larger one."""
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

    own_dev = [example for example in pool if example.split == "dev"] if test_split == "test" else []
    if own_dev and {example.group for example in pool} - {example.group for example in own_dev}:
        dev = _sample(own_dev, settings.dev_size, PAPERS_DEV_SIZE, seed, "dev", f"{kind} in the dev split")
        dev_groups = {example.group for example in own_dev}
    else:
        default = max(1, min(PAPERS_DEV_SIZE, len(pool) // (3 if biased_only else 10)))
        dev = _whole_groups(pool, settings.dev_size or default, seed, kind, strict=settings.dev_size is not None)
        dev_groups = {example.group for example in dev}

    rest = [example for example in pool if example.group not in dev_groups]
    default = PAPERS_TRAIN_SIZE if biased_only else len(rest)
    train = _sample(rest, settings.train_size, default, seed, "train", f"{kind} outside the test and dev documents")
    return Split(train, dev, _sample(test, settings.test_size, len(test), seed, "test", "test examples"), described)


def digest_of(test: Iterable[GroundedExample], rule: PositionRule) -> str:
    """Equal for two test sets exactly when scores on them can be paired."""
    rows = sorted(
        (example.id, example.group, example.question, example.references, rule.of(example)) for example in test
    )
    return hashlib.sha256(json.dumps([rule.name, rows]).encode()).hexdigest()


def hold_out(examples: Sequence[GroundedExample], seed: int, partial: bool) -> tuple[Examples, str | None, str]:
    splits = {example.split for example in examples}
    own = next((name for name in ("test", "dev") if name in splits), None)
    if own and len(splits) > 1 and not partial:
        return [example for example in examples if example.split == own], own, f"the corpus's own {own} split"
    groups = _groups(examples, seed, "test")
    divisor, share = (3, "a third") if len(groups) < 500 else (5, "a fifth")
    test = [example for group in groups[: max(1, len(groups) // divisor)] for example in group]
    return test, None, f"{share} of the {len(groups):,} documents, pooled over all splits"


def _groups(examples: Iterable[GroundedExample], seed: int, purpose: str) -> list[Examples]:
    """The groups in a seeded order, each with its examples in a seeded order."""
    groups: dict[str, Examples] = defaultdict(list)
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


def _sample(pool: Examples, size: int | None, default: int, seed: int, part: str, described: str) -> Examples:
    if size is not None and size > len(pool):
        raise InputError(f"A {part} size of {size:,} is more than the {len(pool):,} {described}.")
    # An order over examples spreads a sample across the groups, and keeps the corpus's own mix of positions.
    return sorted(pool, key=lambda example: derive_seed(seed, part, example.id))[: size or default]
