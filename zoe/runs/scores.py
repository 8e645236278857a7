"""The scores of a finished run, or of its seeds together, overall and by position."""

from collections import Counter
from dataclasses import replace

import numpy as np

from zoe.finding import Figure, Finding, Row
from zoe.runs.arms import Arm, method_label
from zoe.runs.subsets import Subsets
from zoe.store.run import Run
from zoe.tasks import main_metric
from zoe.tasks.position import PositionRule


def metric_label(run: Run) -> str:
    return main_metric(run.spec.settings)[1].label


def score_run(run: Run) -> Finding:
    return score_arm(Arm(method_label(run), (run,)))


def score_arm(arm: Arm) -> Finding:
    spec, subsets = arm.run.spec, Subsets(arm)
    rule, everything = subsets.rule, np.ones_like(subsets.biased)
    figures = {name: one.figure for name, one in subsets.means(arm.scores).items()}
    tables = subsets.by_position(arm.scores)
    if not rule.labels:
        on_evidence = np.array([[case.unit == case.example.evidence_unit for case in own] for own in arm.cases], float)
        figures |= {f"right_unit_{name}": one.figure for name, one in subsets.means(on_evidence).items()}
        tables["answer_positions"] = answer_positions(
            [
                (rule.of_unit(case.example, case.unit) if case.unit is not None else None)
                for own in arm.cases
                for case in own
            ],
            [case.position for own in arm.cases for case in own],
            rule,
        )
    for metric in (name for name in arm.cases[0][0].scores if name != main_metric(spec.settings)[0]):
        values = np.array([[case.scores[metric] for case in own] for own in arm.cases])
        figures[metric] = subsets.mean(everything, values).figure
    figures = {name: _as_score(figure) for name, figure in figures.items()}
    for row in (*tables["by_position"], *tables["by_pooled_position"]):
        row.update(vars(_as_score(Figure.of(row))))
    return Finding(
        kind="run",
        status="ok",
        verdict=None,
        source=spec.source,
        settings={
            "run": arm.run.id,
            "runs": [run.id for run in arm.runs],
            "method": spec.method,
            "position": rule.name,
            "unit": spec.unit,
            "labels": list(spec.labels),
            **spec.settings.model_dump(mode="json"),
        },
        summary=(
            f"{arm.name} scores {figures['biased'].score()} on the biased test examples and "
            f"{figures['non_biased'].score()} on the others, in {metric_label(arm.run)}."
        ),
        figures={**figures, "gap": subsets.gap(arm.scores)},
        tables=tables,
        warnings=[*["This is an example run that ships with ZOE."] * spec.example, *spec.notes, *outlook(arm.run)],
    )


def outlook(run: Run) -> list[str]:
    """Why ZOE had little to work with, if it did."""
    return list(run.note("alignment").get("warnings", ()))


def answer_positions(given: list[int | None], true: list[int], rule: PositionRule) -> list[Row]:
    """Where answers come from, and where the true ones are. Unlocated answers have no position."""
    wanted, found = Counter(map(rule.bin_of, true)), Counter(rule.bin_of(one) for one in given if one is not None)
    rows: list[Row] = [
        {"position": position, "label": rule.bin_label(position), "answers": found[position], "true": wanted[position]}
        for position in sorted(wanted | found)
    ]
    return [*rows, {"position": None, "label": "unlocated", "answers": given.count(None), "true": 0}]


def _as_score(figure: Figure) -> Figure:
    """An interval over seeds may reach past 0 or 1."""
    if figure.low is None or figure.high is None:
        return figure
    return replace(figure, low=max(figure.low, 0.0), high=min(figure.high, 1.0))
