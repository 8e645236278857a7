"""The Compare page's charts and tables of scores."""

from collections.abc import Mapping, Sequence
from functools import partial

import streamlit as st

from zoe.comparison.arms import Arm
from zoe.comparison.charts import score_panels, scores_together
from zoe.comparison.choices import choice_blocks
from zoe.comparison.scores import metric_label
from zoe.comparison.tables import FORMATS, caveats_of, difference_table, method_table, right_unit_table, with_notes
from zoe.comparison.view import sweep_charts
from zoe.core.finding import Finding
from zoe.experiments.train.charts import answer_positions
from zoe.render.blocks import Chart, Table
from zoe.render.html import tag
from zoe.store.run import Run
from zoe.tasks.position import rule_of_run
from zoe.ui.runs import results
from zoe.ui.runs.cases import filtering_chart
from zoe.ui.widgets.chart import chart
from zoe.ui.widgets.tables import table
from zoe.ui.widgets.text import notes, small
from zoe.ui.widgets.transfers import download, named


def combined_chart(arms: Sequence[Arm], baseline: Arm, colours: Mapping[str, str]) -> None:
    figure = scores_together(_findings(arms), metric_label(baseline.run), colours)
    filtering_chart(figure, baseline, key="together")


def panels(arms: Sequence[Arm], baseline: Arm, colours: Mapping[str, str]) -> None:
    figures = list(score_panels(_findings(arms), metric_label(baseline.run), colours).items())
    in_a_row = 2 if len(figures) in (2, 4) else 3
    for start in range(0, len(figures), in_a_row):
        for column, (name, figure) in zip(st.columns(in_a_row), figures[start : start + in_a_row], strict=False):
            with column.container(gap="xsmall"):
                st.html(f'<div class="zoe-scroll">{tag(name, colours[name])}</div>')
                filtering_chart(figure, baseline, key=f"panel-{name}")


def score_tables(arms: Sequence[Arm], comparisons: Sequence[Finding]) -> None:
    scores, gaps = results.scores_and_gaps(list(arms))
    differences, caveats = difference_table(comparisons), caveats_of(comparisons)
    st.subheader("Scores", anchor=False)
    table(scores, "scores", whole=lambda: with_notes(scores, caveats))
    small(gaps)
    table(differences, "differences", whole=lambda: with_notes(differences, caveats))
    notes(caveats)
    with st.container(horizontal=True):
        for suffix, name in FORMATS.items():
            content = partial(method_table, arms, list(map(results.finding, arms)), comparisons, suffix)
            download(f"Methods as {name}", content, named(f"methods{suffix}"), icon=":material/download:")


def answer_sources(
    arms: Sequence[Arm], charted: Sequence[Arm], comparisons: Sequence[Finding], colours: Mapping[str, str]
) -> None:
    st.subheader("Where the answers come from", anchor=False)
    chart(answer_positions(_findings(charted), colours), key="answer-positions")
    right_units = right_unit_table(arms, list(map(results.finding, arms)))
    table(right_units, "answer-sources", whole=lambda: with_notes(right_units, caveats_of(comparisons)))
    unit = rule_of_run(arms[0].run.spec).unit
    if unit == "option":
        small("An answer names an option by its letter or its text. One that names none, or several, is unparsed.")
    else:
        small(f"An answer comes from the {unit} that holds it, or else is most like it. A tie is unlocated.")


def _findings(arms: Sequence[Arm]) -> dict[str, Finding]:
    return {arm.name: results.finding(arm) for arm in arms}


def choice(run: Run) -> None:
    """How it chose, if it did."""
    for block in choice_blocks(run):
        if isinstance(block, Chart):
            small(block.title)
            chart(block.draw(), key=f"candidates-{run.id}")
        elif isinstance(block, Table):
            table(list(map(dict, block.rows)), f"candidates-{run.id}")


def sweeps(arms: Sequence[Arm]) -> None:
    for setting, sweep in sweep_charts(arms, list(map(results.finding, arms))).items():
        st.subheader(sweep.title, anchor=False)
        chart(sweep.draw(), key=f"sweep-{setting}")
