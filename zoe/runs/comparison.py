"""Paired comparison of runs on one test set."""

from collections.abc import Sequence

from zoe.errors import InputError
from zoe.finding import Figure, Finding
from zoe.runs.scores import cases_of, method_label, metric_label, position_tables, subset_means
from zoe.stats import bootstrap
from zoe.stats.verdicts import MIN_GROUPS_FOR_VERDICT, comparison_verdict
from zoe.store.run import Run
from zoe.tasks.position import RULES

_PHRASES = {
    "better": "{run} is better than {baseline}",
    "worse": "{run} is worse than {baseline}",
    "no_detectable_difference": "There is no detectable difference between {run} and {baseline}",
}
_NOT_CONFOUNDS = {"alpha", "threshold", "test_size", "checkpoint_seconds", "device", "processes"}


def compare_runs(runs: Sequence[Run]) -> list[Finding]:
    """Each later run minus the first."""
    check_comparable(runs)
    baseline, *others = runs
    names = labels(runs)
    return [_compare(run, baseline, names) for run in others]


def check_comparable(runs: Sequence[Run]) -> None:
    if len(runs) < 2 or len({run.folder for run in runs}) < len(runs):
        raise InputError("A comparison needs two or more different runs, each given once.")
    first = runs[0]
    for run in runs[1:]:
        if (run.spec.test_digest, run.spec.settings.task) != (first.spec.test_digest, first.spec.settings.task):
            raise InputError(
                f"Runs {first.id} ({_test_set(first)}) and {run.id} ({_test_set(run)}) have different test sets, "
                "so their scores can't be compared. Use the same corpus, split seed and test size."
            )


def baseline_first(runs: Sequence[Run]) -> list[Run]:
    """A remedy is judged against plain fine-tuning, so that goes first where there is any."""
    return sorted(runs, key=lambda run: run.spec.method != "ft")


def labels(runs: Sequence[Run]) -> dict[Run, str]:
    """Each run's method, with its id where several runs share the method."""
    methods = [run.spec.method for run in runs]
    return {run: method_label(run) + f" ({run.id})" * (methods.count(run.spec.method) > 1) for run in runs}


def _test_set(run: Run) -> str:
    settings = run.spec.settings
    return f"{run.spec.source.name}, {settings.test_size} test examples, split seed {settings.split_seed}"


def non_biased_groups(run: Run) -> int:
    rule = RULES[run.spec.position]
    return len({example.group for example in run.examples("test") if not rule.is_biased(example)})


def gap_difference(run: Run, baseline: Run) -> Figure:
    cases, biased = cases_of(run), RULES[run.spec.position].biased
    return bootstrap.contrast(
        [case.score - other.score for case, other in zip(cases, cases_of(baseline), strict=True)],
        [case.position in biased for case in cases],
        [case.example.group for case in cases],
    )


def _compare(run: Run, baseline: Run, names: dict[Run, str]) -> Finding:
    rule, cases = RULES[run.spec.position], cases_of(run)
    pairs = list(zip(cases, cases_of(baseline), strict=True))
    differences = [case.score - other.score for case, other in pairs]
    figures = {f"{subset}_difference": figure for subset, figure in subset_means(differences, cases, rule).items()}
    figures["gap_difference"] = gap_difference(run, baseline)
    groups = non_biased_groups(run)
    verdict = comparison_verdict(figures["non_biased_difference"]) if groups >= MIN_GROUPS_FOR_VERDICT else None
    opening = _PHRASES[verdict] if verdict else "There is too little data to judge {run} against {baseline}"
    return Finding(
        kind="comparison",
        status="ok" if verdict else "too_little_data",
        verdict=verdict,
        source=run.spec.source,
        settings={
            "run": run.id,
            "baseline": baseline.id,
            "run_label": names[run],
            "baseline_label": names[baseline],
            "position": rule.name,
            "unit": run.spec.unit,
            "metric": metric_label(run),
        },
        summary=(
            f"{opening.format(run=names[run], baseline=names[baseline])} on the non-biased examples: "
            f"{figures['non_biased_difference'].difference()} in ROUGE-L. "
            f"On the biased ones the change is {figures['biased_difference'].difference()}, "
            f"and at the corpus's own mix of positions {figures['overall_difference'].difference()}."
        ),
        figures=figures,
        tables={
            **position_tables(differences, cases, rule),
            "cases": [
                {
                    "id": case.example.id,
                    "position": case.position,
                    "target": case.example.target,
                    "prediction": case.prediction,
                    "baseline_prediction": other.prediction,
                    "score": case.score,
                    "baseline_score": other.score,
                    "difference": case.score - other.score,
                }
                for case, other in pairs
            ],
        },
        warnings=_warnings(run, baseline, names),
    )


def _warnings(run: Run, baseline: Run, names: dict[Run, str]) -> list[str]:
    warnings = [*run.spec.notes, *baseline.spec.notes]
    if run.spec.example or baseline.spec.example:
        warnings.insert(0, "This shows example runs that ship with ZOE.")
    ours, theirs = run.spec.settings.model_dump(), baseline.spec.settings.model_dump()
    if differing := [name for name in ours if ours[name] != theirs[name] and name not in _NOT_CONFOUNDS]:
        listed = ", ".join(f"{name.replace('_', ' ')} ({ours[name]} against {theirs[name]})" for name in differing)
        warnings.append(f"{names[run]} and {names[baseline]} differ in their settings too: {listed}.")
    warnings.append("The intervals cover the choice of test documents. Another training seed can move a score too.")
    return list(dict.fromkeys(warnings))
