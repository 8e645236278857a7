"""The Finding of a test of rotated options or swapped responses. Its verdict and its figures are the last model's."""

from collections.abc import Sequence
from functools import partial
from typing import cast

import numpy as np

from zoe.core.finding import Figure, Finding, Row, columns_of
from zoe.core.wording import name_of
from zoe.experiments.reorder.choices import PickedQuestion
from zoe.experiments.reorder.result import OrderResult
from zoe.experiments.reorder.spread import spread_of
from zoe.experiments.reorder.tables import (
    BY_POSITION,
    BY_SUBJECT,
    CHANGED,
    MODELS,
    REMEDIES,
    AtPositionRow,
    ChangedChoiceRow,
    OrderModelRow,
    OrderRemedyRow,
    OrderSubjectRow,
    verdict_word,
)
from zoe.experiments.reorder.verdict import by_subject, subject_verdicts
from zoe.stats import bootstrap
from zoe.training.journal import notes_on_answers

INCOMPLETE = "lack an answer in some order"


def order_finding(results: Sequence[OrderResult]) -> Finding:
    last, spec, test = results[-1], results[-1].spec, results[-1].test
    gaps = len(last.choices.rows) - len(last.choices.complete.rows)
    figures = last.figures | ({f"{test.score}_difference": _difference(last, results[0])} if len(results) > 1 else {})
    tables = {
        MODELS.name: list(map(_model, results)),
        BY_POSITION.name: [row for result in results for row in _positions(result)],
        REMEDIES.name: [row for result in results for row in _remedies(result)],
        BY_SUBJECT.name: [row for result in results for row in _subjects(result)],
        CHANGED.name: [row for result in results for row in _changed(result)],
    }
    return Finding(
        kind=test.finding,
        status="ok" if last.judged.verdict else "too_little_data",
        verdict=last.judged.verdict,
        source=spec.source,
        settings={
            "test": test.name,
            "runs": [result.run.id for result in results],
            "models": [result.name for result in results],
            "metric": test.score.capitalize(),
            "prompt": spec.settings.prompt,
            "shots": spec.shots,
            "records": len(last.choices.complete.rows),
        },
        summary=_summary(results, figures),
        figures=figures,
        tables=cast(dict[str, list[Row]], tables),
        warnings=list(dict.fromkeys(note for result in results for note in _notes(result))),
        checked=f"{len(last.choices.complete.rows):,} {test.noun}s, each in every order",
        left_out=spec.left_out | ({INCOMPLETE: gaps} if gaps else {}),
        withheld=last.judged.withheld,
    )


def _summary(results: Sequence[OrderResult], figures: dict[str, Figure]) -> str:
    last, test, judged = results[-1], results[-1].test, results[-1].judged
    if judged.effect.figure.value is None:
        return f"No answers of {name_of(last.name)} can be compared between the orders."
    if judged.is_guessing:
        meaning = ", but it is not shown to do the task at all"
    elif judged.verdict is None:
        meaning = ", but there is too little data to judge"
    elif judged.is_unsteady:
        meaning = ", but its answers often change with the order"
    elif judged.withheld:
        meaning = ", but this test can't tell yet"
    else:
        is_luck = judged.verdict == "none" and round(judged.effect.figure.value, 3)
        meaning = ", which may be luck" if is_luck else {"negligible": ", which hardly matters"}.get(judged.verdict, "")
    summary = test.sentences(name_of(last.name), judged.effect, figures, meaning)
    if len(results) == 1:
        return summary
    others = (f"{other.name} {verdict_word(other.judged.verdict, other.judged.withheld)}" for other in results[:-1])
    summary += f" The verdict is on this model alone. The others': {'; '.join(others)}."
    if (difference := figures[f"{test.score}_difference"]).n:
        summary += (
            f" Against {name_of(results[0].name)}, its {test.score} over all orders differs by {difference.points()}."
        )
    return summary


def _difference(model: OrderResult, baseline: OrderResult) -> Figure:
    """Over all orders, on the questions that both answered."""
    theirs = {row.question.id: np.mean(row.credits) for row in baseline.choices.scored.rows}
    shared = model.choices.scored.where(lambda row: row.question.id in theirs)
    return bootstrap.mean(shared.over_orders - [theirs[row.question.id] for row in shared.rows], shared.groups)


def _notes(result: OrderResult) -> list[str]:
    model = name_of(result.name)
    on_answers = [*(f"{model}: {note}" for note in notes_on_answers(result.run)), *result.replies.notes(model)]
    return [*result.spec.notes, *on_answers, *result.test.notes(model, result.choices)]


def _model(result: OrderResult) -> OrderModelRow:
    return OrderModelRow(
        model=result.name,
        method=result.spec.method,
        run=result.run.id,
        verdict=result.judged.verdict,
        withheld=result.judged.withheld,
        figures={name: columns_of(figure) for name, figure in result.figures.items()},
        advised=result.advised,
        advice=result.advice,
    )


def _positions(result: OrderResult) -> list[AtPositionRow]:
    scored, rows = result.choices.scored, []
    for place in range(max(len(row.question.options) for row in result.choices.rows)):
        credits = scored.by_place[:, place] if place < scored.by_place.shape[1] else np.full(len(scored.rows), np.nan)
        is_there = ~np.isnan(credits)
        accuracy = bootstrap.mean(credits[is_there], np.array(scored.groups)[is_there], within=bootstrap.SHARE)
        picked = result.choices.share_of_answers(partial(_picks_of, place))
        rows.append(
            AtPositionRow(
                model=result.name,
                position=place,
                label=result.test.place_name(place),
                picked=picked.value or 0.0,
                picked_low=picked.low,
                picked_high=picked.high,
                **columns_of(accuracy),
            )
        )
    return rows


def _picks_of(place: int, row: PickedQuestion) -> list[bool]:
    return [picked == place for picked in row.places]


def _remedies(result: OrderResult) -> list[OrderRemedyRow]:
    return [
        OrderRemedyRow(
            model=result.name,
            remedy=name,
            **columns_of(measured.accuracy),
            spread=columns_of(measured.spread),
            calls=measured.remedy.calls,
            difference=columns_of(measured.difference),
            rotated_difference=columns_of(measured.rotated_difference),
            spread_difference=columns_of(measured.spread_difference),
            verdict=measured.judged.verdict,
            withheld=measured.judged.withheld,
            worked=measured.worked,
            change_rate=measured.remedy.choices.change_rate,
            undecided=measured.remedy.undecided,
        )
        for name, measured in result.remedies.items()
    ]


def _subjects(result: OrderResult) -> list[OrderSubjectRow]:
    verdicts = subject_verdicts(result.test, result.choices)
    rows = [
        OrderSubjectRow(
            model=result.name,
            subject=subject,
            **columns_of(choices.scored.mean(result.test.accuracy(choices.scored))),
            spread=columns_of(spread_of(choices.scored).figure),
            verdict=verdicts[subject],
        )
        for subject, choices in by_subject(result.choices).items()
    ]
    return sorted(rows, key=lambda row: -(row["spread"]["low"] or 0))


def _changed(result: OrderResult) -> list[ChangedChoiceRow]:
    return [
        ChangedChoiceRow(
            model=result.name,
            id=row.question.id,
            record=row.question.row,
            picked=[list(pick.options) for _, pick in row.read],
        )
        for row in result.choices.complete.rows
        if not row.is_consistent
    ]
