"""From a position audit's figures and peaks to its verdict, in words."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from zoe.audits.results import BIASED
from zoe.core.finding import Figure, first_sentence
from zoe.core.wording import more_than, percent
from zoe.stats.verdicts import (
    MIN_GROUPS_FOR_VERDICT,
    STRONG_FROM,
    above_zero,
    admits_strong,
    audit_verdict,
    cannot_tell_yet,
    size_verdict,
)
from zoe.tasks.peak import Peak, clear_peak
from zoe.tasks.places import PREVIOUS, Place
from zoe.tasks.position import PositionRule

FEWEST_GROUPS_FOR_EXACT_VERDICT = 20

_CONCLUSIONS = {
    "none": "no sign of a position bias, there or elsewhere",
    "negligible": "a real but negligible position bias",
    "moderate": "a moderate position bias",
    "strong": "a strong position bias",
}
_MILDEST_FIRST = [None, *_CONCLUSIONS]


@dataclass(frozen=True)
class PositionVerdict:
    verdict: str | None
    rule: PositionRule  # whose place the verdict is about
    summary: str
    withheld: str | None
    opening: Peak | None = None  # where the verdict is about first turns alone


def judge(
    figures: Mapping[str, Figure],
    peaks: Sequence[Peak],
    paper: PositionRule,
    groups: int,
    *,
    follow_peak: bool,
    several_gold: bool,
    hidden: str | None,
) -> PositionVerdict:
    """The worse of the verdicts on the paper's place and on the highest real peak.

    `hidden` says why skipped records forbid an all-clear, if they do.
    """
    on_papers = audit_verdict(figures["excess_share"]) if groups >= MIN_GROUPS_FOR_VERDICT else None
    real = next((peak for peak in peaks if peak.is_real), None)
    on_peak = _verdict_on(real) if real and follow_peak else None
    verdict = max(on_papers, on_peak, key=_MILDEST_FIRST.index)
    withheld = (
        _doubt(figures["excess_share"], peaks if follow_peak else ()) if verdict in ("none", "negligible") else None
    )
    clear, examples = clear_peak(peaks, paper), figures["biased_share"].n
    verb = "have evidence" if several_gold else "are"

    def answers_of(peak: Peak) -> str:
        return "answers" if peak.share.n == examples else "answers that could be elsewhere"

    def at_peak(peak: Peak) -> str:
        where = peak.place.in_words(paper.unit)
        return f"{peak.share.percent()} of the {answers_of(peak)} {verb} {where}, against {peak.chance:.1%} by chance"

    first_turns = " (a first turn counts from the start)" if paper.name == "relative" else ""
    against_chance = f"against {figures['chance_share'].value:.1%} by chance"
    at_papers = (
        f"{figures['biased_share'].percent()} of the answers {verb} {paper.biased_in_words}{first_turns}, "
        f"{against_chance}"
    )
    rule, shown = paper, None  # the peak that the first sentence is about, if not the paper's place
    if clear and follow_peak:
        rule, shown = paper.at(clear.place), clear
    elif real and verdict != on_papers and (real.place != paper.biased_place or real.share.n < examples):
        shown = real

    if shown:
        headline = f"{percent(shown.share.value)} of the {answers_of(shown)} {verb} {_plainly(shown.place, paper.unit)}"
        headline += more_than("by chance", _verdict_on(shown) or (verdict if verdict in BIASED else None))
        seen = _in_detail(shown, paper.unit)
    else:
        headline = f"{percent(figures['biased_share'].value)} of the answers {verb} {paper.biased_in_words}"
        headline += more_than("by chance", verdict)
        if real and verdict == "none" and real.place != paper.biased_place:
            headline += ", though another place stands out"
        seen = f"That is {figures['biased_share'].percent()}, {against_chance}{first_turns}"

    if verdict is None:
        sentences = [f"{seen}. A verdict needs {MIN_GROUPS_FOR_VERDICT} documents, and this corpus has {groups}."]
    elif withheld:
        sentences = [f"{seen}: too few examples to tell whether there is a position bias."]
    elif hidden and verdict in ("none", "negligible"):
        sentences, withheld = [f"{seen}, but the skipped records may hide a position bias."], hidden
    elif verdict == "none" and real:
        sentences = [f"{seen}: no sign of that position bias."]
    else:
        sentences = [f"{seen}: {_CONCLUSIONS[verdict]}."]
    if real and not follow_peak and (clear or (verdict == "none" and real.place != paper.biased_place)):
        sentences.append(f"The peak is elsewhere: {at_peak(real)}.")
    if shown and (rule == paper or on_papers not in (None, "none")):
        sentences.append(f"{at_papers}.")
    if on_papers not in (None, "none") and figures.get("order_effect", Figure(None)).n:
        sentences.append(_order_of_turns(figures))
    return PositionVerdict(verdict, rule, " ".join([f"{headline}.", *sentences]), withheld)


def is_worse(peaks: Sequence[Peak], judged: PositionVerdict) -> bool:
    """Whether the part of a corpus that has these peaks is biased, and more so than the whole."""
    verdict = next((_verdict_on(peak) for peak in peaks if peak.is_real), None)
    return verdict in BIASED and judged.verdict not in (verdict, "strong")


def with_openings(judged: PositionVerdict, peaks: Sequence[Peak]) -> PositionVerdict:
    """Later turns dilute a bias of the first ones, so their own peak decides where it is worse."""
    if not is_worse(peaks, judged):
        return judged
    peak = next(peak for peak in peaks if peak.is_real)
    verdict, unit = str(_verdict_on(peak)), judged.rule.unit
    summary = (
        f"{percent(peak.share.value)} of the dialogues open with an answer {_plainly(peak.place, unit)}"
        f"{more_than('by chance', verdict)}. {_in_detail(peak, unit)}: {_CONCLUSIONS[verdict]} in the first turns."
    )
    if judged.verdict == "moderate":
        summary += f" Of all turns, {first_sentence(judged.summary)}"
    return PositionVerdict(verdict, judged.rule, summary, None, peak)


def _plainly(place: Place, unit: str) -> str:
    """Without the place's number, which would be a second figure."""
    where = place.in_words(unit)
    if not any(map(str.isdigit, where)):
        return where
    return f"at the same distance from {'the previous answer' if place.scale is PREVIOUS else 'the start'}"


def _in_detail(peak: Peak, unit: str) -> str:
    where = peak.place.in_words(unit)
    unsaid = "" if where == _plainly(peak.place, unit) else f" {where}"
    return f"That is {peak.share.percent()} of {peak.share.n:,}{unsaid}, against {peak.chance:.1%} by chance"


def _verdict_on(peak: Peak) -> str | None:
    """With few groups the test is still exact, but the size is uncertain: only what is surely strong is called so."""
    if peak.groups >= MIN_GROUPS_FOR_VERDICT:
        return size_verdict(peak.excess)
    is_overwhelming = peak.groups >= FEWEST_GROUPS_FOR_EXACT_VERDICT and (peak.excess.low or 0.0) >= STRONG_FROM
    return "strong" if is_overwhelming else None


def _doubt(at_papers: Figure, peaks: Sequence[Peak]) -> str | None:
    """An all-clear must rule out a strong bias in every place."""
    widest = max((peak.excess for peak in peaks), key=lambda excess: excess.high or 0.0, default=at_papers)
    doubtful = at_papers if admits_strong(at_papers) else widest
    return cannot_tell_yet(doubtful, doubtful.n, "examples")


def _order_of_turns(figures: Mapping[str, Figure]) -> str:
    shuffled = f"{figures['shuffled_order_share'].value:.1%}"
    later = f"{figures['later_turn_biased_share'].value:.1%}"
    if above_zero(figures["order_effect"]):
        return f"The order of the turns matters: shuffling it takes later turns from {later} to {shuffled}."
    return f"Later turns give {later}, and {shuffled} when shuffled, so the answers cluster in any order."
