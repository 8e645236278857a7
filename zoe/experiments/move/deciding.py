"""The fact score of targets whose meaning rests on words that are not copied: a yes, a "not", a class, a sum.

No list could name those words, and the targets alone don't tell them from wording that varies. The answers do: a
model can match a target's chance wording only by chance.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from zoe.core.records import GroundedExample
from zoe.experiments.move.facts import Words, shares
from zoe.stats.bootstrap import Array
from zoe.stats.drops import clearly_positive
from zoe.text.words import words

_STOCK = 0.9  # of the questions: a word in more of them is the task's, as in "Answer yes or no"
_LABEL = 0.05  # of the targets: a deciding word in more of them names a kind of answer
_LEAST_Z = 3
_OTHER_QUESTIONS = 5  # whose answers are tried on each example


def deciding_scores(examples: Sequence[GroundedExample], answers: Sequence[Sequence[str]]) -> Array | None:
    """(examples, positions): 1 where an answer has its target's deciding words.

    None unless the answers score clearly more than those to other questions do.
    """
    questions = [frozenset(words(example.question)) for example in examples]
    stock = {word for word, share in shares(questions).items() if share > _STOCK}
    echoes = [question - stock for question in questions]
    targets = [frozenset(words(example.target)) - echo for example, echo in zip(examples, echoes, strict=True)]
    said = [[frozenset(words(answer)) - echo for answer in row] for row, echo in zip(answers, echoes, strict=True)]
    # At any one position, since a model may read at only one.
    deciding = frozenset(word for column in zip(*said, strict=True) for word in _in_step(targets, column))
    if not deciding:
        return None
    labels = deciding & {word for word, share in shares(targets).items() if share > _LABEL}
    scores = np.array([_scores(target & deciding, labels, row) for target, row in zip(targets, said, strict=True)])
    by_chance = []
    for place, target in enumerate(targets):
        others = [answer for step in range(1, _OTHER_QUESTIONS + 1) for answer in said[(place + step) % len(said)]]
        by_chance.append(np.mean(_scores(target & deciding, labels, others)))
    groups = [example.group for example in examples]
    return scores if clearly_positive(scores.mean(axis=1) - by_chance, groups) else None


def _in_step(targets: Sequence[Words], answers: Sequence[Words]) -> list[str]:
    """The words that an answer has clearly more often where its target has them, by Pearson's test."""
    in_targets, in_answers = shares(targets), shares(answers)
    in_both = Counter(word for target, answer in zip(targets, answers, strict=True) for word in target & answer)
    found = []
    for word, count in in_both.items():
        wanted, given = in_targets[word], in_answers[word]
        error = (wanted * (1 - wanted) * given * (1 - given) / len(targets)) ** 0.5
        if error and count / len(targets) - wanted * given > _LEAST_Z * error:
            found.append(word)
    return found


def _scores(wanted: Words, labels: Words, answers: Sequence[Words]) -> list[float]:
    """All or nothing, since any share would let the rest of a long answer hide the word that matters."""
    if wanted & labels:
        needed = {word for word in wanted if word in labels or word.isdigit()}
        return [float(needed <= answer) for answer in answers]
    # A target may say yes by having no "not".
    return [float(bool(wanted or labels) and wanted <= answer and not answer & labels) for answer in answers]
