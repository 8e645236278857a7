"""Single responses that are marked good or bad: how well their length tells which."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from zoe.audits.pairs import BY_LENGTH
from zoe.audits.pairs.leans import (
    HALF,
    LENGTH_AUC,
    UNUSUAL_AUC,
    Indices,
    Lean,
    lean_of_hits,
    lean_of_scores,
    placed_among,
)
from zoe.audits.pairs.preferences import LEAST_PART, Outcomes, Preferences, PromptAndResponses, curve_terms, numbered
from zoe.audits.prompts import comparable
from zoe.core.finding import Figure, Row
from zoe.corpora.corpus import Corpus, by_id
from zoe.corpora.views.preferences import ratings_in

EMPTY = "the response is empty"
CONTRADICTED = "one response is marked both good and bad"
_BARS = 5


class ResponseRatings(Preferences):
    noun = "rated responses"

    def __init__(self, corpus: Corpus) -> None:
        self.records = ratings = ratings_in(corpus)
        self.prompt_keys = [comparable(rated.prompt) for rated in ratings]
        self.characters = np.array([len(rated.response) for rated in ratings], dtype=np.intp)
        self._lengths = self.characters.astype(float)
        self._is_good = np.array([rated.is_good for rated in ratings], dtype=bool)

    @cached_property
    def groups(self) -> Indices:
        """Responses without a prompt are no repeats of one."""
        return numbered(key or rated.response for key, rated in zip(self.prompt_keys, self.records, strict=True))[0]

    def leans(self, rows: Indices) -> list[Lean]:
        lean = lean_of_scores(LENGTH_AUC, rows, self._lengths[rows], self._is_good[rows], self.groups[rows])
        return [lean] if lean else []

    def narrower_leans(self, rows: Indices) -> Iterator[Lean | None]:
        """The AUC misses it where both ends are bad, and where prompts differ more than their responses do."""
        lengths = self._lengths[rows]
        unusual = np.abs(placed_among(lengths, lengths) - HALF)
        yield lean_of_scores(UNUSUAL_AUC, rows, unusual, self._is_good[rows], self.groups[rows])
        yield self._within_prompts(rows)

    def deciding(self, rows: Indices) -> Indices:
        return rows

    def gaps(self, rows: Indices) -> Iterator[str]:
        return iter(())

    def why_no_lean(self) -> str:
        label = "good" if self._is_good.any() else "bad"
        return f"All {len(self.records):,} responses are marked {label}, so nothing shows what makes a response good."

    def figures(self, leans: Sequence[Lean]) -> dict[str, Figure]:
        good = Figure(float(self._is_good.mean()), n=len(self.records))
        return {LENGTH_AUC.name: leans[0].share.figure() if leans else Figure(None), "good_share": good}

    def tables(self) -> dict[str, list[Row]]:
        places, bars = (placed_among(self._lengths, self._lengths) * _BARS).astype(int), []
        for place in np.unique(places):
            rows = np.flatnonzero(places == place)
            ends = dict.fromkeys([f"{self.characters[rows].min():,}", f"{self.characters[rows].max():,}"])
            bars.append(self.bar("–".join(ends), rows, self._is_good[rows]))
        return {BY_LENGTH.name: list[Any](bars)}

    def flawed(self) -> dict[str, list[str]]:
        keys = numbered(zip(self.prompt_keys, (rated.response for rated in self.records), strict=True))[0]
        disputed = np.intersect1d(keys[self._is_good], keys[~self._is_good])
        masks = {EMPTY: self.characters == 0, CONTRADICTED: np.isin(keys, disputed)}
        return {flaw: self.ids_of(np.flatnonzero(mask)) for flaw, mask in masks.items()}

    def in_words(self, figures: dict[str, Figure]) -> list[str]:
        good = int(self._is_good.sum())
        return [
            f"Length's AUC is {figures[LENGTH_AUC.name].score()}, over {good:,} good and "
            f"{len(self.records) - good:,} bad responses. At 0.5, length tells nothing."
        ]

    def texts(self, ids: Sequence[str]) -> list[PromptAndResponses]:
        return [PromptAndResponses(rated.prompt, (rated.response,)) for rated in by_id(self.records, ids)]

    def outcomes(self, rows: Indices) -> Outcomes:
        good, logs = self._is_good[rows].astype(float), np.log1p(self._lengths[rows])
        known = np.column_stack([np.ones(len(rows)), curve_terms(logs), logs - logs.mean()])
        return Outcomes(good, known, 2 * len(rows) * float(good.var()))

    def _within_prompts(self, rows: Indices) -> Lean | None:
        """A good and a bad response of each prompt that has both, drawn at random."""
        shuffled = np.random.default_rng(0).permutation(rows)
        good, bad = shuffled[self._is_good[shuffled]], shuffled[~self._is_good[shuffled]]
        _, in_good, in_bad = np.intersect1d(self.groups[good], self.groups[bad], return_indices=True)
        good, bad = good[in_good], bad[in_bad]
        differences = self.characters[good] - self.characters[bad]
        good = good[differences != 0]
        if len(good) < LEAST_PART * len(np.unique(self.groups[rows])):
            return None
        lean = lean_of_hits(LENGTH_AUC, good, differences[differences != 0] > 0, self.groups[good])
        return lean and replace(lean, among="among the responses to one prompt")
