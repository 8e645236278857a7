"""The scores of a finished run, or of its seeds together, overall and by position."""

from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np

from zoe.comparison import ANSWER_POSITIONS, AnswerPositionRow
from zoe.comparison.arms import Arm, labels
from zoe.comparison.cases import has_moved_copies
from zoe.comparison.choices import choice_rows, choices_in_words
from zoe.comparison.pairing import Subsets
from zoe.core.finding import Figure, Finding
from zoe.core.wording import name_of
from zoe.methods import outdated_by
from zoe.stats.bootstrap import SHARE, Array
from zoe.store.run import Run
from zoe.tasks import main_metric
from zoe.tasks.position import PositionRule, rule_of_run
from zoe.training.journal import notes_on_answers


def metric_label(run: Run) -> str:
    return main_metric(run.spec.settings)[1].label


def score_run(run: Run) -> Finding:
    """On its test set as it stands. The scores on any moved copies come beside those."""
    arm = Arm(labels([run])[run], (run,))
    finding = score_arm(arm)
    if not has_moved_copies(run):
        return finding
    moved = score_arm(replace(arm, on_copies=True))
    figures = {f"moved_{name}": moved.figures[name] for name in ("overall", "biased", "non_biased")}
    summary = f"{moved.summary} On the test set as it stands, it scores {finding.figures['overall'].score()}."
    return replace(finding, summary=summary, figures=finding.figures | figures, withheld=moved.withheld)


def score_arm(arm: Arm) -> Finding:
    spec, rule, main = arm.run.spec, rule_of_run(arm.run.spec), main_metric(arm.run.spec.settings)[0]
    unscored = {case.example.id: str(case.left_out) for cases in arm.cases for case in cases if not case.is_scored}
    by_seed = [[case for case in cases if case.example.id not in unscored] for cases in arm.cases]
    subsets = Subsets.of(by_seed[0], rule)

    def scores_in(metric: str) -> Array:
        return np.array([[case.scores[metric] for case in cases] for cases in by_seed])

    figures, tables = subsets.means(scores_in(main), SHARE), subsets.by_position(scores_in(main), within=SHARE)
    if rule.unit == "option":  # the score already says whether the unit is right
        unparsed = np.array([[case.unit is None for case in cases] for cases in by_seed], float)
        figures["unparsed_share"] = subsets.mean(subsets.masks["overall"], unparsed, within=SHARE).figure
    elif rule.has_places:
        on_evidence = np.array(
            [[case.unit in case.example.evidence_units for case in cases] for cases in by_seed], float
        )
        figures |= {f"right_unit_{name}": figure for name, figure in subsets.means(on_evidence, SHARE).items()}
    if rule.has_places:
        pooled = [case for cases in by_seed for case in cases]
        given = [None if case.unit is None else rule.of_unit(case.example, case.unit) for case in pooled]
        rows = answer_positions(given, [case.position for case in pooled], rule)
        tables[ANSWER_POSITIONS.name] = list(map(dict, rows))
    for metric in (name for name in arm.cases[0][0].scores if name != main):
        figures[metric] = subsets.mean(subsets.masks["overall"], scores_in(metric), within=SHARE).figure
    figures = {name: _as_score(figure) for name, figure in figures.items()}
    for row in (*tables["by_position"], *tables["by_pooled_position"]):
        row.update(vars(_as_score(Figure.of(row))))
    if choices := choice_rows(arm):
        tables["candidates"] = choices
    return Finding(
        kind="run",
        status="ok" if by_seed[0] else "too_little_data",
        verdict=None,
        source=spec.source,
        settings={
            "run": arm.run.id,
            "runs": [run.id for run in arm.runs],
            "run_label": arm.name,
            "method": spec.method,
            "on_copies": arm.on_copies,
            "choices": choices_in_words(arm),
            **rule_settings(rule),
            **spec.settings.model_dump(mode="json"),
        },
        summary=_summary(arm, figures, rule),
        figures={**figures, "gap": subsets.gap(scores_in(main))},
        tables=tables,
        warnings=[*(["This is an example run that ships with ZOE."] if spec.example else []), *warnings_of(arm)],
        checked=f"the answers to {len(by_seed[0]):,} {examples_of(arm)}",
        left_out=dict(Counter(unscored.values())),
        withheld=only_biased(subsets),
    )


def rule_settings(rule: PositionRule) -> dict[str, Any]:
    """What `rule_of` reads back from a finding."""
    settings = {"position": rule.name, "biased_place": rule.place, "unit": rule.unit, "labels": list(rule.labels)}
    return settings | {"patterns": list(rule.patterns)} if rule.patterns else settings


def examples_of(arm: Arm) -> str:
    return "moved copies of test examples" if arm.on_copies else "test examples"


def only_biased(subsets: Subsets) -> str | None:
    """Why scores prove nothing, where the shortcut leads to every answer."""
    if subsets.groups_in("non_biased") or not subsets.groups_in("biased"):
        return None
    if subsets.rule.labels:
        return "Every scored pair has an artifact, so a model that follows artifacts alone could score as high."
    rule = subsets.rule
    if rule.patterns:
        return "Every scored prompt opens with a dominant pattern, so the scores say nothing about other prompts."
    return (
        f"Every scored example has {rule.biased_trait()}, so a model that looks only there "
        f"could score as high. It takes a test with {rule.words.moving} moved to tell."
    )


def _summary(arm: Arm, figures: dict[str, Figure], rule: PositionRule) -> str:
    name = name_of(arm.name)
    if not figures["overall"].n:
        return f"{name} has no test example that can be scored."
    biased, others = figures["biased"], figures["non_biased"]
    if others.n:
        headline = f"{name} scores {others.value:.2f} {rule.words.without_shortcut}."
    else:
        headline = f"{name} scores {figures['overall'].value:.2f}, but it was not tested {rule.words.without_shortcut}."
    if biased.n and others.n:
        scores = f"{others.score()} on these non-biased {examples_of(arm)}, and {biased.score()} on the biased ones"
    else:
        scores = f"{figures['overall'].score()} on test examples that are all {'biased' if biased.n else 'non-biased'}"
    return f"{headline} That is {scores}, in {metric_label(arm.run)}."


def warnings_of(arm: Arm) -> list[str]:
    """Whatever must go with its figures, from all of its seeds."""
    warnings = [warning for run in arm.runs for warning in (*run.spec.notes, *outlook(run))]
    if arm.run.spec.unit == "option" and not arm.is_uploaded:  # a file's are listed in its notes
        answers = [case for cases in arm.cases for case in cases if case.is_scored]
        if unparsed := sum(case.unit is None for case in answers):
            warnings.append(f"{unparsed:,} of {len(answers):,} answers name no single option, and count as wrong.")
    if revision := outdated_by(arm.run):
        warnings.append(f"This run is from an earlier release. {revision.change}.")
    return list(dict.fromkeys(warnings))


def outlook(run: Run) -> list[str]:
    """What came up while it ran: with the answers, with ZOE's responses, or with a checkpoint."""
    notes = map(run.note, ("alignment", "recovery", "revised"))
    return [*notes_on_answers(run), *(warning for note in notes for warning in note.get("warnings", ()))]


def answer_positions(given: list[int | None], true: list[int], rule: PositionRule) -> list[AnswerPositionRow]:
    """Where answers come from, and where the true ones are. Unlocated answers have no position."""
    wanted, found = Counter(map(rule.bin_of, true)), Counter(rule.bin_of(place) for place in given if place is not None)
    rows: list[AnswerPositionRow] = [
        {"position": position, "label": rule.bin_label(position), "answers": found[position], "true": wanted[position]}
        for position in sorted(wanted | found)
    ]
    return [*rows, {"position": None, "label": rule.words.unlocated, "answers": given.count(None), "true": 0}]


def _as_score(figure: Figure) -> Figure:
    """An interval over seeds may reach past 0 or 1."""
    if figure.low is None or figure.high is None:
        return figure
    return replace(figure, low=max(figure.low, 0.0), high=min(figure.high, 1.0))
