"""Finished runs' results, cached: they never change."""

import streamlit as st

from zoe.comparison.arms import Arm
from zoe.comparison.differences import comparable_arms, compare_arms
from zoe.comparison.scores import score_arm
from zoe.comparison.sweeps import gain_shares
from zoe.comparison.tables import reading_of_gaps, readings, score_table
from zoe.core.finding import Row
from zoe.experiments.describe import joint_finding
from zoe.experiments.move.result import results_of
from zoe.experiments.perturbation.grid import cells_of
from zoe.experiments.reorder.result import order_results
from zoe.experiments.train.responses import responses_of
from zoe.jobs.launches import comparable_with
from zoe.store.run import Run


def _key(run: Run) -> str:
    """From what has been read already, since the run may be deleted at any moment."""
    return f"{run.folder} {run.about.created} {run.about.name}"


_cached = st.cache_resource(
    max_entries=64,
    show_spinner=False,
    hash_funcs={Run: _key, Arm: lambda arm: [arm.name, arm.on_copies, *map(_key, arm.runs)]},
)


arms = _cached(comparable_arms)
comparable = _cached(comparable_with)
finding = _cached(score_arm)
comparisons = _cached(compare_arms)
gains = _cached(gain_shares)
responses = _cached(responses_of)
joint = _cached(joint_finding)
cells = _cached(cells_of)
moved = _cached(results_of)
reordered = _cached(order_results)


@_cached
def joint_readings(arms: list[Arm]) -> list[str]:
    """The baseline comes first."""
    return readings(arms, comparisons(arms))


@_cached
def scores_and_gaps(arms: list[Arm]) -> tuple[list[Row], str]:
    return score_table(arms, list(map(finding, arms))), reading_of_gaps(arms)
