"""Scores and differences as pages and commands show them."""

from collections.abc import Mapping, Sequence

from zoe.finding import Figure, Finding, Row
from zoe.runs.arms import Arm, arm_of_method
from zoe.runs.subsets import Subsets
from zoe.stats.verdicts import MIN_GROUPS_FOR_VERDICT, above_zero


def score_table(arms: Sequence[Arm], findings: Sequence[Finding]) -> list[Row]:
    """The scores as text. Far evidence is harder for any model, so each gap stands beside BASE's."""
    untuned, has_seeds = arm_of_method(arms, "base"), any(len(arm.runs) > 1 for arm in arms)
    rows = []
    for arm, finding in zip(arms, findings, strict=True):
        figures = finding.figures
        row = {
            "Run": arm.name,
            **({"Seeds": len(arm.runs)} if has_seeds else {}),
            "Overall": figures["overall"].score(),
            f"Biased (n = {figures['biased'].n:,})": figures["biased"].score(),
            f"Non-biased (n = {figures['non_biased'].n:,})": figures["non_biased"].score(),
            "Gap": figures["gap"].difference(),
        }
        if untuned:
            row["Gap minus BASE's"] = "" if arm is untuned else Subsets(arm).gap(*arm.minus(untuned)).difference()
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


def right_unit_table(arms: Sequence[Arm], findings: Sequence[Finding]) -> list[Row]:
    """ROUGE-L also punishes a short answer from the right place. This doesn't."""
    return [
        {
            f"Answers from the right {arm.run.spec.unit}": arm.name,
            "Biased": finding.figures["right_unit_biased"].percent(),
            "Non-biased": finding.figures["right_unit_non_biased"].percent(),
        }
        for arm, finding in zip(arms, findings, strict=True)
        if "right_unit_biased" in finding.figures
    ]


def reading_of_gaps(arms: Sequence[Arm]) -> str:
    """Whether the tuned models learnt the bias, as far as a gap can tell."""
    harder = "Pairs without an artifact" if arms[0].run.spec.labels else "Far evidence"
    opening = f"The gap is biased minus non-biased. {harder} can be harder for any model, so a gap alone is no proof."
    if (untuned := arm_of_method(arms, "base")) is None:
        return f"{opening} Add a BASE run to see how much of it training caused."
    if (subsets := Subsets(untuned)).non_biased_groups < MIN_GROUPS_FOR_VERDICT:
        return f"{opening} There are too few test documents to judge it against BASE's."
    widening = {arm.name: subsets.gap(*arm.minus(untuned)) for arm in arms if arm is not untuned}
    if wider := {name: figure for name, figure in widening.items() if above_zero(figure)}:
        return f"{opening} It is wider than BASE's for {_largest_first(wider)}, a sign that training taught the bias."
    return f"{opening} No run's is detectably wider than BASE's."


def reading_of_ranking(comparisons: Sequence[Finding]) -> str:
    """Which remedy to use, by the overall score. A lone comparison has its own summary."""
    if len(comparisons) < 2 or comparisons[0].verdict is None:
        return ""
    baseline = comparisons[0].settings["baseline_label"]
    better = {
        finding.settings["run_label"]: finding.figures["overall_difference"]
        for finding in comparisons
        if finding.settings["overall_verdict"] == "better"
    }
    if not better:
        return f"No run is detectably better than {baseline} overall."
    return f"Better than {baseline} overall: {_largest_first(better)}."


def _largest_first(differences: Mapping[str, Figure]) -> str:
    ranked = sorted(differences.items(), key=lambda one: -(one[1].value or 0))
    *first, last = (f"{name} ({Figure(figure.value).difference()})" for name, figure in ranked)
    return f"{', '.join(first)} and {last}" if first else last
