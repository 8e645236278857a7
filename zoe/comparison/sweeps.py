"""The paper's analyses across runs: scores over α and over training size, and where FT's gain comes from."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from zoe.comparison import GainRow, SweepRow
from zoe.comparison.arms import Arm, arm_of_method, confounds
from zoe.comparison.pairing import pair
from zoe.core.finding import Figure, Finding, columns_of
from zoe.methods import method_entry
from zoe.methods.sweep import SweepCell, cell_label, swept_settings
from zoe.stats import bootstrap
from zoe.stats.bootstrap import Array, Resampled
from zoe.stats.verdicts import above_zero


def sweep_rows(arms: Sequence[Arm], findings: Sequence[Finding], setting: str) -> list[SweepRow]:
    """Each arm's non-biased score, in series over a setting. One that doesn't depend on it has no `at`.

    Arms that differ in more are no sweep, so it holds the most that are otherwise alike. It is empty unless some
    series has two points.
    """
    scores = {arm.name: finding.figures["non_biased"] for arm, finding in zip(arms, findings, strict=True)}
    longest: list[SweepRow] = []
    for leader in (arm for arm in arms if _depends(arm, setting)):
        if len(longest) < len(arms):
            alike = [arm for arm in arms if _is_alike(arm, leader, setting)]
            longest = max(longest, _series(alike, scores, setting), key=len)
    return longest


def _depends(arm: Arm, setting: str) -> bool:
    return method_entry(arm.run.spec.method).depends_on(setting)


def _is_alike(arm: Arm, leader: Arm, setting: str) -> bool:
    """The other swept settings each get their own series. A seed of its own would move a point too."""
    has_other_seeds = _depends(arm, setting) and not set(arm.seeds) & set(leader.seeds)
    return not has_other_seeds and not confounds(arm, leader, swept_settings())


def _series(arms: Sequence[Arm], scores: Mapping[str, Figure], setting: str) -> list[SweepRow]:
    usual = {setting: swept_settings()[setting].default}
    unswept = [SweepCell(arm.run.spec.method, arm.run.spec.settings.model_copy(update=usual)) for arm in arms]
    rows: list[SweepRow] = [
        {
            "series": cell_label(cell, unswept, seeds=False) if _depends(arm, setting) else arm.name,
            "method": cell.method,
            "at": getattr(arm.run.spec.settings, setting) if _depends(arm, setting) else None,
            **columns_of(scores[arm.name]),
        }
        for arm, cell in zip(arms, unswept, strict=True)
        if scores[arm.name].value is not None
    ]
    points = {(row["series"], row["at"]) for row in rows}
    return sorted(rows, key=lambda row: row["at"] or 0) if len(points) > len({name for name, _ in points}) else []


def gain_shares(arms: Sequence[Arm]) -> list[GainRow]:
    """Each position's share of FT's gain over BASE, and of the examples. Empty without a detectable gain."""
    largest_first = sorted(arms, key=lambda arm: -(arm.run.spec.settings.train_size or 0))
    tuned, untuned = arm_of_method(largest_first, "ft"), arm_of_method(arms, "base")
    if tuned is None or untuned is None or confounds(tuned, untuned):
        return []
    paired = pair(tuned, untuned)
    subsets, gains = paired.subsets, np.sum([part.mean(axis=0) for part in paired.parts], axis=0)
    if not above_zero(bootstrap.mean(gains, subsets.groups)):
        return []
    bins = sorted(set(subsets.bins.tolist()))
    resampled = Resampled(
        np.column_stack([np.where(subsets.bins == position, gains, 0) for position in bins]), subsets.groups
    )

    def share(sums: Array, column: int) -> Array:
        return np.asarray(sums[..., column] / sums.sum(axis=-1))

    return [
        {
            "position": position,
            "label": subsets.rule.bin_label(position),
            "is_biased": position in subsets.rule.biased,
            "share_of_examples": float(np.mean(subsets.bins == position)),
            **columns_of(resampled.figure(partial(share, column=column), within=None)),
        }
        for column, position in enumerate(bins)
    ]


def reading_of_gain(rows: Sequence[GainRow]) -> str:
    biased = [row for row in rows if row["is_biased"]]
    gain, examples = sum(row["value"] for row in biased), sum(row["share_of_examples"] for row in biased)
    over = " Over 100% means that FT lost on the others." if gain > 1.005 else ""
    return f"The biased examples are {examples:.0%} of those tested, and bring {gain:.0%} of FT's gain over BASE.{over}"
