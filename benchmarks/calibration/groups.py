"""The position, order, artifacts and priming audits by annotator, and against an earlier corpus.

The size of a trial is the number of records of a typical annotator, or of the earlier corpus. A corpus is given as a
strength for each of its annotators: the share of their records that the pattern decides.
"""

import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from benchmarks.calibration.trial import Outcome, Trial, corpus_of
from zoe.audits.collection import BY
from zoe.audits.followed import followed_audit
from zoe.audits.results import BIASED
from zoe.core.finding import Finding
from zoe.core.records import Dialogue, GroundedExample, LabelledSpan, LabelledText, Record, Span, Turn
from zoe.corpora.corpus import Corpus
from zoe.corpora.reading import Profile

ANNOTATORS = 20
GOALS = ("time", "place", "food")
ORDERS = {"forwards": GOALS, "backwards": GOALS[::-1]}
LABELS = ("yes", "no", "maybe")
PRIMES = ("prefer", "enjoy", "adore")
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


@dataclass(frozen=True)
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


def _others(audited: Audited, draw: random.Random, size: int, strength: float, count: int) -> list[Record]:
    sizes = [round(size * draw.choice([0.85, 0.85, 1, 1, 1.5, 3])) for _ in range(count)]
    return [record for name, n in enumerate(sizes) for record in audited.records(draw, str(name), n, strength)]


def alike_annotators(audited: Audited, strength: float, draw: random.Random, size: int) -> Outcome:
    """To name one is an alarm. In clean data, so is to call one biased."""
    rows = BY.rows(audited.by_annotator(_others(audited, draw, size, strength, ANNOTATORS)))
    is_alarm = any(row["is_worse"] or (not strength and row["verdict"] in BIASED) for row in rows)
    return Outcome(is_alarm, all_clear=False)


def planted_annotator(audited: Audited, draw: random.Random, size: int) -> Outcome:
    """Not to name them counts as an all-clear."""
    records = [*_others(audited, draw, size, 0, ANNOTATORS - 1), *audited.records(draw, "planted", size, 0.9)]
    is_found = any(row["is_worse"] and row["group"] == "planted" for row in BY.rows(audited.by_annotator(records)))
    return Outcome(is_found, all_clear=not is_found)


def alike_corpora(audited: Audited, strength: float, draw: random.Random, size: int) -> Outcome:
    """They differ in size, and labelled ones in their mix of labels."""
    how = {"shares": draw.choice([(1, 1, 1), (4, 1, 1), (1, 3, 1)])} if audited is ARTIFACTS else {}
    later = audited.records(draw, None, round(size * draw.choice([0.5, 1, 2])), strength, **how)
    finding = audited.against(audited.records(draw, None, size, strength), later)
    return Outcome(finding.verdict in ("better", "worse"), all_clear=False)


def worse_corpus(audited: Audited, draw: random.Random, size: int) -> Outcome:
    finding = audited.against(audited.records(draw, None, size, 0), audited.records(draw, None, size, 0.4))
    return Outcome(finding.verdict == "worse", all_clear=finding.verdict != "worse" and not finding.withheld)


def _trials(audited: Audited) -> dict[str, Trial]:
    kind = audited.kind
    return {
        f"{kind}, clean annotators": Trial(partial(alike_annotators, audited, 0), planted=False, sizes=(60,)),
        f"{kind}, equally biased annotators": Trial(partial(alike_annotators, audited, 0.4), False, (60,)),
        f"{kind}, one planted annotator": Trial(partial(planted_annotator, audited), planted=True, sizes=(60,)),
        f"{kind}, against a clean corpus": Trial(partial(alike_corpora, audited, 0), planted=False, sizes=(300,)),
        f"{kind}, against an equally biased one": Trial(partial(alike_corpora, audited, 0.4), False, (300,)),
        f"{kind}, against a better one": Trial(partial(worse_corpus, audited), planted=True, sizes=(300,)),
    }


TRIALS = {name: trial for audited in (POSITION, ORDER, ARTIFACTS, PRIMING) for name, trial in _trials(audited).items()}
