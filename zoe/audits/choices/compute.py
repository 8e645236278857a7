"""Can the right option be told without the question: by its position, its length or its words?"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from zoe.audits.choices import CUES, PART_POSITIONS, POSITIONS, SHORTCUTS, SUBJECTS, Clue, tables
from zoe.audits.choices.questions import QuestionArrays
from zoe.audits.choices.rules import Rules
from zoe.audits.choices.search import Search
from zoe.audits.choices.subjects import biased_subjects
from zoe.audits.choices.verdict import judge
from zoe.audits.entry import AFFECTED
from zoe.audits.prompts import FLAWS, flaws_table, repeats_in
from zoe.audits.results import without_result
from zoe.core.finding import Figure, Finding, Status
from zoe.core.prompted import ChoiceQuestion
from zoe.core.records import Skipped
from zoe.corpora.corpus import Corpus
from zoe.corpora.views.questions import questions_in
from zoe.corpora.views.subjects import subjects_in
from zoe.stats.proportions import TAIL
from zoe.stats.verdicts import MIN_GROUPS_FOR_VERDICT, excess_over

# The start of each clue's figures, and the name of its share.
_FIGURES: dict[Clue, tuple[str, str]] = {
    "position": ("peak", "peak_share"),
    "longest": ("longest", "longest_share"),
    "shortest": ("shortest", "shortest_share"),
    "wording": ("options_only", "options_only_accuracy"),
}
_PATTERN_FROM = 0.3  # over what the answers' own mix would give


def audit_choices(corpus: Corpus) -> Finding:
    records = questions_in(corpus)
    usable = [record for record in records if isinstance(record, ChoiceQuestion)]
    skipped = [record for record in records if isinstance(record, Skipped)]
    if not usable:
        status: Status = "too_little_data" if skipped else "not_applicable"
        return without_result(corpus, "choices", "No multiple-choice question here has a right answer.", status)
    questions = QuestionArrays(usable, subjects_in(corpus))
    search = Search(Rules(questions), questions.every)
    found = search.found(TAIL)
    cues = tables.cue_rows(search)
    # A bias of the whole is every subject's too.
    is_common = any(look.clue == "position" and not look.is_further for look in search.biased(TAIL))
    subjects = [] if is_common else biased_subjects(search.rules)
    judged = judge(search, cues, subjects)

    biased = search.biased(TAIL)
    affected = search.helped_by(biased[0]) if biased else questions.every[:0]
    part = next((shortcut.among for shortcut in found if shortcut.clue == "position"), "")
    flawed = tables.flawed_ids(questions)
    repeats = repeats_in(
        usable, questions.prompts.tolist(), lambda record: record.question or record.passage, "questions"
    )
    rows: dict[str, list[Any]] = {
        POSITIONS.name: tables.position_rows(search),
        PART_POSITIONS.name: tables.position_rows(search, part) if part else [],
        SHORTCUTS.name: tables.shortcut_rows(search, found),
        SUBJECTS.name: [tables.shortcut_row(look, look.verdict(TAIL), []) for look in subjects],
        CUES.name: cues,
        FLAWS.name: flaws_table(skipped, flawed),
        AFFECTED.name: tables.affected_rows(questions, affected),
    }
    left_out = Counter(record.reason for record in skipped)
    clues = "positions, lengths and words" if "position" in search.main else "lengths and words"
    return Finding(
        kind="choices",
        status="ok" if judged.verdict else "too_little_data",
        verdict=judged.verdict,
        source=corpus.source,
        settings={"split": corpus.split},
        summary=" ".join([judged.summary, *repeats.sentences]),
        figures=_shares(search) | _counts(flawed, len(usable)) | repeats.figures,
        tables=rows | repeats.tables,
        warnings=[*corpus.warnings, *_notes(search)],
        checked=f"the options' {clues} in {len(usable):,} {'question' if len(usable) == 1 else 'questions'}",
        left_out={reason: count for reason, count in left_out.items() if count != corpus.source.skipped.get(reason)},
        withheld=judged.withheld,
    )


def _shares(search: Search) -> dict[str, Figure]:
    """One that no question has, such as the longest where all lengths are tied, is undefined."""
    figures: dict[str, Figure] = {}
    for clue, (start, name) in _FIGURES.items():
        shortcut = search.main.get(clue)
        if shortcut is None:
            figures |= dict.fromkeys((name, f"{start}_chance", f"{start}_excess"), Figure(None))
            continue
        searched = shortcut.share.best_of(len(search.of_clue(clue)))
        figures[name] = shortcut.share.figure()
        figures[f"{start}_chance"] = Figure(shortcut.chance, n=shortcut.share.n)
        figures[f"{start}_excess"] = excess_over(searched.figure(), shortcut.chance)
    return figures | {"shortcut_gain": search.highest_gain(TAIL)[1].figure()}


def _counts(flawed: Mapping[str, Sequence[str]], total: int) -> dict[str, Figure]:
    counts = {
        "anchored": len(flawed[tables.KEEPS_ITS_PLACE]) + len(flawed[tables.NAME_EACH_OTHER]),
        "cross_referring": len(flawed[tables.NAME_EACH_OTHER]),
        "repeated_options": len(flawed[tables.REPEATED_OPTION]),
        "conflicting_answers": len(flawed[tables.CONFLICTING]),
    }
    return {name: Figure(count, n=total) for name, count in counts.items()}


def _notes(search: Search) -> Iterator[str]:
    questions, sampled = search.rules.questions, len(search.rules.model.rows)
    if sampled < len(search.rows):
        yield f"The options-only model saw a seeded sample of {sampled:,} of the {len(search.rows):,} questions."
    if 0 < (unordered := int((~questions.has_order).sum())) < len(search.rows):
        yield f"{unordered:,} questions show no order of their options, and are left out of the positions."
    if pattern := _pattern_in_order(questions):
        yield (
            f"{pattern} That is no part of the verdict, since a model sees one question at a time. Shuffle the rows "
            "before you show several in one prompt, split the file by its row numbers, or give it to people."
        )


def _pattern_in_order(questions: QuestionArrays) -> str:
    """Answers that run A, B, C, D, A, or that are sorted."""
    rows = np.flatnonzero(questions.has_order[1:] & (questions.groups[1:] != questions.groups[:-1])) + 1
    if len(rows) < MIN_GROUPS_FOR_VERDICT:
        return ""
    answers, before, sizes = questions.answers[rows], questions.answers[rows - 1], questions.sizes[rows]
    steps = (answers - before) % sizes
    step = np.bincount(steps).argmax()
    share = float((steps == step).mean())
    by_luck = ((answers - np.random.default_rng(0).permutation(before)) % sizes == step).mean()
    if share - by_luck < _PATTERN_FROM:
        return ""
    how = "the same as" if step == 0 else "a fixed step on from"
    return f"In {share:.0%} of the rows, the right answer's position is {how} that of the row before."
