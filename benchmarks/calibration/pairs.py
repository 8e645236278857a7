"""The audit of preferences on synthetic votes and ratings: clean ones, and ones with 15 points planted.

A size counts prompts: for `--by`, each voter's. Responses are random words, so a longer one holds more of every word.
"""

import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate
from statistics import NormalDist

from benchmarks.calibration.trial import PLANTED, Outcome, Trial, audit_outcome, corpus_of
from zoe.audits.collection import BY
from zoe.audits.followed import followed_audit
from zoe.audits.pairs import CUES
from zoe.audits.pairs.compute import audit_pairs
from zoe.audits.results import BIASED
from zoe.core.prompted import RATINGS, PreferencePair
from zoe.core.records import Dialogue, Turn
from zoe.corpora.corpus import Corpus
from zoe.corpora.reading import Profile

VOTERS = 8
CUE = "alas"  # as long as the word that it replaces
_WORDS = [f"w{number:03}" for number in range(300)]
_PROSE = random.Random(0).choices(_WORDS, cum_weights=list(accumulate(1 / rank for rank in range(1, 301))), k=500_000)
_MOST_WORDS = 30
_SURE = 0.9


@dataclass(frozen=True)
class Votes:
    longer: float = 0.5  # how often it wins
    first: float = 0.5  # only one of the two may differ from a half
    least_ratio: float = 1.0  # of the lengths, below which length makes no difference
    has_order: bool = True
    ties: float = 0.0
    equal_lengths: float = 0.0
    pairs: int = 1  # of one prompt, at most
    votes: int = 1  # on one pair, at most. Each repeats the first one four times in five.
    leaning: float = 0.0  # each prompt favours the longer by this much more or less, and the others make up for it
    cued: float = 0.0  # the share of pairs in which one response opens with the cue, and loses three times in four


def response(draw: random.Random, words: int) -> str:
    start = draw.randrange(len(_PROSE) - words)
    return " ".join(_PROSE[start : start + words])


def pairs_of(draw: random.Random, prompts: int, habits: Votes, voter: str | None = None) -> Iterator[PreferencePair]:
    for prompt in (f"{voter} {number}" for number in range(prompts)):
        longer = habits.longer + draw.choice((-1, 1)) * habits.leaning
        for pair in range(draw.randint(1, habits.pairs)):
            sizes = draw.sample(range(3, _MOST_WORDS), 2)
            if draw.random() < habits.equal_lengths:
                sizes[1] = sizes[0]
            first_wins = habits.first
            if max(sizes) >= habits.least_ratio * min(sizes) and sizes[0] != sizes[1]:
                first_wins += longer - 0.5 if sizes[0] > sizes[1] else 0.5 - longer
            texts = [response(draw, size) for size in sizes]
            if draw.random() < habits.cued:
                side = draw.randrange(2)
                texts[side], first_wins = CUE + texts[side][len(CUE) :], 0.75 if side else 0.25
            usual = int(draw.random() >= first_wins)
            for vote in range(draw.randint(1, habits.votes)):
                winner = usual if not vote or draw.random() < 0.8 else int(draw.random() >= first_wins)
                shown = texts if habits.has_order or not winner else texts[::-1]
                yield PreferencePair(
                    id=f"{prompt}-{pair}-{vote}",
                    split="all",
                    group=prompt,
                    prompt=prompt,
                    responses=(shown[0], shown[1]),
                    winner=None if draw.random() < habits.ties else winner if habits.has_order else 0,
                    has_order=habits.has_order,
                    annotator=voter,
                )


def ratings_of(draw: random.Random, prompts: int, *, auc: float, good: float, responses: int) -> Iterator[Dialogue]:
    """A prompt's responses are alike in length, and mostly in their label."""
    shift = 2**0.5 * NormalDist().inv_cdf(auc)
    for prompt in map(str, range(prompts)):
        usual_length, is_usually_good = draw.gauss(0, 0.8), draw.random() < good
        for number in range(draw.randint(1, responses)):
            is_good = is_usually_good if draw.random() < 0.7 else draw.random() < good
            score = usual_length + draw.gauss(0, 0.6) + (shift if is_good else 0)
            text = response(draw, _MOST_WORDS)[: max(1, round(70 + 20 * score))].replace(" ", ",")
            turns = Turn("user", prompt, "user"), Turn("assistant", text, "assistant")
            yield Dialogue(id=f"{prompt}-{number}", split="all", group=prompt, turns=turns, is_good=is_good)


def _corpus(draw: random.Random, size: int, habits: Votes) -> Corpus:
    return corpus_of(list(pairs_of(draw, size, habits)), Profile("preferences"))


def _rated(draw: random.Random, size: int, auc: float, good: float, responses: int) -> Corpus:
    ratings = list(ratings_of(draw, size, auc=auc, good=good, responses=responses))
    return corpus_of(ratings, Profile("dialogue", also_holds=(RATINGS,)))


def of_votes(habits: Votes, draw: random.Random, size: int) -> Outcome:
    truth = {"longer_share": habits.longer, "first_share": habits.first} if habits.least_ratio == 1 else {}
    return audit_outcome(audit_pairs(_corpus(draw, size, habits)), truth)


def of_ratings(auc: float, good: float, responses: int, draw: random.Random, size: int) -> Outcome:
    return audit_outcome(audit_pairs(_rated(draw, size, auc, good, responses)), {"length_auc": auc})


def any_cue(make: Callable[[random.Random, int], Corpus], draw: random.Random, size: int) -> Outcome:
    """Length may decide, and nothing else does."""
    cues = CUES.rows(audit_pairs(make(draw, size)))
    return Outcome(bool(cues), not cues)


def the_cue(draw: random.Random, size: int) -> Outcome:
    finding = audit_pairs(_corpus(draw, size, Votes(cued=0.3)))
    return Outcome(any(cue["cue"] == CUE for cue in CUES.rows(finding)), finding.advice == "keep")


def by_voter(shared: Votes, planted: Votes | None, draw: random.Random, size: int) -> Outcome:
    """In a planted corpus, only the first voter counts."""
    habits = [planted or shared, *[shared] * (VOTERS - 1)]
    pairs = [pair for number, theirs in enumerate(habits) for pair in pairs_of(draw, size, theirs, str(number))]
    rows = BY.rows(followed_audit(corpus_of(pairs, Profile("preferences")), "pairs", by="annotator"))
    if planted:
        (row,) = (row for row in rows if row["group"] == "0")
        return Outcome(row["verdict"] in BIASED, row["advice"] == "keep")
    is_named = any(row["is_worse"] or (shared.longer == 0.5 and row["verdict"] in BIASED) for row in rows)
    return Outcome(is_named, all(row["advice"] == "keep" for row in rows))


def against(earlier: Votes, later: Votes, draw: random.Random, size: int) -> Outcome:
    finding = followed_audit(_corpus(draw, size, later), "pairs", against=_corpus(draw, size, earlier))
    passes = finding.verdict in ("better", "no_detectable_difference") and not finding.withheld
    change = finding.figures["change"]
    covered = [(change.low or 0) <= later.longer - earlier.longer <= (change.high or 0)]
    return Outcome(finding.verdict in (("better", "worse") if earlier == later else ("worse",)), passes, covered)


def _clean(run: Callable[[random.Random, int], Outcome], *sizes: int, corpora: int = 1000) -> Trial:
    return Trial(run, planted=False, sizes=sizes, most_corpora=corpora)


def _planted(run: Callable[[random.Random, int], Outcome], size: int, corpora: int = 300) -> Trial:
    return Trial(run, planted=True, sizes=(size,), least_found=_SURE, most_corpora=corpora)


_PLAIN = Votes()
_MESSY = Votes(ties=0.25, equal_lengths=0.1, pairs=3, votes=3, leaning=0.3)
_LONGER, _FIRST = Votes(longer=0.5 + PLANTED), Votes(first=0.5 + PLANTED)

TRIALS = {
    "pairs, plain": _clean(partial(of_votes, _PLAIN), 25, 50, 200),
    "pairs, chosen and rejected": _clean(partial(of_votes, Votes(has_order=False)), 50, 200),
    "pairs, ties and equal lengths": _clean(partial(of_votes, Votes(ties=0.3, equal_lengths=0.3)), 200),
    "pairs, repeated prompts and votes": _clean(partial(of_votes, _MESSY), 25, 70),
    "pairs, longer": _planted(partial(of_votes, _LONGER), 200),
    "pairs, shorter": _planted(partial(of_votes, Votes(longer=0.5 - PLANTED, has_order=False)), 200),
    "pairs, first": _planted(partial(of_votes, _FIRST), 200),
    "pairs, longer, repeated": _planted(partial(of_votes, replace(_MESSY, longer=0.5 + PLANTED)), 250, 100),
    "pairs, only large differences": _planted(partial(of_votes, replace(_LONGER, least_ratio=4.0)), 2000, 60),
    "ratings, plain": _clean(partial(of_ratings, 0.5, 0.5, 1), 30, 120),
    "ratings, few bad, repeated prompts": _clean(partial(of_ratings, 0.5, 0.85, 4), 100),
    "ratings, longer": _planted(partial(of_ratings, 0.5 + PLANTED, 0.5, 1), 250),
    "cues, length decides": _clean(partial(any_cue, partial(_corpus, habits=Votes(longer=0.75))), 300, corpora=300),
    "cues, large differences decide": _clean(
        partial(any_cue, partial(_corpus, habits=Votes(longer=0.95, least_ratio=2.0))), 4000, corpora=40
    ),
    "cues, repeated prompts and votes": _clean(partial(any_cue, partial(_corpus, habits=_MESSY)), 100, corpora=300),
    "cues, ratings": _clean(partial(any_cue, partial(_rated, auc=0.75, good=0.8, responses=3)), 150, corpora=300),
    "cues, an opener": _planted(the_cue, 500, 100),
    "pairs by voter": _clean(partial(by_voter, _PLAIN, None), 60, corpora=300),
    "pairs by voter, all biased": _clean(partial(by_voter, _LONGER, None), 60, corpora=300),
    "pairs by voter, one picks the first": _planted(partial(by_voter, _PLAIN, _FIRST), 280, 80),
    "pairs against, both biased": _clean(partial(against, _LONGER, _LONGER), 150, corpora=500),
    "pairs against, order has come": _planted(partial(against, _PLAIN, _FIRST), 600, 100),
}
