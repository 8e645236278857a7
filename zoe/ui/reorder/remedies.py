"""Each remedy beside the plain model, and its predictions to save."""

from collections.abc import Sequence

import streamlit as st

from zoe.core.finding import Finding
from zoe.experiments.reorder.charts import remedied_accuracy_chart, remedied_spread_chart
from zoe.experiments.reorder.debiased import debiased_rows
from zoe.experiments.reorder.remedies import AVERAGED, LABELS, PLAIN
from zoe.experiments.reorder.result import OrderResult
from zoe.experiments.reorder.tables import MODELS, REMEDIES, asked_in, is_scored, remedies_table
from zoe.experiments.reorder.view import ON_REMEDIES
from zoe.store.tables import table_bytes
from zoe.ui.state.inputs import kept
from zoe.ui.widgets.chart import chart
from zoe.ui.widgets.evidence import scope_of
from zoe.ui.widgets.tables import table
from zoe.ui.widgets.text import heading, small
from zoe.ui.widgets.transfers import download, named

_FORMATS = {"CSV": ".csv", "JSON Lines": ".jsonl"}


def show_remedies(models: Sequence[OrderResult], finding: Finding) -> None:
    if is_scored(finding):
        _charts(finding)
    for number, row in enumerate(MODELS.rows(finding), start=1):
        heading(row["model"], row["advice"])
        table(list(map(dict, remedies_table(finding, row["model"]))), f"remedies-{number}")
    _save_predictions(models, finding)


def _charts(finding: Finding) -> None:
    left, right = st.columns(2)
    with left:
        st.html(f"<strong>{asked_in(finding).score.capitalize()} with each remedy</strong>")
        chart(remedied_accuracy_chart(finding), key="remedied-accuracy")
    with right:
        st.html("<strong>The spread that is left</strong>")
        chart(remedied_spread_chart(finding), key="remedied-spread")
    small(ON_REMEDIES)


def _save_predictions(models: Sequence[OrderResult], finding: Finding) -> None:
    """At first those of the last model that has an advised remedy."""
    st.subheader("Debiased predictions", anchor=False)
    by_name, scope = {model.name: model for model in models}, scope_of(finding)
    advised = {row["model"]: row["advised"] for row in MODELS.rows(finding)}
    usual = max(range(len(models)), key=lambda number: (bool(advised[models[number].name]), number))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.selectbox("Model", list(by_name), usual, width=280, **kept(f"{scope} debiased"))
        rows = {row["remedy"]: row for row in REMEDIES.rows(finding) if row["model"] == name and row["remedy"] != PLAIN}
        remedy = st.selectbox(
            "Remedy",
            list(rows),
            list(rows).index(advised[name] or AVERAGED),
            format_func=LABELS.__getitem__,
            width=220,
            **kept(f"{scope} remedy {by_name[name].run.id}"),
        )
        ending = _FORMATS[st.selectbox("Format", list(_FORMATS), width=140, **kept("debiased format"))]
        download(
            "Download the predictions",
            lambda: table_bytes(debiased_rows(by_name[name], remedy), ending, for_spreadsheet=True),
            named(f"{name}-{remedy}{ending}"),
            type="primary",
        )
    small(
        f"A row for each {asked_in(finding).noun}, with the letter as the corpus has it. It says “tie” where "
        f"options are level ({rows[remedy]['undecided']:,} here), and is blank where an answer is missing."
    )
