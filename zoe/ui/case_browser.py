"""The Compare page's cases."""

from collections.abc import Mapping, Sequence

import streamlit as st

from zoe.methods import METHODS
from zoe.runs.cases import Order, select_cases
from zoe.runs.comparison import labels
from zoe.runs.scores import Case
from zoe.store.run import Run
from zoe.ui.examples import Answer, example_card, one_page
from zoe.ui.text import small

_POSITIONS = "case_positions"


def show_position(label: str | None) -> None:
    """For a click on a chart."""
    st.session_state[_POSITIONS] = [label] if label else []


def browse_cases(cases: Mapping[Run, Sequence[Case]], run: Run, baseline: Run, position_labels: Sequence[str]) -> None:
    names = labels(list(cases))
    orders: dict[Order, str] = {
        "gain": f"{names[run]}'s largest gains first",
        "loss": f"{names[run]}'s largest losses first",
        "position": "By position",
    }
    left, middle, right = st.columns(3)
    positions = left.multiselect("Positions", position_labels, placeholder="All", key=_POSITIONS)
    order = middle.selectbox("Order", list(orders), format_func=orders.__getitem__)
    search = right.text_input("Search", placeholder="Question, document, answer or id")
    selected = select_cases(cases, run, baseline, positions=positions, search=search, order=order)
    small(f"{len(selected):,} of {len(cases[run]):,} test examples")
    for answers in one_page(selected, key=repr((run, baseline, positions, order, search))):
        case = answers[run]
        difference = f"{names[run]} − {names[baseline]}: {case.score - answers[baseline].score:+.2f}"
        example_card(
            case.example,
            f"{case.example.id} · position {case.position} · {difference}",
            [
                Answer(names[shown], METHODS[shown.spec.method].colour, given.prediction, given.score, given.unit)
                for shown, given in answers.items()
            ],
        )
