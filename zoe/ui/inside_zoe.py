"""A ZOE run's responses: kept or dropped, by which rule, and where they come from."""

import streamlit as st

from zoe.charts.runs import response_positions as position_chart
from zoe.charts.style import NEUTRAL
from zoe.methods import method_entry
from zoe.report.documents import Answer
from zoe.runs.responses import KEPT, fates, reading_of_responses, response_positions
from zoe.store.run import Run
from zoe.tasks.position import rule_of_run
from zoe.ui import results
from zoe.ui.chart import chart
from zoe.ui.examples import example_card, one_page
from zoe.ui.text import small


def browse_responses(run: Run) -> None:
    responses = results.responses(run)
    rows, counts = response_positions(run, responses), fates(responses)
    small(reading_of_responses(run, rows))
    chart(position_chart(rows, rule_of_run(run.spec).axis_title), key=f"responses-{run.id}")
    fate = st.radio(
        "Responses",
        list(counts),
        format_func=lambda one: f"{'Kept' if one == KEPT else f'Dropped: {one}'} ({counts[one]:,})",
        horizontal=True,
        key=f"fate-{run.id}",
    )
    colour = method_entry("zoe").colour if fate == KEPT else NEUTRAL
    for one in one_page([one for one in responses if one.fate == fate], key=f"{run.id}-{fate}", size=3):
        example_card(one.example, one.example.id, [Answer("Response", colour, one.text, one.detail, one.unit)])
