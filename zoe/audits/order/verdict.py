"""What the order audit concludes: that dialogues keep to the listed order, to its reverse, to another, or to none."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from zoe.audits.order.precedence import Contrast, Orders
from zoe.audits.order.setup import GUESSED, Setup
from zoe.audits.results import BIASED, listed
from zoe.core.finding import Figure, Row
from zoe.core.wording import more_than, percent, too_few
from zoe.stats.bootstrap import Mask
from zoe.stats.verdicts import (
    MIN_GROUPS_FOR_VERDICT,
    STRONG_FROM,
    admits_strong,
    audit_verdict,
    cannot_tell_yet,
    excess_over,
    negated,
    size_verdict,
)

LEAST_UNDER_A_GUIDELINE = 15
# The listed order has had its chance at the usual level, so any other must clear a 99.7% interval.
_STRICTER = 1.5
MOSTLY_TIED = "Most goals are first mentioned at the same place, so they have no order. Give each its own pattern."


@dataclass(frozen=True)
class OrderTest:
    data: Orders
    contrasts: Sequence[Contrast]
    among: Mask
    is_asked: bool  # else the order was learnt from the other dialogues
    is_unlisted: bool = False  # it was learnt although an order is listed

    @cached_property
    def figures(self) -> dict[str, Figure]:
        return self.data.effect(self.contrasts, self.among)

    @property
    def effect(self) -> Figure:
        return self.figures["guideline_effect"]

    @property
    def is_compared(self) -> bool:
        return bool(self.contrasts[0].opposing)

    @property
    def is_reversed(self) -> bool:
        return self.is_asked and not self.lack and _is_beyond_doubt(negated(self.effect))

    @property
    def size(self) -> Figure:
        """The effect, in whichever direction it points."""
        return negated(self.effect) if (self.effect.value or 0) < 0 else self.effect

    @property
    def verdict(self) -> str | None:
        if self.lack:
            return None
        return size_verdict(self.size) if self.is_reversed else audit_verdict(self.effect)

    @cached_property
    def lack(self) -> str | None:
        data, among = self.data, self.among
        if (groups := len(set(data.groups[among]))) < MIN_GROUPS_FOR_VERDICT:
            purpose = "" if among.all() else ", beside those that suggest the order"
            few = too_few("dialogues that mention every goal", groups)
            return f"{few} A verdict needs {MIN_GROUPS_FOR_VERDICT}{purpose}."
        for side in (side for contrast in self.contrasts for side in (contrast.asking, contrast.opposing) if side):
            if (groups := len(set(data.groups[among & data.under(*side)]))) < LEAST_UNDER_A_GUIDELINE:
                few = too_few(f"dialogues under the guideline '{side[0]}'", groups)
                return f"{few} A verdict needs {LEAST_UNDER_A_GUIDELINE} under each."
        return None

    def summary(self) -> str:
        share, other = (self.figures[name].value for name in ("share_where_asked", "share_otherwise"))
        dialogues = f"{percent(share)} of the dialogues"
        if self.is_compared and self.is_asked:
            seen = f"Where the guideline lists one goal before another, {dialogues} keep that order"
            baseline, against = "where it doesn't", f"{other:.1%} under the other guidelines"
        elif self.is_compared:
            seen = f"Under one guideline, {dialogues} take a given pair of goals in the same order"
            baseline, against = "under another", f"{other:.1%} under the guideline that differs most"
        else:
            goals = "The two goals" if len(self.data.goals) == 2 else "Taken pair by pair, the goals"
            seen = f"{goals} come in {'the listed' if self.is_asked else 'their usual'} order in {dialogues}"
            baseline, against = "by chance", "50% by chance"
        meaning = more_than(baseline, self.verdict)
        conclusion = "no detectable effect" if self.verdict == "none" else f"a {self.verdict} effect"
        if self.is_reversed:
            meaning = f", fewer than {baseline}"
            conclusion = f"a {self.verdict} pull towards the reverse of the listed order"
        unlisted = " The dialogues keep to an order, though not to the listed one." if self.is_unlisted else ""
        return (
            f"{seen}{meaning}.{unlisted} That is {share:.1%}, against {against}: {conclusion}, {self.effect.points()}."
        )


def choose_test(data: Orders, setup: Setup) -> OrderTest:
    """Of the listed order. In its mean, pairs that keep to it cancel pairs that don't, so a second look may follow."""
    if not setup.orders and not (setup.is_listed and len(data.names) == 1):
        return OrderTest(data, *data.learnt_contrasts(), is_asked=False)
    contrasts = data.asked_contrasts(setup.orders or {data.names[0]: data.goals})
    asked = OrderTest(data, contrasts, np.ones(len(data.ids), bool), is_asked=True)
    if asked.verdict is None or asked.verdict in BIASED or len(data.goals) == 2:
        return asked
    learnt = OrderTest(data, *data.learnt_contrasts(), is_asked=False, is_unlisted=True)
    is_found = learnt.is_compared == asked.is_compared and learnt.verdict in BIASED and _is_beyond_doubt(learnt.effect)
    return learnt if is_found else asked


def order_doubt(test: OrderTest, setup: Setup, tables: Mapping[str, Sequence[Row]]) -> str | None:
    """Why finding no order is no all-clear."""
    data = test.data
    if test.verdict is None or test.verdict in BIASED:
        return None
    if setup.origin in GUESSED:
        return only_a_guess(setup.origin, data.goals)
    if np.mean([data.before(contrast.pair) == 0.5 for contrast in test.contrasts]) > 0.5:
        return MOSTLY_TIED
    if doubt := cannot_tell_yet(test.size, len(data.ids), "dialogues"):
        return doubt

    # One pair may be fixed while the mean is small. Where no order is known, any pair could be that one.
    if test.is_compared or (not test.is_asked and len(data.names) > 1):
        pairs = [(row, Figure.of(row)) for row in tables["differences"]]
    else:
        pairs = [(row, excess_over(Figure.of(row), 0.5)) for row in tables["precedence"]]
    for row, effect in pairs:
        size = negated(effect) if (effect.value or 0) < 0 else effect
        is_clear = (size.value or 0) >= STRONG_FROM and _is_beyond_doubt(size)
        if is_clear or (not test.is_asked and admits_strong(size)):
            return (
                f"For '{row['first']}' before '{row['second']}' alone, a strong effect can't be ruled out: "
                f"{effect.points()}."
            )
    return None


def only_a_guess(origin: str, goals: Sequence[str]) -> str:
    source = "the guideline's steps" if origin == "steps" else "the commonest spans"
    return f"The goals are a guess from {source}: {listed(goals)}. Name the goals that matter, or keep these."


def _is_beyond_doubt(effect: Figure) -> bool:
    if effect.value is None or effect.low is None:
        return False
    return effect.value > _STRICTER * (effect.value - effect.low)
