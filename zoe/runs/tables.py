"""Scores and differences as pages and commands show them."""

from collections.abc import Sequence

from zoe.finding import Finding, Row
from zoe.methods import METHODS
from zoe.runs.comparison import gap_difference, labels, non_biased_groups
from zoe.stats.verdicts import MIN_GROUPS_FOR_VERDICT, above_zero
from zoe.store.run import Run


def score_table(runs: Sequence[Run], findings: Sequence[Finding]) -> list[Row]:
    """The runs' scores as text. Far evidence is harder for any model, so each gap stands beside BASE's."""
    untuned = _untuned(runs)
    names = labels(runs)
    rows = []
    for run, finding in zip(runs, findings, strict=True):
        figures = finding.figures
        row = {
            "Run": names[run],
            "Overall": figures["overall"].score(),
            f"Biased (n = {figures['biased'].n:,})": figures["biased"].score(),
            f"Non-biased (n = {figures['non_biased'].n:,})": figures["non_biased"].score(),
            "Gap": figures["gap"].difference(),
        }
        if untuned:
            row["Gap minus BASE's"] = "" if run is untuned else gap_difference(run, untuned).difference()
        rows.append(row)
    return rows


def difference_table(comparisons: Sequence[Finding]) -> list[Row]:
    return [
        {
            "Difference": f"{finding.settings['run_label']} − {finding.settings['baseline_label']}",
            "Overall": finding.figures["overall_difference"].difference(),
            "Biased": finding.figures["biased_difference"].difference(),
            "Non-biased": finding.figures["non_biased_difference"].difference(),
            "Verdict (non-biased)": (finding.verdict or finding.status).replace("_", " "),
        }
        for finding in comparisons
    ]


def right_unit_table(runs: Sequence[Run], findings: Sequence[Finding]) -> list[Row]:
    """ROUGE-L also punishes a short answer from the right place. This doesn't."""
    names = labels(runs)
    return [
        {
            f"Answers from the right {run.spec.unit}": names[run],
            "Biased": finding.figures["right_unit_biased"].percent(),
            "Non-biased": finding.figures["right_unit_non_biased"].percent(),
        }
        for run, finding in zip(runs, findings, strict=True)
    ]


def reading_of_gaps(runs: Sequence[Run]) -> str:
    """Whether the tuned models learnt the bias, as far as a gap can tell."""
    opening = (
        "The gap is biased minus non-biased. Far evidence can be harder for any model, so a gap alone is no proof."
    )
    if (untuned := _untuned(runs)) is None:
        return f"{opening} Add a BASE run to see how much of it training caused."
    if non_biased_groups(untuned) < MIN_GROUPS_FOR_VERDICT:
        return f"{opening} There are too few test documents to judge it against BASE's."
    names = labels(runs)
    if wider := [names[run] for run in runs if run is not untuned and above_zero(gap_difference(run, untuned))]:
        return f"{opening} It is wider than BASE's for {' and '.join(wider)}, a sign that training taught the bias."
    return f"{opening} No run's is detectably wider than BASE's."


def _untuned(runs: Sequence[Run]) -> Run | None:
    return next((run for run in runs if not METHODS[run.spec.method].trains), None)
