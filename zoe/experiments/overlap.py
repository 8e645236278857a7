"""Examples with the same question or evidence stay on one side of a split, even where their documents differ."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from zoe.records import GroundedExample
from zoe.text.sentences import split_sentences
from zoe.text.words import words

_CITATION = re.compile(r"\[\w{1,3}\]")
_STOCK_QUESTION = 0.1  # one that more than this share of the groups asks is the task's wording, and gives nothing away
_KEY_WORDS = 12


def with_repeats_grouped(examples: list[GroundedExample], unit: str) -> tuple[list[GroundedExample], list[str]]:
    """Groups that share a question or evidence become one, unless that leaves nothing to split. Also the notes."""
    notes = []
    for shared, what in (
        (_groups_sharing_a_question, "questions"),
        (partial(_groups_sharing_evidence, unit=unit), "evidence"),
    ):
        if joined := _joined(examples, shared(examples)):
            examples = joined
        else:
            notes.append(f"Most documents are linked by repeated {what}, so the test set shares some with training.")
    return examples, notes


def _joined(examples: list[GroundedExample], shared: Sequence[set[str]]) -> list[GroundedExample] | None:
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
