"""The goal order of a part of a corpus, and its change since an earlier one.

Two guidelines that ask for opposite orders, and are followed, have a large effect and give balanced data. So where two
corpora differ in their design, they are compared by how far all their dialogues lean towards one order.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from zoe.audits.cached import cached_audit
from zoe.audits.collection.measure import Measure, Measured, MeasuredChange, NothingToCompare
from zoe.audits.order.compute import read_orders
from zoe.audits.order.goals import make_goals
from zoe.audits.order.parts import Contrasts, Indices, PartEffect, every_pair, pooled
from zoe.audits.order.precedence import Contrast, Orders
from zoe.audits.order.setup import GUESSED, Setup
from zoe.audits.order.sides import options_beside, with_kept_goals
from zoe.audits.order.verdict import MOSTLY_TIED, OrderTest, choose_test, only_a_guess
from zoe.audits.results import BIASED
from zoe.audits.scope import MOST_LOST, out_of_sight
from zoe.corpora.corpus import Corpus
from zoe.corpora.kept.choices import choices_of
from zoe.stats.bootstrap import Mask
from zoe.stats.proportions import TAIL
from zoe.stats.rates import highest
from zoe.stats.verdicts import NEGLIGIBLE_BELOW, above_zero, below_zero

_SECOND_LOOKS = 5  # each gets that part of the level, so that together they add few false alarms
_NO_DIALOGUES = Measured(effect=None, groups=0, note="None of its dialogues is among those that are compared.")
_BORROWED = "It lacks a guideline to compare with, so it is held against all the dialogues under the opposite ones."
_AGAINST_HALF = "With one order asked for, it is held against a half: a natural order would look the same."
_OTHER_GUIDELINE = "No order is known for '{name}', so it is held against all the dialogues under other guidelines."
_OWN_ORDER = "It keeps to an order of its own, and the figure is of that."
_REVERSED = "The figure is the pull towards the reverse of the listed order."
_LEANING = (
    "Each figure is how far all of a side's dialogues together keep to its own usual order, beyond a half. "
    "Opposite guidelines that balance each other lower it, and another fixed order doesn't."
)


@dataclass(frozen=True, kw_only=True)
class MeasuredOrder(Measured):
    is_doubted: bool = False  # finding no order is then no all-clear

    def advice(self, tail: float) -> str | None:
        advice = super().advice(tail)
        return None if advice == "keep" and self.is_doubted else advice


class OrderMeasure(Measure):
    @classmethod
    def options_beside(cls, corpus: Corpus, other: Corpus, options: Mapping[str, Any]) -> Mapping[str, Any]:
        return options_beside(corpus, other, options)

    def of(self, ids: Sequence[str], tail: float) -> Measured:
        """Of the finding's order, unless the part keeps to another one clearly more than the whole does."""
        rows = np.array([self._rows[record] for record in ids if record in self._rows], dtype=np.intp)
        if not len(rows):
            return _NO_DIALOGUES
        # An order that was learnt from noise fits the dialogues that suggested it.
        is_fair = self.finding.verdict in BIASED and len(rows) < len(self._rows)
        effect = self._followed.effect(rows if is_fair else rows[self._test.among[rows]])
        if effect is None:
            return self._beside_the_others(rows)
        found = self._own_order(rows, tail)
        if found and found.estimate.value > effect.estimate.value:
            measured = _measured(self._searched, rows, found, found.by_contrast < 0, _OWN_ORDER)
            return replace(measured, effect=highest([found.estimate, effect.estimate]))
        note = _REVERSED if self._test.is_reversed else ""
        measured = _measured(self._followed, rows, effect, np.zeros(self._followed.count, dtype=bool), note)
        is_unseen = len(rows) < (1 - MOST_LOST) * len(ids)
        return replace(measured, is_doubted=is_unseen or self._setup.origin in GUESSED or self._is_mostly_tied)

    def _beside_the_others(self, rows: Indices) -> Measured:
        """Where no order is known, the finding compares only the two commonest guidelines."""
        name = Counter(self._data.guidelines[rows].tolist()).most_common(1)[0][0]
        contrasts = self._against_the_others.get(name)
        if contrasts is None or (effect := contrasts.effect(rows)) is None:
            return _NO_DIALOGUES
        measured = _measured(contrasts, rows, contrasts.strongest(rows, effect), effect.by_contrast < 0, "")
        return replace(measured, note=_OTHER_GUIDELINE.format(name=name), is_doubted=True)

    def _own_order(self, rows: Indices, tail: float) -> PartEffect | None:
        listed, whole = self._searched.effect(rows), self._whole_effect
        if listed is None or whole is None:
            return None
        if self._searched is self._followed and not (listed.by_contrast < 0).any():
            return None
        signs = np.sign(listed.by_contrast)
        usual = max(0.0, float(signs @ whole.by_contrast) / max(1, int(np.count_nonzero(signs))))
        if np.abs(listed.by_contrast).max() < usual + NEGLIGIBLE_BELOW:  # which saves the search
            return None
        found = self._searched.strongest(rows, listed)
        found = replace(found, estimate=found.estimate.best_of(_SECOND_LOOKS))
        return found if (found.estimate.figure(tail).low or 0) > usual else None

    def change_from(self, earlier: Corpus) -> MeasuredChange:
        before, after = self._with_same_goals(earlier)
        if not (before._rows and after._rows):
            return MeasuredChange(before.whole(), after.whole())
        doubts = [before._left_out(), "" if out_of_sight(self.corpus, self.finding) else after._left_out()]
        guessed = [side._setup for side in (before, after) if side._setup.origin in GUESSED]
        doubts += [only_a_guess(setup.origin, after._data.goals) for setup in guessed[:1]]
        if any(side._is_mostly_tied for side in (before, after)):
            doubts.append(MOSTLY_TIED)
        old, new = _compared(pooled(before._data), pooled(after._data), "towards one order")
        detail = _LEANING
        if not (shared := _shared_design(before._test, after._test)):
            if before._test.is_compared or after._test.is_compared:
                detail = f"The two sides don't compare the same guidelines' orders. {detail}"
        elif not _clearly_differ(old, new):
            (old, new), detail = _compared(*shared, ""), ""
        is_unbiased = old.verdict(TAIL) == new.verdict(TAIL) == "none"
        return MeasuredChange(old, new, detail=detail, doubt=" ".join(filter(None, doubts)), is_unbiased=is_unbiased)

    def _with_same_goals(self, earlier: Corpus) -> tuple[Self, Self]:
        """Those that are given, else those kept with either corpus, else the later one's guess."""
        options = options_beside(earlier, self.corpus, self.options)
        is_given = self.options.get("goals") or self.options.get("orders")
        if not is_given and choices_of(self.corpus).goals:
            options = with_kept_goals(earlier, self.corpus, self.options)
        later_options = options_beside(self.corpus, earlier, self.options)
        after = self if later_options == self.options else self._on(self.corpus, later_options)
        if not (is_given or options.get("goals") or choices_of(earlier).goals):
            options = {**options, "goals": after.finding.settings["goals"]}
        return self._on(earlier, options), after

    def _on(self, corpus: Corpus, options: Mapping[str, Any]) -> Self:
        finding = cached_audit(corpus, self.finding.kind, **options)
        if finding.status == "not_applicable":
            raise NothingToCompare(f"The audit doesn't apply to {corpus.name}. {finding.summary}")
        return type(self)(corpus, finding, options)

    def _left_out(self) -> str:
        dialogues = sum(self.corpus.source.splits.values())
        if 2 * len(self._rows) >= dialogues:
            return ""
        return (
            f"In {self.corpus.name}: only {len(self._rows):,} of {dialogues:,} dialogues mention every goal under a "
            "guideline that is compared."
        )

    @cached_property
    def _is_mostly_tied(self) -> bool:
        return bool(np.mean([self._data.before(pair) == 0.5 for pair in every_pair(self._data)]) > 0.5)

    @cached_property
    def _setup(self) -> Setup:
        settings = self.finding.settings
        labels = {mark.label for dialogue in self.corpus.dialogues() for turn in dialogue.turns for mark in turn.spans}
        origin = settings["goals_from"]
        return Setup(make_goals(settings["goals"], labels), settings["orders"], origin, is_listed=origin != "spans")

    @cached_property
    def _data(self) -> Orders:
        return read_orders(self.corpus, self._setup)[0]

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {record: row for row, record in enumerate(self._data.ids.tolist())}

    @cached_property
    def _test(self) -> OrderTest:
        return choose_test(self._data, self._setup)

    @cached_property
    def _followed(self) -> Contrasts:
        test = self._test
        return Contrasts(self._data, [found.reversed() if test.is_reversed else found for found in test.contrasts])

    @cached_property
    def _searched(self) -> Contrasts:
        """Two guidelines whose orders were learnt may differ in other pairs for one annotator."""
        test = self._test
        if test.is_asked or not test.is_compared:
            return self._followed
        return Contrasts(self._data, [replace(test.contrasts[0], pair=pair) for pair in every_pair(self._data)])

    @cached_property
    def _against_the_others(self) -> dict[str, Contrasts]:
        data, found = self._data, {}
        for name in data.names if self._test.is_compared else ():
            others = tuple(other for other in data.names if other != name)
            found[name] = Contrasts(data, [Contrast(pair, (name,), others) for pair in every_pair(data)])
        return found

    @cached_property
    def _whole_effect(self) -> PartEffect | None:
        return self._searched.effect(self._searched.every)


def _measured(contrasts: Contrasts, rows: Indices, effect: PartEffect, flipped: Mask, note: str) -> MeasuredOrder:
    held_against = _BORROWED if effect.is_borrowed else "" if contrasts.is_compared else _AGAINST_HALF
    return MeasuredOrder(
        effect=effect.estimate,
        groups=len(np.unique(contrasts.groups[rows])),
        note=f"{note} {held_against}".strip(),
        affected=contrasts.data.ids[rows[contrasts.keeps_to(rows, flipped)]].tolist(),
    )


def _compared(earlier: Contrasts, later: Contrasts, subject: str) -> list[Measured]:
    """Each side's own order. The one that both together prefer favours neither, so it needs no allowance."""
    sides = [(side, effect) for side in (earlier, later) if (effect := side.effect(side.every))]
    together = np.sum([len(side.every) * effect.by_contrast for side, effect in sides], axis=0) < 0
    measured: list[Measured] = []
    for side, effect in sides:
        found, known = side.strongest(side.every, effect), side.effect(side.every, together) or effect
        part = _measured(side, side.every, found, effect.by_contrast < 0, "")
        measured.append(replace(part, effect=highest([found.estimate, known.estimate]), subject=subject))
    return measured


def _shared_design(earlier: OrderTest, later: OrderTest) -> tuple[Contrasts, Contrasts] | None:
    """The same pairs for both, if both set guidelines against each other and do so alike."""
    if not (earlier.is_compared and later.is_compared) or earlier.lack or later.lack:
        return None
    old, new = (_by_pair(test) for test in (earlier, later))
    if earlier.is_asked and later.is_asked:
        if old.keys() != new.keys():
            return None
        return Contrasts(earlier.data, [old[pair] for pair in new]), Contrasts(later.data, list(new.values()))
    first, second = earlier.contrasts[0], later.contrasts[0]
    if {first.asking, first.opposing} != {second.asking, second.opposing}:
        return None
    contrasts = [replace(second, pair=pair) for pair in sorted({*old, *new})]
    return Contrasts(earlier.data, contrasts), Contrasts(later.data, contrasts)


def _by_pair(test: OrderTest) -> dict[tuple[int, int], Contrast]:
    return {(min(contrast.pair), max(contrast.pair)): contrast for contrast in test.contrasts}


def _clearly_differ(earlier: Measured, later: Measured) -> bool:
    if not (earlier.effect and later.effect):
        return False
    change = later.effect.minus(earlier.effect).figure(TAIL / _SECOND_LOOKS)
    return (above_zero(change) or below_zero(change)) and abs(change.value or 0) >= NEGLIGIBLE_BELOW
