"""What the report's first page, and the Compare page, conclude from runs."""

from collections.abc import Sequence
from typing import NamedTuple

from zoe.comparison import compared
from zoe.comparison.judging import (
    CANNOT_TELL,
    UNDETECTED,
    overall_in_words,
    rules_out_a_cost,
    unmoved_in_words,
    wins_overall,
)
from zoe.core.finding import Finding
from zoe.core.wording import counts, points
from zoe.render.blocks import Tone
from zoe.render.html import callout

_MOST_LISTED = 4  # so that it stays one page
_NON_BIASED = "on the examples where the bias doesn't help"


class _Conclusion(NamedTuple):
    rank: int  # the lowest is the one to lead with
    tone: Tone
    title: str
    headline: str
    reason: str


def best_first(comparisons: Sequence[Finding]) -> list[Finding]:
    """Dev data ranks the runs that it has scored. A run that chose comes before the one that it chose."""

    def rank(finding: Finding) -> tuple[bool, float, bool, float]:
        settings, gain = compared(finding), finding.figures["overall_difference"].value or 0.0
        on_dev = settings["dev_score"] if is_ranked_on_dev else None
        return settings["is_advisable"], -1 if on_dev is None else on_dev, bool(settings["choices"]), gain

    rules = {compared(finding)["dev_rule"] for finding in comparisons if compared(finding)["method"] != "base"}
    is_ranked_on_dev = len(rules) == 1
    return sorted(comparisons, key=rank, reverse=True)


def remedy_callouts(comparisons: Sequence[Finding]) -> list[str]:
    """One for each baseline, since a report may hold several test sets."""
    by_baseline: dict[str, list[Finding]] = {}
    for finding in best_first(comparisons):
        by_baseline.setdefault(compared(finding)["baseline"], []).append(finding)
    return list(map(_on_remedies, by_baseline.values()))


def _on_remedies(comparisons: Sequence[Finding]) -> str:
    """A harm is listed however many runs there are."""
    gains = [
        (gain, finding) for finding in comparisons if compared(finding)["is_advisable"] and (gain := _gain(finding))
    ]
    harms = [finding for finding in comparisons if _is_harm(finding)]
    if gains:
        gain, best = min(gains, key=lambda found: found[0].rank)
        items = [_standing(finding) for finding in harms if finding is not best]
        return callout(
            gain.reason, tone=gain.tone, title=gain.title, headline=gain.headline, items=items, small_print=_reach(best)
        )
    others = [finding for finding in comparisons if not _is_harm(finding)]
    items = list(map(_standing, [*others[:_MOST_LISTED], *harms]))
    small_print = list(dict.fromkeys(line for finding in comparisons[:_MOST_LISTED] for line in _reach(finding)))
    baseline = compared(comparisons[0])["baseline_label"]
    if not any(finding.verdict is None or finding.withheld for finding in others):
        is_passed_over = any(_gain(finding) for finding in comparisons)
        title = (
            f"No remedy that dev data chooses beats {baseline}" if is_passed_over else f"Nothing here beats {baseline}"
        )
    elif harms:
        title = f"Some runs are worse than {baseline}, and the rest can't be judged yet"
    else:
        title = "These runs can't be told apart yet"
    return callout("", title=title, items=items, small_print=small_print)


def _gain(finding: Finding) -> _Conclusion | None:
    name, baseline = compared(finding)["run_label"], compared(finding)["baseline_label"]
    overall, overall_verdict = finding.figures["overall_difference"], compared(finding)["overall_verdict"]
    helps = finding.verdict == "better" and not finding.withheld and overall_verdict != "worse"
    if helps and rules_out_a_cost(overall):
        at_large = "It is higher overall too" if overall_verdict == "better" else "That comes at no cost overall"
        reason = f"{at_large}: {overall.points()}."
        return _Conclusion(0, "good", f"Prefer {name} to {baseline}", finding.headline, reason)
    if wins_overall(finding):
        headline = f"It gains {points(overall.value)} overall, but is {_on_non_biased(finding)} {_NON_BIASED}."
        reason = f"The gain is {overall.points()}. {finding.withheld or ''}".rstrip()
        title = f"{name} wins overall against {baseline}"
        if _is_harm(finding):
            return _Conclusion(3, "warning", title, headline, reason)
        return _Conclusion(1, "neutral", title, headline, reason)
    if helps:
        title = f"{name} helps against the bias, but may cost overall"
        reason = f"A loss overall is not ruled out: {overall.points()}."
        return _Conclusion(2, "warning", title, finding.headline, reason)
    return None


def _is_harm(finding: Finding) -> bool:
    return "worse" in (finding.verdict, compared(finding)["overall_verdict"])


def _on_non_biased(finding: Finding) -> str:
    if finding.verdict is None:
        return "too little tested"
    if finding.verdict == "better" and finding.withheld:
        return "still in doubt"
    return "not detectably better" if finding.verdict == UNDETECTED else finding.verdict


def _standing(finding: Finding) -> str:
    overall = overall_in_words(finding)
    text = f"{compared(finding)['run_label']} is {_on_non_biased(finding)} {_NON_BIASED}"
    if overall in ("better", "worse"):
        text += f", and {overall} overall: {finding.figures['overall_difference'].points()}"
    elif overall == CANNOT_TELL:
        text += f". Overall: {CANNOT_TELL}"
    return f"{text}. {finding.withheld or ''}".rstrip()


def _reach(finding: Finding) -> list[str]:
    lines = list(filter(None, [unmoved_in_words(finding), *compared(finding)["choices"]]))
    if finding.left_out:
        lines.append(f"Left out for {compared(finding)['run_label']}: {counts(finding.left_out)}.")
    if compared(finding)["one_seed"]:
        lines.append("This is from one seed, and another can move a score.")
    return lines
