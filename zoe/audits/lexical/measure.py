"""Lexical priming in a part of a corpus, and its change since an earlier one. Both go by the primed share.

The effect hardly changes when a guideline is mended. What changes is how often people hear the word.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from zoe.audits.collection.measure import Measure, Measured, MeasuredChange, OtherChange
from zoe.audits.lexical import PRIMED_WORDS
from zoe.audits.lexical.compute import bias_if_misread
from zoe.audits.lexical.exchanges import Uses
from zoe.audits.lexical.primed_words import LEAST_WEIGHT, CandidateWord, assistant_words, is_surely_rare
from zoe.audits.lexical.search import WordSearch, look_for
from zoe.audits.lexical.verdict import ENGLISH_ONLY, Conclusion, of_named_word
from zoe.audits.results import BIASED, listed
from zoe.audits.words import term_named
from zoe.core.finding import Figure
from zoe.core.records import Dialogue
from zoe.core.wording import percent, points
from zoe.corpora.corpus import Corpus
from zoe.stats.estimates import Estimate
from zoe.stats.proportions import TAIL, z_of
from zoe.stats.stratified import Stratified, z_scores
from zoe.stats.verdicts import NEGLIGIBLE_BELOW, above_zero, below_zero
from zoe.text.terms import Term

Indices = NDArray[np.intp]

_ANY_EFFECT = Estimate(0.0, 0, lambda tail: (1.0, 1.0))
_MUCH_LONGER = 1.5
_BORROWED = "The word is said so regularly here that its replies are compared with the others' unprimed ones."
_SCRIPTED = "The assistant says the word so regularly that too few comparable turns are without it."


@dataclass(frozen=True, kw_only=True)
class MeasuredWord(Measured):
    primed_share: Estimate | None
    is_testable: bool = False

    @property
    def harm(self) -> Estimate | None:
        return self.primed_share

    @property
    def size(self) -> float:
        return self.primed_share.value if self.primed_share else 0.0

    def verdict(self, tail: float) -> str:
        return super().verdict(tail) if self.is_testable else "none"

    def advice(self, tail: float) -> str | None:
        if self.primed_share and is_surely_rare(self.primed_share.figure()):
            return "keep"
        is_rare = self.verdict(tail) in BIASED and self.size < NEGLIGIBLE_BELOW
        return super().advice(tail) if self.is_testable and not is_rare else None


@dataclass(frozen=True)
class _Part:
    """Some of the dialogues in which words were looked for."""

    search: WordSearch
    dialogues: Indices

    @cached_property
    def uses(self) -> Uses:
        return self.search.uses.of_dialogues(self.dialogues)

    def word(self, column: int) -> CandidateWord:
        return replace(self.search.candidates[column], uses=self.uses.of_term(column))

    def primed(self, tail: float) -> list[int]:
        """The words that pass an exact test here, with a correction for the search. Topic words are left out."""
        uses, level = self.uses, tail / max(1, len(self.search.candidates))
        kept = uses.has_reply
        scores = z_scores(uses.in_prompt[kept], uses.in_reply[kept], uses.number[kept], uses.group[kept])
        suspects = {column: self.word(column) for column in np.flatnonzero(scores > z_of(level)).tolist()}
        return [
            column
            for column, word in suspects.items()
            if self.search.candidates[column].word_class.kind != "topic"
            if word.is_testable and word.contrast.p_value < level
        ]

    def only_asks(self, column: int) -> bool:
        return self.search.candidates[column].word_class.kind == "unsure" or self.word(column).is_mirrored

    def measure(self, column: int, *, searched: int = 1, only_asks: bool = False) -> MeasuredWord:
        """`searched` counts the words that it was picked from."""
        word, uses = self.word(column), self.uses
        if not uses.has_reply.any():
            return MeasuredWord(effect=None, primed_share=None, groups=0)
        effect, is_testable, note = word.contrast.estimate, word.is_testable, ""
        if word.is_scripted:
            borrowed = self._against_all_unprimed(column)
            is_testable = borrowed.weight >= LEAST_WEIGHT
            effect, note = (borrowed.estimate, _BORROWED) if is_testable else (None, _SCRIPTED)
        effect = effect and replace(effect.best_of(searched), n=word.heard.n)
        share = (effect or _ANY_EFFECT).times(word.heard) if note != _SCRIPTED else None
        return MeasuredWord(
            effect=effect,
            primed_share=share,
            is_testable=is_testable,
            groups=len(np.unique(uses.group[uses.has_reply])),
            subject=f"'{word.term.name}'",
            note=note,
            affected=uses.ids_where(word.uses.in_prompt & word.uses.in_reply),
            only_asks=only_asks,
            further={"heard_share": word.heard.figure(), "primed_share": share.figure() if share else Figure(None)},
        )

    def _against_all_unprimed(self, column: int) -> Stratified:
        """Whoever always says the word has nothing to compare with, and may well be the worst."""
        every = self.search.candidates[column].uses
        kept = every.has_reply & (~every.in_prompt | np.isin(every.dialogue, self.dialogues))
        return Stratified(every.in_prompt[kept], every.in_reply[kept], every.number[kept], every.group[kept])


class LexicalMeasure(Measure):
    compared_by = "primed_share"

    def of(self, ids: Sequence[str], tail: float) -> Measured:
        """Of the finding's word, unless a search finds that another one is primed more here."""
        part = _Part(self._search, np.array(sorted(self._indices[record] for record in ids), dtype=np.intp))
        tests, measured = len(self._search.candidates), []
        if self._word:
            is_given = not self._is_search or any(row["word"] == self._word for row in PRIMED_WORDS.rows(self.finding))
            traced = part.measure(0, searched=1 if is_given else tests)
            if traced.verdict(tail) in BIASED:
                traced = replace(traced, only_asks=part.only_asks(0) if self._is_search else part.word(0).is_mirrored)
            measured.append(traced)
        for column in part.primed(tail) if self._is_search and tests else ():
            if column or not self._word:
                found = part.measure(column, searched=tests, only_asks=part.only_asks(column))
                measured += [found] if found.size >= NEGLIGIBLE_BELOW and found.verdict(tail) in BIASED else []
        if not measured:
            return Measured(effect=None, groups=0, note="The assistant says no word often enough to test it.")
        return max(measured, key=lambda word: (word.advice(tail) == "repair", word.size))

    def change_from(self, earlier: Corpus) -> MeasuredChange:
        before = self.of_other(earlier)
        dismissed = {*self._dismissed, *before._dismissed}
        traced = [term_named(word) for word in (before._word, self._word) if word]
        habits = [term for side in (earlier, self.corpus) for term in assistant_words(side.dialogues(), dismissed)]
        terms = _distinct([*(term for term in traced if not (self._is_search and term.name in dismissed)), *habits])
        if not terms:
            unmeasured = Measured(effect=None, groups=0)
            return MeasuredChange(unmeasured, unmeasured)
        search = look_for(terms, lambda: _joined(earlier, self.corpus), None, self.finding.settings["verbs"])
        every, count = np.arange(len(search.uses.ids)), sum(earlier.source.splits.values())
        return self._change(_Part(search, every[:count]), _Part(search, every[count:]), _Part(search, every))

    def _change(self, earlier: _Part, later: _Part, both: _Part) -> MeasuredChange:
        # A word that one side always says shows its effect only beside the other side.
        scripted = [at for at in both.primed(TAIL) if earlier.word(at).is_scripted or later.word(at).is_scripted]
        found_in = dict.fromkeys(scripted, both)
        for side in (earlier, later):
            found_in |= dict.fromkeys(side.primed(TAIL), side)
        pairs = {at: (earlier.measure(at), later.measure(at)) for at in (0, *found_in)}
        asked = {at for at, part in found_in.items() if part.only_asks(at)}

        def gravity(column: int) -> tuple[bool, bool, float]:
            before, after = pairs[column]
            was_primed = before.size >= NEGLIGIBLE_BELOW and before.verdict(TAIL) in BIASED
            return column not in asked, was_primed, before.size if was_primed else after.size

        followed = max(found_in, key=gravity, default=0) if self._is_search else 0
        others, doubted = [], []
        for column in (column for column in found_in if column != followed):
            before, after = pairs[column]
            if before.harm and after.harm and max(before.size, after.size) >= NEGLIGIBLE_BELOW:
                change = after.harm.minus(before.harm).figure(TAIL / len(found_in))
                if column in asked:
                    doubted += [both.search.candidates[column].term.name] if above_zero(change) else []
                elif above_zero(change) or (self._is_search and below_zero(change)):
                    others.append(OtherChange(after.subject, before.harm, after.harm))
        before, after = pairs[followed]
        primed_now = [pairs[at][1] for at, part in found_in.items() if part is later and at not in {followed, *asked}]
        spread = [word for word in primed_now if word.size < NEGLIGIBLE_BELOW]
        return MeasuredChange(
            before,
            after,
            sorted(others, key=lambda other: other.earlier.value - other.later.value),
            detail=" ".join(filter(None, [_in_detail(before, after), _spread(spread), _lengths(earlier, later)])),
            doubt=self._doubt(both.search.candidates[followed], after, doubted),
            is_unbiased=self._is_search and not found_in,
        )

    def _doubt(self, word: CandidateWord, later: MeasuredWord, doubted: Sequence[str]) -> str:
        if doubted:
            return (
                f"Replies now repeat {listed(doubted)} more, which may have taken the old word's place. "
                "Dismiss a word that names the topic, or that users say first."
            )
        if self._is_search and not word.is_english:
            return ENGLISH_ONLY
        if later.verdict(TAIL) in BIASED:
            return ""
        verbs = self.finding.settings["verbs"]

        def judge(reading: Corpus) -> Conclusion:
            search = look_for([word.term], reading.dialogues, None, verbs)
            return of_named_word(search.candidates[0], search.dialogues) if search.groups else Conclusion(None, None)

        return bias_if_misread(self.corpus, judge) or ""

    @property
    def _word(self) -> str | None:
        return self.finding.settings["word"]

    @property
    def _is_search(self) -> bool:
        return bool(self.finding.settings["searched"])

    @property
    def _dismissed(self) -> list[str]:
        return list(self.finding.settings["dismissed"])

    @cached_property
    def _search(self) -> WordSearch:
        """The finding's word comes first."""
        terms = [term_named(self._word)] if self._word else []
        if self._is_search:
            terms += [term_named(row["word"]) for row in PRIMED_WORDS.rows(self.finding) if not row["topic"]]
            terms += assistant_words(self.corpus.dialogues(), self._dismissed)
        return look_for(_distinct(terms), self.corpus.dialogues, None, self.finding.settings["verbs"])

    @cached_property
    def _indices(self) -> dict[str, int]:
        return {record: index for index, record in enumerate(self._search.uses.ids)}


def _distinct(terms: Sequence[Term]) -> list[Term]:
    return list({term.bases: term for term in terms}.values())


def _joined(earlier: Corpus, later: Corpus) -> Iterator[Dialogue]:
    """Ids may start again in each."""
    for side, corpus in (("earlier", earlier), ("later", later)):
        yield from (replace(dialogue, group=f"{side} {dialogue.group}") for dialogue in corpus.dialogues())


def _spread(words: Sequence[MeasuredWord]) -> str:
    """Varied wording is the remedy, so these count for nothing. But they should be known."""
    if not words:
        return ""
    names, together = listed([word.subject.strip("'") for word in words]), sum(word.size for word in words)
    return (
        f"Replies also pick up {names}, by {points(together)} in all. That is varied wording, and no successor: "
        f"no such word reaches {100 * NEGLIGIBLE_BELOW:.0f} points."
    )


def _lengths(earlier: _Part, later: _Part) -> str:
    before, after = (side.uses.has_reply.sum() / max(len(side.dialogues), 1) for side in (earlier, later))
    if max(before, after) < _MUCH_LONGER * min(before, after):
        return ""
    return f"A dialogue has {after:.1f} exchanges now and had {before:.1f}, which changes the share by itself."


def _in_detail(earlier: MeasuredWord, later: MeasuredWord) -> str:
    if not (earlier.further and later.further):
        return ""
    before, after = (percent(side.further["heard_share"].value) for side in (earlier, later))
    notes = dict.fromkeys(side.note.replace(" here", " on one side") for side in (earlier, later))
    return " ".join(filter(None, [f"The assistant said it in {before} of the turns, and now in {after}.", *notes]))
