"""Paired comparison of runs on one test set."""

from collections.abc import Sequence
from dataclasses import replace

from zoe.comparison import compared
from zoe.comparison.arms import Arm, arms_of, confounds
from zoe.comparison.choices import choices_in_words, dev_rule, dev_score, sweeps_by_dev
from zoe.comparison.judging import (
    CANNOT_TELL,
    UNDETECTED,
    Judgement,
    judge,
    non_biased_in_words,
    overall_in_words,
    unmoved_in_words,
    why_not,
)
from zoe.comparison.pairing import Paired, left_out_of, pair
from zoe.comparison.recovery import recoveries
from zoe.comparison.scores import examples_of, metric_label, only_biased, rule_settings, warnings_of
from zoe.core.errors import InputError
from zoe.core.finding import Figure, Finding, Row
from zoe.core.wording import name_of, points
from zoe.stats.verdicts import MIN_GROUPS_FOR_VERDICT
from zoe.store.run import Run
from zoe.tasks import main_metric
from zoe.tasks.position import rule_of_run

PREDICTED = "the examples that have a prediction"  # starts the split rule of a run whose file chose its test set
_ROUNDS_TO_NOTHING = 0.0005  # shown as 0.0 points


def compare_arms(arms: Sequence[Arm]) -> list[Finding]:
    """Each later arm minus the first."""
    baseline, *others = arms
    pairs = [pair(arm, baseline) for arm in others]
    passed_over = {arm for sweep in sweeps_by_dev(arms) for arm in sweep[1:]}
    shares = {name: share for recovery in recoveries(arms) for name, share in recovery.shares.items()}
    findings = []
    for arm, paired, judgement in zip(others, pairs, judge(pairs), strict=True):
        finding = _finding(arm, baseline, paired, judgement, len(others))
        is_advisable = not arm.is_yardstick and arm not in passed_over
        advice = {"dev_score": dev_score(arm), "dev_rule": dev_rule(arm), "is_advisable": is_advisable}
        recovered = {"recovered_share": shares[arm.name]} if arm.name in shares else {}
        findings.append(replace(finding, settings=finding.settings | advice, figures=finding.figures | recovered))
    return findings


def require_several(runs: Sequence[Run]) -> None:
    if len(runs) < 2 or len({run.folder for run in runs}) < len(runs):
        raise InputError("A comparison needs two or more different runs, each given once.")


def comparable_arms(runs: Sequence[Run]) -> list[Arm]:
    require_several(runs)
    first = runs[0]
    for run in runs[1:]:
        if not share_a_test_set(first, run):
            moving = " Or test both by moving the evidence, which asks them the same questions."
            raise InputError(
                f"Runs {first.id} ({_test_set(first)}) and {run.id} ({_test_set(run)}) have different test sets, "
                "so their scores can't be compared. Use the same corpus, task, split seed and test size."
                f"{moving if rule_of_run(first.spec).has_places else ''}"
            )
        if metric_label(run) != metric_label(first):
            raise InputError(f"Run {first.id} is scored in {metric_label(first)}, and {run.id} in {metric_label(run)}.")
    return arms_of(runs)


def are_comparable(first: Run, second: Run) -> bool:
    return metric_label(first) == metric_label(second) and share_a_test_set(first, second)


def share_a_test_set(first: Run, second: Run) -> bool:
    """Predictions that were scored against a corpus pair up with any run on it, on the examples that both have."""
    if (first.spec.settings.task, rule_of_run(first.spec)) != (second.spec.settings.task, rule_of_run(second.spec)):
        return False
    if first.spec.test_digest == second.spec.test_digest:
        return True
    has_own_test_set = any(run.spec.split_rule.startswith(PREDICTED) for run in (first, second))
    if first.spec.source.digest != second.spec.source.digest or not has_own_test_set:
        return False
    rule = rule_of_run(first.spec)
    ours, theirs = (
        {example.id: (example.question, example.references, rule.of(example)) for example in run.examples("test")}
        for run in (first, second)
    )
    shared = ours.keys() & theirs.keys()
    return bool(shared) and all(ours[example_id] == theirs[example_id] for example_id in shared)


def _test_set(run: Run) -> str:
    spec, settings = run.spec, run.spec.settings
    place = f", biased {rule_of_run(spec).biased_in_words}" if spec.biased_place else ""
    if spec.patterns:
        place = f", biased where it opens with {rule_of_run(spec).biased_in_words}"
    return (
        f"{spec.source.name}, {settings.task}, {settings.test_size} test examples, "
        f"split seed {settings.split_seed}{place}"
    )


def _finding(arm: Arm, baseline: Arm, paired: Paired, judgement: Judgement, count: int) -> Finding:
    spec, subsets, claim = arm.run.spec, paired.subsets, judgement.non_biased
    biased = subsets.mean(subsets.masks["biased"], *paired.parts).figure
    finding = Finding(
        kind="comparison",
        status="ok" if claim.verdict else "too_little_data",
        verdict=claim.verdict,
        source=spec.source,
        settings={
            "run": arm.run.id,
            "baseline": baseline.run.id,
            "runs": [run.id for run in arm.runs],
            "baseline_runs": [run.id for run in baseline.runs],
            "run_label": arm.name,
            "baseline_label": baseline.name,
            "method": spec.method,
            "baseline_method": baseline.run.spec.method,
            **rule_settings(subsets.rule),
            "metric": metric_label(arm.run),
            "comparisons": count,
            "overall_verdict": judgement.overall.verdict,
            "one_seed": _has_one_seed(arm, baseline),
            "on_copies": arm.on_copies,
            "choices": choices_in_words(arm),
        },
        summary="",
        figures={
            "overall_difference": judgement.overall.figure,
            "biased_difference": biased,
            "non_biased_difference": claim.figure,
            "gap_difference": subsets.gap(*paired.parts),
            "corrected_p": Figure(claim.corrected_p if claim.verdict else None, n=claim.figure.n),
            **_as_it_stands(arm, baseline),
        },
        tables={**subsets.by_position(*paired.parts), "cases": _cases(arm, baseline)},
        warnings=_warnings(arm, baseline, count),
        checked=f"the {len(subsets.groups):,} {examples_of(arm)} that both have an answer to",
        left_out=paired.left_out,
        withheld=" ".join(filter(None, (judgement.withheld, only_biased(subsets)))) or None,
    )
    return replace(finding, summary=_summary(finding, arm, baseline, paired, judgement))


def _as_it_stands(arm: Arm, baseline: Arm) -> dict[str, Figure]:
    """A verdict from moved copies must not hide what a remedy costs where the bias holds."""
    if not arm.on_copies:
        return {}
    paired = pair(arm.as_it_stands, baseline.as_it_stands)
    return {"unmoved_difference": paired.subsets.mean(paired.subsets.masks["overall"], *paired.parts).figure}


def _summary(finding: Finding, arm: Arm, baseline: Arm, paired: Paired, judgement: Judgement) -> str:
    spec, claim, overall, rule = arm.run.spec, judgement.non_biased, judgement.overall, paired.subsets.rule
    biased, count = finding.figures["biased_difference"], compared(finding)["comparisons"]
    sentences = [_headline(arm, baseline, paired, judgement)]
    if arm.on_copies:
        sentences.append(
            f"The test set has too few such examples, so this is from copies with {rule.words.moving} moved."
        )
    change = f"On these non-biased examples the change is {claim.figure.difference()}"
    metric = main_metric(spec.settings)[1].short
    if claim.verdict:
        sentences.append(f"{change} in {metric}: {non_biased_in_words(finding)}{why_not(claim, count)}.")
    elif claim.figure.n:
        documents = rule.short_of(paired.subsets.groups_in("non_biased"), MIN_GROUPS_FOR_VERDICT)
        sentences.append(f"{change} in {metric}. They come from {documents}.")
    is_own_mix = rule.has_places and not spec.settings.test_mix
    mix = "at the corpus's own mix of positions" if is_own_mix else "over the whole test set"
    if arm.on_copies:
        mix = "over all the copies"
    if biased.n:
        sentences.append(
            f"On the biased ones the change is {biased.difference()}, and {mix} {overall.figure.difference()}."
        )
    if overall_in_words(finding) == CANNOT_TELL:
        sentences.append(f"Overall: {CANNOT_TELL}.")
    elif overall.verdict in ("better", "worse"):
        sentences.append(f"That is {overall.verdict} overall.")
    if arm.on_copies:
        sentences.append(unmoved_in_words(finding))
    if paired.left_out:
        examples = len(paired.subsets.groups)
        sentences.append(
            f"This rests on {examples:,} of {examples + sum(paired.left_out.values()):,} {examples_of(arm)}."
        )
    if (claim.verdict or overall.verdict) and _has_one_seed(arm, baseline):
        sentences.append("The verdict is from one seed.")
    return " ".join(sentences)


def _headline(arm: Arm, baseline: Arm, paired: Paired, judgement: Judgement) -> str:
    claim, where = judgement.non_biased, paired.subsets.rule.words.without_shortcut
    run, other = name_of(arm.name), name_of(baseline.name)
    if judgement.overall.verdict == "worse" and claim.verdict == UNDETECTED:  # the figure that is no luck comes first
        loss = points(judgement.overall.figure.value)
        return f"{run} scores {loss} lower than {other} overall, with no gain to be seen {where}."
    doubts = []
    if not claim.figure.n:
        seen = f"No test example lets {run} be judged against {other} {where}"
    else:
        change = claim.figure.value or 0
        is_level = abs(change) < _ROUNDS_TO_NOTHING
        amount = "the same as" if is_level else f"{points(change)} {'lower' if change < 0 else 'higher'} than"
        seen = f"{run} scores {amount} {other} {where}"
        if claim.verdict is None:
            doubts.append("there is too little data to judge")
        elif judgement.withheld:
            doubts.append("that is still in doubt")
        elif claim.verdict == UNDETECTED and not is_level:
            doubts.append("that may be luck")
    if judgement.overall.verdict == "worse" and claim.verdict != "worse":
        doubts.append("it is worse overall")
    return f"{seen}, but {', and '.join(doubts)}." if doubts else f"{seen}."


def _has_one_seed(*arms: Arm) -> bool:
    return any(arm.is_tuned and len(arm.runs) == 1 for arm in arms)


def _cases(arm: Arm, baseline: Arm) -> list[Row]:
    """Those that the verdict rests on. With several seeds: the first one's answers, and the mean scores."""
    left_out = left_out_of(arm, baseline)
    ids = [example_id for example_id in arm.places if example_id not in left_out]
    ours, theirs = (side.scores_on(ids).mean(axis=0).tolist() for side in (arm, baseline))
    rows = []
    for example_id, score, baseline_score in zip(ids, ours, theirs, strict=True):
        case = arm.cases[0][arm.places[example_id]]
        rows.append(
            {
                "id": example_id,
                "position": case.position,
                "target": case.example.target,
                "prediction": case.prediction,
                "baseline_prediction": baseline.cases[0][baseline.places[example_id]].prediction,
                "score": score,
                "baseline_score": baseline_score,
                "difference": score - baseline_score,
            }
        )
    return rows


def _warnings(arm: Arm, baseline: Arm, count: int) -> list[str]:
    warnings = []
    if arm.run.spec.example or baseline.run.spec.example:
        warnings.append("This shows example runs that ship with ZOE.")
    shared = set(warnings_of(arm)) & set(warnings_of(baseline))
    for side in (baseline, arm):
        warnings += [warning if warning in shared else f"{side.name}: {warning}" for warning in warnings_of(side)]
    if listed := confounds(arm, baseline):
        warnings.append(f"{arm.name} and {baseline.name} differ in their settings too: {', '.join(listed)}.")
    warnings.append(_what_intervals_cover(arm, baseline))
    if count > 1:
        warnings.append(f"Gains are corrected for {count} comparisons, by Holm's rule. Losses and intervals are not.")
    return list(dict.fromkeys(warnings))


def _what_intervals_cover(*arms: Arm) -> str:
    opening = f"The intervals cover the choice of test {rule_of_run(arms[0].run.spec).words.group}s"
    if any(arm.is_uploaded for arm in arms):
        return f"{opening}. A file holds one set of answers, and another seed or sample can move a score too."
    if _has_one_seed(*arms):
        return f"{opening}. Another training seed can move a score too."
    return f"{opening} and of training seeds." if any(arm.is_tuned for arm in arms) else f"{opening}."
