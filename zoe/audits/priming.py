"""A priming experiment: people are prompted with different words, and answer. The paper's Figure 3."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict

import numpy as np
from numpy.typing import NDArray

from zoe.audits.results import Mark, affected_table, without_result
from zoe.corpora.corpus import Corpus
from zoe.finding import Figure, Finding
from zoe.records import LabelledText
from zoe.stats import bootstrap
from zoe.stats.bootstrap import Array, Resampled
from zoe.stats.exact import LEVEL
from zoe.stats.verdicts import MIN_GROUPS_FOR_VERDICT, above_zero, size_verdict
from zoe.text.forms import base_as, is_content_word
from zoe.text.terms import NOT_ENGLISH, Term, lemmas, looks_english

_LEAST_FOR_A_PRIME = 10
_MOST_PRIMES = 30
_OTHER_VERBS = 3
_NO_PRIME = ("none", "control", "baseline", "neutral", "no prime", "unprimed")
_PERMUTATIONS = 4000


def audit_priming(corpus: Corpus, *, words: Sequence[str] | None = None) -> Finding:
    """`words` are shown beside the primes. By default they are the responses' commonest other verbs."""
    if not corpus.profile.has_primes:
        summary = "A priming experiment is a table with the columns prime and text, and this corpus has no primes."
        return without_result(corpus, "priming", summary)
    responses = [record for record in corpus.usable() if isinstance(record, LabelledText)]
    prompted = [Term.of(str(response.label)) for response in responses]
    conditions = sorted(dict.fromkeys(prompted), key=lambda term: term.name in _NO_PRIME)
    primes = [term for term in conditions if term.name not in _NO_PRIME]
    if not 2 <= len(primes) <= _MOST_PRIMES:
        summary = f"A priming experiment compares from 2 to {_MOST_PRIMES} primes, and this table has {len(primes):,}."
        return without_result(corpus, "priming", summary)

    said = [lemmas(response.text) for response in responses]
    others = list(map(Term.of, words)) if words else _commonest_verbs(said, primes)
    terms = list(dict.fromkeys([*primes, *others]))
    mentions = np.array([[term.is_in(text) for term in terms] for text in said])  # (responses, terms)
    prime = np.array([conditions.index(term) for term in prompted])
    ids, groups = (np.array([getattr(one, name) for one in responses], dtype=object) for name in ("id", "group"))
    is_primed = prime < len(primes)
    tested = mentions[is_primed, : len(primes)], prime[is_primed]
    figures, p_value = _effect(*tested, groups[is_primed]), _permutation_test(*tested)
    figures["p_value"] = Figure(p_value, n=len(responses))

    effect, distinct = figures["priming_effect"], len(set(groups[is_primed]))
    lack = _lack(primes, prime[is_primed], distinct)
    is_clear = p_value < LEVEL and (above_zero(effect) or distinct < MIN_GROUPS_FOR_VERDICT)
    verdict = None if lack else size_verdict(effect) if is_clear else "none"
    conclusion = "no detectable priming" if verdict == "none" else f"{verdict} priming"
    seen = (
        f"{figures['primed_share'].value:.1%} of the responses use the word that they were primed with, against "
        f"{figures['unprimed_share'].value:.1%} under the other primes"
    )
    own_prime = (mentions[np.arange(len(prime)), prime * is_primed] & is_primed).tolist()
    few = (
        f"With under {MIN_GROUPS_FOR_VERDICT} responses the intervals are too narrow. "
        "The verdict rests on the exact test."
    )
    return Finding(
        kind="priming",
        status="ok" if verdict else "too_little_data",
        verdict=verdict,
        source=corpus.source,
        settings={"words": [term.name for term in terms[len(primes) :]], "split": corpus.split},
        summary=f"{seen}. {lack}" if lack else f"{seen}: {conclusion}, {effect.points()}, p = {p_value:.2g}.",
        figures=figures,
        tables={
            "mentions": [
                {
                    "prime": primed.name,
                    "word": term.name,
                    **asdict(bootstrap.share(mentions[prime == row, column], groups[prime == row])),
                    "examples": ids[(prime == row) & mentions[:, column]].tolist(),
                }
                for row, primed in enumerate(conditions)
                for column, term in enumerate(terms)
            ],
            "affected": affected_table(
                Mark(one.id, one.group, one.annotator, hit) for one, hit in zip(responses, own_prime, strict=True)
            ),
        },
        warnings=[
            *corpus.warnings,
            *[NOT_ENGLISH] * (not looks_english(said)),
            *(
                f"'{term.name}' is taken for a control: shown, but no part of the effect."
                for term in conditions[len(primes) :]
            ),
            *(
                f"No response has the prime '{primes[column].name}'."
                for column in np.flatnonzero(~tested[0].any(axis=0))
            ),
            *[few] * (not lack and distinct < MIN_GROUPS_FOR_VERDICT),
        ],
    )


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
    own = mentions[np.arange(len(prime)), prime]
    cells = np.eye(count)[prime]
    values = [own, (mentions.sum(axis=1) - own) / (count - 1), np.ones(len(prime))]
    resampled = Resampled(np.hstack([cells * value[:, None] for value in values]), groups)

    def mean_cell(sums: Array, part: int) -> Array:
        return np.asarray((sums[..., part * count : (part + 1) * count] / sums[..., 2 * count :]).mean(axis=-1))

    return {
        "priming_effect": resampled.figure(lambda sums: mean_cell(sums, 0) - mean_cell(sums, 1)),
        "primed_share": resampled.figure(lambda sums: mean_cell(sums, 0)),
        "unprimed_share": resampled.figure(lambda sums: mean_cell(sums, 1)),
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
    if sizes.min() < _LEAST_FOR_A_PRIME:
        return (
            f"A verdict needs {_LEAST_FOR_A_PRIME} responses to each prime, "
            f"and '{primes[int(sizes.argmin())].name}' has {sizes.min()}."
        )
    if groups < min(len(prime), MIN_GROUPS_FOR_VERDICT):  # the exact test takes responses to be independent
        return (
            f"A verdict needs {MIN_GROUPS_FOR_VERDICT} groups where a group gives several responses, "
            f"and there are {groups}."
        )
    return None
