"""The findings of an evidence-moving test: that on its models, and one for each later model against the first."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from zoe.comparison.judging import UNDETECTED, why_not
from zoe.core.finding import Figure, Finding, Row, columns_of
from zoe.core.wording import meaning_of_loss, name_of, points
from zoe.experiments.move import UNANSWERED, slot_label
from zoe.experiments.move.paired import ModelPair, pairs_of
from zoe.experiments.move.result import ModelResult, results_of
from zoe.experiments.move.slots import slot_in_words, slot_name
from zoe.experiments.move.tables import (
    CHANGES,
    DIFFERENCES,
    SLOT_DROPS,
    SLOT_SCORES,
    ChangeRow,
    DifferenceRow,
    SlotDropRow,
    SlotScoreRow,
    verdict_in_words,
)
from zoe.perturb.move import at_positions
from zoe.stats import bootstrap
from zoe.store.run import Run
from zoe.tasks import main_metric
from zoe.training.journal import notes_on_answers

LEAST_CHANGE = 0.25  # in an answer's score, for it to count as fixed or broken
_ROUNDS_TO_NOTHING = 0.0005


def score_moves(runs: Sequence[Run]) -> Finding:
    results = results_of(runs)
    return finding_on(results, pairs_of(results))


def finding_on(results: Sequence[ModelResult], pairs: Sequence[ModelPair]) -> Finding:
    """Its verdict and its figures are the last model's."""
    last, spec = results[-1], results[-1].spec
    unanswered = {example.id for result in results for example in result.unanswered}
    left_out = spec.left_out | ({UNANSWERED: len(unanswered)} if unanswered else {})
    return Finding(
        kind="move",
        status="ok" if last.judged.verdict else "too_little_data",
        verdict=last.judged.verdict,
        source=replace(spec.source, skipped=spec.source.skipped | spec.left_out),
        settings=_settings(results),
        summary=_summary(results, pairs),
        figures={**_drops(last), **(_differences(pairs[-1]) if pairs else {})},
        tables=_tables(results, pairs),
        warnings=[note for note in _warnings(results, pairs) if note != last.withheld],
        checked=_checked(len(last.examples), last),
        left_out=left_out,
        withheld=last.withheld,
    )


def comparison_finding(pair: ModelPair) -> Finding:
    model, baseline, spec = pair.model, pair.baseline, pair.model.spec
    roles = {
        "run": model.run.id,
        "baseline": baseline.run.id,
        "run_label": model.name,
        "baseline_label": baseline.name,
        "worst_verdict": pair.worst.verdict,
        "comparisons": pair.comparisons,
    }
    return Finding(
        kind="move_comparison",
        status="ok" if pair.moved.verdict else "too_little_data",
        verdict=pair.moved.verdict,
        source=replace(spec.source, skipped=spec.source.skipped | spec.left_out),
        settings=_settings([baseline, model]) | roles,
        summary=_paired_summary(pair),
        figures={**_differences(pair), **_drops(model)},
        tables=_tables([baseline, model], [pair]),
        warnings=[note for note in _warnings([baseline, model], [pair]) if note != pair.withheld],
        checked=_checked(len(pair.rows), model),
        left_out=spec.left_out | pair.left_out,
        withheld=pair.withheld,
    )


def _settings(results: Sequence[ModelResult]) -> Row:
    spec = results[-1].spec
    return {
        "runs": [result.run.id for result in results],
        "models": [result.name for result in results],
        "position": spec.position,
        "unit": spec.unit,
        "metric": main_metric(spec.settings)[1].label,
    }


def _differences(pair: ModelPair) -> dict[str, Figure]:
    figures = {"moved_difference": pair.moved.figure, "worst_difference": pair.worst.figure}
    return figures | ({"fact_difference": pair.facts} if pair.facts else {})


def _drops(result: ModelResult) -> dict[str, Figure]:
    judged = result.judged
    return {"position_drop": judged.drop.figure} | ({"fact_drop": judged.fact_drop.figure} if judged.fact_drop else {})


def _checked(examples: int, result: ModelResult) -> str:
    spec = result.spec
    named = ", ".join(slot_name(slot, spec.position) for slot in spec.positions)
    return f"{examples:,} examples, each with its evidence at these {spec.position} positions: {named}"


def _tables(results: Sequence[ModelResult], pairs: Sequence[ModelPair]) -> dict[str, list[Row]]:
    tables: dict[str, list[Row]] = {
        SLOT_SCORES.name: [dict(row) for result in results for row in _curve(result)],
        SLOT_DROPS.name: [dict(_drop(result)) for result in results],
    }
    if pairs:
        changes = list(map(_changes, pairs))
        tables[DIFFERENCES.name] = list(map(dict, map(_difference, pairs, changes)))
        tables[CHANGES.name] = [dict(row) for of_pair in changes for row in of_pair]
    return tables


def _curve(result: ModelResult) -> list[SlotScoreRow]:
    spec, groups = result.spec, [example.group for example in result.examples]
    return [
        SlotScoreRow(
            model=result.name,
            position=slot,
            label=slot_label(slot, spec.position),
            **columns_of(bootstrap.mean(column, groups, within=bootstrap.SHARE)),
        )
        for slot, column in zip(spec.positions, result.scores.T, strict=True)
    ]


def _drop(result: ModelResult) -> SlotDropRow:
    slots, judged = result.spec.positions, result.judged
    return SlotDropRow(
        model=result.name,
        method=result.spec.method,
        best=slots[judged.drop.best],
        worst=slots[judged.drop.worst],
        verdict=judged.verdict,
        gate=result.gate,
        withheld=result.withheld,
        mean=float(result.scores.mean()),
        unanswered=len(result.unanswered),
        fact_drop=columns_of(judged.fact_drop.figure) if judged.fact_drop else None,
        **columns_of(judged.drop.figure),
    )


def _difference(pair: ModelPair, changes: Sequence[ChangeRow]) -> DifferenceRow:
    fixed = sum(row["change"] == "fixed" for row in changes)
    return DifferenceRow(
        model=pair.model.name,
        baseline=pair.baseline.name,
        verdict=pair.moved.verdict,
        worst=columns_of(pair.worst.figure),
        worst_verdict=pair.worst.verdict,
        facts=columns_of(pair.facts) if pair.facts else None,
        withheld=pair.withheld,
        fixed=fixed,
        broken=len(changes) - fixed,
        summary=_paired_summary(pair),
        **columns_of(pair.moved.figure),
    )


def _changes(pair: ModelPair) -> list[ChangeRow]:
    """The largest first."""
    spec, scores, before = pair.model.spec, pair.paired.scores, pair.paired.baseline
    rows = []
    for row, column in np.argwhere(np.abs(scores - before) >= LEAST_CHANGE).tolist():
        ours, theirs = pair.rows[row]
        example, slot = pair.model.examples[ours], spec.positions[column]
        rows.append(
            ChangeRow(
                model=pair.model.name,
                change="fixed" if scores[row, column] > before[row, column] else "broken",
                id=example.id,
                position=slot,
                question=example.question,
                target=at_positions(example, spec.position, [slot])[0].target,
                baseline_prediction=pair.baseline.answers[theirs][column].prediction,
                prediction=pair.model.answers[ours][column].prediction,
                baseline_score=float(before[row, column]),
                score=float(scores[row, column]),
            )
        )
    return sorted(rows, key=lambda row: -abs(row["score"] - row["baseline_score"]))


def _warnings(results: Sequence[ModelResult], pairs: Sequence[ModelPair]) -> list[str]:
    warnings = [note for result in results for note in result.spec.notes]
    for result in results:
        warnings += [f"{result.name}: {note}" if pairs else note for note in notes_on_answers(result.run)]
    if any(result.cites for result in results):
        warnings.append("An answer's words are scored without its citations, and it scores 0 if those are wrong.")
    for result in results:
        if result.cites is False:
            also = ", and so is a model that is compared with it" if pairs else ""
            warnings.append(f"{name_of(result.name)} doesn't cite, so it is scored on its words alone{also}.")
    winners = [pair.model.name for pair in pairs if pair.moved.verdict == "better"]
    for result in results:
        if result.spec.run is None and (result.gate == "pass" or result.name in winners):
            warnings.append(
                f"ZOE did not train {name_of(result.name)}, so it could not check that these questions and passages "
                "are new to it. A model that knows them by heart scores well at every position."
            )
    for pair in pairs:
        sizes = [len(side.examples) + len(side.unanswered) for side in (pair.model, pair.baseline)]
        shared = len(pair.rows) + sum(pair.left_out.values())
        if shared < max(sizes):
            warnings.append(
                f"{name_of(pair.model.name)} was tested on {sizes[0]:,} examples and {name_of(pair.baseline.name)} on "
                f"{sizes[1]:,}. They are compared on the {shared:,} that they share."
            )
    if pairs:
        warnings.append("The intervals cover the choice of test documents. Another training seed can move a score too.")
    if pairs and (count := pairs[0].comparisons) > 1:
        warnings.append(f"Gains are corrected for {count} comparisons, by Holm's rule. Losses and intervals are not.")
    return list(dict.fromkeys(warnings))


def _summary(results: Sequence[ModelResult], pairs: Sequence[ModelPair]) -> str:
    model, last = results[-1], results[-1].judged
    places = [slot_in_words(slot, model.spec.position, model.spec.unit) for slot in model.spec.positions]
    drop = last.fact_drop if last.fact_drop and last.rests_on_facts else last.drop
    if last.inability:
        meaning, conclusion = ", but it is not shown to do the task at all", "no verdict"
    elif last.verdict is None:
        meaning, conclusion = ", but there is too little data to judge", "too few documents for a verdict"
    elif model.withheld:
        meaning, conclusion = ", but this test can't tell yet", "no verdict to rely on"
    else:
        size = "no detectable" if last.verdict == "none" else f"a {last.verdict}"
        meaning, conclusion = meaning_of_loss(last.verdict, drop.figure.value), f"{size} dependence on position"
    if last.rests_on_facts:
        meaning = " of what it takes from the evidence"
    summary = (
        f"Moving the answer within its document costs {name_of(model.name)} {points(drop.figure.value)}{meaning}. "
        f"On the same {drop.figure.n:,} examples, it scores {drop.figure.score()} less with the evidence at "
        f"{places[drop.worst]} than at {places[drop.best]}: {conclusion}."
    )
    if last.rests_on_facts:
        summary += (
            f" That is its fact score. {main_metric(model.spec.settings)[1].label} also pays for the wording around "
            f"the facts, and falls by only {points(last.drop.figure.value)}."
        )
    if not pairs:
        return summary
    others = [
        f"{result.name} {result.judged.drop.figure.score()}"
        f"{', not shown to do the task' if result.judged.inability else ''}"
        for result in results[:-1]
    ]
    pair = pairs[-1]
    return (
        f"{summary} Best minus worst for the others: {'; '.join(others)}. Against {name_of(pair.baseline.name)}, over "
        f"all positions: {verdict_in_words(pair.moved.verdict, pair.withheld)}, {pair.moved.figure.points()}."
    )


def _paired_summary(pair: ModelPair) -> str:
    model, baseline, moved, worst = name_of(pair.model.name), name_of(pair.baseline.name), pair.moved, pair.worst
    if not pair.rows:
        return f"No example has answers from both {model} and {baseline}, so they can't be compared."
    change = moved.figure.value or 0
    is_level = abs(change) < _ROUNDS_TO_NOTHING
    amount = "the same as" if is_level else f"{points(change)} {'lower' if change < 0 else 'higher'} than"
    doubt = ""
    if moved.verdict is None:
        doubt = ", but there is too little data to judge"
    elif worst.verdict == "worse" and moved.verdict != "worse":
        doubt = ", but it is worse at its worst position"
    elif pair.withheld:
        doubt = ", but that is still in doubt"
    elif moved.verdict == UNDETECTED and not is_level:
        doubt = ", but that may be luck"
    reason = why_not(moved, pair.comparisons) if moved.verdict and not pair.withheld else ""
    sentences = [
        f"Averaged over the positions, {model} scores {amount} {baseline}{doubt}.",
        f"On the same {moved.figure.n:,} examples the change is {moved.figure.difference()}: "
        f"{verdict_in_words(moved.verdict, pair.withheld)}{reason}.",
        f"At each model's worst position, found on other questions than those scored, it is "
        f"{worst.figure.difference()}: "
        f"{verdict_in_words(worst.verdict, pair.withheld)}.",
    ]
    if pair.model.gate == "fail":
        sentences.append(f"{model} has a {pair.model.judged.verdict} dependence on position.")
    if moved.verdict and (pair.model.spec.run or pair.baseline.spec.run):
        sentences.append("The verdict is from one seed.")
    return " ".join(sentences)
