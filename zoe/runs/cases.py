"""A run's test examples with its answers, and those of several runs filtered, searched and sorted."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from zoe.errors import InputError
from zoe.records import GroundedExample
from zoe.store.run import Run
from zoe.tasks import main_metric
from zoe.tasks.position import rule_of_run

Order = Literal["gain", "loss", "position"]


@dataclass(frozen=True)
class Case:
    """One test example with one run's answer."""

    example: GroundedExample
    position: int
    prediction: str
    unit: int | None  # where the answer came from
    score: float
    scores: dict[str, float]


def cases_of(run: Run) -> list[Case]:
    """In the order of their ids, so that the cases of comparable runs pair up."""
    run.require_done()
    rule, metric = rule_of_run(run.spec), main_metric(run.spec.settings)[0]
    rows = {row["id"]: row for row in run.rows("predictions")}
    examples = sorted(run.examples("test"), key=lambda example: example.id)
    if rows.keys() != {example.id for example in examples}:
        raise InputError(f"Run {run.id} is damaged: its predictions don't match its test set.")
    return [
        Case(example, rule.of(example), row["prediction"], row["unit"], row["scores"][metric], row["scores"])
        for example in examples
        for row in [rows[example.id]]
    ]


def select_cases(
    cases: Mapping[Run, Sequence[Case]],
    run: Run,
    baseline: Run,
    *,
    positions: Collection[str],
    search: str,
    order: Order,
) -> list[dict[Run, Case]]:
    """Each matching example, with every run's answer. `positions` are chart labels; none means all."""
    rule, wanted = rule_of_run(run.spec), search.strip().casefold()

    def matches(answers: Mapping[Run, Case]) -> bool:
        example = answers[run].example
        texts = [example.id, example.question, example.document, *example.references]
        texts += [case.prediction for case in answers.values()]
        at_position = not positions or rule.bin_label(rule.bin_of(answers[run].position)) in positions
        return at_position and any(wanted in text.casefold() for text in texts)

    def rank(answers: Mapping[Run, Case]) -> float:
        gain = answers[run].score - answers[baseline].score
        return {"gain": -gain, "loss": gain, "position": answers[run].position}[order]

    paired = (dict(zip(cases, answers, strict=True)) for answers in zip(*cases.values(), strict=True))
    return sorted((answers for answers in paired if matches(answers)), key=rank)
