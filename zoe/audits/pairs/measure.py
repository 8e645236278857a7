"""How far a part of a corpus leans from a half, by length or by order, and the change since an earlier corpus."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from zoe.audits.collection.measure import Measure, Measured, MeasuredChange, NothingToCompare, OtherChange
from zoe.audits.pairs import CUES
from zoe.audits.pairs.compute import preferences_of
from zoe.audits.pairs.cues import decides_much
from zoe.audits.pairs.formats import cue_in_words
from zoe.audits.pairs.leans import FIRST, LENGTH_AUC, LONGER, Lean
from zoe.audits.pairs.preferences import Preferences
from zoe.audits.pairs.verdict import JudgedLean, Weighed, biased_voters, doubts_on, splits_of, weigh
from zoe.audits.pairs.wording import claim_of, voters_doubt
from zoe.audits.results import BIASED
from zoe.core.finding import Figure
from zoe.core.wording import percent
from zoe.corpora.corpus import Corpus
from zoe.stats.estimates import Estimate
from zoe.stats.proportions import LEVEL, TAIL
from zoe.stats.rates import among
from zoe.stats.verdicts import MIN_GROUPS_FOR_VERDICT, above_zero, below_zero

_FOR_SMALL_PARTS = 0.2  # of the level, shared out by their size: `--by` corrects only for the large ones
_SECOND_LOOKS = 5  # each gets that part of the level, so that together they add few false alarms
_SHARE_NAMES = {LONGER: "The longer response's share", FIRST: "The first one's share", LENGTH_AUC: "Length's AUC"}


@dataclass(frozen=True, kw_only=True)
class MeasuredLean(Measured):
    """Its effect is the longer response's share, or length's AUC. Its harm is the worst distance from a half."""

    distance: Estimate | None
    judged: str | None = None  # the verdict, at the level that it was measured with
    is_settled: bool = False

    @property
    def harm(self) -> Estimate | None:
        return self.distance

    @property
    def is_enough(self) -> bool:
        return self.judged is not None

    def verdict(self, tail: float) -> str:
        return self.judged or "none"

    def advice(self, tail: float) -> str | None:
        if self.judged in BIASED:
            return "repair"
        return "keep" if self.is_settled else None


class PairsMeasure(Measure):
    compared_by = "lean"

    def of(self, ids: Sequence[str], tail: float) -> Measured:
        preferences = self._preferences
        rows = np.array([self._rows[record] for record in ids if record in self._rows], dtype=np.intp)
        level = 2 * tail
        if len(rows) < MIN_GROUPS_FOR_VERDICT:
            level = _FOR_SMALL_PARTS * LEVEL * len(rows) / max(1, len(preferences.records))
        weighed = weigh(preferences, rows, level)
        if (deciding := weighed.deciding) is None:
            return MeasuredLean(effect=None, distance=None, groups=0)
        lean, notes = deciding.lean, []
        if deciding.is_bias and not weighed.main[0].is_bias:
            notes.append(f"{claim_of(lean)}.")
        elif deciding.verdict and not deciding.is_bias:
            notes += preferences.gaps(rows)
        # Parts are compared by the shares of all their records, whichever of those the verdict is on.
        compared = next((found.lean for found in weighed.main if found.lean.trait == lean.trait), weighed.main[0].lean)
        distance = compared.distance.best_of(2 * len(weighed.main))  # of each share's two directions
        shares = {found.lean.trait: found.lean.share.figure() for found in weighed.main}
        return MeasuredLean(
            effect=_length_share(weighed),
            distance=distance,
            judged=deciding.verdict,
            is_settled=deciding.verdict is not None and not doubts_on(preferences, rows, weighed),
            groups=lean.groups,
            subject=f"towards the {lean.way} response",
            note=" ".join(notes),
            affected=preferences.ids_of(lean.rows[lean.going_its_way]) if deciding.is_bias else [],
            further={"lean": _not_below_zero(distance).figure()}
            | {trait.name: shares[trait] for trait in _SHARE_NAMES if trait in shares},
        )

    def change_from(self, earlier: Corpus) -> MeasuredChange:
        """One lean is followed. Any other that clearly came or went counts too, so a new bias is never a pass."""
        before = self.of_other(earlier)
        if before._preferences.noun != self._preferences.noun:
            raise NothingToCompare(
                f"{earlier.name} holds {before._preferences.noun}, and {self.corpus.name} {self._preferences.noun}."
            )
        old, new = before._leans, self._leans
        biased_before, biased_now = before._biased, self._biased
        main = {_key(found.lean) for side in (before, self) for found in side._whole.main}
        shared = [key for key in old if key in new and key in main | biased_before | biased_now]
        if not shared:
            raise NothingToCompare(f"{earlier.name} and {self.corpus.name} have no share in common to compare.")

        def gravity(key: tuple[str, str]) -> tuple[bool, bool, bool, float]:
            is_enough = old[key].is_enough and new[key].is_enough
            return is_enough, key in biased_before, key in biased_now, old[key].distance.value + new[key].distance.value

        followed, others = max(shared, key=gravity), []
        for key in shared:
            change = new[key].distance.minus(old[key].distance).figure(TAIL / _SECOND_LOOKS)
            has_come, has_gone = key in biased_now and above_zero(change), key in biased_before and below_zero(change)
            if key != followed and (has_come or has_gone):
                lean = new[key] if has_come else old[key]
                others.append(OtherChange(_whose(lean), old[key].distance, new[key].distance))
        lengths = _length_share(self._whole), _length_share(before._whole)
        return MeasuredChange(
            _side(old[followed], new[followed] if followed not in biased_before else None),
            _side(new[followed], old[followed] if followed not in biased_now and followed in biased_before else None),
            others,
            detail=" ".join(_shares_in_words(old, new)),
            doubt=self._doubt(before, unmatched=[new[key] for key in sorted(biased_now) if key not in old]),
            is_unbiased=all(side._whole.verdict == "none" for side in (before, self)),
            in_effect=lengths[0].minus(lengths[1]).figure() if lengths[0] and lengths[1] else Figure(None),
        )

    def _doubt(self, before: "PairsMeasure", unmatched: Sequence[Lean]) -> str:
        reasons = [f"{claim_of(lean)}, and {before.corpus.name} has no such figure." for lean in unmatched]
        known = {row["cue"] for row in CUES.rows(before.finding)}
        deciding = [row for row in CUES.rows(self.finding) if decides_much(row)]
        if deciding and deciding[0]["cue"] not in known:
            reasons.append(f"The outcome now goes with {cue_in_words(deciding[0]['cue'], deciding[0]['kind'])}.")
        if not self._biased and not biased_voters(before._preferences) and (now := biased_voters(self._preferences)):
            reasons.append(voters_doubt(now))
        return " ".join([*reasons, *self._preferences.gaps(self._preferences.every)])

    @cached_property
    def _preferences(self) -> Preferences:
        return preferences_of(self.corpus)

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {record.id: row for row, record in enumerate(self._preferences.records)}

    @cached_property
    def _whole(self) -> Weighed:
        return weigh(self._preferences, self._preferences.every, parts=splits_of(self._preferences))

    @cached_property
    def _leans(self) -> dict[tuple[str, str], Lean]:
        """All that the verdict could be on, the main ones first."""
        leans = [*(found.lean for found in self._whole.main), *self._whole.looked_at]
        return {_key(lean): lean for lean in leans}

    @cached_property
    def _biased(self) -> set[tuple[str, str]]:
        """A narrower lean counts only where the verdict is on it: else it is a main one over again."""
        judged: list[JudgedLean] = [*self._whole.main, *filter(None, [self._whole.deciding])]
        return {_key(found.lean) for found in judged if found.is_bias}


def _key(lean: Lean) -> tuple[str, str]:
    return lean.trait.name, lean.among


def _length_share(weighed: Weighed) -> Estimate | None:
    return next((found.lean.share for found in weighed.main if found.lean.trait != FIRST), None)


def _whose(lean: Lean) -> str:
    return f"the {lean.way} response {lean.among}".strip()


def _towards(lean: Lean) -> str:
    return f"towards {_whose(lean)}"


def _not_below_zero(distance: Estimate) -> Estimate:
    def margins(tail: float) -> tuple[float, float]:
        below, above = distance.margins(tail)
        return min(below, distance.value), above

    return replace(distance, margins=margins)


def _side(lean: Lean, named_as: Lean | None) -> Measured:
    """A side without a bias leans some way by luck, so it takes the other side's name."""
    return Measured(effect=among(lean.distance, 2), groups=lean.groups, subject=_towards(named_as or lean))


def _shares_in_words(old: dict[tuple[str, str], Lean], new: dict[tuple[str, str], Lean]) -> list[str]:
    sentences = []
    for trait, name in _SHARE_NAMES.items():
        before, after = old.get((trait.name, "")), new.get((trait.name, ""))
        if before and after:
            sentences.append(f"{name} went from {percent(before.share.value)} to {percent(after.share.value)}.")
    return sentences
