"""A priming experiment: people are prompted with different words, and answer. The paper's Figure 3."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from zoe.audits.priming import MentionRow
from zoe.audits.results import BIASED, Sighting, affected_table, dismissed_words, listed, without_result
from zoe.core.finding import Figure, Finding, columns_of
from zoe.core.records import LabelledText
from zoe.core.wording import more_than, percent
from zoe.corpora.corpus import Corpus
from zoe.stats import bootstrap
from zoe.stats.bootstrap import SHARE, Array, Resampled
from zoe.stats.proportions import LEVEL, corrected, stratified_tail
from zoe.stats.verdicts import MIN_GROUPS_FOR_VERDICT, STRONG_FROM, above_zero, cannot_tell_yet, size_verdict
from zoe.text.forms import base_as, is_content_word
from zoe.text.terms import NOT_ENGLISH, Term, lemmas, looks_english

LEAST_FOR_A_PRIME = 10
_MOST_PRIMES = 30
_OTHER_VERBS = 3
NO_PRIME = ("none", "control", "baseline", "neutral", "no prime", "unprimed")
_PERMUTATIONS = 4000
_CODE = re.compile(r"[a-z]?\d*")  # of a condition: a, 2 or c1


def audit_priming(corpus: Corpus, *, words: Sequence[str] | None = None, dismiss: Sequence[str] = ()) -> Finding:
    """`words` are shown beside the primes. By default they are the responses' commonest other verbs."""
    if not corpus.profile.has_primes:
        summary = "A priming experiment is a table with the columns prime and text, and this corpus has no primes."
        return without_result(corpus, "priming", summary)
    responses = [record for record in corpus.usable() if isinstance(record, LabelledText)]
    prompted = [Term.of(str(response.label)) for response in responses]
    dismissed = sorted({term.name for term in prompted}.intersection(dismissed_words(corpus, dismiss)))
    set_aside = f" Dismissed: {listed(dismissed)}." if dismissed else ""
    untested = {*NO_PRIME, *dismissed}
    conditions = sorted(dict.fromkeys(prompted), key=lambda term: term.name in untested)
    primes = [term for term in conditions if term.name not in untested]
    if not 2 <= len(primes) <= _MOST_PRIMES:
        summary = f"A priming experiment compares from 2 to {_MOST_PRIMES} primes, and this table has {len(primes):,}."
        return replace(without_result(corpus, "priming", summary + set_aside), set_aside=dismissed)

    said = [lemmas(response.text) for response in responses]
    others = list(map(Term.of, words)) if words else _commonest_verbs(said, primes)
    terms = list(dict.fromkeys([*primes, *others]))
    mentions = np.array([[term.is_in(text) for term in terms] for text in said])  # (responses, terms)
    prime = np.array([conditions.index(term) for term in prompted])
    ids = np.array([response.id for response in responses], dtype=object)
    groups = np.array([response.group for response in responses], dtype=object)
    is_primed = prime < len(primes)
    tested = mentions[is_primed, : len(primes)], prime[is_primed]
    figures, p_value = _effect(*tested, groups[is_primed]), _permutation_test(*tested)
    figures["p_value"] = Figure(p_value, n=len(responses))

    effect, distinct = figures["priming_effect"], len(set(groups[is_primed]))
    lack = _lack(primes, prime[is_primed], distinct)
    is_clear = p_value < LEVEL and (above_zero(effect) or distinct < MIN_GROUPS_FOR_VERDICT)
    verdict = None if lack else size_verdict(effect) if is_clear else "none"
    conclusion = "no detectable priming" if verdict == "none" else f"{verdict} priming"
    share = figures["primed_share"].value
    seen = (
        f"{percent(share)} of the responses use the word that they were prompted with"
        f"{more_than('after the other prompts', verdict)}. That is {share:.1%}, against "
        f"{figures['unprimed_share'].value:.1%} under the other primes"
    )
    repeats_prime = (mentions[np.arange(len(prime)), np.where(is_primed, prime, 0)] & is_primed).tolist()
    summary = f"{seen}. {lack}" if lack else f"{seen}: {conclusion}, {effect.points()}, p = {p_value:.2g}."
    withheld = None
    if verdict and verdict not in BIASED:
        withheld = priming_doubt(primes, *tested) or cannot_tell_yet(effect, int(is_primed.sum()), "responses")

    warnings = [*corpus.warnings]
    if not looks_english(said):
        warnings.append(NOT_ENGLISH)
    if controls := [term.name for term in conditions if term.name in NO_PRIME]:
        warnings.append(f"Taken for a control, and so shown but no part of the effect: {listed(controls)}.")
    if unused := [primes[column].name for column in np.flatnonzero(~tested[0].any(axis=0))]:
        warnings.append(f"No response has the prime {listed(unused)}.")
    if not lack and distinct < MIN_GROUPS_FOR_VERDICT:
        warnings.append(f"With under {MIN_GROUPS_FOR_VERDICT} responses, the verdict rests on the exact test.")
    cells: list[MentionRow] = [
        {
            "prime": primed.name,
            "word": term.name,
            **columns_of(bootstrap.share(mentions[prime == row, column], groups[prime == row])),
            "examples": ids[(prime == row) & mentions[:, column]].tolist(),
        }
        for row, primed in enumerate(conditions)
        for column, term in enumerate(terms)
    ]
    marks = (
        Sighting(text.id, text.group, text.annotator, hit) for text, hit in zip(responses, repeats_prime, strict=True)
    )
    tables: dict[str, list[Any]] = {"mentions": cells, "affected": affected_table(marks)}
    return Finding(
        kind="priming",
        status="ok" if verdict else "too_little_data",
        verdict=verdict,
        source=corpus.source,
        settings={"words": [term.name for term in terms[len(primes) :]], "split": corpus.split},
        summary=summary + set_aside,
        figures=figures,
        tables=tables,
        warnings=warnings,
        checked=f"{is_primed.sum():,} responses to {len(primes)} primes",
        set_aside=dismissed,
        withheld=withheld,
    )


def priming_doubt(primes: Sequence[Term], mentions: NDArray[np.bool_], prime: NDArray[np.intp]) -> str | None:
    """Why a small mean effect may say nothing, however narrow its interval."""
    if not mentions.any() or all(_CODE.fullmatch(term.name) for term in primes):
        return "The primes don't look like words that a response could repeat. Their column must hold the word itself."
    for column, term in enumerate(primes):
        inside, outside = mentions[prime == column, column], mentions[prime != column, column]
        tail = stratified_tail(np.array([[inside.sum(), len(inside), outside.sum(), len(outside)]], dtype=float))
        if inside.mean() - outside.mean() >= STRONG_FROM and corrected(tail, 2 * len(primes)) < LEVEL:
            return (
                f"The mean hides one prime: '{term.name}' is in {inside.mean():.0%} of its own responses, "
                f"against {outside.mean():.0%} of the others."
            )
    return None


def _commonest_verbs(said: Sequence[Sequence[str]], primes: Sequence[Term]) -> list[Term]:
    counted = Counter(word for text in said for word in dict.fromkeys(text))
    taken = {word for prime in primes for word in prime.bases}
    verbs = (word for word, count in counted.most_common() if count > 1 and is_content_word(word) and word not in taken)
    # The dictionary knows no context, so a word that can be a noun is left out.
    chosen = [word for word in verbs if base_as(word, "verb") and not base_as(word, "noun")]
    return [Term((word,), word) for word in chosen[:_OTHER_VERBS]]


def _effect(mentions: NDArray[np.bool_], prime: NDArray[np.intp], groups: NDArray[np.object_]) -> dict[str, Figure]:
    """The heatmap's diagonal against its other cells. Each word is in both, so a popular word adds nothing."""
    count = mentions.shape[1]
    repeated = mentions[np.arange(len(prime)), prime]
    cells = np.eye(count)[prime]
    values = [repeated, (mentions.sum(axis=1) - repeated) / (count - 1), np.ones(len(prime))]
    resampled = Resampled(np.hstack([cells * value[:, None] for value in values]), groups)

    def mean_cell(sums: Array, part: int) -> Array:
        return np.asarray((sums[..., part * count : (part + 1) * count] / sums[..., 2 * count :]).mean(axis=-1))

    return {
        "priming_effect": resampled.figure(lambda sums: mean_cell(sums, 0) - mean_cell(sums, 1)),
        "primed_share": resampled.figure(lambda sums: mean_cell(sums, 0), within=SHARE),
        "unprimed_share": resampled.figure(lambda sums: mean_cell(sums, 1), within=SHARE),
    }


def _permutation_test(mentions: NDArray[np.bool_], prime: NDArray[np.intp]) -> float:
    """How often primes that are dealt out at random give as large an effect."""
    count, random, rows = mentions.shape[1], np.random.default_rng(0), np.arange(len(prime))
    worth = (count * mentions - mentions.sum(axis=1, keepdims=True)) / np.bincount(prime)  # under each prime
    seen, reached = worth[rows, prime].sum(), 0
    for _ in range(_PERMUTATIONS // 100):
        dealt = random.permuted(np.tile(prime, (100, 1)), axis=1)
        reached += int((worth[rows, dealt].sum(axis=1) >= seen - 1e-9).sum())
    return (reached + 1) / (_PERMUTATIONS + 1)


def _lack(primes: Sequence[Term], prime: NDArray[np.intp], groups: int) -> str | None:
    sizes = np.bincount(prime)
    if sizes.min() < LEAST_FOR_A_PRIME:
        return (
            f"A verdict needs {LEAST_FOR_A_PRIME} responses to each prime, "
            f"and '{primes[int(sizes.argmin())].name}' has {sizes.min()}."
        )
    if groups < min(len(prime), MIN_GROUPS_FOR_VERDICT):  # the exact test takes responses to be independent
        return (
            f"A verdict needs {MIN_GROUPS_FOR_VERDICT} groups where a group gives several responses, "
            f"and the data has {groups}."
        )
    return None
