"""Where an example's evidence sits, and which positions count as biased."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Literal

from zoe.core.finding import Finding
from zoe.core.prompted import letter_of
from zoe.core.records import GroundedExample
from zoe.core.registry import look_up
from zoe.core.wording import short_of
from zoe.corpora.reading import Profile
from zoe.store.spec import RunSpec
from zoe.tasks.places import PREVIOUS, START, Place, Scale, place_named


@dataclass(frozen=True, kw_only=True)
class RuleWords:
    """How messages speak of a kind of example."""

    group: str = "document"  # what a split never cuts
    position: str = "position"
    moving: str = "the evidence"
    without_shortcut: str = "where the answer is in an unusual place"
    harder: str = "Far evidence"  # the non-biased examples, as a sentence's subject
    unlocated: str = "unlocated"  # an answer that comes from no unit
    cut: str = "evidence"  # what the input limit must leave whole


@dataclass(frozen=True)
class PositionRule:
    """Positions are counted on the scale of the biased place, so an example is biased if its position is."""

    name: Literal["relative", "lead", "artifact", "pattern"]
    biased: tuple[int, ...]
    shown: tuple[int, int]  # score charts pool the positions from each end outwards
    unit: str = "sentence"
    labels: tuple[str, ...] = ()
    scale: Scale = START
    place: str | None = None  # the biased place's name, where it is not the paper's
    patterns: tuple[str, ...] = ()

    words: ClassVar[RuleWords] = RuleWords()
    has_places: ClassVar[bool] = True  # so an answer comes from one, and the evidence can move to another

    @property
    def biased_place(self) -> Place:
        return Place(self.scale, self.biased[0], self.biased[-1])

    @property
    def biased_in_words(self) -> str:
        return self.biased_place.in_words(self.unit)

    def biased_trait(self, owner: str = "its") -> str:
        """What follows "a biased example has"."""
        return f"{owner} evidence {self.biased_in_words}"

    @property
    def axis_title(self) -> str:
        return self.scale.title.format(unit=self.unit.capitalize())

    @property
    def heading(self) -> str:
        """Of a table's column of positions."""
        return self.axis_title if self.labels or self.scale not in (START, PREVIOUS) else "Position"

    def short_of(self, groups: int, needed: int, purpose: str = "a verdict") -> str:
        return short_of(groups, needed, purpose, noun=self.words.group)

    def at(self, place: Place) -> "PositionRule":
        """The rule under which another place is the biased one."""
        paper = RELATIVE if place.scale is PREVIOUS else LEAD
        if place == paper.biased_place:
            return replace(paper, unit=self.unit)
        biased = tuple(range(place.first, place.last + 1))
        return PositionRule(paper.name, biased, place.shown, self.unit, scale=place.scale, place=place.name)

    def anchor(self, example: GroundedExample) -> int:
        """The unit that relative positions are measured from."""
        return (example.previous_unit or 0) if self.name == "relative" else 0

    def of_unit(self, example: GroundedExample, unit: int) -> int:
        return int(self.scale.position(unit, len(example.units), self.anchor(example)))

    def of(self, example: GroundedExample) -> int:
        """Of several gold units, a biased one stands for the example: the shortcut would find it."""
        positions = [self.of_unit(example, unit) for unit in example.evidence_units]
        return next((position for position in positions if position in self.biased), positions[0])

    def is_biased(self, example: GroundedExample) -> bool:
        return self.of(example) in self.biased

    def bin_of(self, position: int) -> int:
        return max(self.shown[0], min(position, self.shown[1]))

    def bin_label(self, position_bin: int) -> str:
        """As people read it: `4th`, `+1`, `≥6th`."""
        if position_bin in self.shown and position_bin not in self.scale.labels:
            return self.scale.name_and_beyond(position_bin, is_low=position_bin == self.shown[0])
        return self.scale.name(position_bin)

    def named(self, label: str) -> str:
        """A position's label away from its axis: `4th sentence`, `+1 from the previous answer`."""
        return self.scale.phrase.format(name=label, unit=self.unit)

    def caption(self, example: GroundedExample) -> str:
        """Where its evidence is, in the document and on this rule's charts."""
        units = example.evidence_units
        numbers = ", ".join(str(unit + 1) for unit in units)
        in_document = f"{self.unit if len(units) == 1 else self.unit + 's'} {numbers} of {len(example.units)}"
        if self.scale is START:
            return in_document
        names = " and ".join(dict.fromkeys(self.scale.name(self.of_unit(example, unit)) for unit in units))
        if self.scale is PREVIOUS and example.previous_unit is None:
            return f"{in_document}, {names} from the start in a first turn"
        return f"{in_document}, {self.named(names)}"


class ArtifactRule(PositionRule):
    """Labelled pairs have no position. In its place stands the label, first with an artifact and then without."""

    words = RuleWords(
        position="label",
        without_shortcut="where the wording doesn't give the label away",
        harder="Pairs without an artifact",
    )
    has_places = False

    @property
    def axis_title(self) -> str:
        return "Label, with an artifact and without"

    def of(self, example: GroundedExample) -> int:
        first_bin = len(self.labels) if example.artifact is None else 0
        return first_bin + self.labels.index(example.target)

    def bin_label(self, position_bin: int) -> str:
        without, label = divmod(position_bin, len(self.labels))
        return f"{self.labels[label]}, {'without' if without else 'with'}"

    def named(self, label: str) -> str:
        return f"{label} an artifact"

    def caption(self, example: GroundedExample) -> str:
        return ""


class OptionRule(PositionRule):
    """The options of multiple-choice questions go by their letters, unless they are counted from the end."""

    words = RuleWords(
        group="question",
        moving="the right option",
        without_shortcut="where the right option is not in its commonest place",
        harder="The other questions",
        unlocated="unparsed",
        cut="prompt",
    )

    @property
    def biased_in_words(self) -> str:
        return f"at {letter_of(self.biased[0])}" if self.scale is START else "in the last place"

    def biased_trait(self, owner: str = "its") -> str:
        return f"{owner} right option {self.biased_in_words}"

    @property
    def axis_title(self) -> str:
        return "Option" if self.scale is START else super().axis_title

    @property
    def heading(self) -> str:
        return self.axis_title

    def at(self, place: Place) -> PositionRule:
        shown = self.shown if place.scale is START else place.shown
        return replace(self, biased=(place.first,), shown=shown, scale=place.scale, place=place.name)

    def bin_label(self, position_bin: int) -> str:
        if self.scale is not START:
            return super().bin_label(position_bin)
        return letter_of(position_bin)

    def caption(self, example: GroundedExample) -> str:
        return f"option {example.target} of {len(example.units)}"


class PatternRule(PositionRule):
    """Instructions have no position. In its place stands each dominant pattern, and then all the other prompts."""

    words = RuleWords(
        group="prompt",
        position="pattern",
        without_shortcut="on prompts without a dominant pattern",
        harder="Other kinds of prompt",
        cut="prompt",
    )
    has_places = False

    @property
    def biased_in_words(self) -> str:
        return " or ".join(f"“{pattern}”" for pattern in self.patterns)

    def biased_trait(self, owner: str = "its") -> str:
        return f"{owner} prompt opening with {self.biased_in_words}"

    @property
    def axis_title(self) -> str:
        return "How the prompt opens"

    @property
    def heading(self) -> str:
        return "Pattern"

    def of(self, example: GroundedExample) -> int:
        return self.patterns.index(example.pattern) if example.pattern else len(self.patterns)

    def bin_label(self, position_bin: int) -> str:
        return f"{self.patterns[position_bin]} …" if position_bin < len(self.patterns) else "the rest"

    def named(self, label: str) -> str:
        return label

    def caption(self, example: GroundedExample) -> str:
        return f"opens with “{example.pattern}”" if example.pattern else "no dominant pattern"


RELATIVE = PositionRule("relative", (0, 1), (-3, 6), scale=PREVIOUS)
LEAD = PositionRule("lead", (0,), (0, 5))
_MOST_OPTIONS = 200  # so that no letter is pooled with another
RULES: dict[str, PositionRule] = {rule.name: rule for rule in (RELATIVE, LEAD)}


def position_rule(
    name: str, unit: str, labels: Sequence[str] = (), place: str | None = None, patterns: Sequence[str] = ()
) -> PositionRule:
    if name == "pattern":
        return PatternRule("pattern", tuple(range(len(patterns))), (0, len(patterns)), unit, patterns=tuple(patterns))
    if labels:
        return ArtifactRule("artifact", tuple(range(len(labels))), (0, 2 * len(labels) - 1), "pair", tuple(labels))
    rule = replace(look_up(RULES, name, "kind of position"), unit=unit)
    if unit == "option" and rule.name == "lead":
        rule = OptionRule("lead", (0,), (0, _MOST_OPTIONS - 1), unit)
    return rule.at(place_named(place)) if place else rule


def default_rule(profile: Profile, labels: Sequence[str] = ()) -> PositionRule:
    return position_rule("relative" if profile.has_dialogues else "lead", profile.unit, labels)


def rule_of(finding: Finding) -> PositionRule:
    settings = finding.settings
    return position_rule(
        settings["position"],
        settings["unit"],
        settings.get("labels", ()),
        settings.get("biased_place"),
        settings.get("patterns", ()),
    )


def rule_of_run(spec: RunSpec) -> PositionRule:
    return position_rule(spec.position, spec.unit, spec.labels, spec.biased_place, spec.patterns)
