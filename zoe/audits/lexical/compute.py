"""Lexical priming: does a word pass from the guideline, through the assistant, into the users' replies?"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from zoe.audits.lexical import PrimedRow
from zoe.audits.lexical.exchanges import Uses, find_uses, other_readings
from zoe.audits.lexical.primed_words import (
    LEAST_WEIGHT,
    CandidateWord,
    assistant_words,
    guideline_words,
    is_wording,
    primed_table,
    verbs_only,
)
from zoe.audits.lexical.stages import trace_word
from zoe.audits.lexical.verdict import Conclusion, of_named_word, of_search
from zoe.audits.results import BIASED, dialogues_needed, dismissed_words, listed, without_result
from zoe.core.finding import Figure, Finding, columns_of
from zoe.core.records import Dialogue
from zoe.core.wording import more_than, percent, too_few
from zoe.corpora.corpus import Corpus
from zoe.corpora.guidelines import GuidelineSource, read_guideline
from zoe.corpora.kept.choices import guideline_of
from zoe.stats.bootstrap import wilson
from zoe.stats.verdicts import MIN_GROUPS_FOR_VERDICT
from zoe.store import files
from zoe.store.paths import bundled
from zoe.text.guideline import Guideline, WordCounts
from zoe.text.tagging import HOW_TO_GET, has_tagger
from zoe.text.terms import NOT_ENGLISH, Term, lemmas, looks_english

NO_REPLY = "no reply to the assistant"
_EXCHANGES_SAMPLED = 100
_ECHO = (
    "No guideline is kept with this corpus, so the assistant's turns stand in for one. "
    "The result is echo: people repeat each other anyway."
)


@dataclass(frozen=True)
class _Search:
    """Some words, looked for in every exchange."""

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


def audit_lexical(
    corpus: Corpus,
    *,
    word: str | None = None,
    guideline: GuidelineSource | None = None,
    suggestions: GuidelineSource | None = None,
    verbs: bool = False,
    dismiss: Sequence[str] = (),
) -> Finding:
    given = None if word is None else Term.of(word)
    text = _guideline(corpus, guideline, suggestions)
    if not corpus.holds(Dialogue):
        summary = f"Lexical priming needs free dialogues, and this corpus holds {corpus.profile.description}."
        return without_result(corpus, "lexical", summary, word=word)
    counts = text.counts if text and text.sentences else _preset_counts(corpus)
    dismissed = dismissed_words(corpus, dismiss)

    def judge(reading: Corpus) -> tuple[_Search, list[PrimedRow], Conclusion]:
        primed: list[PrimedRow] = []
        if given:
            search = _look_for([given], reading, text, verbs)
        else:
            search, primed = _find_primed(reading, text, counts, dismissed, verbs)
        if not search.groups:
            return search, primed, Conclusion(None, None, _why_no_reply(search.uses))
        if search.groups < MIN_GROUPS_FOR_VERDICT:
            return search, primed, _too_few(search)
        if given:
            return search, primed, of_named_word(search.candidates[0], search.dialogues)
        return search, primed, of_search(search.candidates, primed, search.dialogues, has_dismissed=bool(dismissed))

    search, primed, conclusion = judge(corpus)
    if not search.groups:
        return without_result(corpus, "lexical", conclusion.summary or "", word=word)
    if conclusion.verdict and conclusion.verdict not in BIASED and not conclusion.withheld:
        conclusion = replace(conclusion, withheld=_bias_if_misread(corpus, lambda reading: judge(reading)[2]))

    dialogues = search.dialogues
    traced, silent = conclusion.candidate, len(search.uses.ids) - dialogues
    finding = Finding(
        kind="lexical",
        status="ok" if conclusion.verdict else "too_little_data",
        verdict=conclusion.verdict,
        source=corpus.source,
        settings={
            "word": traced and traced.term.name,
            "searched": given is None,
            "guideline": counts and (text.name if text and text.sentences else "the ccpe preset"),
            "verbs": verbs,
            "dismissed": dismissed,
            "split": corpus.split,
        },
        summary=conclusion.summary or "",
        tables={"primed_words": list[Any](primed)},
        warnings=[*corpus.warnings, *_warnings(search, counts, primed, traced)],
        checked=f"{repr(given.name) if given else 'the wording'} in {search.uses.has_reply.sum():,} exchanges "
        f"of {dialogues:,} dialogues",
        left_out={NO_REPLY: silent} if silent else {},
        withheld=conclusion.withheld,
    )
    if traced:
        finding = _traced(finding, traced, search, text, counts)
        finding = finding if conclusion.summary else _with_contrast(finding, traced)
    return finding if given else _with_set_aside(finding)


def tied_to_guideline(primed: Sequence[PrimedRow]) -> PrimedRow | None:
    """The strongest word that the guideline repeats by choice, if it primes strongly."""
    chosen = [row for row in primed if row["verdict"] == "strong" and is_wording(row)]
    return max((row for row in chosen if (row["guideline_uses"] or 0) > 1), key=lambda row: row["value"], default=None)


def _guideline(corpus: Corpus, given: GuidelineSource | None, suggestions: GuidelineSource | None) -> Guideline | None:
    text = guideline_of(corpus, given)
    if suggestions is None:
        return text
    return replace(text or Guideline("", ""), given_suggestions=tuple(read_guideline(suggestions).sentences))


def _preset_counts(corpus: Corpus) -> WordCounts | None:
    """CCPE-M's download has no guideline, so ZOE carries the counts of its words. It is recognised by its ids."""
    if not next(corpus.usable()).id.startswith("CCPE-"):
        return None
    return WordCounts(**files.read_json(bundled("data") / "presets" / "ccpe-guideline.json")["counts"])


def _find_primed(
    corpus: Corpus, text: Guideline | None, counts: WordCounts | None, dismissed: Sequence[str], verbs: bool
) -> tuple[_Search, list[PrimedRow]]:
    """Among the guideline's words. If none is primed, the assistant may still have a habit of its own."""

    def among(terms: Sequence[Term]) -> tuple[_Search, list[PrimedRow]]:
        search = _look_for(terms, corpus, text, verbs)
        return search, primed_table(search.candidates, counts) if search.groups >= MIN_GROUPS_FOR_VERDICT else []

    terms = guideline_words(counts, dismissed) if counts else []
    if terms:
        search, primed = among(terms)
        if any(is_wording(row) and row["verdict"] in BIASED for row in primed):
            return search, primed
    more = [term for term in assistant_words(corpus.dialogues(), dismissed) if term not in terms]
    return (search, primed) if terms and not more else among([*terms, *more])


def _look_for(terms: Sequence[Term], corpus: Corpus, text: Guideline | None, verbs: bool) -> _Search:
    counts_as_use = None
    if verbs:
        turns = [turn.text for dialogue in corpus.dialogues() for turn in dialogue.turns]
        counts_as_use = verbs_only([*turns, *(text.sentences + text.suggestions if text else ())], terms)
    uses = find_uses(corpus.dialogues(), terms, counts_as_use)
    sampled = uses.exchanges[:: max(1, len(uses.exchanges) // _EXCHANGES_SAMPLED)]
    is_english = looks_english(lemmas(turn.text) for exchange in sampled for turn in exchange.prompt + exchange.reply)
    candidates = [CandidateWord(term, uses.of_term(column), is_english) for column, term in enumerate(terms)]
    return _Search(uses, candidates, counts_as_use, is_english)


def _why_no_reply(uses: Uses) -> str:
    if uses.has_opening.any() and uses.exchanges:
        return "Lexical priming needs a user who replies to the assistant, and here the assistant only answers."
    return "No user replies to an assistant here. If the speakers have other names, say who the assistant is."


def _bias_if_misread(corpus: Corpus, judge: Callable[[Corpus], Conclusion]) -> str | None:
    """A wrong guess at the order or the roles hides all priming, since each reply then stands before its cause."""
    for reading, doubt in other_readings(corpus):
        other = judge(reading)
        if other.candidate and other.verdict in BIASED and not other.withheld:
            found = f"'{other.candidate.term.name}' is primed by {other.candidate.effect.points()}"
            return doubt.format(found=found)
    return None


def _too_few(search: _Search) -> Conclusion:
    unit = "dialogues" if search.dialogues == search.groups else "independent groups of dialogues"
    summary = f"{too_few(f'{unit} with a reply', search.groups)} A verdict needs {MIN_GROUPS_FOR_VERDICT}."
    if not search.candidates:
        return Conclusion(None, None, summary)
    shown = max(search.candidates, key=lambda word: (word.contrast.z if word.is_testable else -np.inf, word.said))
    return Conclusion(shown, None, summary)


def _traced(
    finding: Finding, candidate: CandidateWord, search: _Search, text: Guideline | None, counts: WordCounts | None
) -> Finding:
    term, counts_as_use = candidate.term, search.counts_as_use

    def has_term(sentence: str) -> bool:
        return term.is_in(lemmas(sentence)) and (counts_as_use is None or counts_as_use(term, sentence))

    shares, warnings = [Figure(None), Figure(None)], []
    tables: dict[str, list[Any]] = {}
    if counts and len(term.bases) == 1:
        shares = [
            wilson(counts.in_sentences.get(term.name, 0), counts.sentences),
            wilson(counts.in_suggestions.get(term.name, 0), counts.suggestions),
        ]
    parts = {"guideline": text.sentences, "suggestions": text.suggestions} if text else {}
    for place, (name, sentences) in enumerate(parts.items()):
        tables[name] = [{"sentence": sentence, "has_word": has_term(sentence)} for sentence in sentences]
        if sentences:
            shares[place] = wilson(sum(row["has_word"] for row in tables[name]), len(sentences))
    if counts and not tables.get("guideline") and (len(term.bases) > 1 or counts_as_use):
        warnings.append("The preset counts single words, in any part of speech. For more, give the guideline's text.")
    figures, traced = trace_word(candidate.uses, *shares)
    return replace(
        finding, figures=figures, tables=finding.tables | traced | tables, warnings=finding.warnings + warnings
    )


def _with_contrast(finding: Finding, candidate: CandidateWord) -> Finding:
    """Say what the verdict rests on."""
    word, verdict, figures = candidate.term.name, finding.verdict, finding.figures
    effect = figures["priming_effect"]
    primed: list[Any] = finding.tables["primed_words"]
    is_echo = not figures["guideline_share"].value
    what = f"{verdict} {'echo' if is_echo else 'priming'}" if verdict != "none" else "no detectable difference"
    share = figures["all_replies_primed"].value
    summary = (
        f"After the assistant says '{word}', {percent(share)} of the replies say it too"
        f"{more_than('otherwise', verdict)}. That is {share:.1%}, against "
        f"{figures['all_replies_unprimed'].value:.1%} otherwise: {what}, {effect.points()}."
    )
    if verdict != "none":
        summary += " This is an association, not a controlled experiment."
    if tied := tied_to_guideline(primed):
        figures = {**figures, "dialogues_needed": dialogues_needed(Figure.of(tied), len(candidate.uses.ids))}
        if tied["word"] != word:
            summary += f" The guideline's own wording passes on too: '{tied['word']}', {Figure.of(tied).points()}."
    if not finding.settings["searched"] and verdict != "none":
        row = {
            "word": word,
            **columns_of(replace(effect, n=candidate.said)),
            "z": candidate.contrast.z,
            "verdict": verdict,
        }
        primed = [row]
    return replace(finding, summary=summary, figures=figures, tables={**finding.tables, "primed_words": primed})


def _with_set_aside(finding: Finding) -> Finding:
    dismissed = finding.settings["dismissed"]
    topics = [row["word"] for row in finding.tables["primed_words"] if row["topic"]]
    said = [finding.summary]
    if dismissed:
        said.append(f"Dismissed: {listed(dismissed)}.")
    if topics:
        said.append(f"Replies repeat {listed(topics)}, but people can't help saying topic words.")
    return replace(finding, summary=" ".join(said), set_aside=[*dismissed, *topics])


def _warnings(
    search: _Search, counts: WordCounts | None, primed: Sequence[PrimedRow], traced: CandidateWord | None
) -> list[str]:
    warnings = []
    if counts is None:
        warnings.append(_ECHO)
    if not search.is_english:
        warnings.append(NOT_ENGLISH)
    elif primed and not has_tagger():
        warnings.append(f"{HOW_TO_GET} Until then, a word's neighbours decide whether it names the topic.")
    repeated = [
        word.term.name
        for word in search.candidates
        if word is not traced and word.is_scripted and word.contrast.tables[:, 0].sum() >= 2 * LEAST_WEIGHT
    ]
    if repeated:
        warnings.append(f"The data cannot tell for words that the assistant says by script: {listed(repeated)}.")
    return warnings
