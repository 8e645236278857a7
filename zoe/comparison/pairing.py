"""Means over a test set's parts, and two arms on the examples that both can be judged on.

Values have the shape (seeds, examples), and a difference may come in two parts.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from zoe.comparison.arms import Arm
from zoe.comparison.cases import MISSING, Case
from zoe.core.finding import Figure, Row
from zoe.stats.bootstrap import DIFFERENCE, Array, Bounds, Mask, Resampled
from zoe.stats.over_seeds import SeedEstimate, over_seeds, tested
from zoe.tasks.position import PositionRule, rule_of_run


@dataclass(frozen=True)
class Subsets:
    """Where the targets are labels, each label counts alike: a mean of accuracies is then the macro accuracy."""

    rule: PositionRule
    groups: NDArray[np.intp]  # one number for each example, as in `positions`
    positions: NDArray[np.intp]

    @classmethod
    def of(cls, cases: Sequence[Case], rule: PositionRule) -> "Subsets":
        groups = np.unique([case.example.group for case in cases], return_inverse=True)[1]
        return cls(rule, groups, np.array([case.position for case in cases], dtype=np.intp))

    @cached_property
    def masks(self) -> dict[str, Mask]:
        biased = np.isin(self.positions, self.rule.biased)
        return {"overall": np.ones_like(biased), "biased": biased, "non_biased": ~biased}

    @cached_property
    def bins(self) -> NDArray[np.intp]:
        return np.array([self.rule.bin_of(position) for position in self.positions.tolist()], dtype=np.intp)

    @cached_property
    def _labels(self) -> NDArray[np.intp]:
        return self.positions % max(1, len(self.rule.labels))

    def groups_in(self, subset: str) -> int:
        return len(np.unique(self.groups[self.masks[subset]]))

    def means(self, values: Array, within: Bounds) -> dict[str, Figure]:
        return {name: self.mean(mask, values, within=within).figure for name, mask in self.masks.items()}

    def mean(self, mask: Mask, *parts: Array, within: Bounds = DIFFERENCE) -> SeedEstimate:
        def estimate(values: Array) -> Figure:
            return Resampled(self._columns(values, mask)[mask], self.groups[mask]).figure(_macro_mean, within=within)

        return over_seeds(estimate, *parts) if mask.any() else SeedEstimate(Figure(None))

    def test(self, mask: Mask, *parts: Array) -> SeedEstimate:
        """A mean difference, with an exact test where only a few groups differ."""
        estimate = self.mean(mask, *parts)
        if not mask.any():
            return estimate
        differences, labels = np.sum([part.mean(axis=0) for part in parts], axis=0)[mask], self._labels[mask]
        one_seed = all(len(part) == 1 for part in parts)
        return tested(estimate, differences / np.bincount(labels)[labels], self.groups[mask], one_seed=one_seed)

    def gap(self, *parts: Array) -> Figure:
        """Biased minus non-biased."""
        biased = self.masks["biased"]

        def estimate(values: Array) -> Figure:
            inside, outside = self._columns(values, biased), self._columns(values, ~biased)
            width = inside.shape[1]
            both = Resampled(np.hstack([inside, outside]), self.groups)
            return both.figure(
                lambda sums: _macro_mean(sums[..., :width]) - _macro_mean(sums[..., width:]), biased, ~biased
            )

        has_both = biased.any() and not biased.all()
        return over_seeds(estimate, *parts).figure if has_both else Figure(None, n=len(biased))

    def by_position(self, *parts: Array, within: Bounds = DIFFERENCE) -> dict[str, list[Row]]:
        """Means at each position, and again with the thinly filled far positions pooled."""

        def rows(keys: NDArray[np.intp]) -> list[Row]:
            return [
                {"position": key, **asdict(self.mean(keys == key, *parts, within=within).figure)}
                for key in sorted(set(keys.tolist()))
            ]

        pooled = [{"label": self.rule.bin_label(row["position"]), **row} for row in rows(self.bins)]
        return {"by_position": rows(self.positions) if self.rule.has_places else pooled, "by_pooled_position": pooled}

    def _columns(self, values: Sequence[float] | Array, mask: Mask) -> Array:
        """For each label in the subset: its examples' values, and a one for each."""
        of_labels = (mask & (self._labels == label) for label in np.unique(self._labels[mask]))
        columns = [column for of_label in of_labels for column in (of_label * values, of_label)]
        return np.column_stack(columns).astype(float)


def _macro_mean(sums: Array) -> Array:
    """A resample may miss a rare label."""
    means = sums[..., 0::2] / sums[..., 1::2]
    return np.asarray(np.nansum(means, axis=-1) / np.isfinite(means).sum(axis=-1))


@dataclass(frozen=True)
class Paired:
    subsets: Subsets
    parts: list[Array]  # independent, each of shape (seeds, examples); their sum is the difference
    left_out: dict[str, int]  # by reason
    non_biased_left_out: int = 0
    forfeited: float = 0.0  # the baseline's scores on the non-biased examples that only the arm did not answer


def pair(arm: Arm, baseline: Arm) -> Paired:
    """The arm minus the baseline. Runs with one seed see the same order and dropout, so they pair up too."""
    reasons = left_out_of(arm, baseline)
    cases = [case for case in arm.cases[0] if case.example.id not in reasons]
    ids = [case.example.id for case in cases]
    ours, theirs = arm.scores_on(ids), baseline.scores_on(ids)
    parts = [ours - theirs] if arm.seeds == baseline.seeds else [ours, -theirs]
    rule = rule_of_run(arm.run.spec)
    lost = {
        case.example.id
        for side in (arm, baseline)
        for case in side.cases[0]
        if case.example.id in reasons and not rule.is_biased(case.example)
    }
    unanswered = sorted(name for name in lost - left_out_of(baseline).keys() if reasons[name] == MISSING)
    forfeited = baseline.scores_on([name for name in unanswered if name in baseline.places]).mean(axis=0).sum()
    return Paired(Subsets.of(cases, rule), parts, dict(Counter(reasons.values())), len(lost), float(forfeited))


def left_out_of(*arms: Arm) -> dict[str, str]:
    """Why each example stays out of a verdict, by its id. It takes only one of the runs to leave it out."""
    ids = [set(arm.places) for arm in arms]
    reasons = dict.fromkeys(sorted(set.union(*ids) - set.intersection(*ids)), MISSING)
    for arm in arms:
        reasons |= {case.example.id: case.left_out for cases in arm.cases for case in cases if case.left_out}
    return reasons
