"""The verdict on some preferences, and the reasons why finding no bias in them may be no all-clear."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from zoe.audits.pairs.leans import Indices, Lean
from zoe.audits.pairs.preferences import LEAST_PART, Preferences
from zoe.audits.results import BIASED, VERDICTS
from zoe.stats.proportions import LEVEL
from zoe.stats.verdicts import MIN_GROUPS_FOR_VERDICT, NEGLIGIBLE_BELOW, cannot_tell_yet

# How the false alarms that are allowed are shared out.
_FOR_THE_WHOLE = 0.72
_FOR_NARROWER = 0.1
_FOR_VOTERS = 0.06

_MOST_PARTS = 200  # splits or voters, the largest ones
_LEAST_RECORDS = 10
_LEAST_OF_BIASED_VOTERS = 0.1  # their share of the votes


@dataclass(frozen=True)
class JudgedLean:
    lean: Lean
    verdict: str | None

    @property
    def is_bias(self) -> bool:
        return self.verdict in BIASED

    @property
    def gravity(self) -> tuple[int, float]:
        return VERDICTS.index(self.verdict) if self.verdict else -1, self.lean.distance.value


@dataclass(frozen=True)
class Weighed:
    main: list[JudgedLean]  # of all the records, the worst first
    looked_at: list[Lean]  # narrower ones
    narrower: list[JudgedLean]  # the worst of those for each bias that the main ones miss

    @property
    def deciding(self) -> JudgedLean | None:
        """A narrower one decides only where the others miss the bias."""
        return next((found for found in (*self.main, *self.narrower) if found.is_bias), next(iter(self.main), None))

    @property
    def verdict(self) -> str | None:
        return self.deciding.verdict if self.deciding else None


def weigh(
    preferences: Preferences, rows: Indices, level: float = LEVEL, parts: Mapping[str, Indices] | None = None
) -> Weighed:
    """`parts` are looked at by themselves too: two that lean in opposite ways would cancel out."""
    leans = preferences.leans(rows)
    main = [JudgedLean(lean, lean.verdict(_FOR_THE_WHOLE * level / len(leans))) for lean in leans]
    narrower = []
    if any(lean.is_enough for lean in leans):
        narrower = [*filter(None, preferences.narrower_leans(rows)), *_leans_of_parts(preferences, parts or {})]
    main.sort(key=lambda found: found.gravity, reverse=True)
    told, missed = {found.lean.way for found in main if found.is_bias}, []
    for found in _clearly_biased(narrower, _FOR_NARROWER * level):
        if found.lean.way not in told:
            told.add(found.lean.way)
            missed.append(found)
    return Weighed(main, narrower, missed)


def splits_of(preferences: Preferences) -> dict[str, Indices]:
    return {f"in the split '{name}'": rows for name, rows in preferences.by_split.items()}


def biased_voters(preferences: Preferences) -> list[str]:
    """Those who lean, if together they cast enough of the votes to matter."""
    voters = {name or "": rows for name, rows in preferences.by_annotator.items()}
    biased = _clearly_biased(list(_leans_of_parts(preferences, voters)), _FOR_VOTERS * LEVEL)
    names = list(dict.fromkeys(found.lean.among for found in biased if found.lean.among))
    votes = sum(len(voters[name]) for name in names)
    return names if votes >= _LEAST_OF_BIASED_VOTERS * len(preferences.records) else []


def doubts_on(preferences: Preferences, rows: Indices, weighed: Weighed) -> list[str]:
    """Of records in which no bias was found. A lean that few of them could show needs no settling."""
    least = LEAST_PART * len(preferences.deciding(rows))
    leans = sorted((found.lean for found in weighed.main), key=lambda lean: -(lean.distance.figure().high or 0))
    unsettled = (_unsettled(lean, len(rows), preferences.noun) for lean in leans if lean.share.n >= least)
    widest = next(filter(None, unsettled), None)
    return [*preferences.gaps(rows), *filter(None, [widest])]


def too_few_prompts(lean: Lean) -> str:
    prompts = f"{lean.groups:,} independent {'prompt' if lean.groups == 1 else 'prompts'}"
    return f"The figure is worth {prompts}, and a verdict needs {MIN_GROUPS_FOR_VERDICT}."


def _unsettled(lean: Lean, records: int, noun: str) -> str | None:
    doubt = cannot_tell_yet(lean.distance.figure(), records, noun)
    if doubt or lean.is_enough:
        return doubt
    return f"Whether the {lean.way} response does better is open. {too_few_prompts(lean)}"


def _leans_of_parts(preferences: Preferences, parts: Mapping[str, Indices]) -> Iterator[Lean]:
    largest = sorted(parts, key=lambda name: -len(parts[name]))[:_MOST_PARTS]
    for name in largest if len(parts) > 1 else ():
        if len(parts[name]) >= _LEAST_RECORDS:
            yield from (replace(lean, among=name) for lean in preferences.leans(parts[name]))


def _clearly_biased(leans: Sequence[Lean], level: float) -> list[JudgedLean]:
    """Some part of a whole that leans negligibly will pass 3 points by luck, so its interval must pass them."""
    sizable = (lean for lean in leans if (lean.distance.figure().low or 0) >= NEGLIGIBLE_BELOW)
    judged = (JudgedLean(lean, lean.verdict(level / len(leans))) for lean in sizable)
    return sorted((found for found in judged if found.is_bias), key=lambda found: found.gravity, reverse=True)
