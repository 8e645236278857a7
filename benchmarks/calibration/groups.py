"""The position, order, artifacts and priming audits by annotator, and against an earlier corpus.

The size of a trial is the number of records of a typical annotator, or of the earlier corpus. A strength is the
share of the records that the pattern decides.
"""

import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from typing import Any

from benchmarks.calibration.trial import Outcome, Trial, corpus_of
from zoe.audits.cached import cached_audit
from zoe.audits.collection import BY, GroupRow
from zoe.audits.collection.by import with_groups
from zoe.audits.collection.measure import Measure, measure_of
from zoe.audits.followed import followed_audit
from zoe.audits.results import BIASED
from zoe.core.finding import Finding
from zoe.core.records import Dialogue, GroundedExample, LabelledSpan, LabelledText, Record, Span, Turn
from zoe.corpora.columns import Column
from zoe.corpora.corpus import Corpus
from zoe.corpora.reading import Profile

GOALS = ("time", "place", "food")
ORDERS = {"forwards": GOALS, "backwards": GOALS[::-1]}
LABELS = ("yes", "no", "maybe")
PRIMES = ("prefer", "enjoy", "adore")
_SHARES = (0.9,) * 8 + (1,) * 8 + (1.5, 1.5, 2, 4)  # of 20 annotators, as multiples of the size
_CORPORA = 100
_UNITS = tuple(Span(index, index + 1) for index in range(12))
_WORDS = [f"word{number}" for number in range(40)]

Make = Callable[[random.Random, Mapping[str, Any], float], Record]  # takes the record's id, group and so on


def answer(draw: random.Random, about: Mapping[str, Any], strength: float, place: int = -1) -> GroundedExample:
    units = _UNITS[: draw.randint(4, 12)]
    evidence = units[place] if draw.random() < strength else draw.choice(units)
    document = "x" * len(units)
    return GroundedExample(**about, document=document, units=units, question="?", references=("x",), evidence=evidence)


def dialogue(
    draw: random.Random, about: Mapping[str, Any], strength: float, orders: Mapping[str, Sequence[str]] = ORDERS
) -> Dialogue:
    guideline = draw.choice(list(orders))
    said = orders[guideline] if draw.random() < strength else draw.sample(GOALS, len(GOALS))
    spans = tuple(LabelledSpan(Span(place, place + 1), goal) for place, goal in enumerate(said))
    return Dialogue(**about, turns=(Turn("U", "x" * len(said), "user", spans),), guideline=guideline)


def labelled(
    draw: random.Random,
    about: Mapping[str, Any],
    strength: float,
    cues: Sequence[str] = ("never", "surely"),
    shares: Sequence[float] = (1, 1, 1),
) -> LabelledText:
    """Each cue goes with one label. They are equally strong, so luck decides which a corpus shows the most."""
    label, words = draw.choices(range(len(LABELS)), shares)[0], draw.sample(_WORDS, 3)
    if label < len(cues) and draw.random() < strength:
        words.append(cues[label])
    else:
        words.append(draw.choice([*cues, *_WORDS]))
    return LabelledText(**about, text=" ".join(words), label=LABELS[label])


def response(
    draw: random.Random, about: Mapping[str, Any], strength: float, primes: Sequence[str] = PRIMES
) -> LabelledText:
    prime = draw.choice(primes)
    said = [word for word in primes if draw.random() < 0.2 or (word == prime and draw.random() < strength)]
    return LabelledText(**about, text=" ".join(f"I {word}." for word in said) or "No.", label=prime)


@dataclass(frozen=True, eq=False)
class Audited:
    kind: str
    make: Make
    profile: Profile
    options: Mapping[str, Any] = field(default_factory=dict)

    def records(self, draw: random.Random, name: str | None, size: int, strength: float, **how: Any) -> list[Record]:
        """Of one annotator. `how` goes to `make`."""
        ids = (f"{name}-{number}" for number in range(size))
        about = ({"id": record, "group": record, "split": "all", "annotator": name} for record in ids)
        return [self.make(draw, fields, strength, **how) for fields in about]

    def corpus(self, records: Sequence[Record]) -> Corpus:
        return corpus_of(records, self.profile)

    def by_annotator(self, records: Sequence[Record]) -> Finding:
        return followed_audit(self.corpus(records), self.kind, by="annotator", **self.options)

    def against(self, earlier: Sequence[Record], later: Sequence[Record]) -> Finding:
        return followed_audit(self.corpus(later), self.kind, against=self.corpus(earlier), **self.options)


POSITION = Audited("position", answer, Profile("grounded", "cqa"))
ORDER = Audited("order", dialogue, Profile("dialogue"), {"orders": ORDERS})
ARTIFACTS = Audited("artifacts", labelled, Profile("labelled"))
PRIMING = Audited("priming", response, Profile("labelled", has_primes=True))


@lru_cache(maxsize=_CORPORA)
def _measure(audited: Audited, strength: float, size: int, planted: int, seed: int) -> Measure:
    """The planted annotator's records come first."""
    draw = random.Random(f"{audited.kind} {strength} {planted} {seed}")
    others = audited.records(draw, None, round(size * sum(_SHARES)), strength)
    theirs = audited.records(draw, "planted", planted, 0.9)
    corpus = audited.corpus([*theirs, *others])
    return measure_of(corpus, cached_audit(corpus, audited.kind, **audited.options), audited.options)


def _rows(audited: Audited, strength: float, draw: random.Random, size: int, planted: int = 0) -> list[GroupRow]:
    """The audit of the whole takes most of the time, so a corpus is used again, and dealt out to annotators anew."""
    measure = _measure(audited, strength, size, planted, draw.randrange(_CORPORA))
    ids = list(measure.corpus.usable_ids())
    names = [str(name) for name, share in enumerate(_SHARES) for _ in range(round(size * share))]
    draw.shuffle(names)
    values = dict.fromkeys(ids[:planted], "planted") | dict(zip(ids[planted:], names, strict=False))
    return BY.rows(with_groups(measure, Column("annotator", values), is_asked=True))


def alike_annotators(audited: Audited, strength: float, draw: random.Random, size: int) -> Outcome:
    """To name one is an alarm. In clean data, so is to call one biased."""
    rows = _rows(audited, strength, draw, size)
    is_alarm = any(row["is_worse"] or (not strength and row["verdict"] in BIASED) for row in rows)
    return Outcome(is_alarm, all_clear=False)


def planted_annotator(audited: Audited, draw: random.Random, size: int) -> Outcome:
    """Not to name them counts as an all-clear."""
    is_found = any(row["is_worse"] and row["group"] == "planted" for row in _rows(audited, 0, draw, size, size))
    return Outcome(is_found, all_clear=not is_found)


def alike_corpora(audited: Audited, strength: float, draw: random.Random, size: int) -> Outcome:
    """They differ in size, and labelled ones in their mix of labels."""
    how = {"shares": draw.choice([(1, 1, 1), (4, 1, 1), (1, 3, 1)])} if audited is ARTIFACTS else {}
    later = audited.records(draw, None, round(size * draw.choice([0.5, 1, 2])), strength, **how)
    finding = audited.against(audited.records(draw, None, size, strength), later)
    return Outcome(finding.verdict in ("better", "worse"), all_clear=False)


def worse_corpus(audited: Audited, draw: random.Random, size: int) -> Outcome:
    finding = audited.against(audited.records(draw, None, size, 0), audited.records(draw, None, size, 0.6))
    return Outcome(finding.verdict == "worse", all_clear=finding.verdict != "worse" and not finding.withheld)


def _trials(audited: Audited) -> dict[str, Trial]:
    kind = audited.kind
    return {
        f"{kind}, clean annotators": Trial(partial(alike_annotators, audited, 0), planted=False, sizes=(60,)),
        f"{kind}, equally biased annotators": Trial(partial(alike_annotators, audited, 0.4), False, (60,)),
        f"{kind}, one planted annotator": Trial(partial(planted_annotator, audited), planted=True, sizes=(60,)),
        f"{kind}, against a clean corpus": Trial(partial(alike_corpora, audited, 0), planted=False, sizes=(200,)),
        f"{kind}, against an equally biased one": Trial(partial(alike_corpora, audited, 0.4), False, (200,)),
        f"{kind}, against a better one": Trial(partial(worse_corpus, audited), planted=True, sizes=(200,)),
    }


TRIALS = {
    name: replace(trial, most_corpora=400)
    for audited in (POSITION, ORDER, ARTIFACTS, PRIMING)
    for name, trial in _trials(audited).items()
}
