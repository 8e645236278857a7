"""The highest peak in a part of a corpus, and its change since an earlier one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from zoe.audits.collection.measure import Measure, Measured, MeasuredChange, OtherChange
from zoe.audits.position.compute import read_outlines, skipped_doubt
from zoe.audits.position.parts import Indices, PeakSearch, PlaceCounts
from zoe.audits.results import BIASED
from zoe.core.outlines import Outline
from zoe.corpora.corpus import Corpus
from zoe.corpora.views.examples import as_grounded
from zoe.stats.bootstrap import Mask
from zoe.stats.proportions import TAIL
from zoe.stats.verdicts import MIN_GROUPS_FOR_VERDICT, above_zero, audit_verdict, below_zero
from zoe.tasks.peak import SEARCH_LEVEL, find_peaks
from zoe.tasks.places import Place
from zoe.tasks.position import PositionRule, position_rule

_SECOND_LOOKS = 5  # each gets that part of the level, so that together they add few false alarms
_MOST_SHARED = 0.25  # of a place's answers, with the places that are counted already
_MOVED = "The bias has moved, which is no improvement, so each side's highest peak is compared."
_NO_CHOICE = Measured(effect=None, groups=0, note="Its answers have only one place to be.")


@dataclass(frozen=True)
class _Scope:
    """The examples that a figure is of. Later turns, or the other splits, can dilute a bias."""

    first_turns: bool = False
    training: bool = False

    @property
    def in_words(self) -> str:
        if self.training:
            return "the training split's first turns" if self.first_turns else "the training split"
        return "first turns" if self.first_turns else "all examples"


_EVERY = _Scope()


class _Examples:
    """Those whose answers could be elsewhere."""

    def __init__(self, outlines: Sequence[Outline], rule: PositionRule) -> None:
        self.outlines, self.rule = outlines, rule
        self.every = np.arange(len(outlines))
        self._search = PeakSearch([outline.site for outline in outlines])
        self._is_first = np.array([outline.is_first_turn for outline in outlines], dtype=bool)
        self._is_training = np.array([outline.split == "train" for outline in outlines], dtype=bool)
        self._wholes: dict[_Scope, tuple[PlaceCounts, Place | None]] = {}

    @cached_property
    def scopes(self) -> list[_Scope]:
        def is_some(mask: Mask) -> bool:
            return bool(mask.any() and not mask.all())

        narrower = {_Scope(first_turns=True): self._is_first, _Scope(training=True): self._is_training}
        return [_EVERY, *(scope for scope, mask in narrower.items() if is_some(mask))]

    def within(self, rows: Indices, scope: _Scope) -> Indices:
        """Those without a training example are taken as they are."""
        if scope.training and self._is_training[rows].any():
            rows = rows[self._is_training[rows]]
        return rows[self._is_first[rows]] if scope.first_turns else rows

    def count(self, rows: Indices, scope: _Scope) -> PlaceCounts:
        rule = position_rule("lead", self.rule.unit) if scope.first_turns else self.rule
        return self._search.count(self.within(rows, scope), rule)

    def whole(self, scope: _Scope) -> tuple[PlaceCounts, Place | None]:
        """With its highest place, if that is real. Picking it from all the examples favours no part of them."""
        if scope not in self._wholes:
            counts = self.count(self.every, scope)
            self._wholes[scope] = counts, counts.top if above_zero(counts.peak().figure(SEARCH_LEVEL)) else None
        return self._wholes[scope]

    def measure(self, rows: Indices, scope: _Scope) -> tuple[Measured, PlaceCounts | None]:
        inside = self.within(rows, scope)
        if not len(inside):
            return _NO_CHOICE, None
        counts = self.count(rows, scope)
        said = replace(scope, training=scope.training and bool(self._is_training[inside].any()))
        measured = Measured(
            effect=counts.peak(self.whole(scope)[1]),
            groups=counts.groups,
            subject=counts.top.in_words(self.rule.unit),
            note="" if said == _EVERY else f"The figure is of {said.in_words} alone.",
            affected=[self.outlines[row].id for row in inside[self._search.hits(counts.top, inside)].tolist()],
        )
        return measured, counts

    def other_changes(self, sides: Sequence[Indices], earlier: PlaceCounts, later: PlaceCounts) -> list[OtherChange]:
        """Of the peaks beside the earlier top that clearly came or went. Places that overlap count once."""
        places = list(dict.fromkeys([*earlier.places, *later.places]))
        places.sort(key=lambda place: -round(max(earlier.excess_at(place), later.excess_at(place)), 9))
        counted, changes = self._search.hits(earlier.top, self.every), []
        for place in places:
            old, new = earlier.estimate_at(place), later.estimate_at(place)
            peak, rows = (new, sides[1]) if new.value > old.value else (old, sides[0])
            hits = self._search.hits(place, self.every)
            is_apart = (hits & counted)[rows].sum() <= _MOST_SHARED * hits[rows].sum()
            if is_apart and audit_verdict(peak.figure(TAIL / len(places))) in BIASED:
                counted = counted | hits
                change = new.minus(old).figure(TAIL / _SECOND_LOOKS)
                if above_zero(change) or below_zero(change):
                    changes.append(OtherChange(f"the peak {place.in_words(self.rule.unit)}", old, new))
        return changes


class PositionMeasure(Measure):
    def of(self, ids: Sequence[str], tail: float) -> Measured:
        """Of the same turns and splits as the finding, unless others show a bias that is the part's own."""
        examples = self._examples
        rows = np.array([self._rows[record] for record in ids if record in self._rows], dtype=np.intp)
        found = [examples.measure(rows, self._scope)[0]]
        for scope in examples.scopes if self.corpus.entry is None else ():
            if scope != self._scope and len(examples.within(rows, scope)) >= MIN_GROUPS_FOR_VERDICT:
                other, counts = examples.measure(rows, scope)
                if other.effect and counts and other.is_enough and other.verdict(tail / _SECOND_LOOKS) in BIASED:
                    effect = other.effect.best_of(_SECOND_LOOKS)
                    if (effect.figure(tail).low or 0) > examples.whole(scope)[0].excess_at(counts.top):
                        found.append(replace(other, effect=effect))
        return max(found, key=lambda part: (part.is_enough, part.effect.value if part.effect else 0))

    def whole(self) -> Measured:
        return self._examples.measure(self._examples.every, self._scope)[0]

    def change_from(self, earlier: Corpus) -> MeasuredChange:
        """Each side's own highest peak, so a bias that has only moved is no change.

        Where a new peak has come beside the old one, or a lower one in its stead, each place's change is counted.
        """
        before = self.of_other(earlier)
        rule = self._rule if before._rule.name == self._rule.name else position_rule("lead", self._rule.unit)
        # Ids may start again in each.
        renamed = [
            replace(outline, site=outline.site._replace(group=f"{number} {outline.group}"))
            for number, side in enumerate((before, self))
            for outline in side._examples.outlines
        ]
        both = _Examples(renamed, rule)
        sides = np.split(both.every, [len(before._examples.outlines)])
        scopes = dict.fromkeys([self._scope, before._scope])
        scope = max(scopes, key=lambda scope: both.whole(scope)[0].peak().figure().low or 0)
        (old, old_counts), (new, new_counts) = (both.measure(rows, scope) for rows in sides)
        sentences = list(dict.fromkeys([old.note, new.note]))
        if rule.name != before._rule.name or rule.name != self._rule.name:
            sentences.append("Only one side has dialogues, so places are not counted from the previous answer.")
        is_biased = [side.verdict(TAIL) in BIASED for side in (old, new)]
        others = _risen_elsewhere(both, sides, scope, new, old)
        if old_counts and new_counts and old.effect and new.effect and all(is_biased):
            change = new.effect.minus(old.effect).figure()
            if _has_moved(old_counts, new_counts) and not below_zero(change):
                sentences.append(_MOVED)
            elif not others and not above_zero(change):
                changes = both.other_changes([both.within(rows, scope) for rows in sides], old_counts, new_counts)
                if any(other.later.value > other.earlier.value for other in changes):
                    new, others = (
                        replace(new, effect=new_counts.estimate_at(old_counts.top), subject=old.subject),
                        changes,
                    )
        return MeasuredChange(
            old,
            new,
            others,
            detail=" ".join(filter(None, sentences)),
            doubt=self._doubt(before, is_biased=is_biased[1]),
            is_unbiased=not others and old.verdict(TAIL) == new.verdict(TAIL) == "none",
        )

    def _doubt(self, before: "PositionMeasure", *, is_biased: bool) -> str:
        if before._rule.unit != self._rule.unit:
            return f"The earlier places are {before._rule.unit}s, and the later ones {self._rule.unit}s."
        if is_biased or self.corpus.entry or not self.corpus.source.skipped:
            return ""
        placed, skipped, undecided = read_outlines(self.corpus)
        peaks = find_peaks((outline.site for outline in placed), self._rule)
        return skipped_doubt(placed, skipped, undecided, peaks, self._rule) or ""

    @cached_property
    def _rule(self) -> PositionRule:
        return position_rule(self.finding.settings["position"], self.finding.settings["unit"])

    @cached_property
    def _scope(self) -> _Scope:
        settings = self.finding.settings
        return _Scope(first_turns="first_turn_place" in settings, training=settings["split"] != self.corpus.split)

    @cached_property
    def _examples(self) -> _Examples:
        placed = (record for record in as_grounded(self.corpus).outlines() if isinstance(record, Outline))
        return _Examples([outline for outline in placed if outline.site.has_choice], self._rule)

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {outline.id: row for row, outline in enumerate(self._examples.outlines)}


def _has_moved(earlier: PlaceCounts, later: PlaceCounts) -> bool:
    """Not merely to a place that overlaps the old one."""
    return later.excess_at(earlier.top) < later.excess_at(later.top) / 3


def _risen_elsewhere(
    both: _Examples, sides: Sequence[Indices], followed: _Scope, later: Measured, earlier: Measured
) -> list[OtherChange]:
    """In the turns or splits that are not followed. They overlap with those, so a rise counts only once."""
    if not (earlier.effect and later.effect) or above_zero(later.effect.minus(earlier.effect).figure()):
        return []
    for scope in (scope for scope in both.scopes if scope != followed):
        old, new = (both.measure(rows, scope)[0] for rows in sides)
        if not (old.effect and new.effect and old.is_enough and new.is_enough):
            continue
        if new.verdict(TAIL) in BIASED and above_zero(new.effect.minus(old.effect).figure(TAIL / _SECOND_LOOKS)):
            return [OtherChange(f"the peak of {scope.in_words} {new.subject}", old.effect, new.effect)]
    return []
