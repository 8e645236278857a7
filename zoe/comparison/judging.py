"""From paired scores to verdicts. A gain is a claim that needs proof, and a harm is never corrected away."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from zoe.comparison import compared
from zoe.comparison.pairing import Paired
from zoe.core.finding import Figure, Finding
from zoe.stats.over_seeds import SeedEstimate, holm
from zoe.stats.proportions import LEVEL
from zoe.stats.verdicts import (
    MIN_GROUPS_FOR_VERDICT,
    NEGLIGIBLE_BELOW,
    STRONG_FROM,
    above_zero,
    below_zero,
    comparison_verdict,
)

UNDETECTED = "no_detectable_difference"
# Equal runs are called worse one time in 40, so at the usual level false gains would use up all of the 5% that may be
# wrong. An exact test on a few documents stays well under its level, and keeps the usual one.
_GAIN_LEVEL = 0.02
_MOST_LEFT_OUT = 0.2
CANNOT_TELL = "can't tell yet"
VERDICT_WORDS = {"better": "better", "worse": "worse", UNDETECTED: "no detectable difference", None: "too little data"}


@dataclass(frozen=True)
class Claim:
    """What a difference on one part of the test set shows."""

    figure: Figure
    verdict: str | None
    p_value: float  # exact where few documents differ
    corrected_p: float
    holds_alone: bool  # it would be a gain, but for the correction


@dataclass(frozen=True)
class Judgement:
    non_biased: Claim
    overall: Claim
    withheld: str | None


def judge(comparisons: Sequence[Paired]) -> list[Judgement]:
    """Of several arms against one baseline."""
    claims = zip(comparisons, _claims(comparisons, "non_biased"), _claims(comparisons, "overall"), strict=True)
    return [
        Judgement(non_biased, overall, _doubt(paired, non_biased, overall)) for paired, non_biased, overall in claims
    ]


def rules_out_a_cost(difference: Figure) -> bool:
    return difference.low is not None and difference.low > -NEGLIGIBLE_BELOW


def wins_overall(comparison: Finding) -> bool:
    """A gain on what is left of a test set, or on biased examples alone, is no win."""
    figures = comparison.figures
    if is_too_much(comparison.left_out, figures["overall_difference"].n) or not figures["non_biased_difference"].n:
        return False
    rests_on_a_part = bool(comparison.withheld and comparison.left_out)
    return compared(comparison)["overall_verdict"] == "better" and not rests_on_a_part


def non_biased_in_words(comparison: Finding) -> str:
    """Every page, report and table words a verdict by this and the next, so that none claims a withheld gain."""
    return CANNOT_TELL if comparison.verdict and comparison.withheld else VERDICT_WORDS[comparison.verdict]


def overall_in_words(comparison: Finding) -> str:
    verdict = compared(comparison)["overall_verdict"]
    return CANNOT_TELL if verdict == "better" and not wins_overall(comparison) else VERDICT_WORDS[verdict]


def unmoved_in_words(comparison: Finding) -> str:
    """Empty unless the verdict is from moved copies."""
    if (change := comparison.figures.get("unmoved_difference")) is None:
        return ""
    outcome = "loses" if below_zero(change) else "gains" if above_zero(change) else "has no detectable loss"
    run = compared(comparison)["run_label"]
    return f"On the test set as it stands, which favours the shortcut, {run} {outcome}: {change.points()}."


def why_not(claim: Claim, count: int) -> str:
    """Where the interval alone would give another verdict."""
    if claim.verdict == comparison_verdict(claim.figure):
        return ""
    if claim.holds_alone:
        return f", once corrected for {count} comparisons"
    return f", as the evidence is too slight (p = {claim.p_value:.3f})"


def _claims(comparisons: Sequence[Paired], subset: str) -> list[Claim]:
    estimates = [paired.subsets.test(paired.subsets.masks[subset], *paired.parts) for paired in comparisons]
    return claims_of(estimates, [paired.subsets.groups_in(subset) for paired in comparisons])


def claims_of(estimates: Sequence[SeedEstimate], groups: Sequence[int]) -> list[Claim]:
    """Of several differences from one baseline, each over so many groups."""
    corrected = holm([estimate.p_value for estimate in estimates])
    claims = []
    for estimate, count, corrected_p in zip(estimates, groups, corrected, strict=True):
        verdict = _verdict(estimate, corrected_p) if count >= MIN_GROUPS_FOR_VERDICT else None
        claims.append(
            Claim(estimate.figure, verdict, estimate.p_value, corrected_p, _is_gain(estimate, estimate.p_value))
        )
    return claims


def _verdict(estimate: SeedEstimate, corrected_p: float) -> str:
    if below_zero(estimate.figure) and estimate.p_value < LEVEL:
        return "worse"
    return "better" if _is_gain(estimate, corrected_p) else UNDETECTED


def _is_gain(estimate: SeedEstimate, p_value: float) -> bool:
    return above_zero(estimate.figure) and p_value < (LEVEL if estimate.is_exact else _GAIN_LEVEL)


def _doubt(paired: Paired, non_biased: Claim, overall: Claim) -> str | None:
    """Why a result that shows no harm is still no pass."""
    if non_biased.verdict == "worse":
        return None
    if is_too_much(paired.left_out, len(paired.subsets.groups)):
        return "More than a fifth of the test examples could not be compared, and the rest may be the easier ones."
    judged = non_biased.figure.n
    if paired.non_biased_left_out > _MOST_LEFT_OUT * (paired.non_biased_left_out + judged):
        return (
            "More than a fifth of the non-biased examples could not be compared, and the rest may be the easier ones."
        )
    gain = non_biased.figure.value or 0
    if non_biased.verdict == "better" and paired.forfeited >= gain * judged:
        return "The gain is gone if the examples that it left unanswered count as wrong. Get answers to those too."
    for claim, where in ((non_biased, "on the non-biased examples"), (overall, "overall")):
        if claim.verdict == UNDETECTED and claim.figure.low is not None and claim.figure.low <= -STRONG_FROM:
            return f"A large loss {where} can't be ruled out yet: {claim.figure.points()}."
    return None


def is_too_much(left_out: Mapping[str, int], judged: int) -> bool:
    lost = sum(left_out.values())
    return lost > _MOST_LEFT_OUT * (lost + judged)
