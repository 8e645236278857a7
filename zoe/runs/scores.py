"""A finished run's scores, overall and by position."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass

from zoe.errors import InputError
from zoe.finding import Figure, Finding, Row
from zoe.methods import METHODS
from zoe.records import GroundedExample
from zoe.registry import look_up
from zoe.stats import bootstrap
from zoe.store.perturb_spec import MoveSpec, PerturbTestSpec
from zoe.store.run import Run
from zoe.tasks import get_task
from zoe.tasks.position import RULES, PositionRule


@dataclass(frozen=True)
class Case:
    """One test example with one run's answer."""

    example: GroundedExample
    position: int
    prediction: str
    unit: int | None  # where the answer came from
    score: float
    scores: dict[str, float]


def method_label(run: Run) -> str:
    if isinstance(spec := run.about, PerturbTestSpec):
        return f"{spec.model_name}, {spec.trained_on}"
    return spec.model_name if isinstance(spec, MoveSpec) else look_up(METHODS, run.spec.method, "method").label


def metric_label(run: Run) -> str:
    task = get_task(run.spec.settings.task)
    return task.metrics[task.main_metric].label


def cases_of(run: Run) -> list[Case]:
    """In the order of their ids, so that the cases of comparable runs pair up."""
    run.require_done()
    rule, metric = RULES[run.spec.position], get_task(run.spec.settings.task).main_metric
    rows = {row["id"]: row for row in run.rows("predictions")}
    examples = sorted(run.examples("test"), key=lambda example: example.id)
    if rows.keys() != {example.id for example in examples}:
        raise InputError(f"Run {run.id} is damaged: its predictions don't match its test set.")
    return [
        Case(example, rule.of(example), row["prediction"], row["unit"], row["scores"][metric], row["scores"])
        for example in examples
        for row in [rows[example.id]]
    ]


def score_run(run: Run) -> Finding:
    spec, cases = run.spec, cases_of(run)
    rule = RULES[spec.position]
    scores, groups = [case.score for case in cases], [case.example.group for case in cases]
    figures = subset_means(scores, cases, rule)
    figures["gap"] = bootstrap.contrast(scores, [case.position in rule.biased for case in cases], groups)
    on_evidence = [float(case.unit == case.example.evidence_unit) for case in cases]
    figures |= {f"right_unit_{subset}": figure for subset, figure in subset_means(on_evidence, cases, rule).items()}
    main_metric = get_task(spec.settings.task).main_metric
    for metric in (name for name in cases[0].scores if name != main_metric):
        figures[metric] = bootstrap.mean([case.scores[metric] for case in cases], groups)
    return Finding(
        kind="run",
        status="ok",
        verdict=None,
        source=spec.source,
        settings={
            "run": run.id,
            "method": spec.method,
            "position": rule.name,
            "unit": spec.unit,
            **spec.settings.model_dump(),
        },
        summary=(
            f"{method_label(run)} scores {figures['biased'].score()} on the biased test examples and "
            f"{figures['non_biased'].score()} on the others, in {metric_label(run)}."
        ),
        figures=figures,
        tables={**position_tables(scores, cases, rule), "answer_positions": _answer_positions(cases, rule)},
        warnings=[*["This is an example run that ships with ZOE."] * spec.example, *spec.notes],
    )


def subset_means(values: Sequence[float], cases: Sequence[Case], rule: PositionRule) -> dict[str, Figure]:
    by_bias = _means_by([case.position in rule.biased for case in cases], values, cases)
    return {
        "overall": bootstrap.mean(values, [case.example.group for case in cases]),
        "biased": by_bias.get(True, Figure(None)),
        "non_biased": by_bias.get(False, Figure(None)),
    }


def position_tables(values: Sequence[float], cases: Sequence[Case], rule: PositionRule) -> dict[str, list[Row]]:
    """Means at each position, and again with the thinly filled far positions pooled."""
    exact = _means_by([case.position for case in cases], values, cases)
    pooled = _means_by([rule.bin_of(case.position) for case in cases], values, cases)
    return {
        "by_position": [{"position": position, **asdict(figure)} for position, figure in exact.items()],
        "by_pooled_position": [
            {"position": position, "label": rule.bin_label(position), **asdict(figure)}
            for position, figure in pooled.items()
        ],
    }


def _means_by(keys: Sequence[int], values: Sequence[float], cases: Sequence[Case]) -> dict[int, Figure]:
    members: dict[int, list[int]] = defaultdict(list)
    for index, key in enumerate(keys):
        members[key].append(index)
    return {
        key: bootstrap.mean([values[index] for index in indices], [cases[index].example.group for index in indices])
        for key, indices in sorted(members.items())
    }


def _answer_positions(cases: Sequence[Case], rule: PositionRule) -> list[Row]:
    """Where the run's answers come from, and where the true ones are. Unlocated answers have no position."""
    true = Counter(rule.bin_of(case.position) for case in cases)
    given = Counter(rule.bin_of(rule.of_unit(case.example, case.unit)) for case in cases if case.unit is not None)
    rows: list[Row] = [
        {"position": position, "label": rule.bin_label(position), "answers": given[position], "true": true[position]}
        for position in sorted(true | given)
    ]
    return [*rows, {"position": None, "label": "unlocated", "answers": len(cases) - given.total(), "true": 0}]
