"""Texts that are nearly copies of each other, as augmentation and scraping leave them, count as one group."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

_LEAST_COSINE = 0.7
_LEAST_SHARED = 4  # rare words, so that two short texts don't match by luck
_RARE_UP_TO = 50  # texts with the word, and a tenth of all. The work grows with its square.
_TEXTS_AT_ONCE = 20_000


def merge_near_copies(words: Any, groups: NDArray[Any]) -> NDArray[Any]:
    """The groups, with those that hold near-copies joined. `words` is sparse, (texts, words), of zeros and ones.

    A text joins the first earlier one that is itself no copy, so a chain of small changes doesn't join everything.
    """
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    names, number = np.unique(groups, return_inverse=True)
    later, earlier = _similar_pairs(words, number)
    original: dict[int, int] = {}
    for copy, other in sorted(zip(later.tolist(), earlier.tolist(), strict=True)):
        if other not in original:
            original.setdefault(copy, other)
    ends = number[list(original)], number[list(original.values())]
    joined = connected_components(coo_array((np.ones(len(original)), ends), shape=(len(names),) * 2), directed=False)[1]
    first = np.unique(joined, return_index=True)[1]
    return np.asarray(names[first[joined[number]]])


def _similar_pairs(words: Any, group: NDArray[np.intp]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The later and the earlier text of each similar pair from two groups, by the cosine of idf weights."""
    texts = words.shape[0]
    holders = np.bincount(words.indices, minlength=words.shape[1])
    weights = np.log(texts / np.maximum(holders, 1)) ** 2
    lengths = np.sqrt(words @ weights)
    rare = words[:, np.flatnonzero((holders > 1) & (holders <= min(_RARE_UP_TO, texts / 10)))]
    by_word, pairs = rare.T.tocsr(), []
    for start in range(0, texts, _TEXTS_AT_ONCE):
        shared = (rare[start : start + _TEXTS_AT_ONCE] @ by_word).tocoo()
        later, earlier = shared.row + start, shared.col
        close = (shared.data >= _LEAST_SHARED) & (earlier < later) & (group[later] != group[earlier])
        later, earlier = later[close], earlier[close]
        products = words[later].multiply(words[earlier]) @ weights
        pairs.append(np.stack([later, earlier])[:, products >= _LEAST_COSINE * lengths[later] * lengths[earlier]])
    later, earlier = np.hstack(pairs)
    return later, earlier
