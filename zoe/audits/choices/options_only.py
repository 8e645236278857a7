"""A linear model of an option's words, which sees neither the question nor the option's position.

A word's weight is one Newton step of a conditional logit from zero: how much more often the right option has it than
the question's other options. That needs only sums, so every fold together costs less than one fit to convergence.
"""

from collections import defaultdict
from collections.abc import Iterable
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from zoe.audits.choices.questions import Indices, QuestionArrays
from zoe.audits.choices.shortcuts import Picks
from zoe.stats.bootstrap import Array
from zoe.stats.proportions import TAIL, z_of
from zoe.text.words import words

MOST_QUESTIONS = 20_000
_MOST_OPTIONS = 100_000
_LONGEST_READ = 600  # characters of an option
_FOLDS = 10
_LEAST_FAMILIES = 5  # with a word, or it could only recall a question on the same topic
_PRIOR = 2.0  # added to each word's variance
_CLEAR_FROM = 3.0  # the z-score from which a word counts nearly in full
_DOUBTFUL = 0.3  # how much the other words count

CAPITAL = "<capital first letter>"
LIKE_THE_OTHERS = "<most like the other options>"


class CueWord(NamedTuple):
    word: str
    rows: Indices  # for each option that has it where another hasn't, its question
    is_right: Array


class OptionsOnly:
    def __init__(self, questions: QuestionArrays, rows: Indices, most: int = MOST_QUESTIONS) -> None:
        """Of many rows, it takes a sample of whole families."""
        from scipy.sparse import csr_array

        self.rows, self._folds = _sample(questions, rows, most)
        self._sizes = questions.sizes[self.rows]
        self._starts = self._sizes.cumsum() - self._sizes
        self._right = self._starts + questions.answers[self.rows]
        self._question_of = np.repeat(np.arange(len(self.rows)), self._sizes)
        options = len(self._question_of)
        of_question = csr_array((np.ones(options), (self._question_of, np.arange(options))))
        texts = (option for row in self.rows.tolist() for option in questions.records[row].options)
        features, names = self._with_likeness(*_features(texts), of_question)

        families = np.unique(questions.families[self.rows], return_inverse=True)[1]
        of_family = csr_array((np.ones(len(families)), (families, np.arange(len(families)))))
        holders = of_question @ features
        is_frequent = np.bincount((of_family @ holders).indices, minlength=len(names)) >= _LEAST_FAMILIES
        self._words = [names[column] for column in np.flatnonzero(is_frequent).tolist()]
        self._features, shares = features[:, is_frequent], holders[:, is_frequent]
        shares.data /= np.repeat(self._sizes, np.diff(shares.indptr))
        self._shares = shares  # (questions, words): of a question's options, those with the word
        self._surplus = self._features[self._right] - shares
        self._variance = shares - shares.multiply(shares)
        self._family_surplus = of_family @ self._surplus

    def hits(self) -> Array:
        """For each of its rows, whether a model of the other folds picks the right option. A tie shares the hit."""
        in_fold = np.equal.outer(self._folds, np.arange(_FOLDS))
        surplus, variance = (sums.T @ ~in_fold for sums in (self._surplus, self._variance))  # (words, folds)
        z_squared = surplus**2 / (variance + _PRIOR)
        trust = _DOUBTFUL + 1 / (1 + np.exp((_CLEAR_FROM**2 - z_squared) / 2))
        by_fold = self._features @ (trust * surplus / (variance + _PRIOR))
        scores = by_fold[np.arange(len(by_fold)), self._folds[self._question_of]]
        is_best = scores >= np.repeat(np.maximum.reduceat(scores, self._starts), self._sizes) - 1e-9
        return np.asarray(is_best[self._right] / np.add.reduceat(is_best, self._starts, dtype=float))

    def cues(self, most: int) -> list[CueWord]:
        """The words that most clearly mark right or wrong options. Luck alone would rarely give any."""
        surplus = self._surplus.sum(axis=0)
        variance = np.maximum(self._variance.sum(axis=0), self._family_surplus.power(2).sum(axis=0))
        z_scores = np.abs(surplus) / np.sqrt(variance + _PRIOR)
        least = z_of(min(TAIL, 0.25 / max(len(self._words), 1)))
        found = []
        for column in np.argsort(-z_scores, kind="stable")[:most].tolist():
            if z_scores[column] >= least:
                differs = self._shares[:, [column]].toarray().ravel() < 1 - 1e-9
                options = self._features[:, [column]].nonzero()[0]
                options = options[differs[self._question_of[options]]]
                asked = self._question_of[options]
                found.append(CueWord(self._words[column], self.rows[asked], 1.0 * (self._right[asked] == options)))
        return found

    def best_word(self, rows: Indices) -> tuple[str, Picks] | None:
        """The one that would have answered most of these rows, had a guess gone to an option with it."""
        places = np.flatnonzero(np.isin(self.rows, rows))
        if not (len(places) and self._words):
            return None
        chances, shares = 1 / self._sizes[places], self._shares[places]
        shares.data = 1 / shares.data
        gains = self._surplus[places].multiply(shares).multiply(chances[:, None]).tocsc()
        column = int(gains.sum(axis=0).argmax())
        return self._words[column], Picks(self.rows[places], chances + gains[:, [column]].toarray().ravel(), chances)

    def _with_likeness(self, features: Any, names: list[str], of_question: Any) -> tuple[Any, list[str]]:
        """Wrong options that are edits of the right one leave it in the middle of them."""
        from scipy.sparse import csr_array, hstack

        lengths = np.diff(features.indptr)
        shared = features.multiply((of_question @ features)[self._question_of]).sum(axis=1) - lengths
        all_lengths = (of_question @ lengths)[self._question_of]
        # Dice's coefficient, with all the others at once.
        likeness = shared / np.maximum((self._sizes[self._question_of] - 2) * lengths + all_lengths, 1)
        is_most = likeness >= np.repeat(np.maximum.reduceat(likeness, self._starts), self._sizes) - 1e-9
        return hstack([features, csr_array(is_most[:, None].astype(float))], format="csr"), [*names, LIKE_THE_OTHERS]


def _sample(questions: QuestionArrays, rows: Indices, most: int) -> tuple[Indices, Indices]:
    """Rows in the file's order, and the fold of each. Neither depends on the order of the options."""
    families = np.unique(questions.families[rows], return_inverse=True)[1]
    ranks = np.random.default_rng(0).permutation(families.max() + 1)[families]
    drawn = np.argsort(ranks, kind="stable")[:most]
    fitting = np.searchsorted(questions.sizes[rows[drawn]].cumsum(), _MOST_OPTIONS, side="right")
    drawn = np.sort(drawn[: max(1, int(fitting))])
    return rows[drawn], ranks[drawn] % _FOLDS


def _features(options: Iterable[str]) -> tuple[Any, list[str]]:
    """Shape (options, words), with a one where an option has the word."""
    from scipy.sparse import csr_array

    columns: dict[str, int] = defaultdict(count().__next__)
    indices: list[int] = []
    ends = [0]
    for option in options:
        indices += map(columns.__getitem__, words(option[:_LONGEST_READ]) + _marks(option))
        ends.append(len(indices))
    features = csr_array((np.ones(len(indices)), indices, ends), shape=(len(ends) - 1, len(columns)))
    features.sum_duplicates()
    features.data[:] = 1
    return features, list(columns)


def _marks(option: str) -> list[str]:
    """A right option that was copied from a source often differs in these from wrong ones that were written."""
    first, last = option[:1], option[-1:]
    marks = [CAPITAL] if first.isupper() else []
    if first and not first.isalnum():
        marks.append(f"<starts with {first}>")
    if last and not last.isalnum():
        marks.append(f"<ends with {last}>")
    return marks
