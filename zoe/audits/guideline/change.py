"""A revised draft against the earlier one: is its overused word gone, and has another taken its place?"""

from dataclasses import dataclass, replace

from zoe.audits.collection.against import judge_change
from zoe.audits.collection.measure import Measured, MeasuredChange, OtherChange
from zoe.audits.guideline import LEAST_SENTENCES, OVERUSED_WORDS, expected_share, wording_among
from zoe.core.finding import Finding
from zoe.core.wording import name_of
from zoe.stats.bootstrap import Bounds
from zoe.stats.estimates import Estimate
from zoe.stats.proportions import TAIL, wilson_margins, z_of
from zoe.stats.verdicts import above_zero, below_zero
from zoe.text.forms import everyday_rate
from zoe.text.guideline import Guideline
from zoe.text.terms import lemmas

_GROWTH_OF_A_SUCCESSOR = 2


@dataclass(frozen=True, kw_only=True)
class MeasuredDraft(Measured):
    is_judged: bool

    @property
    def is_enough(self) -> bool:
        return self.is_judged


@dataclass(frozen=True)
class CheckedDraft:
    text: Guideline
    finding: Finding

    @property
    def wording(self) -> list[str]:
        """The overused words that could be varied, the worst first."""
        return [row["word"] for row in wording_among(OVERUSED_WORDS.rows(self.finding))]

    def excess(self, word: str) -> Estimate:
        """Its share of the sentences, over the one that everyday English would give."""
        sentences = list(map(lemmas, self.text.sentences))
        share = sum(word in words for words in sentences) / len(sentences)

        def margins(tail: float) -> Bounds:
            below, above = wilson_margins(share, len(sentences), z_of(tail))
            return float(below), float(above)

        return Estimate(share - expected_share(everyday_rate(word), sentences), len(sentences), margins)

    def measure(self, word: str | None) -> MeasuredDraft:
        size = len(self.text.sentences)
        return MeasuredDraft(
            effect=self.excess(word) if word else Estimate(0.0, size, lambda tail: (0.0, 0.0)),
            groups=size,
            subject=f"'{word}'" if word else "",
            is_judged=self.finding.verdict is not None,
        )


def with_change_of_wording(earlier: CheckedDraft, later: CheckedDraft) -> Finding:
    """It follows the earlier draft's most overused word, or else the later one's."""
    words = list(dict.fromkeys([*earlier.wording, *later.wording]))
    followed = next(iter(words), None)
    change = MeasuredChange(
        earlier.measure(followed),
        later.measure(followed),
        _other_changes(earlier, later, words[1:]),
        detail=_in_detail(earlier, later, followed) if followed else "",
        doubt=later.finding.withheld or "",
        is_unbiased=not words,
    )
    finding = judge_change(later.finding, change, earlier.finding.source, later.finding.source, "overuse")
    if finding.verdict is None:
        short = (earlier if change.later.is_enough else later).text
        summary = (
            f"There is too little in {short.name} to judge the change. A verdict needs {LEAST_SENTENCES} sentences "
            f"in each draft, and it has {len(short.sentences)}."
        )
        return replace(finding, summary=summary)
    if not words:
        summary = f"Neither this draft nor {name_of(earlier.text.name)} has clearly overused wording."
        return replace(finding, summary=summary)
    return finding


def _other_changes(earlier: CheckedDraft, later: CheckedDraft, words: list[str]) -> list[OtherChange]:
    """A draft is short, so a change is seldom beyond doubt. A word that is newly overused has passed an exact test."""
    changes = []
    for word in words:
        before, after = earlier.excess(word), later.excess(word)
        change = after.minus(before).figure(TAIL / len(words))
        is_new = word not in earlier.wording and after.value >= _GROWTH_OF_A_SUCCESSOR * before.value
        if is_new or above_zero(change) or below_zero(change):
            changes.append(OtherChange(f"'{word}'", before, after))
    return sorted(changes, key=lambda other: other.earlier.value - other.later.value)


def _in_detail(earlier: CheckedDraft, later: CheckedDraft, word: str) -> str:
    before, after = (
        f"{draft.text.counts.in_sentences.get(word, 0):,} of {len(draft.text.sentences):,}"
        for draft in (earlier, later)
    )
    return f"It was in {before} sentences, and is now in {after}."
