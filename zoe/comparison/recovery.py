"""In a simulation: what training on biased examples cost FT, and the share of it that each remedy won back."""

from collections.abc import Sequence
from dataclasses import dataclass

from zoe.comparison.arms import Arm, confounds
from zoe.comparison.judging import judge
from zoe.comparison.pairing import pair
from zoe.core.finding import Figure
from zoe.stats.verdicts import NEGLIGIBLE_BELOW
from zoe.tasks.position import rule_of_run


@dataclass(frozen=True)
class Recovery:
    plain: Arm
    yardstick: Arm
    loss: Figure  # the yardstick minus FT, overall
    verdict: str | None
    shares: dict[str, Figure]  # by the remedy's name; none without a detectable loss


def recoveries(arms: Sequence[Arm]) -> list[Recovery]:
    """One for each yardstick that has an FT with its settings."""
    found = []
    for yardstick in (arm for arm in arms if arm.is_yardstick):
        alike = [arm for arm in arms if arm.is_tuned and not arm.is_yardstick and not confounds(arm, yardstick)]
        if plain := next((arm for arm in alike if arm.run.spec.method == "ft"), None):
            overall = judge([pair(yardstick, plain)])[0].overall
            remedies = [arm for arm in alike if arm.run.spec.method != "ft"] if overall.verdict == "better" else []
            shares = {arm.name: _share(arm, plain, overall.figure) for arm in remedies}
            found.append(Recovery(plain, yardstick, overall.figure, overall.verdict, shares))
    return found


def _share(arm: Arm, plain: Arm, loss: Figure) -> Figure:
    """The remedy's gain and its interval, in units of the measured loss."""
    paired = pair(arm, plain)
    gain = paired.subsets.mean(paired.subsets.masks["overall"], *paired.parts).figure
    value, low, high = (None if end is None else end / (loss.value or 1) for end in (gain.value, gain.low, gain.high))
    return Figure(value, low, high, gain.n)


def reading_of_recovery(arms: Sequence[Arm]) -> str:
    if found := recoveries(arms):
        return " ".join(map(_in_words, found))
    simulated = {arm.run.spec.method for arm in arms if arm.is_tuned and arm.run.spec.settings.train_on == "biased"}
    if "ft" in simulated and len(simulated) > 1:
        return "To see how much a remedy can win back in this simulation, compare it with a run of natural too."
    return ""


def _in_words(recovery: Recovery) -> str:
    loss, plain = recovery.loss, recovery.plain.name
    difference = f"{recovery.yardstick.name} minus {plain} is {loss.points()} overall"
    if recovery.verdict is None:
        groups = f"{rule_of_run(recovery.plain.run.spec).words.group}s"
        return f"There are too few test {groups} to tell whether there was anything to win back: {difference}."
    if recovery.verdict != "better":
        is_ruled_out = loss.high is not None and loss.high < NEGLIGIBLE_BELOW
        return f"There was nothing {'' if is_ruled_out else 'detectable '}to win back: {difference}."
    cost = f"Training on biased examples cost {plain} what a remedy can win back: {difference}."
    ranked = sorted(recovery.shares.items(), key=lambda named: -(named[1].value or 0))
    won = "; ".join(f"{name} {share.percent()}" for name, share in ranked)
    return f"{cost} Won back: {won}." if won else cost
