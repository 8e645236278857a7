"""Examples to browse: the Compare page's cases, with the first seed's answers, and a ZOE run's responses."""

from collections.abc import Mapping, Sequence

import plotly.graph_objects as go
import streamlit as st

from zoe.comparison.arms import Arm
from zoe.comparison.cards import case_card
from zoe.comparison.cases import Order, select_cases
from zoe.comparison.scores import examples_of
from zoe.experiments.train.charts import response_positions as position_chart
from zoe.experiments.train.responses import KEPT, fates, reading_of_responses, response_positions
from zoe.methods import method_entry
from zoe.render.cards import Answer
from zoe.render.charts.style import NEUTRAL
from zoe.store.run import Run
from zoe.tasks import main_metric
from zoe.tasks.position import rule_of_run
from zoe.ui.runs import results
from zoe.ui.state import memory
from zoe.ui.state.inputs import kept, tied
from zoe.ui.widgets.chart import chart, unmark
from zoe.ui.widgets.tables import one_page
from zoe.ui.widgets.text import small

_CHARTS = "cases"
_CASES_SHOWN = 3


def filtering_chart(figure: go.Figure, baseline: Arm, *, key: str) -> None:
    """A click on it filters the cases."""

    def show(label: str | None) -> None:
        memory.remember(_key("positions", baseline), [label] if label else [])

    chart(figure, key=key, on_click=show, group=_CHARTS)


def filtered_positions(baseline: Arm, position_labels: Sequence[str]) -> list[str]:
    return [label for label in memory.recall(_key("positions", baseline), []) if label in position_labels]


def browse_cases(
    arms: Sequence[Arm], judged: Arm, baseline: Arm, position_labels: Sequence[str], colours: Mapping[str, str]
) -> None:
    spec, cases = judged.run.spec, {arm.run: arm.cases[0] for arm in arms}
    metric, rule = main_metric(spec.settings)[1].short, rule_of_run(spec)
    orders: dict[str, Order] = {
        "Largest gains first": "gain",
        "Largest losses first": "loss",
        f"By {rule.words.position}": "position",
    }

    def choose(chosen: list[str]) -> None:
        memory.remember(_key("positions", baseline), chosen)
        unmark(_CHARTS)

    left, middle, right = st.columns(3)
    positions = filtered_positions(baseline, position_labels)
    label = f"{rule.words.position.capitalize()}s"
    left.multiselect(label, position_labels, placeholder="All", **tied("case-positions", positions, choose))
    order = orders[middle.selectbox("Order", list(orders), **kept(_key("order", baseline)))]
    search = right.text_input("Search", placeholder="Any text, or an id", **kept(_key("search", baseline)))
    selected = select_cases(cases, judged.run, baseline.run, positions=positions, search=search, order=order)
    count = f"{len(selected):,} of {len(cases[judged.run]):,} {examples_of(judged)}"
    small(f"{count}, with the first seed's answers" if any(len(arm.runs) > 1 for arm in arms) else count)
    for answers in one_page(
        selected, key=repr((judged.run, baseline.run, positions, order, search)), size=_CASES_SHOWN
    ):
        case, other = answers[judged.run], answers[baseline.run]
        caption = [case.example.id, rule.caption(case.example)]
        if not (case.left_out or other.left_out):
            caption.append(f"{judged.name} − {baseline.name}: {case.score - other.score:+.2f}")
        given = {arm.name: answers[arm.run] for arm in arms if arm.run in answers}
        shown = [
            Answer(name, colours[name], answer.prediction, answer.note(metric), answer.unit)
            for name, answer in given.items()
        ]
        st.html(case_card(case.example, spec.unit, " · ".join(filter(None, caption)), shown))


def _key(name: str, baseline: Arm) -> str:
    """A filter belongs to its test set."""
    return f"case-{name}-{baseline.run.spec.test_digest}"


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
        st.html(case_card(response.example, run.spec.unit, response.example.id, [answer]))
