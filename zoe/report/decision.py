"""The report's first page, for whoever decides: the advice, why, how much, and what the data cannot tell."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from zoe.audits import AUDITS
from zoe.audits.advice import advise
from zoe.finding import Finding
from zoe.report.parts import callout
from zoe.report.verdicts import advice_callout
from zoe.wording import corpus_label

_MOST_LISTED = 4  # of the comparisons and of the warnings, so that it stays one page
_TERMS = {
    "BASE": "the model before any training on this data",
    "FT": "the model after plain training (fine-tuning) on this data",
    "ZOE": "the model after training on this data and on the untrained model's own answers",
    "ROUGE-L": "how much of its wording an answer shares with the right one, from 0 to 1",
    "F1": "how well a model's labels match the right ones, from 0 to 1",
    "non-biased": "examples where following the pattern doesn't lead to the right answer",
}


@dataclass(frozen=True)
class Decision:
    advice: list[str]  # HTML
    why: list[str]
    amounts: list[str]
    limits: list[str]
    terms: list[str]


def decision_on(findings: Sequence[Finding]) -> Decision:
    audits = [finding for finding in findings if finding.kind in AUDITS]
    models = [finding for finding in findings if finding.kind not in AUDITS]
    comparisons = sorted((one for one in models if one.kind == "comparison"), key=_overall, reverse=True)
    advice = [advice_callout(advise(audits), corpus_label(audits[0].source))] if audits else []
    tests = [finding for finding in models if finding.kind in ("perturbation", "move")]
    judged = [one for one in audits if one.verdict] + [one for one in models if one.kind != "comparison"]
    limits = [
        "A pattern in the data is no proof of its cause, nor that a model will learn it." * bool(audits and not models),
        "Only the listed kinds of bias were looked for. Fairness to groups of people is not among them." * bool(audits),
        "The scores hold for this model and this test set. Another may differ." * bool(models),
        *(f"{AUDITS[one.kind].label}: {one.summary}" for one in audits if one.status in ("too_little_data", "failed")),
        *list(dict.fromkeys(warning for finding in findings for warning in finding.warnings))[:_MOST_LISTED],
    ]
    if unchecked := [AUDITS[one.kind].label.lower() for one in audits if one.status == "not_applicable"]:
        limits.append(f"This kind of data can't be checked for: {', '.join(unchecked)}.")
    why = [finding.summary for finding in judged + comparisons[:_MOST_LISTED]]
    return Decision(
        [*advice, *([_on_remedies(comparisons)] if comparisons else []), *map(_on_test, tests)],
        why,
        [*filter(None, map(_amount, audits)), *dict.fromkeys(map(_tested, models))],
        list(filter(None, limits)),
        [f"{term}: {meaning}." for term, meaning in _TERMS.items() if re.search(rf"\b{term}\b", " ".join(why))],
    )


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


def _on_test(finding: Finding) -> str:
    cause = "where the evidence stands" if finding.kind == "move" else "the changed wording"
    if finding.verdict in ("moderate", "strong"):
        return callout(f"Its score depends on {cause}.", tone="bad", title="Don't rely on this model as it is")
    if finding.verdict is None:
        return callout(f"There is too little to tell whether {cause} matters.", title="Test on more data")
    return callout(f"No dependence that matters was found on {cause}.", tone="good", title="The model passes this test")


def _amount(finding: Finding) -> str | None:
    if finding.advice not in ("repair", "collect"):
        return "" if finding.advice is None else f"{AUDITS[finding.kind].label}: nothing needs repair."
    rows = finding.tables.get("affected", ())
    affected, judged = sum(len(row["examples"]) for row in rows), sum(row["n"] for row in rows)
    return f"{affected:,} of {judged:,} are {AUDITS[finding.kind].affected}." if judged else None


def _tested(finding: Finding) -> str:
    count = max(figure.n for figure in finding.figures.values())
    return f"The models were tested on {count:,} examples of {corpus_label(finding.source)}."
