"""Votes on pairs of responses: whether the longer one won, and whether the first one did."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from zoe.audits.pairs import BY_LENGTH, BY_ORDER
from zoe.audits.pairs.leans import FIRST, LONGER, Indices, Lean, lean_of_hits
from zoe.audits.pairs.preferences import LEAST_PART, Outcomes, Preferences, PromptAndResponses, curve_terms
from zoe.audits.scope import MOST_LOST
from zoe.core.finding import Figure, Row
from zoe.core.wording import percent
from zoe.corpora.corpus import Corpus
from zoe.corpora.views.preferences import pair_outlines, pairs_by_id
from zoe.stats.bootstrap import Mask

EQUAL = "the two responses are equal"
EMPTY = "a response is empty"
CONTRADICTED = "votes on one pair contradict each other"

_TIE = -1
_MOST_TIES = 0.5
# The longer response's length over the shorter one's, from which each bar starts.
_BARS = {1.0: "under 10%", 1.1: "10–25%", 1.25: "25–50%", 1.5: "50–100%", 2.0: "100–300%", 4.0: "300% or more"}
_LARGE = {1.1: "a tenth longer", 1.5: "half as long again", 2.0: "twice as long", 4.0: "four times as long"}


class PairVotes(Preferences):
    noun = "pairs"

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self.records = pairs = pair_outlines(corpus)
        self.prompt_keys = [pair.prompt_key for pair in pairs]
        self._lengths = np.array([pair.lengths for pair in pairs], dtype=np.intp).reshape(-1, 2)
        self._winners = np.array([_TIE if pair.winner is None else pair.winner for pair in pairs], dtype=np.int8)
        self._has_order = np.array([pair.has_order for pair in pairs], dtype=bool)
        self._are_equal = np.array([pair.are_equal for pair in pairs], dtype=bool)
        first, second = self._lengths.T
        self.characters = first + second
        self._is_tie = self._winners == _TIE
        self._differs = ~self._is_tie & (first != second)
        self._longer_wins = (second > first) == (self._winners == 1)
        self._ratios = np.maximum(first, second) / np.maximum(np.minimum(first, second), 0.25)

    def leans(self, rows: Indices) -> list[Lean]:
        ordered = rows[self._has_order[rows] & ~self._is_tie[rows]]
        first = lean_of_hits(FIRST, ordered, self._winners[ordered] == 0, self.groups[ordered])
        return [lean for lean in (self._longer(rows[self._differs[rows]]), first) if lean]

    def narrower_leans(self, rows: Indices) -> Iterator[Lean | None]:
        """Nobody sees a difference of a few characters, and many such pairs dilute the share."""
        unequal = rows[self._differs[rows]]
        seen = {len(unequal)}
        for ratio, words in _LARGE.items():
            large = unequal[self._ratios[unequal] >= ratio]
            if len(large) >= LEAST_PART * len(unequal) and len(large) not in seen and (lean := self._longer(large)):
                seen.add(len(large))
                yield replace(lean, among=f"where one response is at least {words}")

    def deciding(self, rows: Indices) -> Indices:
        return rows[~self._is_tie[rows]]

    def gaps(self, rows: Indices) -> Iterator[str]:
        ties, equal = int(self._is_tie[rows].sum()), int((self._are_equal[rows] & ~self._is_tie[rows]).sum())
        if ties > _MOST_TIES * len(rows):
            yield (
                f"{ties:,} of the {len(rows):,} pairs are ties, so the shares say nothing of most of them. "
                "Check that the winners were read as you meant them."
            )
        if equal > MOST_LOST * len(rows):
            yield f"In {equal:,} of the {len(rows):,} pairs the winner and the loser are the same text."

    def why_no_lean(self) -> str:
        if self._is_tie.all():
            return f"All {len(self.records):,} pairs are ties, so nothing shows what wins."
        if self._are_equal[~self._is_tie].all():
            return "In every pair the winner and the loser are the same text, so nothing shows what wins."
        return "Every pair's responses are equally long, and the file shows no order, so there is no share to judge."

    def figures(self, leans: Sequence[Lean]) -> dict[str, Figure]:
        shares = {trait.name: Figure(None) for trait in (LONGER, FIRST)}
        shares |= {lean.trait.name: lean.share.figure() for lean in leans}
        counted = {"ties": self._is_tie, "equal_responses": self._are_equal}
        return shares | {name: Figure(int(mask.sum()), n=len(mask)) for name, mask in counted.items()}

    def tables(self) -> dict[str, list[Row]]:
        unequal, ordered = np.flatnonzero(self._differs), np.flatnonzero(self._has_order)
        places = np.searchsorted(list(_BARS), self._ratios[unequal], "right") - 1
        parts = {label: unequal[places == place] for place, label in enumerate(_BARS.values())}
        by_length = [self.bar(label, rows, self._longer_wins[rows]) for label, rows in parts.items() if len(rows)]
        decided, by_order = self.deciding(ordered), []
        for side, label in enumerate(FIRST.ways if len(decided) else ()):
            wins = self._winners[decided] == side
            by_order.append(self.bar(label, decided, wins, decided[wins]))
        return {BY_LENGTH.name: list[Any](by_length), BY_ORDER.name: list[Any](by_order)}

    def flawed(self) -> dict[str, list[str]]:
        masks = {EQUAL: self._are_equal, EMPTY: self._lengths.min(axis=1) == 0, CONTRADICTED: self._contradicted()}
        return {flaw: self.ids_of(np.flatnonzero(mask)) for flaw, mask in masks.items()}

    def in_words(self, figures: dict[str, Figure]) -> list[str]:
        longer, first, ties = figures[LONGER.name], figures[FIRST.name], int(self._is_tie.sum())
        sentences = []
        if longer.n:
            sentences.append(f"The longer wins {_count(longer)} pairs of unequal length, or {longer.percent()}.")
        if first.n:
            sentences.append(f"The first wins {_count(first)}, or {first.percent()}.")
        elif not self._has_order.any():
            sentences.append("The file doesn't show which response came first.")
        if ties:
            sentences.append(f"Ties stay out of the shares: {ties:,}, or {percent(ties / len(self.records))}.")
        return sentences

    def texts(self, ids: Sequence[str]) -> list[PromptAndResponses]:
        pairs = pairs_by_id(self._corpus, ids)
        return [
            PromptAndResponses(pair.prompt, pair.responses[::-1] if pair.winner == 1 else pair.responses)
            for pair in pairs
        ]

    def outcomes(self, rows: Indices) -> Outcomes:
        """Every term changes its sign with the winner, so none can tell the outcome by how the pair is turned."""
        sides = self._winners[rows].astype(np.intp)
        winner, loser = self._lengths[rows, sides].astype(float), self._lengths[rows, 1 - sides].astype(float)
        sign = np.sign(winner - loser)[:, None]
        of_winner, of_loser = np.split(curve_terms(np.concatenate([winner, loser])), 2)
        known = [
            sign * curve_terms(self._ratios[rows]),
            sign * curve_terms(np.abs(winner - loser)),
            of_winner - of_loser,
            np.log1p(winner) - np.log1p(loser),
            np.where(self._has_order[rows], 1 - 2 * sides, 0),
        ]
        return Outcomes(np.ones(len(rows)), np.column_stack(known), len(rows))

    def _longer(self, rows: Indices) -> Lean | None:
        return lean_of_hits(LONGER, rows, self._longer_wins[rows], self.groups[rows])

    def _contradicted(self) -> Mask:
        """Within a row, or between the rows of one pair, in whichever order they show it."""
        pairs = self.records
        is_split = np.array([pair.votes is not None and min(pair.votes[:2]) > 0 for pair in pairs], dtype=bool)
        keys = np.array([pair.pair_key % 2**63 for pair in pairs], dtype=np.int64)
        is_reversed = np.array([pair.is_reversed for pair in pairs], dtype=bool)
        counts, for_one = ~self._is_tie & ~self._are_equal, (self._winners == 0) != is_reversed
        disputed = np.intersect1d(keys[counts & for_one], keys[counts & ~for_one])
        return np.asarray(is_split | (counts & np.isin(keys, disputed)))


def _count(share: Figure) -> str:
    return f"{round((share.value or 0) * share.n):,} of {share.n:,}"
