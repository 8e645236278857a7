"""Some words, looked for in every exchange."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from zoe.audits.lexical import PrimedRow
from zoe.audits.lexical.exchanges import Uses, find_uses
from zoe.audits.lexical.primed_words import (
    CandidateWord,
    assistant_words,
    guideline_words,
    is_wording,
    primed_table,
    reaches_many,
    verbs_only,
)
from zoe.core.records import Dialogue
from zoe.corpora.corpus import Corpus
from zoe.stats.verdicts import MIN_GROUPS_FOR_VERDICT
from zoe.text.guideline import Guideline, WordCounts
from zoe.text.terms import Term, lemmas, looks_english

_EXCHANGES_SAMPLED = 100


@dataclass(frozen=True)
class WordSearch:
    uses: Uses
    candidates: list[CandidateWord]
    counts_as_use: Callable[[Term, str], bool] | None
    is_english: bool

    @property
    def groups(self) -> int:
        return len(np.unique(self.uses.group[self.uses.has_reply]))

    @property
    def dialogues(self) -> int:
        return len(np.unique(self.uses.dialogue[self.uses.has_reply]))


def find_primed(
    corpus: Corpus, text: Guideline | None, counts: WordCounts | None, dismissed: Sequence[str], verbs: bool
) -> tuple[WordSearch, list[PrimedRow]]:
    """Among the guideline's words. If none needs a repair, the assistant may still have a habit of its own."""

    def among(terms: Sequence[Term]) -> tuple[WordSearch, list[PrimedRow]]:
        search = look_for(terms, corpus.dialogues, text, verbs)
        return search, primed_table(search.candidates, counts) if search.groups >= MIN_GROUPS_FOR_VERDICT else []

    terms = guideline_words(counts, dismissed) if counts else []
    if terms:
        search, primed = among(terms)
        if any(is_wording(row) and reaches_many(row) for row in primed):
            return search, primed
    more = [term for term in assistant_words(corpus.dialogues(), dismissed) if term not in terms]
    return (search, primed) if terms and not more else among([*terms, *more])


def look_for(
    terms: Sequence[Term], dialogues: Callable[[], Iterable[Dialogue]], text: Guideline | None, verbs: bool
) -> WordSearch:
    counts_as_use = None
    if verbs:
        turns = [turn.text for dialogue in dialogues() for turn in dialogue.turns]
        counts_as_use = verbs_only([*turns, *(text.sentences + text.suggestions if text else ())], terms)
    uses = find_uses(dialogues(), terms, counts_as_use)
    sampled = uses.exchanges[:: max(1, len(uses.exchanges) // _EXCHANGES_SAMPLED)]
    is_english = looks_english(lemmas(turn.text) for exchange in sampled for turn in exchange.prompt + exchange.reply)
    candidates = [CandidateWord(term, uses.of_term(column), is_english) for column, term in enumerate(terms)]
    return WordSearch(uses, candidates, counts_as_use, is_english)
