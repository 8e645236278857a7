"""Scores and differences as pages and commands show them."""

from collections.abc import Sequence

from zoe.finding import Finding, Row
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
    if wider := [arm.name for arm in arms if arm is not untuned and above_zero(subsets.gap(*arm.minus(untuned)))]:
        listed = " and ".join(wider) if len(wider) < 3 else f"{'; '.join(wider[:-1])}; and {wider[-1]}"
        return f"{opening} It is wider than BASE's for {listed}, a sign that training taught the bias."
    return f"{opening} No run's is detectably wider than BASE's."
