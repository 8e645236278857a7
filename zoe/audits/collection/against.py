"""`--against`: how an audit's figure has changed since an earlier corpus."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from zoe.audits import AUDITS
from zoe.audits.collection import ALONE, OTHER_CHANGES, SIDES, AloneRow, OtherChangeRow, SideRow
from zoe.audits.collection.measure import Measure, Measured, MeasuredChange, NothingToCompare
from zoe.audits.collection.wording import change_in_words
from zoe.audits.scope import out_of_sight
from zoe.core.finding import Figure, Finding, Source, columns_of
from zoe.corpora.corpus import Corpus
from zoe.corpora.parts import part_of
from zoe.corpora.sameness import sameness_of
from zoe.stats.estimates import weighted_sum
from zoe.stats.verdicts import MIN_GROUPS_FOR_VERDICT, STRONG_FROM, comparison_verdict, negated

# Of the later records. Fewer water little down, and in templated data they may be equal by coincidence.
_LEAST_SHARED = 0.2


def with_change(finding: Finding, measure_on: Callable[[Corpus], Measure], later: Corpus, earlier: Corpus) -> Finding:
    """`finding` is the later corpus's own, and stays whole inside the result."""
    added, notes = _added_since(earlier, later), []
    if added is not later:
        shared = sum(later.source.splits.values()) - sum(added.source.splits.values())
        notes.append(f"{shared:,} records are in {earlier.name} too, or edited from it, so only the new ones count.")
    finding = replace(finding, warnings=[*finding.warnings, *notes])
    try:
        measure = measure_on(added)
        if measure.finding.status == "not_applicable":
            raise NothingToCompare(measure.finding.summary)
        change = measure.change_from(earlier)
    except NothingToCompare as reason:
        return _as_comparison(finding, earlier.name, None, str(reason))
    unseen = [out_of_sight(later, finding), out_of_sight(earlier)]
    doubts = [f"In {side.name}: {doubt}" for side, doubt in zip((later, earlier), unseen, strict=True) if doubt]
    change = replace(change, doubt=" ".join(filter(None, [*doubts, change.doubt])))
    return judge_change(finding, change, earlier.source, added.source, measure.compared_by)


def judge_change(
    finding: Finding, change: MeasuredChange, earlier: Source, later: Source, compared_by: str = ""
) -> Finding:
    finding = replace(finding, settings=finding.settings | {"compared_by": compared_by or AUDITS[finding.kind].effect})
    sides = [_side("earlier", earlier, change.earlier), _side("later", later, change.later)]
    finding = replace(finding, tables=finding.tables | {SIDES.name: list[Any](sides)})
    before, after = change.earlier.harm, change.later.harm
    if before is None or after is None:
        return _as_comparison(finding, earlier.name, None, _lack(change, earlier, later))

    differences = [after.minus(before), *(other.later.minus(other.earlier) for other in change.others)]
    net = weighted_sum(differences, [1] * len(differences), differences[0].n).figure()
    others: list[OtherChangeRow] = [
        {
            "subject": other.subject,
            **columns_of(difference.figure()),
            "earlier": other.earlier.value,
            "later": other.later.value,
            "is_successor": difference.value > 0,
        }
        for other, difference in zip(change.others, differences[1:], strict=True)
    ]
    changes = {"change": differences[0].figure()}
    if change.in_effect:
        changes = {"change": change.in_effect, f"{compared_by}_change": changes["change"]}
    finding = replace(
        finding,
        figures=finding.figures | changes | ({"net_change": net} if others else {}),
        tables=finding.tables | {OTHER_CHANGES.name: list[Any](others)},
    )
    if not (change.earlier.is_enough and change.later.is_enough):
        return _as_comparison(finding, earlier.name, None, _lack(change, earlier, later))
    verdict = "no_detectable_difference" if change.is_unbiased else comparison_verdict(negated(net))
    doubt = None if verdict == "worse" else change.doubt or _may_be_worse(net)
    return _as_comparison(finding, earlier.name, verdict, change_in_words(finding, verdict, change.detail), doubt)


def _added_since(earlier: Corpus, later: Corpus) -> Corpus:
    """An export of all so far, or of the last weeks, holds earlier records, which would water a new batch down.

    A repaired copy holds some too, but its other records are the earlier ones edited. It is compared whole.
    """
    are_parts = later.whole is not None and later.whole is earlier.whole
    if are_parts or later.profile.kind != earlier.profile.kind:
        return later
    same = sameness_of(earlier, later).same
    new = set(later.usable_ids()) - same.keys()
    edited = new & (set(earlier.usable_ids()) - set(same.values()))
    fresh = new - edited
    has_grown = len(fresh) > len(edited) or len(fresh) >= MIN_GROUPS_FOR_VERDICT
    return (
        part_of(later, fresh, later.name)
        if has_grown and len(same) >= _LEAST_SHARED * (len(same) + len(new))
        else later
    )


def _as_comparison(
    finding: Finding, earlier: str, verdict: str | None, summary: str, doubt: str | None = None
) -> Finding:
    alone: AloneRow = {
        "status": finding.status,
        "verdict": finding.verdict,
        "summary": finding.summary,
        "withheld": finding.withheld,
    }
    return replace(
        finding,
        status="ok" if verdict else "too_little_data",
        verdict=verdict,
        summary=summary,
        withheld=doubt,
        settings=finding.settings | {"against": earlier},
        figures={"change": Figure(None)} | finding.figures,
        tables=finding.tables | {ALONE.name: list[Any]([alone])},
    )


def _side(side: str, source: Source, measured: Measured) -> SideRow:
    return {
        "side": side,
        "corpus": source.name,
        "subject": measured.subject,
        **columns_of(measured.harm.figure() if measured.harm else Figure(None)),
        "records": sum(source.splits.values()),
    }


def _lack(change: MeasuredChange, earlier: Source, later: Source) -> str:
    source, side = (earlier, change.earlier) if change.later.is_enough else (later, change.later)
    if side.groups < MIN_GROUPS_FOR_VERDICT:
        why = f"A verdict needs {MIN_GROUPS_FOR_VERDICT} independent records on each side, and it has {side.groups:,}."
    else:
        why = side.note or "Its figure is undefined."
    return f"There is too little in {source.name} to judge the change. {why}"


def _may_be_worse(change: Figure) -> str | None:
    if (change.high or 0) < STRONG_FROM:
        return None
    return f"A strong change for the worse can't be ruled out: {change.points()}."
