"""Inside ZOE: the untuned model's responses, kept or dropped, and where they come from."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypedDict

from zoe.comparison.scores import answer_positions
from zoe.core.errors import InputError
from zoe.core.finding import Row
from zoe.core.records import GroundedExample
from zoe.store.run import Run
from zoe.tasks.position import rule_of_run
from zoe.text.locate import locate

KEPT = "kept"


@dataclass(frozen=True)
class StoredResponse:
    example: GroundedExample
    text: str
    fate: str  # KEPT, or the rule that dropped it
    unit: int | None
    position: int | None
    detail: str  # what it was judged by


class ResponsePositionRow(TypedDict):
    position: int | None
    label: str
    targets: int
    kept: int
    dropped: int


def responses_of(run: Run) -> list[StoredResponse]:
    if not (rows := run.rows("responses")):
        raise InputError(f"Run {run.id} has no responses. Only ZOE collects them, before it trains.")
    rule, examples = rule_of_run(run.spec), {example.id: example for example in run.examples("train")}
    responses = []
    for row in rows:
        example, text = examples[row["id"]], row["response"]
        position: int | None
        if example.labels:  # its place on the chart is that of the example under this label
            unit, position = None, rule.of(example) + example.labels.index(text) - example.labels.index(example.target)
        elif not rule.has_places:
            unit, position = None, rule.of(example)
        else:
            unit = example.choices.index(text) if example.choices else locate(text, example.unit_texts)
            position = None if unit is None else rule.of_unit(example, unit)
        responses.append(
            StoredResponse(example, text, row["dropped_by"] or KEPT, unit, position, _detail(row, example))
        )
    return responses


def fates(responses: Sequence[StoredResponse]) -> dict[str, int]:
    return {KEPT: 0} | dict(Counter(response.fate for response in responses).most_common())


def response_positions(run: Run, responses: Sequence[StoredResponse]) -> list[ResponsePositionRow]:
    """For each position, how many targets stand there, and how many kept and dropped responses come from there."""
    rule = rule_of_run(run.spec)
    examples = {response.example.id: response.example for response in responses}
    targets = list(map(rule.of, examples.values()))
    positions = [response.position for response in responses if response.fate == KEPT]
    kept = Counter(None if position is None else rule.bin_of(position) for position in positions)
    return [
        {
            "position": row["position"],
            "label": row["label"],
            "targets": row["true"],
            "kept": kept[row["position"]],
            "dropped": row["answers"] - kept[row["position"]],
        }
        for row in answer_positions([response.position for response in responses], targets, rule)
        if row["true"] or row["answers"]
    ]


def reading_of_responses(run: Run, rows: Sequence[ResponsePositionRow]) -> str:
    kept, dropped = sum(row["kept"] for row in rows), sum(row["dropped"] for row in rows)
    opening, biased = f"ZOE kept {kept:,} of {kept + dropped:,} responses.", rule_of_run(run.spec).biased
    located = [row for row in rows if row["position"] is not None]
    if not rule_of_run(run.spec).has_places or not any(row["kept"] for row in located):
        return opening
    others = [row for row in located if row["position"] not in biased]
    of_kept = sum(row["kept"] for row in others) / sum(row["kept"] for row in located)
    of_targets = sum(row["targets"] for row in others) / sum(row["targets"] for row in located)
    return (
        f"{opening} Of the kept ones that can be located, {of_kept:.0%} come from non-biased positions, "
        f"against {of_targets:.0%} of the targets."
    )


def _detail(row: Row, example: GroundedExample) -> str:
    if example.choices:
        return f"probability {row['probability']:.2f}"
    if not row.get("asked_for"):
        return f"ROUGE-L {row['overlap']:.2f}"
    least = "" if row["probability"] is None else f", least token probability {row['probability']:.2f}"
    return f"asked for '{row['asked_for']}'{least}"
