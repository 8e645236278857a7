"""What the report's first page concludes from runs."""

from collections.abc import Sequence

from zoe.finding import Finding
from zoe.report.parts import callout
from zoe.wording import corpus_label

_MOST_LISTED = 4  # so that it stays one page


def best_first(comparisons: Sequence[Finding]) -> list[Finding]:
    return sorted(comparisons, key=_overall, reverse=True)


def remedy_callouts(comparisons: Sequence[Finding]) -> list[str]:
    return [_on_remedies(comparisons)] if comparisons else []


def _overall(comparison: Finding) -> float:
    return comparison.figures["overall_difference"].value or 0.0


def _on_remedies(comparisons: Sequence[Finding]) -> str:
    if not any(one.verdict for one in comparisons):
        return callout("The test set is too small to choose between the methods.", title="Test on more data")
    for one in comparisons:
        if one.verdict == "better" and one.settings["overall_verdict"] != "worse":
            names = one.settings["run_label"], one.settings["baseline_label"]
            reason = "It scores higher where the bias doesn't help, at no detectable cost overall."
            return callout(reason, tone="good", title=f"Prefer {names[0]} to {names[1]}")
    reasons = list(map(_shortfall, comparisons[:_MOST_LISTED]))
    return callout("", title=f"Nothing here beats {comparisons[0].settings['baseline_label']}", items=reasons)


def _shortfall(comparison: Finding) -> str:
    there = comparison.verdict if comparison.verdict in ("better", "worse") else "not detectably better"
    overall = ", and worse overall" * (comparison.settings["overall_verdict"] == "worse")
    return f"{comparison.settings['run_label']} is {there} on the examples where the bias doesn't help{overall}."


def tested_on(finding: Finding) -> str:
    count = max(figure.n for figure in finding.figures.values())
    return f"The models were tested on {count:,} examples of {corpus_label(finding.source)}."
