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
from zoe.ui.inputs import kept
from zoe.ui.text import small


def browse_responses(run: Run) -> None:
    responses = results.responses(run)
    rows, counts = response_positions(run, responses), fates(responses)
    small(reading_of_responses(run, rows))
    chart(position_chart(rows, rule_of_run(run.spec).axis_title), key=f"responses-{run.id}")
    fate = st.radio(
        "Responses",
        list(counts),
        format_func=lambda name: f"{'Kept' if name == KEPT else f'Dropped: {name}'} ({counts[name]:,})",
        horizontal=True,
        **kept(f"fate-{run.id}"),
    )
    colour = method_entry("zoe").colour if fate == KEPT else NEUTRAL
    chosen = [response for response in responses if response.fate == fate]
    for response in one_page(chosen, key=f"{run.id}-{fate}", size=3):
        answer = Answer("Response", colour, response.text, response.detail, response.unit)
        example_card(response.example, response.example.id, [answer])
