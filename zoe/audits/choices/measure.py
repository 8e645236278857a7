"""The strongest shortcut in a part of a corpus, and its change since an earlier one."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from zoe.audits.choices.options_only import MOST_QUESTIONS
from zoe.audits.choices.questions import QuestionArrays
from zoe.audits.choices.rules import Rules
from zoe.audits.choices.search import Search
from zoe.audits.choices.shortcuts import Shortcut
from zoe.audits.collection.measure import Measure, Measured, MeasuredChange, NothingToCompare, OtherChange
from zoe.audits.results import BIASED
from zoe.core.prompted import ChoiceQuestion
from zoe.corpora.corpus import Corpus
from zoe.corpora.views.questions import questions_in
from zoe.corpora.views.subjects import subjects_in
from zoe.stats.estimates import Estimate
from zoe.stats.proportions import TAIL
from zoe.stats.rates import among
from zoe.stats.verdicts import above_zero, admits_strong, below_zero

GAIN = "shortcut_gain"
_FOLLOWED_LOOKS = 2  # the shortcut that is followed leaves half of the level to the others
_OTHER_LOOKS = 8  # each gets that part of the level, so that together they add few false alarms
_PEAK = "the peak position"
_LENGTHS = ("longest", "shortest")


@dataclass(frozen=True, kw_only=True)
class MeasuredShortcuts(Measured):
    """Its effect is the peak position's, but every shortcut counts in its verdict."""

    search: Search
    gain: Estimate

    @property
    def harm(self) -> Estimate:
        return self.gain

    def verdict(self, tail: float) -> str:
        return next((shortcut.verdict(tail) for shortcut in self.search.found(tail)), "none")

    def advice(self, tail: float) -> str | None:
        if self.verdict(tail) in BIASED:
            return "repair" if self.search.needs_repair(tail) else None
        return None if admits_strong(self.search.least_settled[1]) else "keep"


@dataclass(frozen=True)
class _Followed:
    """One shortcut's gain in the earlier corpus and in the later one."""

    clue: str
    subject: str
    earlier: Estimate
    later: Estimate
    is_biased: bool  # on either side

    @property
    def has_risen(self) -> bool:
        return self.later.value > self.earlier.value

    @property
    def has_changed(self) -> bool:
        change = self.later.minus(self.earlier).figure(TAIL / _OTHER_LOOKS)
        return self.is_biased and (above_zero(change) or below_zero(change))


class ChoicesMeasure(Measure):
    compared_by = GAIN

    def of(self, ids: Sequence[str], tail: float) -> Measured:
        """Parts share the whole's options-only model, so that their sizes don't tell, unless it saw only a sample."""
        rows = np.array(sorted(self._rows[record] for record in ids if record in self._rows), dtype=np.intp)
        if not len(rows):
            return Measured(effect=None, groups=0)
        is_sampled = len(self._rules.model.rows) < len(self._rows)
        search = Search(Rules(self._questions, rows) if is_sampled else self._rules, rows)
        shortcut, gain = search.highest_gain(tail)
        biased = search.biased(tail)
        affected = search.helped_by(biased[0] if biased else shortcut)
        return MeasuredShortcuts(
            effect=search.gain_of("position") if "position" in search.main else None,
            groups=search.groups,
            subject=_subject(shortcut),
            affected=self._questions.ids(affected),
            only_asks=bool(biased) and not search.needs_repair(tail),
            further={GAIN: gain.figure()},
            search=search,
            gain=gain,
        )

    def change_from(self, earlier: Corpus) -> MeasuredChange:
        """Each side's own peak position, so a bias that has only moved is no change. Each other clue counts too."""
        before = self.of_other(earlier)
        if not (before._rows and self._rows):
            raise NothingToCompare("One of the two has no question with a right answer.")
        # A model learns more from more questions, which would make the larger side look worse.
        most = min(len(before._rows), len(self._rows), MOST_QUESTIONS)
        old, new = (Search(Rules(side._questions, most=most), side._questions.every) for side in (before, self))
        candidates = _in_both(old, new)
        followed, *others = _changed(candidates) or candidates[:1]
        subject = f"from {followed.subject}"
        return MeasuredChange(
            Measured(effect=among(followed.earlier, _FOLLOWED_LOOKS), groups=old.groups, subject=subject),
            Measured(effect=among(followed.later, _FOLLOWED_LOOKS), groups=new.groups, subject=subject),
            [OtherChange(look.subject, look.earlier, look.later) for look in others],
            doubt=_doubt(old, new, candidates, followed),
            is_unbiased=not (old.found(TAIL) or new.found(TAIL)),
        )

    @cached_property
    def _records(self) -> list[ChoiceQuestion]:
        return [record for record in questions_in(self.corpus) if isinstance(record, ChoiceQuestion)]

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {record.id: row for row, record in enumerate(self._records)}

    @cached_property
    def _questions(self) -> QuestionArrays:
        return QuestionArrays(self._records, subjects_in(self.corpus))

    @cached_property
    def _rules(self) -> Rules:
        return Rules(self._questions)


def _in_both(old: Search, new: Search) -> list[_Followed]:
    """Those that are a bias on either side come first, and the position before the others."""
    biased = [
        look for side in (new, old) for look in side.biased(TAIL) if look.is_second_look and not look.follows_from
    ]
    followed = [
        _Followed(
            clue,
            _PEAK if clue == "position" else shortcut.label,
            old.gain_of(clue),
            new.gain_of(clue),
            any(side.main[clue].verdict(TAIL) in BIASED for side in (old, new)),
        )
        for clue, shortcut in new.main.items()
        if clue in old.main
    ]
    for look in biased:
        earlier, later = _same_in(old, look), _same_in(new, look)
        if earlier and later:
            followed.append(_Followed(look.clue, _subject(look), earlier, later, True))
    return sorted(followed, key=lambda look: not look.is_biased)


def _same_in(search: Search, look: Shortcut) -> Estimate | None:
    """Of a second look. It was picked for being high on one side, so its lower end allows for that."""
    key = look.rule, look.among, look.is_avoided
    same = (other for other in search.second_looks if (other.rule, other.among, other.is_avoided) == key)
    return next((other.gain.best_of(other.tests) for other in same), None)


def _changed(candidates: Sequence[_Followed]) -> list[_Followed]:
    """Those that clearly did, one for each clue. A rise goes before a fall."""
    changed: dict[str, _Followed] = {}
    for look in sorted(candidates, key=lambda look: not look.has_risen):
        if look.has_changed:
            changed.setdefault(look.clue, look)
    # The model learns length too, and one change must not count twice.
    directions = [changed[clue].has_risen for clue in _LENGTHS if clue in changed]
    if "wording" in changed and changed["wording"].has_risen in directions:
        del changed["wording"]
    return [look for look in candidates if changed.get(look.clue) is look]


def _doubt(old: Search, new: Search, candidates: Sequence[_Followed], followed: _Followed) -> str:
    for look in new.biased(TAIL):
        is_comparable = _same_in(old, look) is not None if look.is_second_look else look.clue in old.main
        if not (is_comparable or look.follows_from):
            return f"The later corpus has a bias that the earlier one can't be checked for: {_subject(look)}."
    unsettled = [look for look in candidates if admits_strong(look.later.minus(look.earlier).figure())]
    if unsettled and followed not in unsettled:
        return f"A strong change for the worse can't be ruled out for {unsettled[0].subject}."
    return ""


def _subject(shortcut: Shortcut) -> str:
    return " ".join(filter(None, ["ruling out" if shortcut.is_avoided else "", shortcut.name, shortcut.among]))
