"""A finished test of rotated options or swapped responses, on its own page and on Compare."""

from collections.abc import Sequence

import streamlit as st

from zoe.comparison.arms import labels
from zoe.core.errors import InputError
from zoe.core.finding import Finding
from zoe.experiments import describe
from zoe.experiments.reorder.cards import choices_card
from zoe.experiments.reorder.charts import accuracy_chart, picks_chart
from zoe.experiments.reorder.result import OrderResult
from zoe.experiments.reorder.tables import MODELS, asked_in, is_scored, models_table, positions_table, subjects_table
from zoe.stats.verdicts import FAILING
from zoe.store.run import Run
from zoe.ui.audits.page import verdict
from zoe.ui.perturbations.submissions import against_baseline
from zoe.ui.reorder.listings import ACCURACY, PICKS, question_lists
from zoe.ui.reorder.remedies import show_remedies
from zoe.ui.runs import results
from zoe.ui.widgets.evidence import Evidence, scope_of
from zoe.ui.widgets.tables import paged_table, table
from zoe.ui.widgets.text import callout, notes, small

BY_POSITION, REMEDIES, BY_SUBJECT = "By position", "Remedies", "By subject"


def compare_orders(runs: Sequence[Run], roles: st.delta_generator.DeltaGenerator) -> None:
    if other := next((run for run in runs if not runs[0].view.are_comparable(runs[0], run)), None):
        names = labels([runs[0], other])
        raise InputError(
            f"{names[runs[0]]} and {names[other]} were not asked the same questions in the same orders. Drop one of "
            "them, or test both on one corpus with the same settings."
        )
    in_order, finding = against_baseline(runs, roles)
    verdict(finding, describe.title(in_order[-1]))
    notes(finding.warnings)
    browse_orders(in_order, finding)


def browse_orders(runs: Sequence[Run], finding: Finding) -> None:
    models, subjects = results.reordered(runs), subjects_table(finding)
    _advise(finding)
    names = [BY_POSITION, REMEDIES, BY_SUBJECT] if subjects else [BY_POSITION, REMEDIES]
    tabs = st.tabs(names, key=f"orders-{len(names)}", on_change="rerun")
    if tabs[0].open:
        with tabs[0]:
            _by_position(models, finding)
    elif tabs[1].open:
        with tabs[1]:
            show_remedies(models, finding)
    else:
        with tabs[2]:
            small("Each model's largest dependence comes first. Verdicts are corrected for the number of subjects.")
            paged_table(list(map(dict, subjects)), "subjects", size=15)


def _advise(finding: Finding) -> None:
    """The verdict above is the last model's, so a pass there must not hide another's failure."""
    rows = MODELS.rows(finding)
    with st.container(gap="xsmall"):
        for row in rows[:-1]:
            if row["verdict"] in FAILING:
                title = f"{row['model']}: {row['verdict']} dependence on position"
                callout(row["advice"], title=title, tone="bad" if row["verdict"] == "strong" else "warning")
        if rows[-1]["verdict"] in FAILING:
            callout(rows[-1]["advice"])


def _by_position(models: Sequence[OrderResult], finding: Finding) -> None:
    lists, test = question_lists(models, finding), asked_in(finding)
    evidence = Evidence(scope_of(finding), {name: listed.label for name, listed in lists.items()})
    figures = list(map(dict, models_table(finding)))
    if len(models) > 1:  # those of one model are in its verdict
        table(figures, "figures")
        notes(f"{row['model']}: {row['withheld']}" for row in MODELS.rows(finding)[:-1] if row["withheld"])
    columns = st.columns(2 if is_scored(finding) else 1)
    if is_scored(finding):
        with columns[0]:
            st.html(f"<strong>{test.score.capitalize()} with the right one at each position</strong>")
            evidence.chart(accuracy_chart(finding), ACCURACY, lambda bar: f"{ACCURACY} {bar}")
    with columns[-1]:
        st.html("<strong>How often each position is picked</strong>")
        evidence.chart(picks_chart(finding), PICKS, lambda bar: f"{PICKS} {bar}")
    small("A model that ignores position has level bars. Whiskers and figures in brackets are 95% intervals.")
    with st.expander("The figures"):
        if len(models) == 1:
            table(figures, "figures")
        table(list(map(dict, positions_table(finding))), "by-position")

    def show(chosen: str) -> None:
        cases = lists[chosen].cases
        for number in evidence.page([str(number) for number in range(len(cases))]):
            st.html(choices_card(*cases[int(number)]))

    mark = ". The right option has a ✓" if is_scored(finding) else ""
    evidence.browse(show, f"{test.noun.capitalize()}s: click a bar above, or choose{mark}")
