"""The words, openers and formats that predict the winner once length and order are accounted for.

A logistic model of length and order gives each record its expected outcome. Each cue then gets a score test: do the
records that have it depart from that? Longer responses hold more of every word, so the part of a cue that length
explains is taken out first.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import count
from typing import Any

import numpy as np

from zoe.audits.pairs import MOST_EXAMPLES, CueRow
from zoe.audits.pairs.formats import OPENER, cues_in, kind_of
from zoe.audits.pairs.leans import Indices, share_of
from zoe.audits.pairs.preferences import Preferences, PromptAndResponses
from zoe.core.finding import columns_of
from zoe.stats.bootstrap import Array, summed_by_group
from zoe.stats.proportions import corrected
from zoe.stats.verdicts import NEGLIGIBLE_BELOW, STRONG_FROM
from zoe.text.forms import lemma

MOST_SAMPLED = 4000
_MOST_CHARACTERS = 6_000_000
_FEWEST_SAMPLED = 300
_LEAST_RECORDS = 10  # with a cue
_LEVEL = 0.02
_MOST_LISTED = 50
_ALIKE = 0.85  # the cosine between two cues that say the same
_RIDGE = 0.1  # keeps the weights finite where one term decides every record
_MOST_STEPS = 30
_KINDS = ("format", "opener", "word")  # of cues that say the same, the broadest comes first


def sample_for_cues(preferences: Preferences) -> Indices:
    """Seeded, and bounded in records and in characters."""
    drawn = np.random.default_rng(0).permutation(preferences.deciding(preferences.every))[:MOST_SAMPLED]
    fitting = int((np.cumsum(preferences.characters[drawn]) <= _MOST_CHARACTERS).sum())
    return np.sort(drawn[: max(fitting, _FEWEST_SAMPLED)])


def find_cues(
    preferences: Preferences, rows: Indices, texts: Sequence[PromptAndResponses], dismissed: Collection[str]
) -> list[CueRow]:
    """The strongest first. Dismissed ones are accounted for as length is, so the words that come with them go too."""
    names, has = _cue_matrix(texts)
    if not names:
        return []
    outcomes, groups = preferences.outcomes(rows), preferences.groups[rows]
    is_dismissed = np.array([_is_dismissed(name, dismissed) for name in names])
    known = np.column_stack([outcomes.known, has[:, np.flatnonzero(is_dismissed)].toarray()])
    expected = _fitted(known, outcomes.values)
    p_values = corrected(_score_tests(has, known, outcomes.values, expected, groups), len(names))
    departures, sizes = has.T @ (outcomes.values - expected), np.diff(has.indptr)
    is_found = (p_values < _LEVEL) & (np.abs(departures) >= NEGLIGIBLE_BELOW * sizes) & ~is_dismissed

    def rank(column: int) -> tuple[float, int, str]:
        return -round(abs(departures[column]), 6), _KINDS.index(kind_of(names[column])), names[column]

    def row_of(column: int, follows: int | None) -> CueRow:
        span = slice(*has.indptr[column : column + 2])
        having, is_on_winner = has.indices[span], has.data[span] > 0
        wins = is_on_winner == (outcomes.values[having] == 1)
        its_way = wins if departures[column] > 0 else ~wins
        return {
            "cue": names[column].removeprefix(OPENER),
            "kind": kind_of(names[column]),
            **columns_of(share_of(wins, groups[having]).figure()),
            "expected": float(np.where(is_on_winner, expected[having], 1 - expected[having]).mean()),
            "gain": float(abs(departures[column]) / outcomes.uncertainty),
            "p_value": float(p_values[column]),
            "follows": follows,
            "examples": preferences.ids_of(rows[having[its_way][:MOST_EXAMPLES]]),
        }

    found = sorted(np.flatnonzero(is_found).tolist(), key=rank)[:_MOST_LISTED]
    return list(map(row_of, found, _leaders(has[:, found])))


def decides_much(cue: CueRow) -> bool:
    """It is strong where it occurs, and common enough for a model to gain by it."""
    is_strong = abs(cue["value"] - cue["expected"]) >= STRONG_FROM or cue["gain"] >= STRONG_FROM
    return is_strong and cue["gain"] >= NEGLIGIBLE_BELOW


def _leaders(has: Any) -> list[int | None]:
    """For each cue, the first of the earlier ones that is nearly the same."""
    together = (has.T @ has).toarray()
    sizes = np.sqrt(together.diagonal())
    is_alike = together / np.outer(sizes, sizes) >= _ALIKE
    leaders: list[int | None] = []
    for cue in range(len(sizes)):
        alike = (earlier for earlier in range(cue) if leaders[earlier] is None and is_alike[cue, earlier])
        leaders.append(next(alike, None))
    return leaders


def _is_dismissed(cue: str, dismissed: Collection[str]) -> bool:
    word = cue.removeprefix(OPENER)
    return bool(dismissed) and (word in dismissed or lemma(word) in dismissed)


def _cue_matrix(texts: Sequence[PromptAndResponses]) -> tuple[list[str], Any]:
    """Shape (records, cues): 1 where only the winner has a cue, or the single response; -1 where only the loser has."""
    from scipy.sparse import csr_array

    numbers: dict[str, int] = defaultdict(count().__next__)
    columns: list[int] = []
    runs = []
    for record in texts:
        winner, loser = cues_in(record.responses[0]), set().union(*map(cues_in, record.responses[1:]))
        for only in (winner - loser, loser - winner):
            columns += map(numbers.__getitem__, only)
            runs.append(len(only))
    signs = np.repeat(np.tile([1.0, -1.0], len(texts)), np.array(runs, dtype=int))
    starts = np.concatenate([[0], np.cumsum(runs, dtype=int)[1::2]])
    has = csr_array((signs, np.array(columns, dtype=int), starts), shape=(len(texts), len(numbers))).tocsc()
    common = np.flatnonzero(np.diff(has.indptr) >= _LEAST_RECORDS)
    names = list(numbers)
    return [names[column] for column in common], has[:, common]


def _fitted(known: Array, outcomes: Array) -> Array:
    """Logistic regression by Newton's method. scikit-learn's takes a second to import, and needs both outcomes."""
    from scipy.special import expit

    weights, ridge = np.zeros(known.shape[1]), _RIDGE * np.eye(known.shape[1])
    for _ in range(_MOST_STEPS):
        expected = expit(known @ weights)
        curvature = (known.T * (expected * (1 - expected))) @ known + ridge
        step = np.linalg.solve(curvature, known.T @ (outcomes - expected) - ridge @ weights)
        longest = np.abs(step).max()
        weights += step / max(1.0, longest / 2)  # a full step can overshoot where the outcomes are nearly certain
        if longest < 1e-3:
            break
    return np.asarray(expit(known @ weights))


def _score_tests(has: Any, known: Array, outcomes: Array, expected: Array, groups: Indices) -> Array:
    """Two-sided p-values. Each score's variance is the larger of the model's, and of what whole groups show."""
    from scipy.special import ndtr

    surprises, spread = outcomes - expected, expected * (1 - expected)
    weighted = known * spread[:, None]
    overlap = (has.T @ weighted).T
    explained = np.linalg.pinv(known.T @ weighted, rcond=1e-10, hermitian=True) @ overlap  # (terms, cues)
    scores = has.T @ surprises - (known.T @ surprises) @ explained
    by_model = abs(has).T @ spread - (overlap * explained).sum(axis=0)

    of_cues = summed_by_group(has.multiply(surprises[:, None]).tocsr(), groups)
    of_known = summed_by_group(known * surprises[:, None], groups)
    crossed = (of_known.T @ of_known) @ explained - 2 * (of_cues.T @ of_known).T
    by_groups = of_cues.power(2).sum(axis=0) + (crossed * explained).sum(axis=0)
    # Half a record is taken off, as for any count.
    z = np.maximum(np.abs(scores) - 0.5, 0) / np.sqrt(np.maximum(np.maximum(by_model, by_groups), 1e-9))
    return np.asarray(2 * ndtr(-z))
