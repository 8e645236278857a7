"""Paired comparison of runs on one test set."""

from collections.abc import Sequence

from zoe.errors import InputError
from zoe.experiments.sweep import SWEPT, ZOE_ONLY
from zoe.finding import Figure, Finding, Row
from zoe.methods import OUTSIDE, method_entry
from zoe.runs.arms import OF_THE_MACHINE, Arm, arms_of
from zoe.runs.scores import metric_label, outlook
from zoe.runs.subsets import Subsets
from zoe.stats.exact import LEVEL
from zoe.stats.over_seeds import Estimate, holm
from zoe.stats.verdicts import MIN_GROUPS_FOR_VERDICT, comparison_verdict
from zoe.store.run import Run
from zoe.tasks import main_metric

_UNDETECTED = "no_detectable_difference"
_PHRASES = {
    "better": "{run} is better than {baseline}",
    "worse": "{run} is worse than {baseline}",
    _UNDETECTED: "There is no detectable difference between {run} and {baseline}",
}
_NOT_CONFOUNDS = {*SWEPT, *ZOE_ONLY, *OF_THE_MACHINE, "test_size", "test_mix", "metric"}
_OF_TRAINING = {"lora", "lora_rank", "train_on", "dev_size", "epochs", "lr", "batch_size"}


def compare_runs(runs: Sequence[Run]) -> list[Finding]:
    """Each later run minus the first. Runs that differ only in their seed count as one."""
    check_comparable(runs)
    return compare_arms(arms_of(runs))


def compare_arms(arms: Sequence[Arm]) -> list[Finding]:
    baseline, *others = arms
    subsets = Subsets(baseline)
    means = [subsets.means(*arm.minus(baseline)) for arm in others]
    corrected = {name: holm([own[name].p_value for own in means]) for name in ("non_biased", "overall")}
    return [
        _compare(arm, baseline, subsets, own, {name: values[place] for name, values in corrected.items()}, len(others))
        for place, (arm, own) in enumerate(zip(others, means, strict=True))
    ]


def check_comparable(runs: Sequence[Run]) -> None:
    if len(runs) < 2 or len({run.folder for run in runs}) < len(runs):
        raise InputError("A comparison needs two or more different runs, each given once.")
    first = runs[0]
    for run in runs[1:]:
        if (run.spec.test_digest, run.spec.settings.task) != (first.spec.test_digest, first.spec.settings.task):
            raise InputError(
                f"Runs {first.id} ({_test_set(first)}) and {run.id} ({_test_set(run)}) have different test sets, "
                "so their scores can't be compared. Use the same corpus, task, split seed and test size."
            )
        if metric_label(run) != metric_label(first):
            raise InputError(f"Run {first.id} is scored in {metric_label(first)}, and {run.id} in {metric_label(run)}.")


def _test_set(run: Run) -> str:
    own = run.spec.settings
    return f"{run.spec.source.name}, {own.task}, {own.test_size} test examples, split seed {own.split_seed}"


def _compare(
    arm: Arm, baseline: Arm, subsets: Subsets, means: dict[str, Estimate], p_values: dict[str, float], count: int
) -> Finding:
    spec, parts = arm.run.spec, arm.minus(baseline)
    figures = {f"{name}_difference": estimate.figure for name, estimate in means.items()}
    enough = subsets.non_biased_groups >= MIN_GROUPS_FOR_VERDICT
    verdicts = {
        name: comparison_verdict(means[name].figure) if count == 1 or p_value < LEVEL else _UNDETECTED
        for name, p_value in p_values.items()
    }
    verdict = verdicts["non_biased"] if enough else None
    opening = _PHRASES[verdict] if verdict else "There is too little data to judge {run} against {baseline}"
    overruled = verdict not in (None, comparison_verdict(figures["non_biased_difference"]))
    mix = "over the whole test set" if spec.settings.test_mix or spec.labels else "at the corpus's own mix of positions"
    return Finding(
        kind="comparison",
        status="ok" if verdict else "too_little_data",
        verdict=verdict,
        source=spec.source,
        settings={
            "run": arm.run.id,
            "baseline": baseline.run.id,
            "runs": [run.id for run in arm.runs],
            "baseline_runs": [run.id for run in baseline.runs],
            "run_label": arm.name,
            "baseline_label": baseline.name,
            "position": spec.position,
            "unit": spec.unit,
            "labels": list(spec.labels),
            "metric": metric_label(arm.run),
            "comparisons": count,
            "overall_verdict": verdicts["overall"] if enough else None,
        },
        summary=(
            f"{opening.format(run=arm.name, baseline=baseline.name)} on the non-biased examples"
            f"{f', once corrected for {count} comparisons' * overruled}: "
            f"{figures['non_biased_difference'].difference()} in {main_metric(spec.settings)[1].short}. "
            f"On the biased ones the change is {figures['biased_difference'].difference()}, "
            f"and {mix} {figures['overall_difference'].difference()}."
        ),
        figures={
            **figures,
            "gap_difference": subsets.gap(*parts),
            "corrected_p": Figure(p_values["non_biased"] if enough else None, n=means["non_biased"].figure.n),
        },
        tables={**subsets.by_position(*parts), "cases": _cases(arm, baseline)},
        warnings=_warnings(arm, baseline, count),
    )


def _cases(arm: Arm, baseline: Arm) -> list[Row]:
    """With several seeds: the first one's answers, and the mean scores."""
    scores = zip(arm.scores.mean(axis=0).tolist(), baseline.scores.mean(axis=0).tolist(), strict=True)
    return [
        {
            "id": case.example.id,
            "position": case.position,
            "target": case.example.target,
            "prediction": case.prediction,
            "baseline_prediction": other.prediction,
            "score": score,
            "baseline_score": other_score,
            "difference": score - other_score,
        }
        for case, other, (score, other_score) in zip(arm.cases[0], baseline.cases[0], scores, strict=True)
    ]


def _warnings(arm: Arm, baseline: Arm, count: int) -> list[str]:
    specs = [one.run.spec for one in (arm, baseline)]
    warnings = [*["This shows example runs that ship with ZOE."] * any(spec.example for spec in specs)]
    warnings += [note for spec in specs for note in spec.notes]
    warnings += [f"{one.name}: {warning}" for one in (arm, baseline) for warning in outlook(one.run)]
    tuned = [one for one in (arm, baseline) if method_entry(one.run.spec.method).has_weights]
    if all(spec.method != OUTSIDE for spec in specs):
        ignored = (_NOT_CONFOUNDS - {"train_size"}) if len(tuned) == 2 else _NOT_CONFOUNDS | _OF_TRAINING
        ours, theirs = (spec.settings.model_dump(exclude=ignored) for spec in specs)
        listed = ", ".join(
            name if name == "prompt" else f"{name.replace('_', ' ')} ({ours[name]} against {theirs[name]})"
            for name in ours
            if ours[name] != theirs[name]
        )
        warnings += [f"{arm.name} and {baseline.name} differ in their settings too: {listed}."] * bool(listed)
    if tuned and all(len(one.runs) > 1 for one in tuned):
        warnings.append("The intervals cover the choice of test documents and of training seeds.")
    else:
        warnings.append("The intervals cover the choice of test documents. Another training seed can move a score too.")
    warnings += [f"The verdicts are corrected for {count} comparisons, by Holm's rule. The intervals are not."] * (
        count > 1
    )
    return list(dict.fromkeys(warnings))
