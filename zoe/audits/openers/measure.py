"""The top opener's share in any part of a corpus."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from zoe.audits.collection.measure import Measure, Measured, NothingToCompare
from zoe.audits.openers import AUDIT, EARLIER_SEEDS
from zoe.audits.openers.contrast import Codes
from zoe.audits.openers.opened import OpenedPrompts
from zoe.audits.openers.seeds import examples_in, seed_files
from zoe.core.finding import Figure
from zoe.corpora.corpus import Corpus
from zoe.corpora.kept.choices import guideline_of
from zoe.corpora.views.instructions import instructions_in


class OpenersMeasure(Measure):
    @classmethod
    def options_beside(cls, corpus: Corpus, other: Corpus, options: Mapping[str, Any]) -> Mapping[str, Any]:
        """The earlier seeds take their corpus along. Its guideline's examples may stand in for them."""
        files = seed_files(options.get(EARLIER_SEEDS.name) or ())
        if not files and not other.whole and (guideline := guideline_of(other)):
            files = tuple(file for file in [examples_in(guideline)] if file.seeds)
        if not files or not AUDIT.suits(other.profile):
            return options
        return {**options, EARLIER_SEEDS.name: [replace(file, made=other, made_key=other.key) for file in files]}

    def of(self, ids: Sequence[str], tail: float) -> Measured:
        opened = self._opened
        places = np.array([self._places[record] for record in ids if record in self._places], dtype=np.intp)
        if not len(places):
            return Measured(effect=None, groups=0)
        opener, share = opened.top(places)
        if not opener:
            return Measured(effect=None, groups=0)
        having, others = places[opened.openers[places] == opener], len(opened.openers) - len(places)
        elsewhere = (int(self._counts[opener]) - len(having)) / others if others else None
        return Measured(
            effect=share,
            groups=len(np.unique(opened.groups[places])),
            subject=f"'{opened.names[opener]}'",
            affected=opened.ids(having),
            only_describes=True,
            further={"its_share_elsewhere": Figure(elsewhere, n=others)},
        )

    def of_other(self, corpus: Corpus) -> Self:
        """It needs no audit of the other corpus, whose seeds are not these."""
        other = type(self)(corpus, self.finding, self.options)
        if not (AUDIT.suits(corpus.profile) and other._places):
            raise NothingToCompare(f"The audit doesn't apply to {corpus.name}, which has no instructions.")
        return other

    @cached_property
    def _opened(self) -> OpenedPrompts:
        return OpenedPrompts.of(instructions_in(self.corpus))

    @cached_property
    def _counts(self) -> Codes:
        return np.bincount(self._opened.openers)

    @cached_property
    def _places(self) -> dict[str, int]:
        return {found.id: place for place, found in enumerate(self._opened.instructions)}
