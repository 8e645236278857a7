"""From the candidates' dev scores to a choice, and its reason. Nothing here sees the test set."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypedDict

from zoe.core.finding import Figure
from zoe.core.records import GroundedExample
from zoe.stats.bootstrap import MIN_GROUPS_FOR_INTERVAL, Array
from zoe.stats.verdicts import NEGLIGIBLE_BELOW, STRONG_FROM, above_zero
from zoe.store.spec import Candidate
from zoe.tasks.position import PositionRule, rule_of_run
from zoe.training.dev_score import DevSet, dev_score_in_words

Fate = Literal["chosen", "finished", "dropped early"]


@dataclass(frozen=True)
class Outcome:
    label: str
    method: str
    scores: Array  # of the dev copies
    is_finished: bool = True
    run: str | None = None  # launched beside, and so not trained again


class CandidateRow(TypedDict):
    label: str
    method: str
    fate: Fate
    run: str | None
    dev_score: float
    biased: float | None
    moved: float | None  # on the dev copies that are not biased
    gain: float | None  # over FT, as are its interval's ends
    low: float | None
    high: float | None


class Choice(TypedDict):
    """A run's note `choice`."""

    label: str
    method: str
    reason: str
    candidates: list[CandidateRow]


def shows_no_shortcut(dev: DevSet, plain: Outcome) -> bool:
    """FT does as well where the bias doesn't help, and favours no other place. So a remedy has nothing to win."""
    gap = dev.gap(plain.scores, dev.is_biased)
    if gap.value is None or gap.high is None or gap.value >= NEGLIGIBLE_BELOW or not 0 <= gap.high < STRONG_FROM:
        return False
    return not any(above_zero(dev.gap(plain.scores, place)) for place in dev.places)


def choose(dev: DevSet, outcomes: Sequence[Outcome]) -> tuple[Outcome, Choice]:
    """FT, which comes first, unless others beat it by more than noise. Then the best of those."""
    plain, *others = outcomes
    gains = {outcome.label: dev.difference(outcome.scores, plain.scores) for outcome in others}
    ranked = sorted((outcome for outcome in others if outcome.is_finished), key=lambda other: -dev.mean(other.scores))
    chosen = next((outcome for outcome in ranked if above_zero(gains[outcome.label])), plain)

    def row(outcome: Outcome) -> CandidateRow:
        gain = gains.get(outcome.label, Figure(None))
        return {
            "label": outcome.label,
            "method": outcome.method,
            "fate": "chosen" if outcome is chosen else "finished" if outcome.is_finished else "dropped early",
            "run": outcome.run,
            "dev_score": dev.mean(outcome.scores),
            "biased": dev.mean_where(outcome.scores, dev.is_biased),
            "moved": dev.mean_where(outcome.scores, ~dev.is_biased),
            "gain": gain.value,
            "low": gain.low,
            "high": gain.high,
        }

    if chosen is plain:
        reason = _why_plain(dev, plain, [(outcome.label, gains[outcome.label]) for outcome in ranked])
    else:
        reason = (
            f"auto chose {chosen.label}: on dev data, in {dev_score_in_words(dev.run)}, it scores "
            f"{dev.mean(chosen.scores):.2f} against FT's {dev.mean(plain.scores):.2f}, a gain of "
            f"{gains[chosen.label].points()} that is more than noise."
        )
    rows = list(map(row, outcomes))
    return chosen, {"label": chosen.label, "method": chosen.method, "reason": reason, "candidates": rows}


def _why_plain(dev: DevSet, plain: Outcome, best_first: Sequence[tuple[str, Figure]]) -> str:
    documents = len({example.group for example in dev.examples})
    if documents < MIN_GROUPS_FOR_INTERVAL:
        return f"auto kept FT without a fair try of any remedy: {_too_few(documents, rule_of_run(dev.run.spec))}"
    if not best_first:
        return "auto kept FT: with a dev set so large beside the training set, no remedy fitted its budget."
    if shows_no_shortcut(dev, plain):
        return "auto kept FT: on dev data it does about as well where the bias doesn't help, so it shows no shortcut."
    label, gain = best_first[0]
    cause = f"no remedy beat it by more than noise on dev data, in {dev_score_in_words(dev.run)}"
    nearest = f"The nearest was {label}, at {gain.points()}."
    if dev.is_biased.all():
        doubt = "Every dev example is biased, so that can't tell whether FT has learnt a shortcut."
        return f"auto kept FT: {cause}. {doubt} {nearest}"
    advice = " A larger dev set could tell whether that is real." if (gain.value or 0) >= NEGLIGIBLE_BELOW else ""
    return f"auto kept FT: {cause}. {nearest}{advice}"


def line_up_in_words(candidates: Sequence[Candidate], dev: Sequence[GroundedExample], rule: PositionRule) -> str:
    """For a plan."""
    documents = len({example.group for example in dev})
    if documents < MIN_GROUPS_FOR_INTERVAL:
        return f"auto can only keep FT: {_too_few(documents, rule)}"
    others = "; ".join([*(candidate.label for candidate in candidates[1:]), "and the remedies launched beside it"])
    return f"auto keeps FT unless one of these beats it on dev data: {others.removeprefix('and ')}."


def _too_few(groups: int, rule: PositionRule) -> str:
    few = rule.short_of(groups, MIN_GROUPS_FOR_INTERVAL, "telling a gain from noise")
    return f"the dev set has {few}. Raise the dev size."
