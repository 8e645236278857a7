"""Every shortcut that the audit tries on some questions, and which of them decides the verdict."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from zoe.audits.choices import Clue
from zoe.audits.choices.causes import follows_from_anchors, follows_from_classes
from zoe.audits.choices.questions import Indices
from zoe.audits.choices.rules import ANCHOR, FAVOURITE, LENGTH_RANKS, Rules
from zoe.audits.choices.shortcuts import Picks, Shortcut, share_of, weight_of
from zoe.audits.results import BIASED
from zoe.core.finding import Figure
from zoe.stats.estimates import Estimate
from zoe.stats.rates import highest
from zoe.stats.verdicts import MIN_GROUPS_FOR_VERDICT, excess_over

_FEWEST_IN_A_PART = 20
_SECOND_LOOKS_PART = 0.5  # of the first looks' level


@dataclass(frozen=True)
class Search:
    rules: Rules
    rows: Indices
    _found: dict[float, list[Shortcut]] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def groups(self) -> int:
        return len(np.unique(self.rules.questions.groups[self.rows]))

    @cached_property
    def first_looks(self) -> list[Shortcut]:
        """Every position, then length and wording. Each of the four clues has the same part of the level."""
        places = self.rules.positions(self.rows)
        tried = (self.rules.shortcut(rule, self.rows) for rule in (*places, "longest", "shortest", "wording"))
        found = list(filter(None, tried))
        clues = len({shortcut.clue for shortcut in found})
        return [replace(look, tests=clues * len(places) if look.clue == "position" else clues) for look in found]

    @cached_property
    def main(self) -> dict[Clue, Shortcut]:
        """Of the positions, the peak."""
        return {
            clue: max(self.of_clue(clue), key=lambda shortcut: round(shortcut.gain.value, 9))
            for clue in dict.fromkeys(shortcut.clue for shortcut in self.first_looks)
        }

    def of_clue(self, clue: Clue) -> list[Shortcut]:
        return [shortcut for shortcut in self.first_looks if shortcut.clue == clue]

    def gain_of(self, clue: Clue) -> Estimate:
        """With margins that allow for the search among the positions."""
        tried = self.of_clue(clue)
        return highest([shortcut.gain.best_of(len(tried)) for shortcut in tried])

    def highest_gain(self, tail: float) -> tuple[Shortcut, Estimate]:
        """With margins that allow for the search. A second look counts only if it is beyond doubt."""
        gains = [(shortcut, self.gain_of(clue).best_of(len(self.main))) for clue, shortcut in self.main.items()]
        gains += [(look, look.gain.best_of(look.tests)) for look in self.found(tail) if look.is_second_look]
        return max(gains, key=lambda pair: pair[1].value)[0], highest([gain for _, gain in gains])

    @cached_property
    def parts(self) -> dict[str, tuple[Indices, float]]:
        """Those in which the rest could hide a bias, with their weights. A split is a data set by itself."""
        questions, parts = self.rules.questions, {}
        splits, sizes = questions.splits[self.rows], questions.sizes[self.rows]
        for split in np.unique(splits).tolist():
            parts[f"in the split '{questions.split_names[split]}'"] = self.rows[splits == split], 1.0
        for size in np.unique(sizes).tolist():
            is_inside = sizes == size
            parts[f"among the questions with {size} options"] = self.rows[is_inside], weight_of(is_inside.mean())
        return {name: part for name, part in parts.items() if _FEWEST_IN_A_PART <= len(part[0]) < len(self.rows)}

    @cached_property
    def second_looks(self) -> list[Shortcut]:
        """Options that are avoided, options such as "all of the above", other lengths, subjects, and the parts."""
        questions = self.rules.questions
        names = [*(f"{ANCHOR} {text}" for text in questions.anchor_places), *LENGTH_RANKS]
        if np.ptp(questions.subjects[self.rows]):
            names.append(FAVOURITE)
        further = list(filter(None, (self.rules.shortcut(rule, self.rows) for rule in names)))
        in_parts = []
        for among, (rows, weight) in self.parts.items():
            for rule in (*self.rules.positions(rows), "longest", "shortest", "wording"):
                if shortcut := self.rules.shortcut(rule, rows, among):
                    in_parts.append(replace(shortcut, weight=shortcut.weight * weight))
        may_be_avoided = (*self.first_looks, *further, *in_parts)
        avoided = [shortcut.avoided() for shortcut in may_be_avoided if shortcut.rule not in ("wording", FAVOURITE)]
        looks = [*further, *in_parts, *avoided]
        return [replace(shortcut, tests=round(len(looks) / _SECOND_LOOKS_PART)) for shortcut in looks]

    def found(self, tail: float) -> list[Shortcut]:
        """What is beyond doubt, worst first, and what says most plainly what is wrong before what follows from it."""
        if tail not in self._found:
            self._found[tail] = sorted(
                self._with_causes(self._worst_of_each_clue(tail), tail),
                key=lambda shortcut: (
                    -shortcut.severity(tail),
                    shortcut.follows_from is not None,
                    shortcut.clue == "wording",  # the model learns length too
                    shortcut.is_further and shortcut.clue != "anchor",
                    shortcut.is_avoided,
                    -shortcut.gain.value,
                ),
            )
        return self._found[tail]

    def biased(self, tail: float) -> list[Shortcut]:
        return [shortcut for shortcut in self.found(tail) if shortcut.verdict(tail) in BIASED]

    def needs_repair(self, tail: float) -> bool:
        """How often each of some classes is right may be the task itself."""
        return any(shortcut.follows_from != "classes" for shortcut in self.biased(tail))

    def _worst_of_each_clue(self, tail: float) -> list[Shortcut]:
        """A second look is mostly the first one's shadow, so it is taken only where its verdict is worse."""
        worst: dict[str, Shortcut] = {}
        for looks in (self.first_looks, self.second_looks):
            for shortcut in sorted(looks, key=_plainest_first):
                key = shortcut.rule if shortcut.clue == "anchor" else shortcut.clue
                is_exact = shortcut.clue != "wording" or self.groups >= MIN_GROUPS_FOR_VERDICT
                if is_exact and shortcut.severity(tail) > (worst[key].severity(tail) if key in worst else 0):
                    worst[key] = shortcut
        return list(worst.values())

    def _with_causes(self, found: Sequence[Shortcut], tail: float) -> Iterator[Shortcut]:
        has_anchor = any(shortcut.clue == "anchor" and shortcut.verdict(tail) in BIASED for shortcut in found)
        for shortcut in found:
            picks = self.picks_of(shortcut)
            if has_anchor and shortcut.clue != "anchor" and follows_from_anchors(self.rules, shortcut, picks):
                yield replace(shortcut, follows_from="anchors")
            elif follows_from_classes(self.rules, shortcut, picks):
                yield replace(shortcut, follows_from="classes")
            else:
                yield shortcut

    def rows_of(self, shortcut: Shortcut) -> Indices:
        return self.parts[shortcut.among][0] if shortcut.among else self.rows

    def picks_of(self, shortcut: Shortcut) -> Picks:
        return self.rules.picks(shortcut.rule, self.rows_of(shortcut))

    def helped_by(self, shortcut: Shortcut) -> Indices:
        """The questions that it answers, or where it is to rule an option out, those where that is a wrong one."""
        picks = self.picks_of(shortcut)
        return picks.rows[(picks.hits == 0) & (picks.chances > 0)] if shortcut.is_avoided else picks.answered

    @cached_property
    def least_settled(self) -> tuple[str, Figure]:
        """The gain whose interval reaches furthest, by name: an all-clear must rule out a strong one there too.

        On few questions the model may miss a word that gives the answer away, so the likeliest such word counts too.
        """
        gains = [(shortcut.name, shortcut.gain.figure()) for shortcut in self.first_looks]
        if picks := self.rules.model.best_word(self.rows):
            share = share_of(picks, self.rules.questions.families[picks.rows]).figure()
            gains.append(("a single word", excess_over(share, float(picks.chances.mean()))))
        return max(gains, key=lambda pair: pair[1].high or 0)


def _plainest_first(shortcut: Shortcut) -> tuple[bool, bool, bool, float]:
    return shortcut.is_further, shortcut.is_avoided, bool(shortcut.among), -round(shortcut.gain.value, 9)
