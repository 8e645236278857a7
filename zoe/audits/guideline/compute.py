"""Check a draft guideline before any data exists: overused words, phrases to be copied, and fixed orders."""

import hashlib
import os
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from zoe.audits.guideline import LEAST_SENTENCES, OverusedRow, SentenceShare, expected_share, wording_among
from zoe.audits.guideline.change import CheckedDraft, with_change_of_wording
from zoe.audits.lexical.pilot import MOST_EXCHANGES, USUAL_EXCHANGES, Pilot
from zoe.audits.lexical.primed_words import guideline_words
from zoe.audits.results import BIASED, listed
from zoe.audits.words import KeyWord, key_words, word_class
from zoe.core.errors import InputError
from zoe.core.finding import Figure, Finding, Source, columns_of
from zoe.core.wording import in_doubt, percent, too_few
from zoe.corpora.guidelines import GuidelineSource, read_guideline
from zoe.perturb.rewrite import varied_sentences
from zoe.perturb.thesaurus import alternatives
from zoe.stats.bootstrap import wilson
from zoe.stats.proportions import LEVEL, corrected
from zoe.stats.verdicts import admits_strong, excess_over, size_verdict
from zoe.text.guideline import INSTRUCTION_WORDS, Guideline
from zoe.text.tagging import HOW_TO_GET, has_tagger
from zoe.text.terms import NOT_ENGLISH, Term, lemmas, looks_english

_MOST_GOALS = 50

_LEAST_REPEATS = 3  # sentences with the word
_VOCABULARY = 4000  # about how many everyday words could have been the overused one
_MOST_LISTED = 20


def counterbalanced(goals: Sequence[str]) -> list[list[str]]:
    """Williams's design, so each goal also stands equally often in each place, and after each other goal.

    The first version is the list as it is given.
    """
    if len(goals) < 2:
        raise InputError(f"Counterbalancing needs two goals or more, and has {len(goals)}.")
    if len(goals) > _MOST_GOALS:
        raise InputError(
            f"Counterbalancing takes up to {_MOST_GOALS} goals, and these are {len(goals):,}: "
            "each needs a version of its own. Keep those whose order is free."
        )
    if not all(goal.strip() for goal in goals):
        raise InputError("Counterbalancing needs a text for each goal, and one is empty.")
    repeated, count = Counter(goals).most_common(1)[0]
    if count > 1:
        raise InputError(f"Counterbalancing needs each goal once, and '{repeated}' is given {count} times.")
    size = len(goals)
    first = [(place + 1) // 2 if place % 2 else -(place // 2) % size for place in range(size)]
    named = dict(zip(first, goals, strict=True))
    versions = [[named[(number + shift) % size] for number in first] for shift in range(size)]
    # With an even number of goals, each version's reverse is among them already.
    return versions + [version[::-1] for version in versions] if size % 2 else versions


def audit_guideline(
    guideline: GuidelineSource,
    *,
    goals: Sequence[str] | None = None,
    exchanges: int | None = None,
    against: GuidelineSource | None = None,
) -> Finding:
    """`goals` are counterbalanced. By default they are the steps of the draft's longest list."""
    draft = read_guideline(guideline)
    finding = _check(draft, goals, exchanges)
    if against is None:
        return finding
    if not isinstance(against, Guideline | str | os.PathLike):
        raise InputError(f"A draft is compared with an earlier draft's file, not with a {type(against).__name__}.")
    earlier = read_guideline(against)
    return with_change_of_wording(CheckedDraft(earlier, _check(earlier)), CheckedDraft(draft, finding))


def usual_exchanges(draft: Guideline) -> int:
    """One for each step of its longest list."""
    return min(max(map(len, draft.step_lists()), default=USUAL_EXCHANGES), MOST_EXCHANGES)


def _check(draft: Guideline, goals: Sequence[str] | None = None, exchanges: int | None = None) -> Finding:
    pilot = Pilot(
        exchanges=usual_exchanges(draft) if exchanges is None else exchanges,
        words=max(1, len(guideline_words(draft.counts, ()))),
    )
    is_english = looks_english(map(lemmas, draft.sentences))
    overused, suspects = _overused(draft, is_english)
    wording = wording_among(overused)
    top = next(iter(wording), None)
    shown = top or next(iter(overused), None)
    figures = {"top_word_share": Figure.of(shown) if shown else Figure(None), "top_word_excess": _excess(top)}
    phrases, lists = draft.example_phrases(), draft.step_lists()
    ordered = list(goals) if goals else max((list(dict.fromkeys(steps)) for steps in lists), key=len, default=[])
    size = len(draft.sentences)
    verdict = size_verdict(figures["top_word_excess"]) if top else "none" if size >= LEAST_SENTENCES else None
    warnings = [] if is_english else [NOT_ENGLISH]
    if wording and not has_tagger():
        warnings.append(f"{HOW_TO_GET} Until then, no varied sentences are proposed.")
    versions = []
    try:
        versions = counterbalanced(ordered) if ordered else []
    except InputError as error:
        if goals:
            raise
        warnings.append(f"The longest list gets no versions. {error}")
    withheld = _doubt(overused, suspects, is_english) if verdict and verdict not in BIASED else None
    summary = f"{_summary(overused, top, size, len(phrases), len(lists))} {pilot.in_words()}"
    return Finding(
        kind="guideline",
        status="ok" if verdict else "too_little_data",
        verdict=verdict,
        source=Source(
            name=draft.name,
            digest=hashlib.sha256(draft.text.encode(errors="replace")).hexdigest(),
            records=size,
            skipped={},
            splits={"all": size},
            groups=size,
        ),
        settings={"goals": ordered, "exchanges": pilot.exchanges, "words_searched": pilot.words},
        summary=in_doubt(summary, verdict) if withheld else summary,
        figures=figures | {"pilot_dialogues": Figure(pilot.for_search())},
        tables={
            "overused_words": list[Any](overused),
            "sentences": [{"sentence": sentence} for sentence in draft.sentences],
            "example_phrases": [{"phrase": phrase} for phrase in phrases],
            "steps": [
                {"list": number, "position": position, "step": step}
                for number, steps in enumerate(lists, start=1)
                for position, step in enumerate(steps, start=1)
            ],
            "varied_wording": varied_sentences(draft.sentences, list[Any](wording)) if has_tagger() else [],
            "counterbalanced": [{"version": number, "order": order} for number, order in enumerate(versions, start=1)],
            "pilot": list[Any](pilot.rows()),
        },
        warnings=warnings,
        checked=f"the wording of {size:,} sentences",
        set_aside=[row["word"] for row in overused if row["topic"]],
        withheld=withheld,
    )


def _overused(draft: Guideline, is_english: bool) -> tuple[list[OverusedRow], list[OverusedRow]]:
    """The words that are overused beyond doubt, and those that may be.

    Wording comes first, by its share of the sentences; last are the topic words, which can't be avoided.
    """
    counts = draft.counts
    sentences = list(map(lemmas, draft.sentences))

    def shares(key: KeyWord) -> SentenceShare:
        return {
            **columns_of(wilson(counts.in_sentences[key.word], counts.sentences)),
            "expected": expected_share(key.everyday_rate, sentences),
        }

    def row(key: KeyWord) -> OverusedRow:
        numbers = [number for number, words in enumerate(sentences) if key.word in words]
        texts = [draft.sentences[number] for number in numbers]
        sample = [(text, Term((key.word,), key.word).places(text)) for text in texts]
        found = word_class(key.word, sample, is_english=is_english)
        return {
            "word": key.word,
            **found.columns(),
            "uses": key.uses,
            **shares(key),
            "times_everyday": key.ratio,
            "alternatives": list(alternatives(key.word, found.part_of_speech)),
            "examples": numbers,
        }

    def ranked(keys: Iterable[KeyWord]) -> list[OverusedRow]:
        rows = sorted(map(row, keys), key=lambda row: (row["topic"], row["unsure"], row["expected"] - row["value"]))
        return rows[:_MOST_LISTED]

    repeated = {word: uses for word, uses in counts.uses.items() if counts.in_sentences[word] >= _LEAST_REPEATS}
    keys = key_words(repeated, counts.words, without=INSTRUCTION_WORDS)
    clear = [key for key in keys if corrected(key.p_value, _VOCABULARY) < LEVEL]
    return ranked(clear), ranked(key for key in keys[len(clear) :] if admits_strong(_excess(shares(key))))


def _doubt(overused: Sequence[OverusedRow], suspects: Sequence[OverusedRow], is_english: bool) -> str | None:
    """Why finding no overused wording is no all-clear."""
    if unsure := [row["word"] for row in overused if row["unsure"]]:
        return f"ZOE can't tell whether these name the topic: {listed(unsure)}. Vary those that don't."
    if not is_english:
        return "Only English wording can be judged."
    if suspect := next((row for row in suspects if not row["topic"]), None):
        return (
            f"'{suspect['word']}' is in {len(suspect['examples'])} of the {suspect['n']} sentences. "
            "That may be luck, but a strong overuse can't be ruled out."
        )
    return None


def _excess(row: SentenceShare | None) -> Figure:
    return excess_over(Figure.of(row), row["expected"]) if row else Figure(None)


def _summary(overused: Sequence[OverusedRow], top: OverusedRow | None, sentences: int, phrases: int, lists: int) -> str:
    if top:
        said = (
            f"'{top['word']}' is in {percent(top['value'])} of the draft's sentences, so expect it in the data. "
            f"That is {top['times_everyday']:,.0f} times its everyday rate."
        )
    elif sentences < LEAST_SENTENCES:
        said = f"{too_few('sentences in this draft', sentences)} A verdict on the wording needs {LEAST_SENTENCES}."
    elif overused:
        said = (
            f"In the draft's {sentences:,} sentences, only words that may name the topic are clearly overused. "
            f"They are {listed([row['word'] for row in overused])}."
        )
    else:
        said = f"No word is clearly overused in the draft's {sentences:,} sentences."
    return f"{said} Example phrases that will be copied: {phrases}. Lists that fix an order: {lists}."
