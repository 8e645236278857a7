"""Whether a shortcut only follows from another fault of the data, whose remedy is another one."""

from dataclasses import replace

import numpy as np

from zoe.audits.choices.rules import Rules
from zoe.audits.choices.shortcuts import Picks, Shortcut, share_of, weight_of
from zoe.audits.results import BIASED
from zoe.stats.proportions import TAIL

_CLUES = 4


def follows_from_classes(rules: Rules, shortcut: Shortcut, picks: Picks) -> bool:
    """Where "yes" is mostly right, so is the longest option, and no wrong option is badly written."""
    has_classes = rules.questions.has_classes[picks.rows]
    if shortcut.clue in ("position", "anchor") or not has_classes.any():
        return False
    surplus = picks.chances - picks.hits if shortcut.is_avoided else picks.hits - picks.chances
    if 2 * surplus[has_classes].sum() <= surplus.sum():
        return False
    return not _remains(rules, replace(shortcut, weight=weight_of(1 - has_classes.mean())), picks.where(~has_classes))


def follows_from_anchors(rules: Rules, shortcut: Shortcut, picks: Picks) -> bool:
    """Where "none of the above" is never right, every other option is right more often than by chance."""
    questions, chances = rules.questions, picks.chances.copy()
    is_free = np.ones(len(picks.rows), dtype=bool)
    pointed = rules.pointed_to(shortcut.rule, picks.rows)
    for place, row in enumerate(picks.rows.tolist()):
        if row in questions.anchored:
            fixed, size = questions.anchored[row].fixed, questions.sizes[row]
            is_free[place] = questions.answers[row] not in fixed and pointed[place] not in fixed
            chances[place] *= size / max(size - len(fixed), 1)
    return not _remains(rules, shortcut, replace(picks, chances=chances).where(is_free))


def _remains(rules: Rules, shortcut: Shortcut, picks: Picks) -> bool:
    if not len(picks.rows) or picks.chances.min() == 1:
        return False
    share = share_of(picks, rules.questions.families[picks.rows])
    return replace(shortcut, share=share, chance=float(picks.chances.mean()), tests=_CLUES).verdict(TAIL) in BIASED
