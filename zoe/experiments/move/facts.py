"""What an answer takes from the evidence, apart from its wording.

A metric also pays for the words that a target shares with its question or with every other target. Where those are
many, a model scores well without reading, and one that loses the fact loses next to nothing.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from zoe.core.records import GroundedExample
from zoe.stats.bootstrap import Array, Mask
from zoe.text.forms import FUNCTION_WORDS, lemma
from zoe.text.words import words

_MOST = 0.5  # of the targets, or of a model's answers: a word in more of them is wording
_MANY = 0.1  # of the targets: a word in more of them tells only where its target has no rarer one
_LEAST_TOLD = 0.5  # of the examples; with fewer, the targets are not in the evidence's words

Words = frozenset[str]


@dataclass(frozen=True, kw_only=True)
class Facts:
    scores: Array  # (examples, positions)
    told: Mask  # the examples whose target has telling words; the next two have a value for each of those
    found: Array  # the share of its answers with a telling word
    lead: Array  # how much better than chance its answers single out the evidence


@dataclass(frozen=True)
class _Key:
    """What one example's answers are held against."""

    telling: Words
    wording: Words  # says nothing of where an answer came from
    foreign: Words  # of the other units alone
    units: list[Words]
    gold: frozenset[int]

    def score(self, said: Words) -> float:
        """The share of the telling words, thinned by what the answer takes from other units."""
        hits = len(said & self.telling)
        return hits and hits / len(self.telling) * hits / (hits + len(said & self.foreign))

    def lead(self, said: Words) -> float:
        """An answer fits each unit that gives it over half as many words as the best one does."""
        counts = [len((said - self.wording) & unit) for unit in self.units]
        most = max(counts)
        fitting = {unit for unit, count in enumerate(counts) if 2 * count > most}
        return len(fitting & self.gold) / len(fitting) - len(self.gold) / len(self.units) if fitting else 0.0


def facts_of(examples: Sequence[GroundedExample], answers: Sequence[Sequence[str]], word_scores: Array) -> Facts | None:
    """Neither targets nor answers have their citations. An example without telling words keeps its `word_scores`."""
    in_targets = shares([_content(example.target) for example in examples])
    common = frozenset(word for word, share in in_targets.items() if share > _MANY)
    keys = [_key(example, in_targets, common) for example in examples]
    told = np.array([key is not None for key in keys])
    if told.mean() < _LEAST_TOLD:
        return None
    said = [[_content(answer) for answer in row] for row in answers]
    habits = {word for word, share in shares([answer for row in said for answer in row]).items() if share > _MOST}
    habits.difference_update(*(key.telling for key in keys if key))
    scores, found, lead = word_scores.astype(float), [], []
    for place, key in enumerate(keys):
        if key:
            row = [answer - habits for answer in said[place]]
            scores[place] = [key.score(answer) for answer in row]
            found.append(np.mean(scores[place] > 0))
            lead.append(np.mean([key.lead(answer) for answer in row]))
    return Facts(scores=scores, told=told, found=np.array(found), lead=np.array(lead))


def _key(example: GroundedExample, in_targets: dict[str, float], common: Words) -> _Key | None:
    """None where not even the target would single out the evidence, as a "yes" doesn't."""
    units, gold = list(map(_content, example.moving_texts)), frozenset(example.evidence_units)
    target, question = _content(example.target), _content(example.question)
    evidence = frozenset[str]().union(*(units[unit] for unit in gold))
    taken = frozenset(word for word in (target & evidence) - question if in_targets[word] <= _MOST)
    telling = taken - common or taken
    wording = question | (common & target) - telling
    right = evidence.union(*map(_content, example.references))
    key = _Key(telling, wording, frozenset[str]().union(*units) - right - question, units, gold)
    return key if telling and key.lead(target) > 0 else None


def shares(texts: Sequence[Words]) -> dict[str, float]:
    counts = Counter(word for text in texts for word in text)
    return {word: count / len(texts) for word, count in counts.items()}


def _content(text: str) -> Words:
    return frozenset(map(lemma, set(words(text)) - FUNCTION_WORDS))
