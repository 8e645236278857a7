"""The result of an evidence-moving test: each model's score with the same examples at each position."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from itertools import permutations

import numpy as np

from zoe.errors import InputError
from zoe.finding import Figure, Finding, Row
from zoe.stats import bootstrap
from zoe.stats.bootstrap import Resampled
from zoe.stats.verdicts import MIN_GROUPS_FOR_VERDICT, audit_verdict
from zoe.store.perturb_spec import MoveSpec
from zoe.store.run import Run
from zoe.tasks import main_metric
from zoe.wording import counts


def answers_of(run: Run) -> dict[tuple[str, int], Row]:
    """By example and position."""
    run.require_done()
    rows = {(row["id"], row["position"]): row for row in run.rows("predictions")}
    spec = run.spec_of(MoveSpec)
    if len(rows) != (spec.settings.test_size or 0) * len(spec.positions):
        raise InputError(f"Run {run.id} is damaged: its predictions don't match its test set.")
    return rows


def score_moves(runs: Sequence[Run]) -> Finding:
    specs, examples = [run.spec_of(MoveSpec) for run in runs], runs[0].examples("test")
    spec, (metric, described) = specs[-1], main_metric(specs[-1].settings)
    ids, groups = [example.id for example in examples], [example.group for example in examples]
    by_position, drops = [], []
    for run, own in zip(runs, specs, strict=True):
        rows = answers_of(run)
        scores = np.array([[rows[one, place]["scores"][metric] for place in spec.positions] for one in ids])
        by_position += [
            {"model": own.model_name, "position": place, **asdict(bootstrap.mean(scores[:, column], groups))}
            for column, place in enumerate(spec.positions)
        ]
        drops.append({"model": own.model_name, "method": own.method, **_drop(scores, groups, spec.positions)})

    drop, enough = Figure.of(drops[-1]), len(set(groups)) >= MIN_GROUPS_FOR_VERDICT
    verdict = audit_verdict(drop) if enough else None
    return Finding(
        kind="move",
        status="ok" if verdict else "too_little_data",
        verdict=verdict,
        source=replace(spec.source, skipped=spec.source.skipped | spec.left_out),
        settings={
            "runs": [run.id for run in runs],
            "models": [own.model_name for own in specs],
            "position": spec.position,
            "unit": spec.unit,
            "metric": described.label,
        },
        summary=_summary(drops, verdict, len(ids)),
        figures={"position_drop": drop},
        tables={"by_position": by_position, "drops": drops},
        warnings=[*spec.notes, *[f"Examples that were left out: {counts(spec.left_out)}."] * bool(spec.left_out)],
    )


def _drop(scores: bootstrap.Array, groups: Sequence[str], positions: Sequence[int]) -> Row:
    """The best position minus the worst. Noise alone makes that positive, which its interval allows for."""
    best, worst = np.array(list(permutations(range(len(positions)), 2))).T
    resampled = Resampled(np.column_stack([scores, np.ones(len(scores))]), groups)
    pair, figure = resampled.largest(lambda sums: (sums[..., best] - sums[..., worst]) / sums[..., -1:])
    return {"best": positions[best[pair]], "worst": positions[worst[pair]], **asdict(figure)}


def _summary(drops: Sequence[Row], verdict: str | None, examples: int) -> str:
    last = drops[-1]
    conclusion = {None: "too few documents for a verdict", "none": "no detectable dependence on position"}.get(
        verdict, f"a {verdict} dependence on position"
    )
    others = "; ".join(f"{row['model']} {Figure.of(row).score()}" for row in drops[:-1])
    return (
        f"On the same {examples:,} examples, "
        f"{last['model']} scores {Figure.of(last).score()} less with the evidence at "
        f"position {last['worst']} than at {last['best']}: {conclusion}."
    ) + f" Best minus worst for the others: {others}." * bool(others)
