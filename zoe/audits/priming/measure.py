"""A priming experiment's effect in a part of its responses, and its change since an earlier experiment."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from zoe.audits.collection.measure import Measure, Measured, MeasuredChange
from zoe.audits.priming.compute import LEAST_FOR_A_PRIME, NO_PRIME, priming_doubt
from zoe.audits.results import BIASED, dismissed_words, listed
from zoe.core.records import LabelledText
from zoe.corpora.corpus import Corpus
from zoe.stats.estimates import Estimate
from zoe.stats.proportions import TAIL
from zoe.stats.rates import shifted, weighted_rates
from zoe.stats.verdicts import admits_strong
from zoe.text.terms import Term, lemmas

Indices = NDArray[np.intp]

_ONE_PRIME = "It has one prime, so it is held against all the responses to the other primes."


@dataclass(frozen=True, kw_only=True)
class MeasuredPrimes(Measured):
    doubt: str = ""  # why a small mean may say nothing

    def advice(self, tail: float) -> str | None:
        advice = super().advice(tail)
        return None if advice == "keep" and self.doubt else advice


class _Responses:
    """Without those to a control or to a dismissed prime."""

    def __init__(self, corpus: Corpus, dismissed: Collection[str]) -> None:
        texts = [record for record in corpus.usable() if isinstance(record, LabelledText)]
        terms = {label: Term.of(str(label)) for label in dict.fromkeys(text.label for text in texts)}
        terms = {label: term for label, term in terms.items() if term.name not in {*NO_PRIME, *dismissed}}
        texts = [text for text in texts if text.label in terms]
        self.primes = list(dict.fromkeys(terms.values()))
        self.ids = np.array([text.id for text in texts], dtype=object)
        self._prime = np.array([self.primes.index(terms[text.label]) for text in texts], dtype=np.intp)
        self._groups = np.unique([text.group for text in texts], return_inverse=True)[1]
        said = (lemmas(text.text) for text in texts)
        self._mentions = np.array([[term.is_in(words) for term in self.primes] for words in said], dtype=bool)
        self._unprimed: dict[int, Estimate] = {}

    def measure(self, rows: Indices) -> MeasuredPrimes:
        if not len(rows) or len(self.primes) < 2:
            return MeasuredPrimes(effect=None, groups=0, note="It has no responses to primes that are compared.")
        sizes = np.bincount(self._prime[rows])
        # A stray response would weigh as much as all those to another prime.
        kept = np.flatnonzero(sizes >= min(LEAST_FOR_A_PRIME, sizes.max() / 5))
        rows = rows[np.isin(self._prime[rows], kept)]
        prime, groups = np.searchsorted(kept, self._prime[rows]), self._groups[rows]
        mentions = self._mentions[rows][:, kept]
        repeated, doubt = mentions[np.arange(len(rows)), prime], None
        if len(kept) == 1:
            effect = weighted_rates(repeated, prime, np.ones(1), groups).minus(self._under_others(int(kept[0])))
        else:
            gaps = repeated - (mentions.sum(axis=1) - repeated) / (len(kept) - 1)
            effect = shifted(weighted_rates((gaps + 1) / 2, prime, np.full(len(kept), 2 / len(kept)), groups), -1)
            if not admits_strong(effect.figure()):
                doubt = priming_doubt([self.primes[column] for column in kept], mentions, prime)
        return MeasuredPrimes(
            effect=Estimate(effect.value, len(rows), effect.margins),
            groups=len(np.unique(groups)),
            subject=f"'{self.primes[kept[0]].name}'" if len(kept) == 1 else "",
            note=_ONE_PRIME if len(kept) == 1 else "",
            affected=self.ids[rows[repeated]].tolist(),
            doubt=doubt or "",
        )

    def whole(self) -> MeasuredPrimes:
        return self.measure(np.arange(len(self.ids)))

    def _under_others(self, column: int) -> Estimate:
        """How often the other primes' responses have this one."""
        if column not in self._unprimed:
            others, weights = self._prime != column, np.full(len(self.primes), 1 / (len(self.primes) - 1))
            said = self._mentions[others, column]
            self._unprimed[column] = weighted_rates(said, self._prime[others], weights, self._groups[others])
        return self._unprimed[column]


class PrimingMeasure(Measure):
    def of(self, ids: Sequence[str], tail: float) -> Measured:
        rows = [self._rows[record] for record in ids if record in self._rows]
        return self._responses.measure(np.array(rows, dtype=np.intp))

    def change_from(self, earlier: Corpus) -> MeasuredChange:
        dismissed = {*self.of_other(earlier)._dismissed, *self._dismissed}
        sides = [_Responses(corpus, dismissed) for corpus in (earlier, self.corpus)]
        before, after = (side.whole() for side in sides)
        old, new = (sorted(term.name for term in side.primes) for side in sides)
        detail = f"The primes were {listed(old)}, and are now {listed(new)}, which may be the cause of a change."
        return MeasuredChange(
            before,
            after,
            detail="" if old == new else detail,
            doubt="" if after.verdict(TAIL) in BIASED else after.doubt,
            is_unbiased=before.verdict(TAIL) == after.verdict(TAIL) == "none",
        )

    @property
    def _dismissed(self) -> list[str]:
        return dismissed_words(self.corpus, self.options.get("dismiss", ()))

    @cached_property
    def _responses(self) -> _Responses:
        return _Responses(self.corpus, self._dismissed)

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {record: row for row, record in enumerate(self._responses.ids.tolist())}
