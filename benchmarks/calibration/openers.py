"""The openers audit: the contrast between batches, the change since an earlier corpus, and the ranking of parts.

Openers follow Zipf's law, and seeds are drawn from the same law, so batches share some of their seeds' openers and
use them by nature. The batches differ in size, and a fifth of the prompts come up to five times.
"""

import random
from collections.abc import Iterator, Sequence
from functools import partial

from benchmarks.calibration.trial import PLANTED, Outcome, Trial, audit_outcome, corpus_of
from zoe.audits.cached import cached_audit
from zoe.audits.collection import BY
from zoe.audits.followed import followed_audit
from zoe.audits.openers.measure import OpenersMeasure
from zoe.core.prompted import INSTRUCTIONS
from zoe.core.records import Dialogue, Turn
from zoe.corpora.corpus import Corpus
from zoe.corpora.reading import Profile

OPENERS = [f"verb{number}" for number in range(30)]
ZIPF = [1 / (rank + 2) for rank in range(len(OPENERS))]
_REPEATED = 0.2
_MANY_BATCHES = 30


def batches(draw: random.Random, size: int, *, copied: float, shared: int = 0) -> Outcome:
    """Two batches with `size` different prompts together. Each has 4 seeds of its own, and `shared` more."""
    drawn = draw.sample(OPENERS[:12], 8 + shared)
    seeds = {"a": drawn[:4] + drawn[8:], "b": drawn[4:]}
    first = round(size * draw.uniform(0.3, 0.7))
    chats = [
        chat
        for name, count in (("a", first), ("b", size - first))
        for chat in chats_of(draw, count, name, _copying(seeds[name], copied))
    ]
    return _contrasted(chats, seeds, truth=copied * 4 / (4 + shared))


def small_batches(draw: random.Random, size: int, *, copied: float) -> Outcome:
    """Each has one seed, and a habit of its own that owes nothing to that seed."""
    seeds = {str(number): draw.choices(OPENERS, ZIPF) for number in range(_MANY_BATCHES)}
    chats: list[Dialogue] = []
    for name, openers in seeds.items():
        habit = _copying(draw.choices(OPENERS, ZIPF), 0.3)
        chats += chats_of(draw, size // _MANY_BATCHES, name, _copying(openers, copied, habit))
    return _contrasted(chats, seeds, truth=copied)


def after_a_primed_corpus(draw: random.Random, size: int, *, copied: float) -> Outcome:
    """Half of the earlier corpus copies its seeds, which says nothing of the later one."""
    drawn = draw.sample(OPENERS[:12], 8)
    earlier = _corpus(list(chats_of(draw, size, "a", _copying(drawn[:4], 0.5))))
    later = _corpus(list(chats_of(draw, size, "b", _copying(drawn[4:], copied))))
    seeds = {"earlier_seeds": _tasks(drawn[:4]), "seeds": _tasks(drawn[4:])}
    beside = OpenersMeasure.options_beside(later, earlier, seeds)
    return audit_outcome(cached_audit(later, "openers", **beside))


def against(draw: random.Random, size: int, *, planted: float) -> Outcome:
    """The earlier corpus has twice the size. In half of the trials all openers are alike, so the top one is luck."""
    usual = _copying([], 0, ZIPF if draw.random() < 0.5 else [1.0] * len(OPENERS))
    later = _copying(OPENERS[:1], planted / (1 - usual[0]), usual)
    before, after = _corpus(list(chats_of(draw, 2 * size, "a", usual))), _corpus(list(chats_of(draw, size, "b", later)))
    finding = followed_audit(after, "openers", against=before)
    change = finding.figures["change"]
    passes = finding.verdict in ("better", "no_detectable_difference") and not finding.withheld
    is_found = finding.verdict in (("worse",) if planted else ("better", "worse"))
    return Outcome(is_found, passes and bool(planted), [(change.low or 0) <= planted <= (change.high or 0)])


def by_part(draw: random.Random, size: int) -> Outcome:
    """Five parts that are all alike. None may be named."""
    chats = [chat for name in "abcde" for chat in chats_of(draw, size, name, ZIPF)]
    rows = BY.rows(followed_audit(_corpus(chats), "openers", by="guideline"))
    return Outcome(any(row["is_worse"] for row in rows), all_clear=False)


def chats_of(draw: random.Random, count: int, batch: str, weights: Sequence[float]) -> Iterator[Dialogue]:
    for number, opener in enumerate(draw.choices(OPENERS, weights, k=count)):
        turns = (Turn("user", f"{opener} {batch}x{number}", "user"),)
        for copy in range(draw.randint(2, 5) if draw.random() < _REPEATED else 1):
            name = f"{batch}-{number}-{copy}"
            yield Dialogue(id=name, split="all", group=name, turns=turns, guideline=batch)


def _copying(seeds: Sequence[str], copied: float, usual: Sequence[float] = ZIPF) -> list[float]:
    """Each opener's share, where a share `copied` of the prompts opens as one of the seeds does."""
    total = sum(usual)
    return [
        (1 - copied) * weight / total + copied * seeds.count(opener) / max(len(seeds), 1)
        for opener, weight in zip(OPENERS, usual, strict=True)
    ]


def _contrasted(chats: list[Dialogue], seeds: dict[str, list[str]], truth: float) -> Outcome:
    tasks = {name: _tasks(openers) for name, openers in seeds.items()}
    return audit_outcome(cached_audit(_corpus(chats), "openers", seeds=tasks), {"seed_effect": truth})


def _tasks(openers: Sequence[str]) -> list[str]:
    return [f"{opener} a seed task" for opener in openers]


def _corpus(chats: list[Dialogue]) -> Corpus:
    return corpus_of(chats, Profile("dialogue", also_holds=(INSTRUCTIONS,)))


TRIALS = {
    "openers": Trial(partial(batches, copied=0.0), planted=False, sizes=(60, 400)),
    "openers-small-batches": Trial(partial(small_batches, copied=0.0), planted=False, sizes=(300,)),
    "openers-15": Trial(partial(batches, copied=PLANTED), planted=True, sizes=(100,)),
    "openers-15-found": Trial(partial(batches, copied=PLANTED), planted=True, sizes=(600,), least_found=0.9),
    "openers-15-shared-seeds": Trial(partial(batches, copied=PLANTED, shared=4), planted=True, sizes=(200,)),
    "openers-small-batches-15": Trial(partial(small_batches, copied=PLANTED), True, sizes=(150,), most_corpora=500),
    "openers-earlier-seeds": Trial(partial(after_a_primed_corpus, copied=0.0), False, (200,), most_corpora=500),
    "openers-earlier-seeds-15": Trial(partial(after_a_primed_corpus, copied=PLANTED), True, (200,), most_corpora=500),
    "openers-against": Trial(partial(against, planted=0.0), planted=False, sizes=(100,)),
    "openers-against-15": Trial(partial(against, planted=PLANTED), planted=True, sizes=(60,)),
    "openers-against-15-found": Trial(partial(against, planted=PLANTED), True, sizes=(400,), least_found=0.9),
    "openers-by": Trial(by_part, planted=False, sizes=(60,)),
}
