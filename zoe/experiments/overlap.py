"""Examples that must stay on one side of a split, whatever groups their file gives them."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace

import numpy as np

from zoe.records import GroundedExample
from zoe.text.words import words

_CITATION = re.compile(r"\[\w{1,3}\]")
_STOCK_QUESTION = 0.1  # one that more than this share of the groups asks is the task's wording, and gives nothing away

Keys = Sequence[Iterable[Hashable]]  # for each example


def contents(example: GroundedExample, unit: str) -> list[Hashable]:
    """What stands for its document in any order, and for each gold passage. Many questions share their options."""
    if unit == "candidate":
        return [hash((example.question, *sorted(example.unit_texts)))]
    texts = example.unit_texts
    gold = [hash(texts[index]) for index in example.evidence_units] if unit == "passage" else []
    return [hash(tuple(sorted(texts))), *gold]


def with_overlaps_grouped(examples: list[GroundedExample], unit: str) -> tuple[list[GroundedExample], list[str]]:
    """Groups that share a document, a gold passage or a question become one. Also the notes on that."""
    groups, notes = [example.group for example in examples], []
    for shared, keys in (
        ("documents or gold passages", [contents(example, unit) for example in examples]),
        ("questions", _questions(examples)),
    ):
        joined = _joined(groups, keys)
        if joined == groups:
            continue
        if 2 * max(Counter(joined).values()) > len(examples):
            notes.append(f"Most examples are linked by shared {shared}, so the test set has some of the training's.")
        else:
            groups = joined
    pairs = zip(examples, groups, strict=True)
    return [example if example.group == group else replace(example, group=group) for example, group in pairs], notes


def _questions(examples: Sequence[GroundedExample]) -> Keys:
    """Those that stand alone and always have one answer, which a model can learn by heart."""
    asked = [() if example.history else tuple(words(example.question)) for example in examples]
    answers, groups = defaultdict(set), defaultdict(set)
    for question, example in zip(asked, examples, strict=True):
        if question:
            answers[question].add(tuple(words(_CITATION.sub("", example.target))))
            groups[question].add(example.group)
    most = _STOCK_QUESTION * len({example.group for example in examples})
    return [[question] if len(answers[question]) == 1 and len(groups[question]) <= most else [] for question in asked]


def _joined(groups: list[str], keys: Keys) -> list[str]:
    """Groups that share a key take the first of their names."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    names = sorted(set(groups))
    number = {name: index for index, name in enumerate(names)}
    first_with: dict[Hashable, str] = {}
    links = [
        (number[group], number[first_with.setdefault(key, group)])
        for group, of_example in zip(groups, keys, strict=True)
        for key in of_example
    ]
    if not links:
        return groups
    graph = coo_array((np.ones(len(links)), np.array(links).T), shape=(len(names), len(names)))
    component = connected_components(graph, directed=False)[1]
    first_name = np.unique(component, return_index=True)[1]
    return [names[first_name[component[number[group]]]] for group in groups]
