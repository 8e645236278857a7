"""How far one cue, or one shortcut, gives the label away in any part of the labelled texts."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from zoe.audits.artifacts import TOKENS
from zoe.audits.artifacts.compute import guess_labels, thirds_of
from zoe.audits.artifacts.cues import LEAST_EXAMPLES, Cues, read_cues, with_shapes
from zoe.audits.artifacts.verdict import rare_labels
from zoe.core.finding import Finding
from zoe.core.records import LabelledText
from zoe.stats.association import associate
from zoe.stats.bootstrap import Array, Mask
from zoe.stats.estimates import Estimate
from zoe.stats.proportions import binomial_tail, effective_size, newcombe
from zoe.stats.rates import shifted, weighted_rates

Indices = NDArray[np.intp]

SHORTCUTS = {"partial_input": "the second text alone", "overlap": "word overlap alone"}
_MOST_ABSENT = 0.2  # of the labels' weight, in a part whose accuracy is still worked out


class Cue(NamedTuple):
    column: int
    label: int


class Texts:
    """Their words come first among the columns, then their shapes."""

    def __init__(self, texts: Sequence[LabelledText], dismissed: Collection[str]) -> None:
        self._words = read_cues(texts, dismissed, joins_copies=True)
        self.cues = _with_overlap(with_shapes(self._words, texts, dismissed))
        self.first_shape = len(self._words.tokens)
        self.groups = np.unique(self.cues.groups.astype(str), return_inverse=True)[1]
        self.is_rare = rare_labels(self.cues)
        self.whole = TextPart(self, np.arange(len(texts)))
        self._holders: dict[int, Mask] = {}
        self._right: dict[str, Mask] = {}

    def holders(self, column: int) -> Mask:
        if column not in self._holders:
            has_it, by_token = np.zeros(len(self.groups), dtype=bool), self._by_token
            has_it[by_token.indices[by_token.indptr[column] : by_token.indptr[column + 1]]] = True
            self._holders[column] = has_it
        return self._holders[column]

    def guessed_right(self, shortcut: str) -> Mask:
        """Each third is guessed by a model of the other two. All parts share it, so their sizes don't tell."""
        if shortcut not in self._right:
            cues, thirds = self._words, thirds_of(self.cues.groups)
            features = cues.overlap if shortcut == "overlap" else cues.of_part("text_pair")
            guesses = np.zeros_like(cues.labels)
            for third in np.unique(thirds):
                guesses[thirds == third] = guess_labels(features, cues.labels, thirds == third)
            self._right[shortcut] = guesses == cues.labels
        return self._right[shortcut]

    def cues_of(self, finding: Finding) -> list[Cue]:
        """Those that it holds to be beyond doubt."""
        columns = {token: column for column, token in enumerate(self.cues.tokens)}
        return [
            Cue(columns[row["part"], row["token"]], self.cues.label_names.index(row["label"]))
            for row in TOKENS.rows(finding)
            if row["significant"] and (row["part"], row["token"]) in columns
        ]

    def name(self, cue: Cue) -> str:
        return f"'{self.cues.tokens[cue.column][1]}' for '{self.cues.label_names[cue.label]}'"

    @cached_property
    def _by_token(self) -> Any:
        return self.cues.features.tocsc()


@dataclass(frozen=True)
class TextPart:
    texts: Texts
    rows: Indices

    @cached_property
    def labels(self) -> Indices:
        return self.texts.cues.labels[self.rows]

    @cached_property
    def groups(self) -> Indices:
        return self.texts.groups[self.rows]

    @cached_property
    def sizes(self) -> Indices:
        """Of each of the whole's labels."""
        return np.bincount(self.labels, minlength=len(self.texts.cues.label_names))

    @property
    def has_labels(self) -> bool:
        return bool(np.count_nonzero(self.sizes) > 1)

    @property
    def tests(self) -> int:
        return max(1, len(self._counts[0]) * int(np.count_nonzero(self.sizes)))

    def shows(self, cue: Cue) -> Mask:
        return np.asarray(self.texts.holders(cue.column)[self.rows] & (self.labels == cue.label))

    def excess(self, cue: Cue) -> float:
        """The value of `cue_effect` alone, for a cue that is frequent here; else zero."""
        columns, hits = self._counts
        at, inside = np.searchsorted(columns, cue.column), self.sizes[cue.label]
        if at == len(columns) or columns[at] != cue.column or not 0 < inside < len(self.rows):
            return 0.0
        return float(hits[at, cue.label] / inside - (hits[at].sum() - hits[at, cue.label]) / (len(self.rows) - inside))

    def cue_effect(self, cue: Cue, mix: Array | None = None) -> Estimate | None:
        """Its rate under its label minus that under the others, which are weighted by `mix` if that is given."""
        has_it = self.texts.holders(cue.column)[self.rows]
        others = np.where(np.arange(len(self.sizes)) == cue.label, 0, self.sizes if mix is None else mix)
        if not (self.sizes[cue.label] and others.any()):
            return None
        if mix is None:
            cells, weights = (self.labels == cue.label).astype(np.intp), np.array([-1.0, 1.0])
        else:
            cells, weights = self.labels, -others / others.sum()
            weights[cue.label] = 1
        return weighted_rates(has_it, cells, weights, self.groups)

    def gain(self, shortcut: str, mix: Array) -> Estimate | None:
        """Its accuracy over the majority label's, if the labels were mixed as in `mix`."""
        right, shares, whole = self.texts.guessed_right(shortcut), mix / mix.sum(), self.texts.whole
        is_absent = self.sizes == 0
        if shares[is_absent].sum() > _MOST_ABSENT or not self.has_labels:
            return None
        elsewhere = 0.0
        if is_absent.any():
            elsewhere = float(shares[is_absent] @ (np.bincount(whole.labels, right) / whole.sizes)[is_absent])
        accuracy = weighted_rates(right[self.rows], self.labels, shares, self.groups)
        return shifted(accuracy, elsewhere - float(shares.max()))

    def clear_cues(self, level: float) -> list[Cue]:
        """By the audit's exact test, with its correction for the search."""
        columns, hits = self._counts
        totals, chance = hits.sum(axis=1, keepdims=True), self.sizes / len(self.rows)
        # Nothing within two standard errors can pass, and that is nearly everything.
        at, label = np.nonzero(hits - totals * chance > 2 * np.sqrt(totals * chance * (1 - chance)))
        passes = binomial_tail(hits[at, label], totals[at, 0], chance[label]) * self.tests < level
        suspects = columns[np.unique(at[passes])]
        if len(np.unique(self.groups)) == len(self.rows) or not len(suspects):
            return list(map(Cue, columns[at[passes]].tolist(), label[passes].tolist()))
        present, labels = np.unique(self.labels, return_inverse=True)
        p_values = associate(self._features[:, suspects], labels, self.groups).p_values
        clear = np.argwhere(p_values * self.tests / p_values.size < level)
        return [Cue(int(suspects[row]), int(present[label])) for row, label in clear if p_values[row, label] < 1]

    @cached_property
    def reach(self) -> float:
        """The highest upper end of any cue's interval: what could have been missed."""
        labels = np.flatnonzero((self.sizes > 0) & ~self.texts.is_rare)
        if not len(labels):
            return 1.0
        hits, sizes = self._counts[1], self.sizes[labels]
        # The last stands for the tokens that were too rare to be counted.
        inside = np.vstack([hits[:, labels], np.minimum(LEAST_EXAMPLES - 1, sizes)])
        outside = np.vstack([hits.sum(axis=1, keepdims=True) - hits[:, labels], np.zeros(len(labels))])
        others, worth = len(self.rows) - sizes, effective_size(self.groups) / len(self.rows)
        return float(newcombe(inside / sizes, sizes * worth, outside / others, others * worth)[1].max())

    @cached_property
    def _features(self) -> Any:
        return self.texts.cues.features[self.rows]

    @cached_property
    def _counts(self) -> tuple[Indices, Indices]:
        """The columns that are frequent here, and for each its examples under each label."""
        features, labels = self._features, len(self.sizes)
        columns, column, totals = np.unique(features.indices, return_inverse=True, return_counts=True)
        is_frequent = totals >= LEAST_EXAMPLES
        cells = (np.cumsum(is_frequent) - 1)[column] * labels + np.repeat(self.labels, np.diff(features.indptr))
        hits = np.bincount(cells[is_frequent[column]], minlength=is_frequent.sum() * labels)
        return columns[is_frequent], hits.reshape(-1, labels)


def _with_overlap(cues: Cues) -> Cues:
    """A part is too small for a model of its own, so there a high or a low overlap is one more shape."""
    from scipy.sparse import csr_array, hstack

    if cues.overlap is None:
        return cues
    shared = cues.overlap[:, 1]
    low, high = np.quantile(shared, [0.25, 0.75])
    columns = csr_array(np.column_stack([shared > high, shared < low, shared == 1]).astype(np.float32))
    tokens = [("text_pair", name) for name in ("<high-overlap>", "<low-overlap>", "<full-overlap>")]
    return replace(cues, tokens=[*cues.tokens, *tokens], features=hstack([cues.features, columns], format="csr"))
