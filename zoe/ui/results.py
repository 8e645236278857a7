"""Finished runs' results, cached: they never change."""

import streamlit as st

from zoe.finding import Finding, Row
from zoe.runs.comparison import compare_runs
from zoe.runs.findings import joint_finding
from zoe.runs.grid import Cell, cells_of
from zoe.runs.moves import answers_of
from zoe.runs.scores import Case, cases_of, score_run
from zoe.runs.tables import reading_of_gaps, score_table
from zoe.store.run import Run

_cached = st.cache_resource(
    max_entries=32, show_spinner=False, hash_funcs={Run: lambda run: f"{run.folder} {run.status().since}"}
)


@_cached
def cases(run: Run) -> list[Case]:
    return cases_of(run)


@_cached
def finding(run: Run) -> Finding:
    return score_run(run)


@_cached
def comparisons(runs: list[Run]) -> list[Finding]:
    return compare_runs(runs)


@_cached
def scores_and_gaps(runs: list[Run]) -> tuple[list[Row], str]:
    return score_table(runs, [finding(run) for run in runs]), reading_of_gaps(runs)


@_cached
def joint(runs: list[Run]) -> Finding:
    return joint_finding(runs)


@_cached
def cells(run: Run) -> dict[str, Cell]:
    return cells_of(run)


@_cached
def moved_answers(run: Run) -> dict[tuple[str, int], Row]:
    return answers_of(run)
