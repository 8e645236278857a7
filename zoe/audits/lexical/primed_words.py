"""Find the primed words: overused against everyday English, and raising their own rate in the replies."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from zoe.audits.lexical import PrimedRow
from zoe.audits.lexical.exchanges import Exchange, Uses, exchanges_of
from zoe.audits.results import BIASED
from zoe.audits.words import Sample, WordClass, key_words, usual_slot, word_class
from zoe.core.finding import Figure, columns_of
from zoe.core.records import Dialogue, Span, Turn
from zoe.stats.bootstrap import MIN_GROUPS_FOR_INTERVAL
from zoe.stats.estimates import Estimate, rate
from zoe.stats.proportions import LEVEL, corrected, effective_size, wilson_margins
from zoe.stats.stratified import Stratified
from zoe.stats.verdicts import NEGLIGIBLE_BELOW, above_zero, size_verdict
from zoe.text.forms import is_content_word
from zoe.text.guideline import WordCounts
from zoe.text.tagging import part_of_speech, tag_places
from zoe.text.terms import Term, lemmas

# About the smaller side of the contrast, in exchanges. With less, its interval can't be trusted.
LEAST_WEIGHT = 10
# Of the assistant's turns. A rarer word can reach few replies, so it needn't be ruled out for an all-clear.
COMMON_FROM = 0.05
_SURELY_RARE_BELOW = 0.05  # the upper end of a primed share that calls for no repair
_MOST_CANDIDATES = 150
_EXCHANGES_TAGGED = 20


@dataclass(frozen=True)
class CandidateWord:
    """A word, and what the exchanges say of it. Each part is worked out when it is first needed."""

    term: Term
    uses: Uses
    is_english: bool

    @cached_property
    def contrast(self) -> Stratified:
        return self.uses.contrast()

    @property
    def said(self) -> int:
        """By the assistant, in turns that got a reply."""
        return int(self.contrast.exposed.sum())

    @property
    def is_common(self) -> bool:
        return self.said >= COMMON_FROM * len(self.contrast.exposed)

    @property
    def is_testable(self) -> bool:
        return self.contrast.weight >= LEAST_WEIGHT and self.contrast.effective_groups >= MIN_GROUPS_FOR_INTERVAL

    @property
    def is_scripted(self) -> bool:
        """So fixed a part of the assistant's script that nothing compares."""
        return self.contrast.weight < LEAST_WEIGHT and self.said >= 2 * LEAST_WEIGHT

    @cached_property
    def effect(self) -> Figure:
        return self.contrast.figures()[2]

    @cached_property
    def heard(self) -> Estimate:
        """The share of the replies that follow a turn with it."""
        return rate(self.contrast.exposed, self.contrast.group)

    @cached_property
    def primed_share(self) -> Estimate | None:
        """The share of all replies that owe it to priming."""
        return self.contrast.estimate and self.contrast.estimate.times(self.heard)

    @property
    def is_rare(self) -> bool:
        """However readily people repeat it, few replies owe it to priming."""
        return self.primed_share is not None and self.primed_share.value < NEGLIGIBLE_BELOW

    @cached_property
    def ceiling(self) -> float:
        """The most that it may add to the replies' rate: even if nothing compares, no more than the rate itself."""
        heard = self.contrast.exposed
        repeated = float(self.contrast.hit[heard].mean())
        highest_rate = repeated + float(wilson_margins(repeated, effective_size(self.contrast.group[heard]))[1])
        highest_effect = self.contrast.difference.high
        return min(highest_rate, 1.0 if highest_effect is None else highest_effect)

    @cached_property
    def is_mirrored(self) -> bool:
        """Whether most of its effect goes once the users' own earlier words are allowed for."""
        left = self.uses.contrast_given_history().difference
        return not above_zero(left) and (left.value or 0) < (self.contrast.difference.value or 0) / 2

    @cached_property
    def word_class(self) -> WordClass:
        """From both speakers' uses."""
        sample = self._sample(turn for exchange in self._exchanges for turn in exchange.prompt + exchange.reply)
        return word_class(self.term.name, sample, is_english=self.is_english)

    @cached_property
    def slot(self) -> tuple[str, str] | None:
        return usual_slot(self._sample(turn for exchange in self._exchanges for turn in exchange.prompt))

    @property
    def _exchanges(self) -> list[Exchange]:
        """Some in which the assistant says it, from all over the corpus."""
        heard = np.flatnonzero(self.uses.in_prompt)
        return [self.uses.exchanges[index] for index in heard[:: max(1, len(heard) // _EXCHANGES_TAGGED)]]

    def _sample(self, turns: Iterable[Turn]) -> Sample:
        return [(text, self.term.places(text)) for text in dict.fromkeys(turn.text for turn in turns)]


def guideline_words(counts: WordCounts, dismissed: Collection[str]) -> list[Term]:
    keys = key_words(counts.uses, counts.words, without=dismissed)
    return [Term((key.word,), key.word) for key in keys if key.p_value < LEVEL][:_MOST_CANDIDATES]


def assistant_words(dialogues: Iterable[Dialogue], dismissed: Collection[str]) -> list[Term]:
    """The words that the assistant overuses most, and every common one: in long turns, a habit is no overuse."""
    said: Counter[str] = Counter()
    in_turns: Counter[str] = Counter()
    turns = 0
    for exchange in (exchange for dialogue in dialogues for exchange in exchanges_of(dialogue) if exchange.reply):
        words = [word for turn in exchange.prompt for word in lemmas(turn.text)]
        said.update(words)
        in_turns.update(set(words))
        turns += 1
    frequent = {word: uses for word, uses in said.items() if in_turns[word] >= LEAST_WEIGHT}
    overused = [key.word for key in key_words(frequent, said.total(), without=dismissed) if key.p_value < LEVEL]
    common = [
        word
        for word in said
        if in_turns[word] >= COMMON_FROM * turns and is_content_word(word) and word not in dismissed
    ]
    return [Term((word,), word) for word in dict.fromkeys([*overused[:_MOST_CANDIDATES], *common])]


def primed_table(candidates: Sequence[CandidateWord], counts: WordCounts | None) -> list[PrimedRow]:
    """The words that pass an exact test, by z-score: wording first, and topic words last."""
    testable = [candidate for candidate in candidates if candidate.is_testable]
    # Two-sided, like the interval of a word that is named beforehand.
    tested = [(word, corrected(word.contrast.p_value, 2 * len(testable))) for word in testable if word.contrast.z > 1]
    primed = [(word, float(p_value)) for word, p_value in tested if p_value < LEVEL]
    topic_slots = {word.slot for word, _ in primed if word.word_class.kind == "topic"} - {None}
    rows: list[PrimedRow] = []
    for word, p_value in primed:
        found = word.word_class
        # The vegetarian pizza, beside the chicken pizza.
        if found.kind == "wording" and found.part_of_speech == "adjective" and word.slot in topic_slots:
            found = found._replace(kind="unsure")
        # A large corpus has hundreds of topic words, and no verdict rests on them, so they skip the bootstrap.
        effect = word.contrast.difference if found.kind == "topic" else word.effect
        rows.append(
            {
                "word": word.term.name,
                **found.columns(),
                "mirrored": word.is_mirrored,
                "guideline_uses": counts.uses.get(word.term.name, 0) if counts else None,
                **columns_of(replace(effect, n=word.said)),
                "z": word.contrast.z,
                "p": p_value,
                "verdict": size_verdict(effect),
                "primed_share": (effect.value or 0) * word.heard.value,
            }
        )
    return sorted(rows, key=lambda row: (row["topic"], not is_wording(row), -row["z"]))


def is_wording(row: PrimedRow) -> bool:
    """Whether a row of that table is surely the assistant's choice of words, and so can ground an advice."""
    return not (row.get("topic", True) or row["unsure"] or row["mirrored"])


def reaches_many(row: PrimedRow) -> bool:
    """Whether the word primes, and is heard, enough to matter."""
    return row["verdict"] in BIASED and row["primed_share"] >= NEGLIGIBLE_BELOW


def is_surely_rare(primed_share: Figure) -> bool:
    if primed_share.value is None or primed_share.high is None:
        return False
    return primed_share.value < NEGLIGIBLE_BELOW and primed_share.high < _SURELY_RARE_BELOW


def verbs_only(texts: Sequence[str], terms: Sequence[Term]) -> Callable[[Term, str], bool]:
    """Whether a text, which must be one of these, uses a term as a verb."""
    found = verb_places(texts, terms)
    return lambda term, text: (term, text) in found


def verb_places(texts: Sequence[str], terms: Sequence[Term]) -> dict[tuple[Term, str], list[Span]]:
    """Where each text uses each term as a verb. A text that never does is left out."""
    by_word = {term.bases[0]: term for term in terms}
    unique = list(dict.fromkeys(texts))
    places = [
        {
            place.start: (term, place)
            for word in by_word.keys() & lemmas(text)
            for term in [by_word[word]]
            for place in term.places(text)
        }
        for text in unique
    ]
    wanted = [(text, [place for _, place in in_text.values()]) for text, in_text in zip(unique, places, strict=True)]
    found: dict[tuple[Term, str], list[Span]] = {}
    for number, offset, token in tag_places(wanted):
        if part_of_speech(token) == "verb":
            term, place = places[number][offset + token.idx]
            found.setdefault((term, unique[number]), []).append(place)
    return found
