"""An audit's main figure for any part of a corpus. An audit that subclasses `Measure` gives it faster."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from zoe.audits import AUDITS
from zoe.audits.cached import cached_audit
from zoe.audits.entry import AFFECTED
from zoe.core.errors import InputError
from zoe.core.finding import Figure, Finding
from zoe.core.registry import resolve
from zoe.corpora.corpus import Corpus
from zoe.corpora.parts import part_of
from zoe.stats.estimates import Estimate, from_figure
from zoe.stats.proportions import TAIL
from zoe.stats.verdicts import MIN_GROUPS_FOR_VERDICT, admits_strong, audit_verdict


@dataclass(frozen=True, kw_only=True)
class Measured:
    """Of some records. Higher is worse. If the figure is the best of many, its margins allow for that search."""

    effect: Estimate | None  # None where it is undefined
    groups: int  # independent ones, among the records that it rests on
    subject: str = ""  # the word, place or cue that it is of: "'like'", "in the first passage"
    note: str = ""  # a sentence, where the figure is not quite the audit's own
    affected: Sequence[str] = ()  # the ids of the records that show it
    only_asks: bool = False  # the pattern may be the task itself
    only_describes: bool = False  # parts are compared by it, but no level of it is a bias by itself
    further: Mapping[str, Figure] = field(default_factory=dict)  # to show beside it

    @property
    def harm(self) -> Estimate | None:
        """What parts and corpora are compared by."""
        return self.effect

    @property
    def is_enough(self) -> bool:
        return self.harm is not None and self.groups >= MIN_GROUPS_FOR_VERDICT

    def verdict(self, tail: float) -> str:
        """Asked only where there is enough."""
        return audit_verdict(self.effect.figure(tail)) if self.effect else "none"

    def advice(self, tail: float) -> str | None:
        if self.only_describes:
            return None
        if self.verdict(tail) in ("moderate", "strong"):
            return None if self.only_asks else "repair"
        return None if self.effect is None or admits_strong(self.effect.figure()) else "keep"


@dataclass(frozen=True)
class OtherChange:
    """In another word, place or cue. The audit lists only those that are beyond doubt after its search."""

    subject: str
    earlier: Estimate
    later: Estimate


@dataclass(frozen=True)
class MeasuredChange:
    earlier: Measured
    later: Measured
    others: Sequence[OtherChange] = ()  # they count towards the verdict
    detail: str = ""  # sentences for the summary
    doubt: str = ""  # why a result that is not `worse` is no pass
    is_unbiased: bool = False  # neither shows a bias, so the subject was picked from noise
    in_effect: Figure | None = None  # where `change` is to be that of the main figure, and not of the harm


class Measure:
    """By default the audit is run on each part."""

    compared_by = ""  # the name of `Measured.harm`, where that is not the main figure

    def __init__(self, corpus: Corpus, finding: Finding, options: Mapping[str, Any]) -> None:
        """`finding` is the whole corpus's, with those options. The audit applies, but may have no verdict."""
        self.corpus, self.finding, self.options = corpus, finding, options

    @classmethod
    def options_beside(cls, corpus: Corpus, other: Corpus, options: Mapping[str, Any]) -> Mapping[str, Any]:
        """Those that `corpus` is audited with when it is compared with `other`. The measure gets the given ones."""
        return options

    def of(self, ids: Sequence[str], tail: float) -> Measured:
        """`ids` are of usable records. A search may find what is not there in a share `tail` of the calls."""
        try:
            return measured_by(self._audit(part_of(self.corpus, ids, self.corpus.name)))
        except InputError:  # an option that suits only the whole
            return Measured(effect=None, groups=0)

    def whole(self) -> Measured:
        return self.of([record.id for record in self.corpus.usable()], TAIL)

    def change_from(self, earlier: Corpus) -> MeasuredChange:
        return MeasuredChange(self.of_other(earlier).whole(), self.whole())

    def of_other(self, corpus: Corpus) -> Self:
        """The same audit's, with the same options."""
        finding = self._audit(corpus)
        if finding.status == "not_applicable":
            raise NothingToCompare(f"The audit doesn't apply to {corpus.name}. {finding.summary}")
        return type(self)(corpus, finding, self.options)

    def _audit(self, corpus: Corpus) -> Finding:
        return cached_audit(corpus, self.finding.kind, **self.options)


class NothingToCompare(Exception):
    """Its message says why the earlier corpus has no such figure."""


def measure_of(corpus: Corpus, finding: Finding, options: Mapping[str, Any]) -> Measure:
    measure: Measure = resolve(AUDITS[finding.kind].measure or Measure)(corpus, finding, options)
    return measure


def measured_by(finding: Finding) -> Measured:
    return Measured(
        effect=from_figure(finding.figures.get(AUDITS[finding.kind].effect, Figure(None))),
        groups=finding.source.groups if finding.verdict else 0,
        affected=[record for row in AFFECTED.rows(finding) for record in row["examples"]],
        only_asks=finding.only_asks,
    )
