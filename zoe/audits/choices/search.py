"""Every shortcut that the audit tries on some questions, and which of them decides the verdict."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from zoe.audits.choices import Clue
from zoe.audits.choices.questions import Indices
from zoe.audits.choices.rules import ANCHOR, Rules
from zoe.audits.choices.shortcuts import Picks, Shortcut, share_of, weight_of
from zoe.audits.results import BIASED
from zoe.core.finding import Figure
from zoe.stats.bootstrap import Array
from zoe.stats.estimates import Estimate
from zoe.stats.proportions import TAIL
from zoe.stats.rates import highest
from zoe.stats.verdicts import MIN_GROUPS_FOR_VERDICT, NEGLIGIBLE_BELOW, above_zero, excess_over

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
        gains += [(look, look.gain.best_of(look.tests)) for look in self.found(tail) if look not in self.first_looks]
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
        """Options that are avoided, options such as "all of the above", and every rule in every part."""
        texts = self.rules.questions.anchor_places
        anchors = list(filter(None, (self.rules.shortcut(f"{ANCHOR} {text}", self.rows) for text in texts)))
        in_parts = []
        for among, (rows, weight) in self.parts.items():
            for rule in (*self.rules.positions(rows), "longest", "shortest", "wording"):
                if shortcut := self.rules.shortcut(rule, rows, among):
                    in_parts.append(replace(shortcut, weight=shortcut.weight * weight))
        may_be_avoided = (*self.first_looks, *anchors, *in_parts)
        avoided = [shortcut.avoided() for shortcut in may_be_avoided if shortcut.rule != "wording"]
        looks = [*anchors, *in_parts, *avoided]
        return [replace(shortcut, tests=round(len(looks) / _SECOND_LOOKS_PART)) for shortcut in looks]

    def found(self, tail: float) -> list[Shortcut]:
        """What is beyond doubt, worst first."""
        if tail not in self._found:
            self._found[tail] = self._worst_of_each_clue(tail)
        return self._found[tail]

    def _worst_of_each_clue(self, tail: float) -> list[Shortcut]:
        """A second look is mostly the first one's shadow, so it is taken only where its verdict is worse."""
        worst: dict[str, Shortcut] = {}
        for looks in (self.first_looks, self.second_looks):
            for shortcut in sorted(looks, key=lambda shortcut: (shortcut.is_avoided, -round(shortcut.gain.value, 9))):
                key = shortcut.rule if shortcut.rule.startswith(ANCHOR) else shortcut.clue
                is_exact = shortcut.rule != "wording" or self.groups >= MIN_GROUPS_FOR_VERDICT
                if is_exact and shortcut.severity(tail) > (worst[key].severity(tail) if key in worst else 0):
                    worst[key] = shortcut
        # The model also learns what length and anchors give away, and those say more plainly what is wrong.
        return sorted(
            worst.values(),
            key=lambda shortcut: (
                -shortcut.severity(tail),
                self.is_answer_mix(shortcut),
                shortcut.rule == "wording",
                shortcut.is_avoided,
                -shortcut.gain.value,
            ),
        )

    def needing_repair(self, tail: float) -> list[Shortcut]:
        biased = (shortcut for shortcut in self.found(tail) if shortcut.verdict(tail) in BIASED)
        return [shortcut for shortcut in biased if not self.is_answer_mix(shortcut)]

    def rows_of(self, shortcut: Shortcut) -> Indices:
        return self.parts[shortcut.among][0] if shortcut.among else self.rows

    def picks_of(self, shortcut: Shortcut) -> Picks:
        return self.rules.picks(shortcut.rule, self.rows_of(shortcut))

    def helped_by(self, shortcut: Shortcut) -> Indices:
        """The questions that it answers, or where it is to rule an option out, those where that is a wrong one."""
        picks = self.picks_of(shortcut)
        return picks.rows[(picks.hits == 0) & (picks.chances > 0)] if shortcut.is_avoided else picks.answered

    def is_answer_mix(self, shortcut: Shortcut) -> bool:
        """Where "yes" is mostly right, so is the longest option, and no wrong option is badly written."""
        if shortcut.clue == "position" or not self.rules.questions.has_classes.any():
            return False
        picks = self.picks_of(shortcut)
        has_classes = self.rules.questions.has_classes[picks.rows]
        surplus: Array = (picks.chances - picks.hits) if shortcut.is_avoided else (picks.hits - picks.chances)
        if 2 * surplus[has_classes].sum() <= surplus.sum():
            return False
        rest = self.rules.shortcut(shortcut.rule, picks.rows[~has_classes])
        if rest is None:
            return True
        gain = replace(rest, is_avoided=shortcut.is_avoided, weight=weight_of(1 - has_classes.mean())).gain
        return not (gain.value >= NEGLIGIBLE_BELOW and above_zero(gain.figure(TAIL / 4)))

    @cached_property
    def least_settled(self) -> tuple[str, Figure]:
        """The gain whose interval reaches furthest, by name: an all-clear must rule out a strong one there too.

        On few questions the model may miss a word that gives the answer away, so the likeliest such word counts too.
        """
        gains = [(shortcut.name, shortcut.gain.figure()) for shortcut in self.first_looks]
        if best := self.rules.model.best_word(self.rows):
            word, picks = best
            share = share_of(picks, self.rules.questions.families[picks.rows]).figure()
            gains.append((f"'{word}' in an option", excess_over(share, float(picks.chances.mean()))))
        return max(gains, key=lambda pair: pair[1].high or 0)
