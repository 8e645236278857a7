"""Label artifacts in a part of a corpus, and their change since an earlier one."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from zoe.audits.artifacts.parts import SHORTCUTS, Cue, TextPart, Texts
from zoe.audits.cached import cached_audit
from zoe.audits.collection.measure import Measure, Measured, MeasuredChange, OtherChange
from zoe.audits.results import dismissed_words
from zoe.core.finding import Figure, Finding
from zoe.core.records import Dialogue
from zoe.corpora.corpus import Corpus
from zoe.corpora.labelled_view import labelled_texts
from zoe.stats.bootstrap import Array
from zoe.stats.estimates import Estimate, from_figure, weighted_sum
from zoe.stats.proportions import LEVEL, TAIL
from zoe.stats.rates import among, highest
from zoe.stats.verdicts import NEGLIGIBLE_BELOW, STRONG_FROM, above_zero, below_zero, size_verdict

Pattern = Cue | str  # or the name of a shortcut

_SECOND_LOOKS = 5  # they get that part of the level, so that together they add few false alarms
_MOST_LISTED = 3  # of the cues that rose, and of those that fell. The rest share a row.
_NO_CUE = "No cue is clear here, so the figure is zero, and its interval reaches as far as one could have been missed."
_ONE_LABEL = "It has fewer than two labels."
_LACKS_LABEL = "It lacks a label that the figure needs."
_SHARED_MODEL = "The guesses are those of a model of all the texts, with the labels weighted as in all."
_SPREAD = "The second text gives the label away even without the cues named: rarer words may have taken their place."
_MAY_BE_FAIR = "The words of single texts may be the task itself: dismiss those that mean what their labels say."


@dataclass(frozen=True, kw_only=True)
class MeasuredCue(Measured):
    part: TextPart
    is_clear: bool = False  # by an exact test

    def verdict(self, tail: float) -> str:
        return size_verdict(self.effect.figure()) if self.effect and self.is_clear else super().verdict(tail)

    def advice(self, tail: float) -> str | None:
        advice = super().advice(tail)
        return None if advice == "keep" and self.part.reach >= STRONG_FROM else advice


class ArtifactsMeasure(Measure):
    def of(self, ids: Sequence[str], tail: float) -> Measured:
        """Of the finding's cue or shortcut, unless the part has a larger cue of its own."""
        texts, lead = self._texts, self._lead
        part = TextPart(texts, np.array([row for record in ids for row in self._rows.get(record, ())], dtype=np.intp))
        if not part.has_labels:
            return _measured(part, None, None)
        given = None if lead is None else _effect(part, lead, None)
        clear = [cue for cue in part.clear_cues(tail) if self._may_lead(cue)]
        words = [cue for cue in clear if cue.column < texts.first_shape]
        found = max(words or clear, key=part.excess, default=None)  # telling words change the shape too
        effect = None if found is None or found == lead else part.cue_effect(found)
        if effect and (given is None or effect.value > given.value):
            effect = effect.best_of(part.tests)
            measured = replace(_measured(part, found, highest([effect, given]) if given else effect), is_clear=True)
        else:
            measured = replace(_measured(part, lead, given), is_clear=lead in clear)
        shown = np.zeros(len(part.rows), dtype=bool)
        for cue in [*(words or clear), *([lead] if isinstance(lead, Cue) else [])]:
            shown |= part.shows(cue)
        return replace(measured, affected=list(dict.fromkeys(self._records[row] for row in part.rows[shown].tolist())))

    def _may_lead(self, cue: Cue) -> bool:
        """The finding passed over shapes. One that all parts share would tell against those large enough to show it."""
        size = self.finding.figures.get("artifact_effect", Figure(None)).value
        is_shape = cue.column >= self._texts.first_shape
        return not is_shape or size is None or cue == self._lead or self._texts.whole.excess(cue) <= size

    def change_from(self, earlier: Corpus) -> MeasuredChange:
        before = self.of_other(earlier)
        dismissed = sorted({*before._dismissed, *self._dismissed})
        findings = [side._without(dismissed).finding for side in (before, self)]
        # Ids may start again in each.
        old, new = (
            [replace(text, group=f"{number} {text.group}") for text in labelled_texts(corpus)]
            for number, corpus in enumerate((earlier, self.corpus))
        )
        texts = Texts([*old, *new], dismissed)
        sides = [TextPart(texts, rows) for rows in np.split(texts.whole.rows, [len(old)])]
        return _Comparison(texts, sides, findings).change()

    def _without(self, dismissed: Sequence[str]) -> Self:
        if list(dismissed) == self._dismissed:
            return self
        options = {**self.options, "dismiss": dismissed}
        return type(self)(self.corpus, cached_audit(self.corpus, self.finding.kind, **options), options)

    @property
    def _dismissed(self) -> list[str]:
        return dismissed_words(self.corpus, self.options.get("dismiss", ()))

    @cached_property
    def _texts(self) -> Texts:
        return Texts(list(labelled_texts(self.corpus)), self._dismissed)

    @cached_property
    def _lead(self) -> Pattern | None:
        return _lead_of(self.finding, self._texts.whole)

    @cached_property
    def _records(self) -> list[str]:
        """The id of each text's record. A sentence's own id is its dialogue's, its turn and its number."""
        ids: list[str] = self._texts.cues.ids.tolist()
        return [text.rsplit("/", 2)[0] for text in ids] if self.corpus.holds(Dialogue) else ids

    @cached_property
    def _rows(self) -> dict[str, list[int]]:
        rows = defaultdict(list)
        for row, record in enumerate(self._records):
            rows[record].append(row)
        return rows


@dataclass(frozen=True)
class _Comparison:
    """The earlier side comes first."""

    texts: Texts
    sides: Sequence[TextPart]
    findings: Sequence[Finding]

    def change(self) -> MeasuredChange:
        leads = [_lead_of(finding, side) for finding, side in zip(self.findings, self.sides, strict=True)]
        detail = _MAY_BE_FAIR if self.texts.cues.overlap is None else ""
        clear = [lead for lead in leads if lead is not None]
        if not clear:
            before, after = (_measured(side, None, None) for side in self.sides)
            return MeasuredChange(before, after, detail="Neither has a clear cue.", is_unbiased=True)
        followed = next((lead for lead in clear if self._effects(lead)), clear[0])
        effects: Sequence[Estimate | None] = self._effects(followed) or (None, None)
        before, after = (_measured(side, followed, effect) for side, effect in zip(self.sides, effects, strict=True))
        changed, doubt = self._changed_cues(followed), ""
        if any(not self._effects(lead) for lead in clear):
            doubt = "A cue points to a label that only one side has, so its change is unknown."
        elif leads[1] is None and before.effect and self.sides[1].reach - before.effect.value >= STRONG_FROM:
            doubt = f"A new cue of up to {100 * self.sides[1].reach:.0f} points could have been missed."
        elif isinstance(followed, Cue) and self._has_spread(followed, list(changed)):
            doubt = _SPREAD
        return MeasuredChange(before, after, self._others(followed, changed), detail=detail, doubt=doubt)

    def _changed_cues(self, followed: Pattern) -> dict[Cue, OtherChange]:
        """Cues that mark the same texts, such as a word and its phrases, count once."""
        cues = dict.fromkeys(cue for finding in self.findings for cue in self.texts.cues_of(finding) if cue != followed)
        changes = {cue: self.sides[1].excess(cue) - self.sides[0].excess(cue) for cue in cues}
        seen = [followed] if isinstance(followed, Cue) else []
        changed = {}
        for cue in sorted(cues, key=lambda cue: -abs(changes[cue])):
            if not any(self._mostly_inside(cue, known) for known in seen) and (other := self._if_changed(cue)):
                changed[cue] = other
                seen.append(cue)
        return changed

    def _has_spread(self, followed: Cue, changed: Sequence[Cue]) -> bool:
        """Over words that are each too rare to be found. A model of the second text still learns them."""
        old, new = self._effects(followed)
        if self.texts.cues.overlap is None or not below_zero(new.minus(old).figure()):
            return False
        is_named = np.any([self.texts.holders(cue.column) for cue in (followed, *changed)], axis=0)
        rests = [TextPart(self.texts, side.rows[~is_named[side.rows]]) for side in self.sides]
        before, after = (rest.gain("partial_input", self._mix) for rest in rests)
        if after is None or not above_zero(after.figure()):
            return False
        return before is None or above_zero(after.minus(before).figure())

    def _others(self, followed: Pattern, changed: Mapping[Cue, OtherChange]) -> list[OtherChange]:
        risen = _shortened([other for other in changed.values() if other.later.value > other.earlier.value])
        fallen = _shortened([other for other in changed.values() if other.later.value < other.earlier.value])
        if followed == "partial_input" and not risen:  # it holds their fall already
            fallen = []
        for shortcut in SHORTCUTS if self.texts.cues.overlap is not None else ():
            gains = [finding.figures.get(f"{shortcut}_gain", Figure(None)) for finding in self.findings]
            is_counted = shortcut == followed or (shortcut == "partial_input" and risen)
            other = self._if_changed(shortcut) if not is_counted and above_zero(gains[1]) else None
            if other and other.later.value > other.earlier.value:
                risen.append(other)
        return [*risen, *fallen]

    def _mostly_inside(self, cue: Cue, other: Cue) -> bool:
        shown = self.texts.whole.shows(cue)
        return bool(2 * (shown & self.texts.whole.shows(other)).sum() > shown.sum())

    def _if_changed(self, pattern: Pattern) -> OtherChange | None:
        if not (effects := self._effects(pattern)):
            return None
        change = effects[1].minus(effects[0]).figure(TAIL / _SECOND_LOOKS)
        if abs(change.value or 0) < NEGLIGIBLE_BELOW or not (above_zero(change) or below_zero(change)):
            return None
        return OtherChange(self.texts.name(pattern) if isinstance(pattern, Cue) else SHORTCUTS[pattern], *effects)

    def _effects(self, pattern: Pattern) -> list[Estimate]:
        """Of both sides, or of neither."""
        if np.count_nonzero(self._mix) < 2:
            return []
        effects = [effect for side in self.sides if (effect := _effect(side, pattern, self._mix))]
        return [among(effect, self._picked_from(pattern)) for effect in effects] if len(effects) == 2 else []

    def _picked_from(self, pattern: Pattern) -> int:
        """What one side picks looks worse there by luck. What both together pick favours neither."""
        if isinstance(pattern, str) or self._shared_cues[:1] == [pattern]:
            return 1
        return 2 * len(self._shared_cues) if pattern in self._shared_cues else self.texts.whole.tests

    @cached_property
    def _shared_cues(self) -> list[Cue]:
        """The largest first, and words before shapes."""
        whole = self.texts.whole
        return sorted(
            whole.clear_cues(LEVEL), key=lambda cue: (cue.column >= self.texts.first_shape, -whole.excess(cue))
        )

    @cached_property
    def _mix(self) -> Array:
        """One mix of labels for both sides: Mantel and Haenszel's weights."""
        before, after = (side.sizes for side in self.sides)
        return np.asarray(before * after / (before + after))


def _shortened(changes: list[OtherChange]) -> list[OtherChange]:
    """Those that are not named still count."""
    rest = changes[_MOST_LISTED:]
    if len(rest) < 2:
        return changes
    sides = [other.earlier for other in rest], [other.later for other in rest]
    earlier, later = (weighted_sum(side, [1] * len(rest), side[0].n) for side in sides)
    return [*changes[:_MOST_LISTED], OtherChange(f"{len(rest)} more cues", earlier, later)]


def _lead_of(finding: Finding, part: TextPart) -> Pattern | None:
    """What a finding's `artifact_effect` is of. `part` holds its texts."""
    effect = finding.figures.get("artifact_effect", Figure(None))
    if effect.value is not None and part.texts.cues.overlap is not None:
        for shortcut in SHORTCUTS:
            if finding.figures.get(f"{shortcut}_gain") == effect:
                return shortcut
    return max(part.texts.cues_of(finding), key=part.excess, default=None)


def _effect(part: TextPart, pattern: Pattern, mix: Array | None) -> Estimate | None:
    if isinstance(pattern, Cue):
        return part.cue_effect(pattern, mix)
    return part.gain(pattern, part.texts.whole.sizes.astype(float) if mix is None else mix)


def _measured(part: TextPart, pattern: Pattern | None, effect: Estimate | None) -> MeasuredCue:
    subject, note = "", "" if effect else _LACKS_LABEL
    if not part.has_labels:
        note = _ONE_LABEL
    elif pattern is None:
        effect, note = from_figure(Figure(0.0, 0.0, max(part.reach, 0.0), len(part.rows))), _NO_CUE
    elif isinstance(pattern, Cue):
        subject = part.texts.name(pattern)
    else:
        subject, note = f"from {SHORTCUTS[pattern]}", note or _SHARED_MODEL
    only_asks, groups = part.texts.cues.overlap is None, len(np.unique(part.groups))
    return MeasuredCue(effect=effect, groups=groups, subject=subject, note=note, only_asks=only_asks, part=part)
