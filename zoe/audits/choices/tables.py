"""The audit's tables, with the ids of the questions behind each row."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from zoe.audits.choices import CueWordRow, OptionPlaceRow, ShortcutRow
from zoe.audits.choices.questions import Indices, QuestionArrays, numbered
from zoe.audits.choices.rules import LAST
from zoe.audits.choices.search import Search
from zoe.audits.choices.shortcuts import Picks, Shortcut, share_of
from zoe.audits.entry import AffectedRow
from zoe.audits.prompts import MOST_LISTED
from zoe.audits.results import BIASED
from zoe.core.finding import columns_of
from zoe.stats.estimates import rate
from zoe.stats.proportions import TAIL
from zoe.stats.verdicts import MIN_GROUPS_FOR_VERDICT

_MOST_CUES = 8
_MOST_CUE_EXAMPLES = 100
_FEWEST_WITH_AN_ANCHOR = 10

KEEPS_ITS_PLACE = "an option such as 'all of the above'"
NAME_EACH_OTHER = "options that name each other"
REPEATED_OPTION = "an option that is given twice"
CONFLICTING = "a repeat with another right answer"


def position_rows(search: Search, among: str = "") -> list[OptionPlaceRow]:
    questions = search.rules.questions
    rows = search.parts[among][0] if among else search.rows
    rows = rows[questions.has_order[rows]]
    answers, by_size = questions.answers[rows], np.bincount(questions.sizes[rows])
    chances = (by_size[1:] / np.arange(1, len(by_size)))[::-1].cumsum()[::-1]
    looks = [look for look in (*search.first_looks, *search.second_looks) if look.clue == "position"]
    biased = [look for look in looks if look.among == among and look.verdict(TAIL) in BIASED]
    # A peak leaves the other positions short, so those are marked only where there is none.
    marked = {look.position for look in [look for look in biased if not look.is_avoided] or biased}
    return [
        {
            "position": position,
            "label": questions.labels[position],
            "count": int((answers == position).sum()),
            "chance": chance,
            "is_biased": position in marked,
            "examples": questions.ids(rows[answers == position][:MOST_LISTED]),
        }
        for position, chance in enumerate(chances.tolist())
    ]


def shortcut_rows(search: Search, found: Sequence[Shortcut]) -> list[ShortcutRow]:
    """Those that were found, then the others that are always shown."""
    last = [look for look in search.first_looks if look.rule == LAST]
    anchors = [look for look in search.second_looks if look.clue == "anchor"]
    anchors = [look for look in anchors if look.share.n >= _FEWEST_WITH_AN_ANCHOR and not look.is_avoided]
    shown: dict[tuple[str, str], Shortcut] = {}
    for shortcut in (*found, *search.main.values(), *last, *anchors):
        shown.setdefault((shortcut.rule, shortcut.among), shortcut)
    rows: list[ShortcutRow] = []
    for shortcut in shown.values():
        picks = search.picks_of(shortcut)
        is_judged = search.groups >= MIN_GROUPS_FOR_VERDICT or shortcut in found
        examples = search.rules.questions.ids(picks.answered[:MOST_LISTED])
        rows.append(shortcut_row(shortcut, shortcut.verdict(TAIL) if is_judged else None, examples))
    return rows


def shortcut_row(shortcut: Shortcut, verdict: str | None, examples: list[str]) -> ShortcutRow:
    return {
        "clue": shortcut.clue,
        "label": shortcut.name,
        "among": shortcut.among,
        "is_avoided": shortcut.is_avoided,
        **columns_of(shortcut.share.figure()),
        "chance": shortcut.chance,
        "gain": shortcut.gain.value,
        "verdict": verdict,
        "follows_from": shortcut.follows_from,
        "examples": examples,
    }


def cue_rows(search: Search) -> list[CueWordRow]:
    questions = search.rules.questions
    rows: list[CueWordRow] = []
    for word, asked, is_right in search.rules.model.cues(_MOST_CUES):
        picks = Picks(asked, is_right, 1 / questions.sizes[asked])
        chance = float(picks.chances.mean())
        telling = np.unique(asked[is_right == (is_right.mean() > chance)])
        rows.append(
            {
                "word": word,
                **columns_of(share_of(picks, questions.families[asked]).figure()),
                "chance": chance,
                "examples": questions.ids(telling[:_MOST_CUE_EXAMPLES]),
            }
        )
    return sorted(rows, key=lambda row: row["value"] < row["chance"])


def affected_rows(questions: QuestionArrays, affected: Indices) -> list[AffectedRow]:
    """A row for each annotator, or one row where the data names none, with the most affected first."""
    is_affected = np.zeros(len(questions.every), dtype=bool)
    is_affected[affected] = True
    annotators = numbered(question.annotator for question in questions.records)
    rows: list[AffectedRow] = [
        {
            "annotator": questions.records[theirs[0]].annotator,
            **columns_of(rate(is_affected[theirs], questions.groups[theirs]).figure()),
            "examples": questions.ids(theirs[is_affected[theirs]]),
        }
        for theirs in np.split(np.argsort(annotators, kind="stable"), np.bincount(annotators).cumsum()[:-1])
    ]
    return sorted(rows, key=lambda row: (-(row["low"] or 0), -row["value"], str(row["annotator"])))


def flawed_ids(questions: QuestionArrays) -> dict[str, list[str]]:
    """The questions that count as the others do, but that the person may want to see, by what is odd in them."""
    records, anchored = questions.records, questions.anchored
    repeats = np.flatnonzero(np.bincount(questions.inputs)[questions.inputs] > 1)
    answers = defaultdict(set)
    for row, first in zip(repeats.tolist(), questions.inputs[repeats].tolist(), strict=True):
        answers[first].add(records[row].options[records[row].answer])
    return {
        KEEPS_ITS_PLACE: [records[row].id for row, anchors in anchored.items() if not anchors.is_frozen],
        NAME_EACH_OTHER: [records[row].id for row, anchors in anchored.items() if anchors.is_frozen],
        REPEATED_OPTION: questions.ids(np.flatnonzero(questions.repeats_an_option)),
        CONFLICTING: [records[row].id for row in repeats.tolist() if len(answers[questions.inputs[row]]) > 1],
    }
