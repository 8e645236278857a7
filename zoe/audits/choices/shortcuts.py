"""A rule that points to an option without reading the question, and how much it beats a guess."""

from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np

from zoe.audits.choices import Cause, Clue
from zoe.audits.choices.questions import Indices
from zoe.audits.results import VERDICTS
from zoe.stats.bootstrap import Array, Bounds, Mask
from zoe.stats.estimates import Estimate, weighted_sum
from zoe.stats.rates import exact_margin, shifted
from zoe.stats.verdicts import MIN_GROUPS_FOR_VERDICT, above_zero, size_verdict

# A rule for fewer of the questions than this counts by what it adds to all of them.
RARE_BELOW = 0.05


@dataclass(frozen=True)
class Picks:
    """The questions that a rule has an option for."""

    rows: Indices
    hits: Array  # whether that is the right one. A tie gives a fraction.
    chances: Array

    def where(self, is_kept: Mask) -> "Picks":
        return Picks(self.rows[is_kept], self.hits[is_kept], self.chances[is_kept])

    @property
    def answered(self) -> Indices:
        return self.rows[self.hits > self.chances]


@dataclass(frozen=True, kw_only=True)
class Shortcut:
    clue: Clue
    rule: str  # its name among the `Rules`
    label: str
    position: int | None = None
    among: str = ""
    is_avoided: bool = False
    is_further: bool = False  # its rule is none of the first looks'
    share: Estimate
    chance: float
    width: float = 1.0  # how many options it points to, on average
    weight: float = 1.0  # below 1 where it is rare
    tests: int = 1  # that it is corrected for
    follows_from: Cause | None = None

    @property
    def is_second_look(self) -> bool:
        return bool(self.among) or self.is_avoided or self.is_further

    @property
    def name(self) -> str:
        return self.label if self.position is None else f"position {self.label}"

    @cached_property
    def gain(self) -> Estimate:
        """The accuracy that it adds to a guess. To rule an option out adds its shortfall, spread over the others."""
        ruled_out = self.chance * self.width
        scale = -ruled_out / (1 - ruled_out) if self.is_avoided else 1.0
        excess = shifted(self.share, -self.chance)
        return excess if scale * self.weight == 1 else weighted_sum([excess], [scale * self.weight], excess.n)

    def verdict(self, tail: float) -> str:
        if self.gain.value <= 0:
            return "none"
        gain = self.gain.figure(tail / self.tests)
        return size_verdict(gain) if above_zero(gain) else "none"

    def severity(self, tail: float) -> int:
        return VERDICTS.index(self.verdict(tail))

    def avoided(self) -> "Shortcut":
        return replace(self, is_avoided=True)


def weight_of(coverage: float) -> float:
    """Of a rule that has an option for that share of the questions."""
    return float(coverage) if coverage < RARE_BELOW else 1.0


def share_of(picks: Picks, families: Indices, *, inflation: float = 1.0) -> Estimate:
    """Clopper and Pearson's interval, for as many independent questions as these are worth.

    `families` has an entry for each pick. With few of them, nothing shows how alike their questions are, so each counts
    as one question.
    """
    count, value = len(picks.rows), float(picks.hits.mean())
    members = np.bincount(families)
    design_effect = float(members @ members) / count
    if design_effect > 1 and np.count_nonzero(members) >= MIN_GROUPS_FOR_VERDICT:
        # Around chance, not around the share, which one question with many repeats would pull to itself.
        surprises = picks.hits - picks.chances
        together = np.bincount(families, surprises)
        seen = float(together @ together) / max(float(surprises @ surprises), 1e-12)
        design_effect = min(max(seen, 1.0), design_effect)
    worth = count / design_effect / inflation

    @cache
    def margins(tail: float) -> Bounds:
        below, above = exact_margin(np.array([value, 1 - value]), worth, tail)
        return float(below), float(above)

    return Estimate(value, count, margins)
