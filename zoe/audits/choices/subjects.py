"""Single subjects with a position bias, which may cancel out in the whole."""

from dataclasses import replace

import numpy as np

from zoe.audits.choices.questions import NO_SUBJECT, Indices
from zoe.audits.choices.rules import Rules
from zoe.audits.choices.shortcuts import Shortcut
from zoe.audits.results import BIASED
from zoe.stats.proportions import TAIL, z_of

_PART_OF_THE_LEVEL = 0.5
_SURELY_SHORT = 0.7  # a z-score under this part of the needed one is not worth the exact test


def biased_subjects(rules: Rules) -> list[Shortcut]:
    """For each, its position that is too often right, or else too rarely. Those that add most come first."""
    questions = rules.questions
    rows = np.flatnonzero(questions.has_order & (questions.subjects != NO_SUBJECT))
    if not len(rows):
        return []
    rows = rows[np.argsort(questions.subjects[rows], kind="stable")]
    subjects, starts = np.unique(questions.subjects[rows], return_index=True)
    hits, chances = questions.hits_and_chances(rows)
    surplus, variance = (np.add.reduceat(values, starts) for values in (hits - chances, chances * (1 - chances)))
    z_scores = surplus / np.sqrt(variance + 1e-12)
    tests = round(2 * np.count_nonzero(variance) / _PART_OF_THE_LEVEL)
    least = _SURELY_SHORT * z_of(TAIL / tests)
    found = []
    for subject, inside, scores in zip(subjects.tolist(), np.split(rows, starts[1:]), z_scores, strict=True):
        places = [int(place) for place in (scores.argmax(), scores.argmin()) if abs(scores[place]) >= least]
        looks = (_look(rules, place, inside, questions.subject_names[subject], tests) for place in places)
        found += [look for look in looks if look and look.verdict(TAIL) in BIASED][:1]
    return sorted(found, key=lambda look: -look.gain.value * look.share.n)


def _look(rules: Rules, place: int, rows: Indices, subject: str, tests: int) -> Shortcut | None:
    look = rules.shortcut(str(place), rows, f"in '{subject}'")
    return look and replace(look, tests=tests, is_avoided=look.share.value < look.chance)
