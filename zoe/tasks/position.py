"""Where an example's evidence sits, and which positions count as biased."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from zoe.corpora.reading import Profile
from zoe.finding import Finding
from zoe.records import GroundedExample
from zoe.registry import look_up
from zoe.store.spec import RunSpec


@dataclass(frozen=True)
class PositionRule:
    name: Literal["relative", "lead", "artifact"]
    biased: tuple[int, ...]
    shown: tuple[int, int]  # score charts pool the positions from each end outwards
    unit: str = "sentence"
    labels: tuple[str, ...] = ()

    @property
    def biased_in_words(self) -> str:
        unit = self.unit
        return f"in the first {unit}" if self.name == "lead" else f"in the previous answer's {unit} or the next one"

    @property
    def axis_title(self) -> str:
        return f"{self.unit.capitalize()}s from the {'start' if self.name == 'lead' else 'previous answer'}"

    @property
    def heading(self) -> str:
        """Of a table's column of positions."""
        return self.axis_title if self.labels else "Position"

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


class ArtifactRule(PositionRule):
    """Labelled pairs have no position. In its place stands the label, first with an artifact and then without."""

    @classmethod
    def over(cls, labels: Sequence[str]) -> "ArtifactRule":
        return cls("artifact", tuple(range(len(labels))), (0, 2 * len(labels) - 1), "pair", tuple(labels))

    @property
    def axis_title(self) -> str:
        return "Label, with an artifact and without"

    def of(self, example: GroundedExample) -> int:
        return self.labels.index(example.target) + len(self.labels) * (example.artifact is None)

    def bin_label(self, position_bin: int) -> str:
        without, label = divmod(position_bin, len(self.labels))
        return f"{self.labels[label]}, {'without' if without else 'with'}"


RELATIVE = PositionRule("relative", (0, 1), (-3, 6))
LEAD = PositionRule("lead", (0,), (0, 5))
RULES: dict[str, PositionRule] = {rule.name: rule for rule in (RELATIVE, LEAD)}


def position_rule(name: str, unit: str, labels: Sequence[str] = ()) -> PositionRule:
    return ArtifactRule.over(labels) if labels else replace(look_up(RULES, name, "kind of position"), unit=unit)


def default_rule(profile: Profile, labels: Sequence[str] = ()) -> PositionRule:
    return position_rule("relative" if profile.has_dialogues else "lead", profile.unit, labels)


def rule_of(finding: Finding) -> PositionRule:
    return position_rule(finding.settings["position"], finding.settings["unit"], finding.settings.get("labels", ()))


def rule_of_run(spec: RunSpec) -> PositionRule:
    return position_rule(spec.position, spec.unit, spec.labels)
