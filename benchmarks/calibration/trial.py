"""A trial makes one synthetic corpus, or one set of results, and says what ZOE concluded from it."""

import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from zoe.core.finding import Finding
from zoe.core.records import Record, Skipped
from zoe.corpora.corpus import Corpus
from zoe.corpora.reading import Profile

PLANTED = 0.15  # the least effect that is called strong


@dataclass(frozen=True)
class Outcome:
    alarm: bool  # it declared a bias, a gain or a loss
    all_clear: bool  # it said to keep the data, that a model passes, or that a remedy costs nothing
    covered: Sequence[bool] = ()  # for each interval, whether it holds the truth
    trips: bool | None = None  # whether `--fail-on` would exit with 1, where it goes by more than the verdict


@dataclass(frozen=True)
class Trial:
    run: Callable[[random.Random, int], Outcome]  # takes the size
    planted: bool  # an effect of 15 points or more; else none at all
    sizes: tuple[int, ...] = (50, 200, 800)
    least_found: float = 0.0  # the share of corpora in which a planted effect must raise an alarm
    most_corpora: int = 1000  # fewer where each takes long


def audit_outcome(finding: Finding, truth: Mapping[str, float] | None = None) -> Outcome:
    """Any verdict but `none` is an alarm. `truth` holds the true values of some figures."""
    covered = []
    for name, value in (truth or {}).items():
        figure = finding.figures.get(name)
        if figure and figure.low is not None and figure.high is not None:
            covered.append(figure.low - 1e-9 <= value <= figure.high + 1e-9)
    return Outcome(finding.verdict not in (None, "none"), finding.advice == "keep", covered)


def corpus_of(records: Sequence[Record | Skipped], profile: Profile) -> Corpus:
    return Corpus(
        name="synthetic", format="synthetic", digest="", profile=profile, read=records.__iter__, synthetic=True
    )
