"""The lexical audit by annotator, and against an earlier corpus.

Annotators' dialogues differ in length, from one or two exchanges to a dozen, and people lean towards a word
throughout a dialogue. Both mislead a ranking that counts dialogues, or that takes exchanges to be independent.
"""

import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

from benchmarks.calibration.trial import PLANTED, Outcome, Trial, corpus_of
from zoe.audits.collection import BY, further_figure
from zoe.audits.followed import followed_audit
from zoe.audits.results import BIASED
from zoe.core.finding import Figure
from zoe.core.records import Dialogue, Turn
from zoe.corpora.corpus import Corpus
from zoe.corpora.reading import Profile

ANNOTATORS = 20
WORD, OTHER_WORDS = "prefer", ("want", "need", "choose", "fancy")
_SIZES = (60,)  # dialogues of each annotator, or on each side
_LONGEST = (2, 4, 8, 12)
_USUAL_LONGEST = 8  # of the planted annotator's dialogues, and of both sides of a comparison


@dataclass(frozen=True)
class Habits:
    heard: float  # the share of the assistant's turns with the word
    usual: float  # the share of replies with it, where it was not heard
    effect: float
    longest: int = _USUAL_LONGEST  # exchanges in a dialogue
    word: str = WORD

    @property
    def primed_share(self) -> float:
        return self.heard * self.effect


def by_annotator(draw: random.Random, size: int, *, shared: float, planted: float, word: str | None) -> Outcome:
    """All have the effect `shared`, and the first one `planted` more. In a planted corpus, only that one counts."""
    alike = _habits(draw, shared)
    people = {str(number): replace(alike, longest=draw.choice(_LONGEST)) for number in range(ANNOTATORS)}
    if planted:
        people["0"] = replace(alike, effect=shared + planted)
    dialogues = [dialogue for name, habits in people.items() for dialogue in dialogues_of(draw, size, habits, name)]
    rows = BY.rows(followed_audit(_corpus(dialogues), "lexical", by="annotator", word=word))
    covered = [_holds(further_figure(row, "primed_share"), people[row["group"]].primed_share) for row in rows]
    if planted:
        (row,) = (row for row in rows if row["group"] == "0")
        return Outcome(row["is_worse"], row["advice"] == "keep", covered if word else ())
    is_named = any(row["is_worse"] or (not shared and row["verdict"] in BIASED) for row in rows)
    return Outcome(is_named, all(row["advice"] == "keep" for row in rows), covered if word else ())


def against(draw: random.Random, size: int, *, shared: float, planted: float, word: str | None) -> Outcome:
    """The later corpus's effect is `planted` more. Its dialogues are of another length."""
    earlier = _habits(draw, shared)
    later = replace(earlier, effect=shared + planted)
    earlier = replace(earlier, longest=draw.choice(_LONGEST[1:]))
    return _compared(draw, size, earlier, later, word)


def mended(draw: random.Random, size: int) -> Outcome:
    """A new guideline cuts the word from 49% of the turns to 8%, while its effect rises from 26 points to 33."""
    earlier = replace(_habits(draw, 0.26), heard=0.49)
    return _compared(draw, size, earlier, replace(earlier, heard=0.08, effect=0.33), None)


def swapped(draw: random.Random, size: int) -> Outcome:
    """Another word has taken the old one's place, with the same effect. Nothing is better."""
    earlier = _habits(draw, 0.45)
    return _compared(draw, size, earlier, replace(earlier, word="enjoy"), None)


def dialogues_of(draw: random.Random, count: int, habits: Habits, annotator: str | None = None) -> Iterator[Dialogue]:
    for number in range(count):
        asking, replying, turns = draw.uniform(0.7, 1.3), draw.uniform(0.4, 1.6), []
        for _ in range(draw.randint(1, habits.longest)):
            is_heard = draw.random() < habits.heard * asking
            is_said = draw.random() < habits.usual * replying + habits.effect * is_heard
            asked = habits.word if is_heard else draw.choice(OTHER_WORDS)
            said = f"I {draw.choice(OTHER_WORDS)} it." + (f" I {habits.word} that." if is_said else "")
            turns += [Turn("A", f"Do you {asked} this?", "assistant"), Turn("U", said, "user")]
        name = f"{annotator}-{number}"
        yield Dialogue(id=name, split="all", group=name, turns=tuple(turns), annotator=annotator)


def _compared(draw: random.Random, size: int, earlier: Habits, later: Habits, word: str | None) -> Outcome:
    """Where the truth is a change, only a verdict in its direction finds it."""
    before, after = (_corpus(list(dialogues_of(draw, size, habits))) for habits in (earlier, later))
    finding = followed_audit(after, "lexical", against=before, word=word)
    truth = later.primed_share - earlier.primed_share
    found = ("better", "worse") if not truth else ("worse",) if truth > 0 else ("better",)
    passes = finding.verdict in ("better", "no_detectable_difference") and not finding.withheld
    covered = [_holds(finding.figures["change"], truth)] if word else []
    return Outcome(finding.verdict in found, passes and truth >= PLANTED, covered)


def _habits(draw: random.Random, effect: float) -> Habits:
    return Habits(heard=draw.uniform(0.4, 0.6), usual=draw.uniform(0.05, 0.25), effect=effect)


def _corpus(dialogues: list[Dialogue]) -> Corpus:
    return corpus_of(dialogues, Profile("dialogue"))


def _holds(figure: Figure, truth: float) -> bool:
    return figure.low is not None and figure.high is not None and figure.low <= truth <= figure.high


def _trials(name: str, run: Callable[..., Outcome]) -> dict[str, Trial]:
    """Clean data is searched, since a search has more ways to err. 15 points is more than 60 dialogues surely show."""
    return {
        name: Trial(partial(run, shared=0.0, planted=0.0, word=None), planted=False, sizes=_SIZES),
        f"{name}-all-primed": Trial(partial(run, shared=0.3, planted=0.0, word=WORD), planted=False, sizes=_SIZES),
        f"{name}-15": Trial(partial(run, shared=0.0, planted=PLANTED, word=WORD), planted=True, sizes=_SIZES),
        f"{name}-30": Trial(partial(run, shared=0.0, planted=0.3, word=None), True, _SIZES, least_found=0.9),
    }


TRIALS = {
    **_trials("by-annotator", by_annotator),
    **_trials("against", against),
    "against-mended": Trial(mended, planted=True, sizes=(60, 150)),
    "against-swapped": Trial(swapped, planted=False, sizes=_SIZES),
}
