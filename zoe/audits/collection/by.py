"""`--by`: an audit's figure for each annotator, batch or other part of a corpus, and who is worse than the rest."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from zoe.audits import AUDITS
from zoe.audits.collection import BY, TOO_LITTLE, GroupRow, further_columns, ranked_figure
from zoe.audits.collection.measure import Measure, Measured
from zoe.audits.collection.wording import groups_in_words, needing_repair, why_no_all_clear
from zoe.audits.results import BIASED, listed
from zoe.audits.scope import MOST_LOST, lost_ids
from zoe.core.errors import InputError
from zoe.core.finding import Figure, Finding, columns_of
from zoe.core.wording import in_doubt
from zoe.corpora.columns import GUIDELINE, Column, column_names, read_column
from zoe.corpora.corpus import Corpus
from zoe.stats.bootstrap import MIN_GROUPS_FOR_INTERVAL
from zoe.stats.estimates import Estimate
from zoe.stats.proportions import TAIL
from zoe.stats.verdicts import MIN_GROUPS_FOR_VERDICT, NEGLIGIBLE_BELOW, above_zero

NOT_NAMED = "(not named)"
_UNMEASURED = Measured(effect=None, groups=0)


def filled_column(corpus: Corpus, name: str) -> Column:
    column = read_column(corpus, name)
    if not column.values:
        others = f" It can be parted by {listed(column_names(corpus), 12)}." if column_names(corpus) else ""
        raise InputError(f"No record of {corpus.name} names its {column.name}.{others}")
    return column


def with_groups(measure: Measure, column: Column, *, is_asked: bool) -> Finding:
    """Where the person asked for the column, a biased part also forbids the whole's all-clear."""
    finding = measure.finding
    compared_by = measure.compared_by or AUDITS[finding.kind].effect
    finding = replace(finding, settings=finding.settings | {"by": column.name, "compared_by": compared_by})
    rows = sorted(_rows(measure, column), key=lambda row: _rank(finding, row))
    finding = replace(
        finding,
        settings=finding.settings | {"by_is_asked": is_asked},
        tables=finding.tables | {BY.name: list[Any](rows)},
        warnings=[*finding.warnings, *column.notes],
    )
    said = groups_in_words(finding) if is_asked or any(row["is_worse"] for row in rows) else ""
    if is_asked and finding.advice == "keep" and needing_repair(finding):
        summary = finding.summary if finding.verdict in BIASED else in_doubt(finding.summary, finding.verdict)
        finding = replace(finding, summary=summary, withheld=why_no_all_clear(finding))
    return replace(finding, summary=f"{finding.summary} {said}".strip())


def _rows(measure: Measure, column: Column) -> list[GroupRow]:
    corpus, parts = measure.corpus, defaultdict(list)
    for record in corpus.usable_ids():
        parts[column.values.get(record, NOT_NAMED)].append(record)
    # What can't be judged can't be named, so it costs the others no power.
    tail = TAIL / max(1, sum(len(ids) >= MIN_GROUPS_FOR_VERDICT for ids in parts.values()))
    measured = {
        name: measure.of(ids, tail) if len(ids) >= MIN_GROUPS_FOR_INTERVAL else _UNMEASURED
        for name, ids in parts.items()
    }
    judged = {name: part for name, part in measured.items() if part.is_enough}
    others = [record for name, ids in parts.items() if name not in judged for record in ids]
    leftover = measure.of(others, tail) if judged and len(others) >= MIN_GROUPS_FOR_VERDICT else _UNMEASURED
    over_rest = _over_rest(judged, leftover, tail)
    guidelines = read_column(corpus, GUIDELINE).values if column.order else {}
    places = {name: place for place, name in enumerate(column.order)}
    lost = Counter(column.values.get(record) for record in lost_ids(corpus))
    rows: list[Any] = []
    for name, ids in parts.items():
        part, is_judged = measured[name], name in judged
        advice, note = part.advice(tail) if is_judged else None, part.note
        if advice == "keep" and lost[name] > MOST_LOST * (lost[name] + len(ids)):
            advice, note = None, f"{note} {lost[name]:,} more of its records could not be checked.".strip()
        verdict, excess = _verdict_of(part, tail), over_rest.get(name, Figure(None))
        is_worse = above_zero(excess) and (excess.value or 0) >= NEGLIGIBLE_BELOW
        further = {**part.further, "over_rest": excess}
        rows.append(
            {
                "group": name,
                **columns_of(part.effect.figure() if part.effect else Figure(None)),
                "verdict": verdict,
                "advice": advice,
                "is_worse": is_worse and verdict in (*BIASED, None) and advice != "keep",
                **{key: end for figure in further.items() for key, end in further_columns(*figure).items()},
                "records": len(ids),
                "subject": part.subject,
                "note": note,
                "place": places.get(name),
                "guideline": _under(guidelines, ids),
                "examples": list(part.affected),
            }
        )
    return rows


def _verdict_of(part: Measured, tail: float) -> str | None:
    if not part.is_enough:
        return TOO_LITTLE
    return None if part.only_describes else part.verdict(tail)


def _under(guidelines: Mapping[str, str], ids: Sequence[str]) -> str | None:
    """Versions that are handed out side by side are one guideline, and a few stragglers are no change."""
    used = Counter(guidelines[record] for record in ids if record in guidelines)
    main = [name for name, count in used.items() if count >= max(used.values()) / 3]
    return ", ".join(sorted(main)) or None


def _over_rest(judged: Mapping[str, Measured], leftover: Measured, tail: float) -> dict[str, Figure]:
    """Each part minus the mean of the others' figures, with an interval that holds for all parts at once.

    The others' records are not pooled: parts that are all biased, each in its own way, would cancel out. The parts
    that are too small to judge count as one more.
    """
    parts = [*judged.values(), *([leftover] if leftover.is_enough else [])]
    harms = [part.harm for part in parts if part.harm]
    if len(harms) < 2:
        return {}
    return dict(zip(judged, _each_minus_the_rest(harms, tail), strict=False))


def _each_minus_the_rest(harms: Sequence[Estimate], tail: float) -> list[Figure]:
    values, sizes = np.array([harm.value for harm in harms]), np.array([harm.n for harm in harms], dtype=float)
    margins, rest_sizes = np.array([harm.margins(tail) for harm in harms]), sizes.sum() - sizes
    excess = values - (sizes @ values - sizes * values) / rest_sizes
    errors = (sizes[:, None] * margins) ** 2
    rest_margins = np.sqrt(np.maximum(errors.sum(axis=0) - errors, 0)) / rest_sizes[:, None]
    below, above = np.hypot(margins, rest_margins[:, ::-1]).T
    ends = zip(excess.tolist(), (excess - below).tolist(), (excess + above).tolist(), harms, strict=True)
    return [Figure(value, low, high, harm.n) for value, low, high, harm in ends]


def _rank(finding: Finding, row: GroupRow) -> tuple[Any, ...]:
    """A small part's figure is mostly luck, so those come last, by their size."""
    if row["verdict"] == TOO_LITTLE:
        return True, -row["records"], row["group"]
    is_biased = row["verdict"] in BIASED and row["advice"] != "keep"
    return False, not is_biased, -(ranked_figure(finding, row).value or 0), row["group"]
