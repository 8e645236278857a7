"""A finished evidence-moving test, on the Perturbations page and on Compare: curves, gates and examples."""

from collections.abc import Sequence

import streamlit as st

from zoe.comparison.cards import case_card
from zoe.core.finding import Finding
from zoe.experiments.move.result import ModelResult
from zoe.experiments.move.slots import slot_in_words
from zoe.experiments.move.tables import (
    CHANGES,
    DIFFERENCES,
    SLOT_DROPS,
    SLOT_SCORES,
    difference_table,
    gate_table,
    position_table,
)
from zoe.experiments.move.view import CHANGED, GATES, changed_card, model_colours, paired_verdict, scores_by_position
from zoe.perturb.move import Slot, at_positions
from zoe.render.cards import Answer
from zoe.render.html import verdict_html
from zoe.render.views import scope_lines
from zoe.store.run import Run
from zoe.tasks import main_metric
from zoe.ui.perturbations.submissions import against_baseline
from zoe.ui.runs import results
from zoe.ui.widgets.evidence import Evidence, scope_of
from zoe.ui.widgets.tables import table
from zoe.ui.widgets.text import notes, small


def compare_moves(runs: Sequence[Run], roles: st.delta_generator.DeltaGenerator) -> None:
    in_order, finding = against_baseline(runs, roles)
    browse_moves(in_order, finding)
    notes([*scope_lines([finding]), *finding.warnings])


def browse_moves(runs: Sequence[Run], finding: Finding) -> None:
    models, differences = results.moved(runs), DIFFERENCES.rows(finding)
    spec = models[-1].spec
    slots = {str(row["position"]): row["position"] for row in SLOT_SCORES.rows(finding)}
    names = {key: f"Evidence at {slot_in_words(slot, spec.position, spec.unit)}" for key, slot in slots.items()}
    changes = {
        f"{row['model']} {change}": [
            found for found in CHANGES.rows(finding) if (found["model"], found["change"]) == (row["model"], change)
        ]
        for row in reversed(differences)
        for change in ("fixed", "broken")
    }
    changed = {
        key: f"Answers {rows[0]['change']} by {rows[0]['model']}: {len(rows):,}"
        for key, rows in changes.items()
        if rows
    }
    default = next(iter(changed), str(SLOT_DROPS.rows(finding)[-1]["worst"]))
    evidence = Evidence(scope_of(finding), changed | names, default)

    for row in differences:
        st.html(verdict_html(paired_verdict(row)))
    evidence.chart(scores_by_position(finding), "curves")
    if differences:
        small(GATES)
        table(gate_table(SLOT_DROPS.rows(finding)), "gates")
    with st.expander("The scores, with 95% intervals"):
        table(position_table(finding), "scores-by-position")
        if differences:
            small(CHANGED)
            table(difference_table(differences), "differences")

    def show(chosen: str) -> None:
        if chosen in slots:
            _examples_at(slots[chosen], models, finding, evidence)
            return
        for number in evidence.page([str(number) for number in range(len(changes[chosen]))]):
            st.html(changed_card(finding, changes[chosen][int(number)], models))

    label = (
        "Examples: those that changed, or those at one position"
        if changed
        else "Examples, the last model's worst first"
    )
    evidence.browse(show, label)


def _examples_at(slot: Slot, models: Sequence[ModelResult], finding: Finding, evidence: Evidence) -> None:
    last, colours = models[-1], model_colours(finding)
    column, metric = last.spec.positions.index(slot), main_metric(last.spec.settings)[1].short
    for example_id in evidence.page(sorted(last.places, key=lambda name: last.scores[last.places[name], column])):
        example, answers = last.examples[last.places[example_id]], []
        for model in models:
            if (row := model.places.get(example_id)) is not None:
                answer, note = model.answers[row][column], f"{metric} {model.scores[row, column]:.2f}"
                answers.append(Answer(model.name, colours[model.name], answer.prediction, note, answer.unit))
        (moved,) = at_positions(example, last.spec.position, [slot])
        st.html(case_card(moved, last.spec.unit, example_id, answers))
