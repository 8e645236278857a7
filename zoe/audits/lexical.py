"""Lexical priming: does a word pass from the guideline, through the assistant, into the users' replies?"""

from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from itertools import islice

from zoe.audits import presets
from zoe.audits.exchanges import Uses, find_uses
from zoe.audits.lexical_stages import trace_word
from zoe.audits.primed_words import LEAST_WEIGHT, candidates, describe, rank, verbs_only
from zoe.audits.results import HOLDS, dialogues_needed, without_result
from zoe.corpora.choices import choices_of, guideline_of
from zoe.corpora.corpus import Corpus
from zoe.corpora.guidelines import GuidelineSource, read_guideline
from zoe.finding import Figure, Finding, Row
from zoe.stats.bootstrap import wilson
from zoe.stats.verdicts import MIN_GROUPS_FOR_VERDICT, audit_verdict
from zoe.text.guideline import Guideline, WordCounts
from zoe.text.tagging import HOW_TO_GET, has_tagger
from zoe.text.terms import NOT_ENGLISH, Term, lemmas, looks_english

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
    if corpus.profile.kind != "dialogue":
        summary = f"Lexical priming needs free dialogues, and this corpus holds {HOLDS[corpus.profile.kind]}."
        return without_result(corpus, "lexical", summary, word=word)
    counts = text.counts if text and text.sentences else presets.guideline_counts(corpus)
    dismissed = sorted({*choices_of(corpus).dismissed, *(Term.of(one).name for one in dismiss)})
    terms = [given] if given else candidates(corpus, counts, dismissed)
    counts_as_use = _verb_test(corpus, text, terms) if verbs else None
    uses = find_uses(corpus.dialogues(), terms, counts_as_use)
    if not uses.has_reply.any():
        summary = "No user replies to an assistant here. If the speakers have other names, give --assistant."
        return without_result(corpus, "lexical", summary, word=word)

    groups = len(set(uses.group[uses.has_reply]))
    ranked = rank(terms, uses)
    primed = describe(corpus, ranked, terms, uses, counts) if not given and groups >= MIN_GROUPS_FOR_VERDICT else []
    scripted = _scripted(terms, uses)
    column = _traced_column(ranked, primed, scripted, uses) if terms else None
    finding = Finding(
        kind="lexical",
        status="too_little_data",
        verdict=None,
        source=corpus.source,
        settings={
            "word": None if column is None else terms[column].name,
            "searched": given is None,
            "guideline": counts and (text.name if text and text.sentences else "the ccpe preset"),
            "verbs": verbs,
            "dismissed": dismissed,
            "split": corpus.split,
        },
        summary=f"A verdict needs {MIN_GROUPS_FOR_VERDICT} dialogues with a reply, and this corpus has {groups}.",
        tables={"primed_words": primed},
        warnings=[
            *corpus.warnings,
            *_warnings(corpus, counts, primed, [terms[one].name for one in scripted if one != column]),
        ],
    )
    if column is not None:
        finding = _traced(finding, terms[column], uses.of_term(column), text, counts, counts_as_use)
    if groups < MIN_GROUPS_FOR_VERDICT:
        return finding
    if column is None or (not given and not ranked and column not in scripted):
        speaker = "the guideline overuses and the assistant says" if counts else "the assistant overuses"
        return replace(finding, status="ok", verdict="none", summary=f"There is no word that {speaker} often.")
    return _judged(finding, uses.of_term(column), ranked)


def _guideline(corpus: Corpus, given: GuidelineSource | None, suggestions: GuidelineSource | None) -> Guideline | None:
    text = guideline_of(corpus, given)
    if suggestions is None:
        return text
    return replace(text or Guideline("", ""), given_suggestions=tuple(read_guideline(suggestions).sentences))


def _verb_test(corpus: Corpus, text: Guideline | None, terms: Sequence[Term]) -> Callable[[Term, str], bool]:
    turns = [turn.text for dialogue in corpus.dialogues() for turn in dialogue.turns]
    return verbs_only([*turns, *(text.sentences + text.suggestions if text else ())], terms)


def _scripted(terms: Sequence[Term], uses: Uses) -> list[int]:
    """The terms that replies repeat, but that are so fixed a part of the assistant's script that nothing compares."""
    repeated = (uses.in_prompt & uses.in_reply).sum(axis=0)
    return [
        column
        for column in sorted(range(len(terms)), key=lambda column: -repeated[column])
        if repeated[column] >= 2 * LEAST_WEIGHT and uses.of_term(column).contrast().weight < LEAST_WEIGHT
    ]


def _traced_column(ranked: Sequence[Row], primed: Sequence[Row], scripted: Sequence[int], uses: Uses) -> int:
    """The top word. Where none is primed, one that hides in most turns comes first, since that is no all-clear."""
    hidden = [column for column in scripted if not ranked or uses.in_prompt[uses.has_reply, column].mean() > 0.5]
    if hidden and not primed:
        return hidden[0]
    return ranked[0]["column"] if ranked else int(uses.in_prompt.sum(axis=0).argmax())


def _traced(
    finding: Finding,
    term: Term,
    uses: Uses,
    text: Guideline | None,
    counts: WordCounts | None,
    counts_as_use: Callable[[Term, str], bool] | None,
) -> Finding:
    def has_term(sentence: str) -> bool:
        return term.is_in(lemmas(sentence)) and (counts_as_use is None or counts_as_use(term, sentence))

    shares, warnings = [Figure(None), Figure(None)], []
    tables: dict[str, list[Row]] = {}
    if counts and len(term.bases) == 1:
        shares = [
            wilson(counts.in_sentences.get(term.name, 0), counts.sentences),
            wilson(counts.in_suggestions.get(term.name, 0), counts.suggestions),
        ]
    for place, (name, sentences) in enumerate(
        (("guideline", text.sentences), ("suggestions", text.suggestions)) if text else ()
    ):
        tables[name] = [{"sentence": sentence, "has_word": has_term(sentence)} for sentence in sentences]
        if sentences:
            shares[place] = wilson(sum(row["has_word"] for row in tables[name]), len(sentences))
    if counts and not tables.get("guideline") and (len(term.bases) > 1 or counts_as_use):
        warnings.append("The preset counts single words, in any part of speech. For more, give the guideline's text.")
    figures, traced = trace_word(uses, *shares)
    return replace(
        finding, figures=figures, tables=finding.tables | traced | tables, warnings=finding.warnings + warnings
    )


def _judged(finding: Finding, uses: Uses, ranked: Sequence[Row]) -> Finding:
    word, figures, primed = finding.settings["word"], finding.figures, finding.tables["primed_words"]
    effect, said = figures["priming_effect"], int((uses.has_reply & uses.in_prompt).sum())
    if uses.contrast().weight < LEAST_WEIGHT:
        reason = f"uses '{word}' in only {said:,} turns"
        if said >= 2 * LEAST_WEIGHT:
            reason = f"uses '{word}' so regularly that too few comparable turns are without it"
        return replace(finding, summary=f"The assistant {reason}, so the data cannot tell. That is no all-clear.")
    if finding.settings["searched"] and not primed:
        summary = (
            f"Of the {len(ranked)} overused words that the assistant says, none raises its own rate in the replies "
            f"by more than luck would. The figures are those of the nearest, '{word}'."
        )
        return replace(finding, status="ok", verdict="none", summary=summary)

    verdict, is_echo = audit_verdict(effect), not figures["guideline_share"].value
    what = f"{verdict} {'echo' if is_echo else 'priming'}" if verdict != "none" else "no detectable difference"
    summary = (
        f"After the assistant says '{word}', {figures['all_replies_primed'].value:.1%} of the replies have it, against "
        f"{figures['all_replies_unprimed'].value:.1%} otherwise: {what}, {effect.points()}."
    ) + " This is an association, not a controlled experiment." * (verdict != "none")
    if not finding.settings["searched"]:
        row = {"word": word, **asdict(replace(effect, n=said)), "z": ranked[0]["z"], "verdict": verdict}
        finding = replace(finding, tables={**finding.tables, "primed_words": [row] * (verdict != "none")})
    if tied := tied_to_guideline(primed):
        figures = {**figures, "dialogues_needed": dialogues_needed(Figure.of(tied), len(uses.ids))}
        if tied["word"] != word:
            summary += f" The guideline's own wording passes on too: '{tied['word']}', {Figure.of(tied).points()}."
    return replace(finding, status="ok", verdict=verdict, summary=summary, figures=figures)


def tied_to_guideline(primed: Sequence[Row]) -> Row | None:
    """The strongest word that the guideline repeats by choice, if it primes strongly."""
    chosen = [row for row in primed if row["verdict"] == "strong" and not row.get("topic", True)]
    return max((row for row in chosen if (row["guideline_uses"] or 0) > 1), key=lambda row: row["value"], default=None)


def _warnings(corpus: Corpus, counts: WordCounts | None, primed: Sequence[Row], scripted: Sequence[str]) -> list[str]:
    sample = (lemmas(turn.text) for dialogue in islice(corpus.dialogues(), 30) for turn in dialogue.turns)
    warnings = [_ECHO] * (counts is None) + [NOT_ENGLISH] * (not looks_english(sample))
    if primed and not has_tagger():
        warnings.append(f"{HOW_TO_GET} Until then, any word that can be a noun counts as a topic word.")
    if primed and primed[0]["topic"]:
        warnings.append(
            f"'{primed[0]['word']}' looks like a topic word, which people can't help saying. If so, dismiss it."
        )
    if scripted:
        warnings.append(f"The data cannot tell for words that the assistant says by script: {', '.join(scripted[:8])}.")
    return warnings
