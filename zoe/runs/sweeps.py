"""The paper's analyses across runs: scores over α and over training size, and where FT's gain comes from."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import partial

import numpy as np

from zoe.experiments.sweep import Cell, cell_label
from zoe.finding import Finding, Row
from zoe.methods import method_entry
from zoe.runs.arms import Arm, arm_of_method
from zoe.runs.subsets import Subsets
from zoe.stats.bootstrap import Array, Resampled
from zoe.stats.verdicts import above_zero

AXES = {"alpha": "α", "train_size": "Training examples"}


def sweep_rows(arms: Sequence[Arm], findings: Sequence[Finding], setting: str) -> list[Row]:
    """Each arm's non-biased score, in series over a setting. One that doesn't depend on it has no `at`.

    Empty unless some series has two points.
    """
    unswept = [Cell(arm.run.spec.method, arm.run.spec.settings.model_copy(update={setting: None})) for arm in arms]
    rows = []
    for arm, cell, finding in zip(arms, unswept, findings, strict=True):
        entry = method_entry(cell.method)
        depends = entry.collects_responses if setting == "alpha" else entry.has_weights
        rows.append(
            {
                "series": cell_label(cell, unswept, seeds=False) if depends else arm.name,
                "method": cell.method,
                "at": getattr(arm.run.spec.settings, setting) if depends else None,
                **asdict(finding.figures["non_biased"]),
            }
        )
    points = {(row["series"], row["at"]) for row in rows}
    return sorted(rows, key=lambda row: row["at"] or 0) if len(points) > len({name for name, _ in points}) else []


def gain_shares(arms: Sequence[Arm]) -> list[Row]:
    """Each position's share of FT's gain over BASE, and of the examples. Empty without a detectable gain."""
    largest_first = sorted(arms, key=lambda arm: -(arm.run.spec.settings.train_size or 0))
    tuned, untuned = arm_of_method(largest_first, "ft"), arm_of_method(arms, "base")
    if tuned is None or untuned is None:
        return []
    subsets, gains = Subsets(tuned), tuned.scores.mean(axis=0) - untuned.scores[0]
    bins = sorted(set(subsets.bins.tolist()))
    resampled = Resampled(np.column_stack([gains * (subsets.bins == one) for one in bins]), subsets.groups)
    if not above_zero(resampled.figure(lambda sums: sums.sum(axis=-1), within=None)):
        return []

    def share(sums: Array, column: int) -> Array:
        return np.asarray(sums[..., column] / sums.sum(axis=-1))

    return [
        {
            "position": one,
            "label": subsets.rule.bin_label(one),
            "is_biased": one in subsets.rule.biased,
            "share_of_examples": float(np.mean(subsets.bins == one)),
            **asdict(resampled.figure(partial(share, column=column), within=None)),
        }
        for column, one in enumerate(bins)
    ]


def reading_of_gain(rows: Sequence[Row]) -> str:
    gain, examples = (sum(row[name] for row in rows if row["is_biased"]) for name in ("value", "share_of_examples"))
    over = " Over 100% means that FT lost on the others." * (gain > 1.005)
    return f"The biased examples are {examples:.0%} of the test set, and bring {gain:.0%} of FT's gain over BASE.{over}"
