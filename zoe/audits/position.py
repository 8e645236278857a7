"""Position bias: does the evidence sit in predictable places?"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from zoe.audits.results import HOLDS, Mark, affected_table
from zoe.corpora.corpus import Corpus
from zoe.finding import Figure, Finding, Row
from zoe.records import GroundedExample, Skipped
from zoe.stats import bootstrap
from zoe.stats.verdicts import MIN_GROUPS_FOR_VERDICT, STRONG_FROM, above_zero, audit_verdict
from zoe.tasks.position import PositionRule, default_rule, position_rule

SKIPPED_IDS_LISTED = 20

_CONCLUSIONS = {
    "strong": "a strong position bias",
    "moderate": "a moderate position bias",
    "negligible": "a real but negligible position bias",
    "none": "no sign of that position bias",
}


@dataclass(frozen=True, slots=True)
class Placed:
    """What the audit keeps of an example."""

    id: str
    group: str
    dialogue: str | None
    unit: int
    position: int
    possible: range
    is_first_turn: bool
    inferred: bool
    annotator: str | None


def audit_position(corpus: Corpus, *, position: str | None = None) -> Finding:
    profile = corpus.profile
    rule = position_rule(position, profile.unit) if position else default_rule(profile)
    about: dict[str, Any] = {
        "kind": "position",
        "source": corpus.source,
        "settings": {"position": rule.name, "unit": rule.unit, "split": corpus.split},
    }
    if profile.kind != "grounded":
        summary = f"Position needs documents with answers or summaries, and this corpus holds {HOLDS[profile.kind]}."
        return Finding(**about, status="not_applicable", verdict=None, summary=summary, warnings=corpus.warnings)
    if rule.name == "relative" and not profile.has_dialogues:
        summary = "Relative position needs dialogues, and this corpus has none. Its lead position can be audited."
        return Finding(**about, status="not_applicable", verdict=None, summary=summary)

    placed, skipped = _read(corpus, rule)
    if all(len(example.possible) == 1 for example in placed):
        summary = (
            f"Every document is one {rule.unit}, so an answer has only one place to be. "
            "If the documents hold several passages, give the separator between them."
        )
        return Finding(**about, status="not_applicable", verdict=None, summary=summary, warnings=corpus.warnings)
    figures = _shares(placed, rule)
    marks = (Mark(example.id, example.group, example.annotator, example.position in rule.biased) for example in placed)
    tables = {"histogram": _histogram(placed), "skipped": skipped, "affected": affected_table(marks)}
    if rule.name == "relative":
        first = [example for example in placed if example.is_first_turn]
        later = [example for example in placed if not example.is_first_turn]
        figures |= {f"first_turn_{name}": figure for name, figure in _shares(first, rule).items()}
        figures |= {f"later_turn_{name}": figure for name, figure in _shares(later, rule).items()}
        figures |= _order_effect(placed, rule)
        tables |= {"first_turns": _histogram(first), "later_turns": _histogram(later)}

    groups = corpus.source.groups
    verdict = audit_verdict(figures["excess_share"]) if groups >= MIN_GROUPS_FOR_VERDICT else None
    return Finding(
        **about,
        status="ok" if verdict else "too_little_data",
        verdict=verdict,
        summary=_summary(figures, rule, verdict, groups),
        figures=figures,
        tables=tables,
        warnings=[*corpus.warnings, *_warnings(placed, tables["histogram"], rule, verdict)],
    )


def _read(corpus: Corpus, rule: PositionRule) -> tuple[list[Placed], list[Row]]:
    placed = []
    skipped: dict[str, list[str]] = defaultdict(list)
    for record in corpus.records():
        if isinstance(record, Skipped):
            skipped[record.reason].append(record.id)
        elif isinstance(record, GroundedExample):
            placed.append(
                Placed(
                    record.id,
                    record.group,
                    record.dialogue,
                    record.evidence_unit,
                    rule.of(record),
                    range(-rule.anchor(record), len(record.units) - rule.anchor(record)),
                    record.previous_unit is None,
                    record.evidence_inferred,
                    record.annotator,
                )
            )
    rows = [{"reason": why, "count": len(ids), "examples": ids[:SKIPPED_IDS_LISTED]} for why, ids in skipped.items()]
    return placed, rows


def _shares(placed: Sequence[Placed], rule: PositionRule) -> dict[str, Figure]:
    """Chance is the biased share if each example's evidence fell on any unit of its own document."""
    groups = [example.group for example in placed]
    biased = [float(example.position in rule.biased) for example in placed]
    chance = [sum(place in example.possible for place in rule.biased) / len(example.possible) for example in placed]
    return {
        "biased_share": bootstrap.mean(biased, groups),
        "chance_share": bootstrap.mean(chance, groups),
        "excess_share": bootstrap.mean([seen - luck for seen, luck in zip(biased, chance, strict=True)], groups),
    }


def _order_effect(placed: Sequence[Placed], rule: PositionRule) -> dict[str, Figure]:
    """Later turns against the same dialogues in shuffled order, which keeps any clustering and removes the order.

    After a shuffle, two neighbouring turns are any ordered pair of the dialogue's, so the expectation is exact.
    """
    dialogues: dict[tuple[str, str | None], list[Placed]] = defaultdict(list)
    for example in placed:
        dialogues[example.group, example.dialogue].append(example)
    shuffled, excess, groups = [], [], []
    for turns in dialogues.values():
        if len(turns) < 2:
            continue
        units = Counter(turn.unit for turn in turns)
        pairs = sum(count * (units[unit + step] - (step == 0)) for unit, count in units.items() for step in rule.biased)
        expected = pairs / (len(turns) * (len(turns) - 1))
        for turn in turns[1:]:
            shuffled.append(expected)
            excess.append((turn.position in rule.biased) - expected)
            groups.append(turn.group)
    return {"shuffled_order_share": bootstrap.mean(shuffled, groups), "order_effect": bootstrap.mean(excess, groups)}


def _histogram(placed: Sequence[Placed]) -> list[Row]:
    ids: dict[int, list[str]] = defaultdict(list)
    for example in placed:
        ids[example.position].append(example.id)
    expected: dict[int, float] = defaultdict(float)
    for possible, count in Counter(example.possible for example in placed).items():
        for position in possible:
            expected[position] += count / len(possible)
    return [
        {"position": position, "count": len(ids[position]), "chance": expected[position], "examples": ids[position]}
        for position in sorted(expected)
    ]


def _summary(figures: dict[str, Figure], rule: PositionRule, verdict: str | None, groups: int) -> str:
    first_turns = " (a first turn counts from the start)" * (rule.name == "relative")
    seen = (
        f"{figures['biased_share'].percent()} of the answers are {rule.biased_in_words}{first_turns}, "
        f"against {figures['chance_share'].value:.1%} by chance"
    )
    if verdict is None:
        return f"{seen}. A verdict needs {MIN_GROUPS_FOR_VERDICT} documents, and this corpus has {groups}."
    summary = f"{seen}: {_CONCLUSIONS[verdict]}."
    if verdict == "none" or not figures.get("order_effect", Figure(None)).n:
        return summary
    shuffled = f"{figures['shuffled_order_share'].value:.1%}"
    later = f"{figures['later_turn_biased_share'].value:.1%}"
    if above_zero(figures["order_effect"]):
        return f"{summary} The order of the turns matters: shuffling it takes later turns from {later} to {shuffled}."
    return f"{summary} Later turns give {later}, and {shuffled} when shuffled, so the answers cluster in any order."


def _warnings(placed: Sequence[Placed], histogram: Sequence[Row], rule: PositionRule, verdict: str | None) -> list[str]:
    warnings = []
    if inferred := sum(example.inferred for example in placed):
        warnings.append(
            f"The evidence of {inferred:,} examples was not given and was inferred, so the result is approximate."
        )
    warnings += [
        f"Position {row['position']} is not counted as biased, but holds {row['count'] / len(placed):.0%} of the "
        f"answers against {row['chance'] / len(placed):.0%} by chance. A model can learn that too."
        for row in histogram
        if verdict and row["position"] not in rule.biased and row["count"] - row["chance"] >= STRONG_FROM * len(placed)
    ]
    return warnings
