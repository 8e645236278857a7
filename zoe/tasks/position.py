"""Where an example's evidence sits, and which positions count as biased."""

from dataclasses import dataclass
from typing import Literal

from zoe.records import GroundedExample


@dataclass(frozen=True)
class PositionRule:
    name: Literal["relative", "lead"]
    biased: tuple[int, ...]
    biased_in_words: str
    axis_title: str
    shown: tuple[int, int]  # score charts pool the positions from each end outwards

    def anchor(self, example: GroundedExample) -> int:
        """The unit that positions are measured from."""
        return (example.previous_unit or 0) if self.name == "relative" else 0

    def of_unit(self, example: GroundedExample, unit: int) -> int:
        return unit - self.anchor(example)

    def of(self, example: GroundedExample) -> int:
        return self.of_unit(example, example.evidence_unit)

    def is_biased(self, example: GroundedExample) -> bool:
        return self.of(example) in self.biased

    def possible(self, example: GroundedExample) -> range:
        """The positions that the document's units have."""
        anchor = self.anchor(example)
        return range(-anchor, len(example.units) - anchor)

    def bin_of(self, position: int) -> int:
        return max(self.shown[0], min(position, self.shown[1]))

    def bin_label(self, position_bin: int) -> str:
        sign = "≥" if position_bin == self.shown[1] else "≤" if position_bin == self.shown[0] < 0 else ""
        return f"{sign}{position_bin}".replace("-", "−")


RELATIVE = PositionRule(
    "relative",
    (0, 1),
    "in the previous answer's sentence or the next one",
    "Sentences from the previous answer",
    (-3, 6),
)
LEAD = PositionRule("lead", (0,), "in the first sentence", "Sentences from the start", (0, 5))
RULES: dict[str, PositionRule] = {rule.name: rule for rule in (RELATIVE, LEAD)}


def default_rule(has_dialogues: bool) -> PositionRule:
    return RELATIVE if has_dialogues else LEAD
