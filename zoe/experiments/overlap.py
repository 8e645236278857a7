"""Examples that ask the same question stay on one side of a split, even where their documents differ."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from zoe.records import GroundedExample
from zoe.text.words import words

_CITATION = re.compile(r"\[\w{1,3}\]")
_STOCK_QUESTION = 0.1  # one that more than this share of the groups asks is the task's wording, and gives nothing away
_LINKED = "Repeated questions link most of the documents, so the test set has some of the training set's questions."


def with_questions_grouped(examples: list[GroundedExample]) -> tuple[list[GroundedExample], list[str]]:
    """Groups that share a question become one, unless that leaves nothing to split. Also the notes on that."""
    from scipy.cluster.hierarchy import DisjointSet

    shared = _groups_sharing_a_question(examples)
    if not shared:
        return examples, []
    joined = DisjointSet({example.group for example in examples})
    for first, *others in shared:
        for other in others:
            joined.merge(first, other)
    names: dict[str, str] = {}
    for members in joined.subsets():
        names |= dict.fromkeys(members, min(members))
    if 2 * max(Counter(names[example.group] for example in examples).values()) > len(examples):
        return examples, [_LINKED]
    return [replace(example, group=names[example.group]) for example in examples], []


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
