"""Means over a test set's parts. Values have the shape (seeds, examples), and a difference may come in two parts."""

from collections.abc import Sequence
from dataclasses import asdict

import numpy as np
from numpy.typing import NDArray

from zoe.finding import Figure, Row
from zoe.runs.arms import Arm
from zoe.stats.bootstrap import DIFFERENCE, Array, Bounds, Resampled
from zoe.stats.over_seeds import Estimate, over_seeds
from zoe.tasks.position import rule_of_run

Mask = NDArray[np.bool_]


class Subsets:
    """Where the targets are labels, each label counts alike: a mean of accuracies is then the macro accuracy."""

    def __init__(self, arm: Arm) -> None:
        cases, self.rule = arm.cases[0], rule_of_run(arm.run.spec)
        self.groups = np.unique([case.example.group for case in cases], return_inverse=True)[1]
        self.positions = np.array([case.position for case in cases])
        self.bins = np.array([self.rule.bin_of(case.position) for case in cases])
        self.biased = np.isin(self.positions, self.rule.biased)
        self._labels = self.positions % max(1, len(self.rule.labels))

    @property
    def non_biased_groups(self) -> int:
        return len(set(self.groups[~self.biased]))

    def means(self, *parts: Array) -> dict[str, Estimate]:
        masks = {"overall": np.ones_like(self.biased), "biased": self.biased, "non_biased": ~self.biased}
        return {name: self.mean(mask, *parts) for name, mask in masks.items()}

    def mean(self, mask: Mask, *parts: Array, within: Bounds = DIFFERENCE) -> Estimate:
        def estimate(values: Array) -> Figure:
            return Resampled(self._columns(values, mask)[mask], self.groups[mask]).figure(_macro_mean, within=within)

        return over_seeds(estimate, *parts) if mask.any() else Estimate(Figure(None))

    def gap(self, *parts: Array) -> Figure:
        """Biased minus non-biased."""

        def estimate(values: Array) -> Figure:
            inside, outside = self._columns(values, self.biased), self._columns(values, ~self.biased)
            width = inside.shape[1]
            both = Resampled(np.hstack([inside, outside]), self.groups)
            return both.figure(
                lambda sums: _macro_mean(sums[..., :width]) - _macro_mean(sums[..., width:]), self.biased, ~self.biased
            )

        has_both = self.biased.any() and not self.biased.all()
        return over_seeds(estimate, *parts).figure if has_both else Figure(None, n=len(self.biased))

    def by_position(self, *parts: Array) -> dict[str, list[Row]]:
        """Means at each position, and again with the thinly filled far positions pooled."""

        def rows(keys: NDArray[np.intp]) -> list[Row]:
            return [
                {"position": key, **asdict(self.mean(keys == key, *parts).figure)} for key in sorted(set(keys.tolist()))
            ]

        pooled = [{"label": self.rule.bin_label(row["position"]), **row} for row in rows(self.bins)]
        return {"by_position": pooled if self.rule.labels else rows(self.positions), "by_pooled_position": pooled}

    def _columns(self, values: Sequence[float] | Array, mask: Mask) -> Array:
        """For each label in the subset: its examples' values, and a one for each."""
        of_label = (mask & (self._labels == label) for label in np.unique(self._labels[mask]))
        return np.column_stack([column for own in of_label for column in (own * values, own)]).astype(float)


def _macro_mean(sums: Array) -> Array:
    """A resample may miss a rare label."""
    means = sums[..., 0::2] / sums[..., 1::2]
    return np.asarray(np.nansum(means, axis=-1) / np.isfinite(means).sum(axis=-1))
