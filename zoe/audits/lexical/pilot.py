"""How many dialogues a pilot needs for the lexical audit to see an effect, four times in five."""

from dataclasses import dataclass, replace
from math import ceil, sqrt
from statistics import NormalDist
from typing import TypedDict

from zoe.audits.lexical.primed_words import LEAST_WEIGHT
from zoe.core.errors import InputError
from zoe.core.finding import Row
from zoe.stats.proportions import TAIL
from zoe.stats.verdicts import MIN_GROUPS_FOR_VERDICT, NEGLIGIBLE_BELOW

USUAL_EFFECT, EFFECTS_SHOWN = 0.10, (0.05, 0.10, 0.15)
USUAL_EXCHANGES = 5
MOST_EXCHANGES = 1000
_ROUNDED_TO = 10
_POWER = 0.86  # the formula is an approximation, so it aims a little above four in five
_WEIGHT_TO_SPARE = 1.5  # a pilot that expects just the least weight falls short of it half of the time


class PilotRow(TypedDict):
    effect: float
    named_word: int  # dialogues, where the word is named beforehand
    search: int


@dataclass(frozen=True, kw_only=True)
class Pilot:
    """What is assumed of dialogues that don't exist yet. The two rates are near those of 'like' in CCPE-M."""

    effect: float = USUAL_EFFECT
    exchanges: int = USUAL_EXCHANGES  # in a dialogue
    heard_share: float = 0.5  # of the assistant's turns
    usual_rate: float = 0.3  # of the word, in replies to the other turns
    likeness: float = 0.3  # the correlation between a dialogue's turns, and between its replies
    words: int = 20  # that a search tests

    def __post_init__(self) -> None:
        if not (isinstance(self.exchanges, int) and 1 <= self.exchanges <= MOST_EXCHANGES):
            raise InputError(f"A dialogue's exchanges must be a whole number from 1 to {MOST_EXCHANGES:,}.")
        if not (0 < self.heard_share < 1 and 0 <= self.usual_rate < 1 and 0 <= self.likeness <= 1 and self.words >= 1):
            raise InputError("A pilot's shares must lie between 0 and 1, and it must test a word.")
        if not self.effect > NEGLIGIBLE_BELOW:
            raise InputError(
                f"The effect must be above {100 * NEGLIGIBLE_BELOW:g} points. Up to that, the audit calls it "
                "negligible at least half of the time, however large the pilot."
            )
        if self.usual_rate + self.effect > 1:
            raise InputError(
                f"The effect can be {100 * (1 - self.usual_rate):g} points at most, "
                f"since {self.usual_rate:.0%} of the replies are taken to have the word anyway."
            )

    def for_named_word(self) -> int:
        return self._dialogues(TAIL)

    def for_search(self) -> int:
        return self._dialogues(TAIL / self.words)

    def rows(self, effects: tuple[float, ...] = EFFECTS_SHOWN) -> list[PilotRow]:
        pilots = [replace(self, effect=effect) for effect in effects]
        return [
            {"effect": pilot.effect, "named_word": pilot.for_named_word(), "search": pilot.for_search()}
            for pilot in pilots
        ]

    def in_words(self) -> str:
        return (
            f"A pilot needs about {self.for_search():,} dialogues to see an effect of {100 * self.effect:g} points, "
            f"or {self.for_named_word():,} for a word named beforehand."
        )

    def assumptions(self) -> str:
        exchanges = "1 exchange" if self.exchanges == 1 else f"{self.exchanges:,} exchanges"
        words = "1 word" if self.words == 1 else f"{self.words:,} words"
        return (
            f"A pilot of this size gets a verdict of moderate or strong four times in five. That assumes {exchanges} "
            f"a dialogue, the word in {self.heard_share:.0%} of the assistant's turns and in {self.usual_rate:.0%} "
            f"of the unprimed replies, a correlation of {self.likeness:g} within a dialogue, and a search of {words}. "
            f"A rarer word needs more. Judging each annotator needs {MIN_GROUPS_FOR_VERDICT} dialogues from each."
        )

    def _dialogues(self, tail: float) -> int:
        """The audit must tell the effect from zero, measure it as more than negligible, and have enough to compare."""
        heard, usual, primed = self.heard_share, self.usual_rate, self.usual_rate + self.effect
        weight = self.exchanges * heard * (1 - heard)  # of one dialogue, in the contrast
        # Moulton's factor: likeness costs only as far as both the turns and the replies have it.
        inflation = 1 + (self.exchanges - 1) * self.likeness**2
        pooled = usual + heard * self.effect
        error_if_none = sqrt(inflation * pooled * (1 - pooled) / weight)
        error = sqrt(inflation * ((1 - heard) * primed * (1 - primed) + heard * usual * (1 - usual)) / weight)
        z_test, z_power = -NormalDist().inv_cdf(tail), NormalDist().inv_cdf(_POWER)
        # The audit asks for two tests: an exact one, and a score whose spread comes from the dialogues themselves.
        for_exact_test = ((z_test * error_if_none + z_power * error) / self.effect) ** 2 + 1 / (weight * self.effect)
        # That spread grows where a few dialogues carry the contrast, as they do for a rare word.
        unevenness = (1 - 2 * heard) ** 2 * (1 + (self.exchanges - 1) * self.likeness) / weight
        for_score = ((z_test + z_power) * error / self.effect) ** 2 + z_test**2 * (1 + unevenness)
        to_be_real = max(for_exact_test + z_test**2, for_score)
        to_be_moderate = (z_power * error / (self.effect - NEGLIGIBLE_BELOW)) ** 2
        needed = max(to_be_real, to_be_moderate, _WEIGHT_TO_SPARE * LEAST_WEIGHT / weight, MIN_GROUPS_FOR_VERDICT)
        return _ROUNDED_TO * ceil(needed / _ROUNDED_TO)


def pilot_table(rows: list[PilotRow]) -> list[Row]:
    return [
        {
            "Effect to see": f"{100 * row['effect']:g} points",
            "Dialogues, for a search": f"{row['search']:,}",
            "For a word named beforehand": f"{row['named_word']:,}",
        }
        for row in rows
    ]
