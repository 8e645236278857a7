"""A linear model of an option's words and looks, which sees neither the question nor the option's position.

A word's weight is one Newton step of a conditional logit from zero: how much more often the right option has it than
the question's other options. That needs only sums, so every fold together costs less than one fit to convergence.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from zoe.audits.choices.looks import number_ranks, paddings, shapes_of
from zoe.audits.choices.questions import FOLDS, Indices, QuestionArrays
from zoe.audits.choices.ranks import are_highest
from zoe.audits.choices.shortcuts import Picks
from zoe.core.prompted import ChoiceQuestion
from zoe.stats.bootstrap import Array, Mask
from zoe.stats.proportions import TAIL, z_of
from zoe.text.words import words

MOST_QUESTIONS = 20_000
_MOST_OPTIONS = 100_000
_LONGEST_READ = 600  # characters of an option
_LEAST_HOLDERS = 5  # unrelated questions with a word, or it could only recall one on the same topic
_PRIOR = 2.0  # added to each word's variance
_CLEAR_FROM = 3.0  # the z-score from which a word counts nearly in full
_DOUBTFUL = 0.3  # how much the other words count

ODD_ONE_OUT = "<a look that sets them apart>"
LIKE_THE_OTHERS = "<the most in common with the other options>"
_SCRAPS = ("n", "t", "s", "d", "m", "ll", "ve", "re")  # of contractions, which say nothing by themselves


class CueWord(NamedTuple):
    word: str
    rows: Indices  # for each option that has it where another hasn't, its question
    is_right: Array


class OptionsOnly:
    def __init__(self, questions: QuestionArrays, rows: Indices, most: int = MOST_QUESTIONS) -> None:
        """Of many rows, it takes a seeded sample."""
        from scipy.sparse import csr_array

        self.rows, self._folds = _sample(questions, rows, most)
        self._sizes = questions.sizes[self.rows]
        self._starts = self._sizes.cumsum() - self._sizes
        self._right = self._starts + questions.answers[self.rows]
        self._question_of = np.repeat(np.arange(len(self.rows)), self._sizes)
        options = len(self._question_of)
        of_question = csr_array((np.ones(options), (self._question_of, np.arange(options))))
        features, names = self._described([questions.records[row] for row in self.rows.tolist()], of_question)

        kin = np.unique(questions.kin[self.rows], return_inverse=True)[1]
        of_kin = csr_array((np.ones(len(kin)), (kin, np.arange(len(kin)))))
        holders = of_question @ features
        is_frequent = np.bincount((of_kin @ holders).indices, minlength=len(names)) >= _LEAST_HOLDERS
        self._words = [names[column] for column in np.flatnonzero(is_frequent).tolist()]
        self._features, shares = features[:, is_frequent], holders[:, is_frequent]
        shares.data /= np.repeat(self._sizes, np.diff(shares.indptr))
        self._shares = shares  # (questions, words): of a question's options, those with the word
        self._surplus = self._features[self._right] - shares
        self._variance = shares - shares.multiply(shares)
        self._kin_surplus = of_kin @ self._surplus

    def hits(self) -> Array:
        """For each of its rows, whether a model of the other folds picks the right option. A tie shares the hit."""
        in_fold = np.equal.outer(self._folds, np.arange(FOLDS))
        surplus, variance = (sums.T @ ~in_fold for sums in (self._surplus, self._variance))  # (words, folds)
        z_squared = surplus**2 / (variance + _PRIOR)
        trust = _DOUBTFUL + 1 / (1 + np.exp((_CLEAR_FROM**2 - z_squared) / 2))
        by_fold = self._features @ (trust * surplus / (variance + _PRIOR))
        scores = by_fold[np.arange(len(by_fold)), self._folds[self._question_of]]
        is_best = are_highest(scores, self._sizes)
        return np.asarray(is_best[self._right] / np.add.reduceat(is_best, self._starts, dtype=float))

    def cues(self, most: int) -> list[CueWord]:
        """The words that most clearly mark right or wrong options. Luck alone would rarely give any."""
        surplus = self._surplus.sum(axis=0)
        variance = np.maximum(self._variance.sum(axis=0), self._kin_surplus.power(2).sum(axis=0))
        z_scores = np.abs(surplus) / np.sqrt(variance + _PRIOR)
        z_scores[np.isin(self._words, _SCRAPS)] = 0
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

    def best_word(self, rows: Indices) -> Picks | None:
        """Of the rule to guess among the options with one word, for the word that answers most of these rows."""
        places = np.flatnonzero(np.isin(self.rows, rows))
        if not (len(places) and self._words):
            return None
        chances, shares = 1 / self._sizes[places], self._shares[places]
        shares.data = 1 / shares.data
        gains = self._surplus[places].multiply(shares).multiply(chances[:, None]).tocsc()
        column = int(gains.sum(axis=0).argmax())
        return Picks(self.rows[places], chances + gains[:, [column]].toarray().ravel(), chances)

    def _described(self, records: Sequence[ChoiceQuestion], of_question: Any) -> tuple[Any, list[str]]:
        """Each option by itself, and beside the others of its question."""
        from scipy.sparse import csr_array, hstack

        features, names = _features(option for record in records for option in record.options)
        shapes = features[:, [name.startswith("<") for name in names]] if names else features
        beside = number_ranks(records) | paddings(records)
        beside[LIKE_THE_OTHERS] = self._most_alike(features, of_question)
        beside[ODD_ONE_OUT] = self._oddest(shapes, of_question)
        columns = csr_array(np.column_stack(list(beside.values())), dtype=float)
        return hstack([features, columns], format="csr"), [*names, *beside]

    def _oddest(self, shapes: Any, of_question: Any) -> Mask:
        """It has most shapes that no other option has, or lacks most that all others have."""
        holders = (of_question @ shapes)[self._question_of]
        is_single, lacks_one = holders.copy(), holders.copy()
        is_single.data = 1.0 * (holders.data == 1)
        lacks_one.data = 1.0 * (holders.data == np.repeat(self._sizes[self._question_of], np.diff(holders.indptr)) - 1)
        oddities = shapes.multiply(is_single - lacks_one).sum(axis=1) + lacks_one.sum(axis=1)
        return are_highest(oddities, self._sizes)

    def _most_alike(self, features: Any, of_question: Any) -> Mask:
        """Wrong options that are edits of the right one leave it in the middle of them."""
        lengths = np.diff(features.indptr)
        shared = features.multiply((of_question @ features)[self._question_of]).sum(axis=1) - lengths
        all_lengths = (of_question @ lengths)[self._question_of]
        # Dice's coefficient, with all the others at once.
        likeness = shared / np.maximum((self._sizes[self._question_of] - 2) * lengths + all_lengths, 1)
        return are_highest(likeness, self._sizes)


def _sample(questions: QuestionArrays, rows: Indices, most: int) -> tuple[Indices, Indices]:
    """Rows in the file's order, and the fold of each. Neither depends on the order of the options."""
    kin = np.unique(questions.kin[rows], return_inverse=True)[1]
    ranks = np.random.default_rng(0).permutation(kin.max() + 1)[kin]
    drawn = np.argsort(ranks, kind="stable")[:most]
    fitting = np.searchsorted(questions.sizes[rows[drawn]].cumsum(), _MOST_OPTIONS, side="right")
    drawn = np.sort(drawn[: max(1, int(fitting))])
    return rows[drawn], ranks[drawn] % FOLDS


def _features(options: Iterable[str]) -> tuple[Any, list[str]]:
    """Shape (options, words), with a one where an option has the word."""
    from scipy.sparse import csr_array

    columns: dict[str, int] = defaultdict(count().__next__)
    indices: list[int] = []
    ends = [0]
    for option in options:
        indices += map(columns.__getitem__, words(option[:_LONGEST_READ]) + shapes_of(option, _LONGEST_READ))
        ends.append(len(indices))
    features = csr_array((np.ones(len(indices)), indices, ends), shape=(len(ends) - 1, len(columns)))
    features.sum_duplicates()
    features.data[:] = 1
    return features, list(columns)
