"""The people of a review, batch by batch: who has mended, and who only worked in worse batches."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from zoe.audits.cached import cached_audit
from zoe.audits.collection import OTHER_CHANGES, SIDES, GroupRow, compared_change, ranked_figure, rows_by_group
from zoe.audits.collection.measure import Measure, measure_of
from zoe.audits.followed import followed_audit
from zoe.audits.results import BIASED
from zoe.core.finding import Figure
from zoe.corpora.parts import part_of
from zoe.stats.bootstrap import MIN_GROUPS_FOR_INTERVAL
from zoe.stats.estimates import weighted_sum
from zoe.stats.proportions import TAIL
from zoe.stats.verdicts import NEGLIGIBLE_BELOW, above_zero, below_zero

if TYPE_CHECKING:
    from zoe.audits.collection.review import Review

_FEWEST_TO_HAVE_MENDED = 20
_HINT = 0.25  # the tail at which a bias that may remain is looked for. To clear someone is the claim here.


@dataclass(frozen=True)
class Team:
    review: "Review"

    @cached_property
    def rows(self) -> dict[str, GroupRow]:
        """Over the period."""
        return rows_by_group(self.review.by_person)

    @cached_property
    def recent(self) -> dict[str, GroupRow]:
        """In the batch under review."""
        rows = rows_by_group(self.review.latest if self.review.people else None)
        # A single batch may have too little to show that the users say the word first.
        asked = {(name, row["subject"]) for name, row in self.rows.items() if self.only_asks(name)}
        return {name: row for name, row in rows.items() if (name, row["subject"]) not in asked}

    @cached_property
    def mended(self) -> list[str]:
        return [name for name, row in self.rows.items() if row["advice"] == "repair" and self._has_mended(name)]

    @cached_property
    def in_worse_batches(self) -> list[str]:
        """Those who are worse than the rest over the period, but not than those who worked beside them."""
        worse = [name for name in _clearly_worse(self.rows) if name not in _clearly_worse(self.recent)]
        return [name for name in worse if name not in self.mended and self._is_like_their_peers(name)]

    @cached_property
    def needing_a_word(self) -> list[str]:
        worse = dict.fromkeys([*_clearly_worse(self.recent), *_clearly_worse(self.rows)])
        return [name for name in worse if name not in (*self.mended, *self.in_worse_batches)]

    def only_asks(self, person: str) -> bool:
        """Their pattern may be the topic or the task itself."""
        row, finding = self.rows[person], self.review.by_person
        is_common = finding is not None and (ranked_figure(finding, row).value or 0) >= NEGLIGIBLE_BELOW
        return row["verdict"] in BIASED and row["advice"] is None and is_common

    def is_cleared(self, person: str, batch: str | None) -> bool:
        """Whether their work in a batch of the period needs no repair, whatever the batch's verdict."""
        row = self.rows[person]
        if row["advice"] == "repair":
            has_mended = batch == self.review.batch and person in self.mended
            return has_mended or (batch is not None and self._was_unbiased(person, batch))
        if row["advice"] == "keep" and batch is not None:  # good batches may outweigh a bad one
            return not self._may_be_biased(self._work[batch].get(person, ()))
        return row["advice"] == "keep" or self.only_asks(person)

    def _was_unbiased(self, person: str, batch: str) -> bool:
        """Of someone who is biased over the period: whether their work in one batch is clearly not."""
        ids, row, finding = self._work[batch].get(person, ()), self.rows[person], self.review.by_person
        if finding is None or len(self.review.period) < 2 or len(ids) < _FEWEST_TO_HAVE_MENDED:
            return False
        measured = self._measure.of(ids, TAIL)
        if measured.is_enough and measured.advice(TAIL) == "keep":
            return True
        if measured.harm is None or measured.subject != row["subject"]:
            return False
        here, overall = measured.harm.figure(), ranked_figure(finding, row)
        return measured.harm.value < NEGLIGIBLE_BELOW and (here.high or 0) < (overall.value or 0)

    def _has_mended(self, person: str) -> bool:
        """Their work in this batch against their own before it, which needs fewer records than a verdict does."""
        review = self.review
        now = self._work[review.batch].get(person, ()) if review.batch else ()
        before = [record for batch in review.period[:-1] for record in self._work[batch].get(person, ())]
        if min(len(now), len(before)) < _FEWEST_TO_HAVE_MENDED or self._may_be_biased(now):
            return False
        if person in self.recent and self.recent[person]["advice"] == "repair":
            return False
        later, earlier = (part_of(review.corpus, ids, person) for ids in (now, before))
        finding = followed_audit(later, review.kind, against=earlier, **review.options)
        has_fallen = below_zero(compared_change(finding))
        if not has_fallen or any(row["is_successor"] for row in OTHER_CHANGES.rows(finding)):
            return False
        left = Figure.of(SIDES.rows(finding)[-1])
        return (left.value or 0) < NEGLIGIBLE_BELOW or not above_zero(left)

    def _may_be_biased(self, ids: Sequence[str]) -> bool:
        if len(ids) < MIN_GROUPS_FOR_INTERVAL:
            return True
        harm = self._measure.of(ids, _HINT).harm
        return harm is not None and harm.value >= NEGLIGIBLE_BELOW and above_zero(harm.figure(_HINT))

    def _is_like_their_peers(self, person: str) -> bool:
        """Batch by batch, weighted as Mantel and Haenszel do. It can clear only someone who mostly had company."""
        if len(self.review.period) < 2:
            return False
        differences, weights, compared, total = [], [], 0, 0
        for batch in self.review.period:
            theirs = self._work[batch].get(person, [])
            others = [record for name, ids in self._work[batch].items() if name != person for record in ids]
            total += len(theirs)
            if min(len(theirs), len(others)) < MIN_GROUPS_FOR_INTERVAL:
                continue
            mine, peers = (self._measure.of(ids, TAIL) for ids in (theirs, others))
            if mine.harm and peers.harm and mine.subject == self.rows[person]["subject"]:
                differences.append(mine.harm.minus(peers.harm))
                weights.append(len(theirs) * len(others) / (len(theirs) + len(others)))
                compared += len(theirs)
        if 2 * compared <= total:
            return False
        return not above_zero(weighted_sum(differences, [part / sum(weights) for part in weights], compared).figure())

    @cached_property
    def _work(self) -> dict[str, dict[str, list[str]]]:
        """The usable records' ids, by batch and then by person."""
        work: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        batches, people = self.review.batches, self.review.people
        if batches and people:
            for record in self.review.corpus.usable_ids():
                if record in batches.values and record in people.values:
                    work[batches.values[record]][people.values[record]].append(record)
        return work

    @cached_property
    def _measure(self) -> Measure:
        review = self.review
        corpus = review.part(review.period)
        return measure_of(corpus, cached_audit(corpus, review.kind, **review.options), review.options)


def _clearly_worse(rows: dict[str, GroupRow]) -> list[str]:
    """A pattern that only the person can judge is no ground for a word with anyone."""
    return [name for name, row in rows.items() if row["is_worse"] and row["advice"] == "repair"]
