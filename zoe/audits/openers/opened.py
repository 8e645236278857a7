"""A corpus's prompts with their openers, as numbers."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from zoe.audits.openers.contrast import Codes
from zoe.core.prompted import Instruction
from zoe.stats.estimates import Estimate, rate
from zoe.text.patterns import opener_of, without_boilerplate

# Only so many openers can each have a hundredth of the prompts.
_MOST_CONTENDERS = 100


@dataclass(frozen=True)
class OpenedPrompts:
    instructions: Sequence[Instruction]
    prompts: Sequence[str]  # without a preamble that they all share
    names: list[str]  # of the openers. The first is empty, for the prompts without a word.
    openers: Codes
    groups: Codes

    @classmethod
    def of(cls, instructions: Sequence[Instruction]) -> "OpenedPrompts":
        numbers, prompts = {"": 0}, without_boilerplate([found.prompt for found in instructions])
        openers = numbered(map(opener_of, prompts), numbers)
        return cls(instructions, prompts, list(numbers), openers, numbered((found.group for found in instructions), {}))

    def ids(self, places: Codes) -> list[str]:
        return [self.instructions[place].id for place in places.tolist()]

    def top(self, places: Codes | None = None) -> tuple[int, Estimate]:
        """The commonest opener among some prompts, and its share. It is the best of many."""
        openers, groups = (self.openers, self.groups) if places is None else (self.openers[places], self.groups[places])
        found, counts = np.unique(openers[openers > 0], return_counts=True)
        if not len(found):
            return 0, rate(np.zeros(len(openers)), groups)
        best = min(found[counts == counts.max()].tolist(), key=self.names.__getitem__)
        return best, rate(openers == best, groups).best_of(min(len(found), _MOST_CONTENDERS))


def numbered(values: Iterable[str], numbers: dict[str, int]) -> Codes:
    """A new value gets the next number, in `numbers`."""
    return np.array([numbers.setdefault(value, len(numbers)) for value in values], dtype=np.intp)
