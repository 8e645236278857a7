"""Lexical priming: does a word pass from the guideline, through the assistant, into the users' replies?"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from zoe.audits.lexical import PRIMED_WORDS, PrimedRow
from zoe.audits.lexical.exchanges import Uses, other_readings
from zoe.audits.lexical.primed_words import (
    LEAST_WEIGHT,
    CandidateWord,
    is_surely_rare,
    is_wording,
    reaches_many,
)
from zoe.audits.lexical.search import WordSearch, find_primed, look_for
from zoe.audits.lexical.stages import trace_word
from zoe.audits.lexical.verdict import Conclusion, of_named_word, of_search
from zoe.audits.results import BIASED, dialogues_needed, dismissed_words, listed, without_result
from zoe.core.finding import Figure, Finding, columns_of
from zoe.core.prompted import INSTRUCTIONS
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
from zoe.text.terms import NOT_ENGLISH, Term, lemmas

NO_REPLY = "no reply to the assistant"
_ECHO = (
    "No guideline is kept with this corpus, so the assistant's turns stand in for one. "
    "The result is echo: people repeat each other anyway."
)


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

    def judge(reading: Corpus) -> tuple[WordSearch, list[PrimedRow], Conclusion]:
        primed: list[PrimedRow] = []
        if given:
            search = look_for([given], reading.dialogues, text, verbs)
        else:
            search, primed = find_primed(reading, text, counts, dismissed, verbs)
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
    if conclusion.verdict and not conclusion.needs_repair and not conclusion.withheld:
        conclusion = replace(conclusion, withheld=bias_if_misread(corpus, lambda reading: judge(reading)[2]))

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
            **({"optional": True} if INSTRUCTIONS in corpus.profile.also_holds and not (given or counts) else {}),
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
    chosen = [row for row in primed if row["verdict"] == "strong" and is_wording(row) and reaches_many(row)]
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


def _why_no_reply(uses: Uses) -> str:
    if uses.has_opening.any() and uses.exchanges:
        return "Lexical priming needs a user who replies to the assistant, and here the assistant only answers."
    return "No user replies to an assistant here. If the speakers have other names, say who the assistant is."


def bias_if_misread(corpus: Corpus, judge: Callable[[Corpus], Conclusion]) -> str | None:
    """A wrong guess at the order or the roles hides all priming, since each reply then stands before its cause."""
    for reading, doubt in other_readings(corpus):
        other = judge(reading)
        if other.candidate and other.needs_repair and not other.withheld:
            found = f"'{other.candidate.term.name}' is primed by {other.candidate.effect.points()}"
            return doubt.format(found=found)
    return None


def _too_few(search: WordSearch) -> Conclusion:
    unit = "dialogues" if search.dialogues == search.groups else "independent groups of dialogues"
    summary = f"{too_few(f'{unit} with a reply', search.groups)} A verdict needs {MIN_GROUPS_FOR_VERDICT}."
    if not search.candidates:
        return Conclusion(None, None, summary)
    shown = max(search.candidates, key=lambda word: (word.contrast.z if word.is_testable else -np.inf, word.said))
    return Conclusion(shown, None, summary)


def _traced(
    finding: Finding, candidate: CandidateWord, search: WordSearch, text: Guideline | None, counts: WordCounts | None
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
    figures["heard_share"] = candidate.heard.figure()
    figures["primed_share"] = candidate.primed_share.figure() if candidate.primed_share else Figure(None)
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
    seldom = ", but it is seldom said" if verdict in BIASED and candidate.is_rare else ""
    summary = (
        f"After the assistant says '{word}', {percent(share)} of the replies say it too"
        f"{more_than('otherwise', verdict)}{seldom}. That is {share:.1%}, against "
        f"{figures['all_replies_unprimed'].value:.1%} otherwise: {what}, {effect.points()}."
    )
    if verdict in BIASED:
        summary += _reach(word, figures)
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
            "primed_share": figures["primed_share"].value,
        }
        primed = [row]
    return replace(finding, summary=summary, figures=figures, tables={**finding.tables, "primed_words": primed})


def _reach(word: str, figures: Mapping[str, Figure]) -> str:
    share = figures["primed_share"]
    harmless = ", too few to call for a repair" if is_surely_rare(share) else ""
    return (
        f" The assistant says it in {percent(figures['heard_share'].value)} of the turns, so {share.percent()} of all "
        f"replies owe '{word}' to that{harmless}."
    )


def _with_set_aside(finding: Finding) -> Finding:
    dismissed = finding.settings["dismissed"]
    topics = [row["word"] for row in finding.tables["primed_words"] if row["topic"]]
    said = [finding.summary]
    if finding.verdict in BIASED and finding.advice == "keep":
        rows = [row for row in PRIMED_WORDS.rows(finding) if is_wording(row) and row["verdict"] in BIASED]
        if len(rows) > 1:
            words, together = listed([row["word"] for row in rows]), sum(row["primed_share"] for row in rows)
            said.append(f"In all, {together:.1%} of the replies owe one of {words} to priming, but none prevails.")
    if dismissed:
        said.append(f"Dismissed: {listed(dismissed)}.")
    if topics:
        said.append(f"Replies repeat {listed(topics)}, but people can't help saying topic words.")
    return replace(finding, summary=" ".join(said), set_aside=[*dismissed, *topics])


def _warnings(
    search: WordSearch, counts: WordCounts | None, primed: Sequence[PrimedRow], traced: CandidateWord | None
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
