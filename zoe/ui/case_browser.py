"""The Compare page's cases. Of several seeds, the first one's answers are shown."""

from collections.abc import Sequence

import streamlit as st

from zoe.methods import method_entry
from zoe.report.documents import Answer
from zoe.runs.arms import Arm
from zoe.runs.cases import Case, Order, select_cases
from zoe.tasks import main_metric
from zoe.tasks.position import PositionRule, rule_of_run
from zoe.ui.examples import example_card, one_page
from zoe.ui.text import small

_POSITIONS = "case_positions"


def show_position(label: str | None) -> None:
    """For a click on a chart."""
    st.session_state[_POSITIONS] = [label] if label else []


def browse_cases(arms: Sequence[Arm], judged: Arm, baseline: Arm, position_labels: Sequence[str]) -> None:
    spec, cases = judged.run.spec, {arm.run: arm.cases[0] for arm in arms}
    orders: dict[Order, str] = {
        "gain": f"{judged.name}'s largest gains first",
        "loss": f"{judged.name}'s largest losses first",
        "position": "By label" if spec.labels else "By position",
    }
    left, middle, right = st.columns(3)
    label = "Labels" if spec.labels else "Positions"
    positions = left.multiselect(label, position_labels, placeholder="All", key=_POSITIONS)
    order = middle.selectbox("Order", list(orders), format_func=orders.__getitem__)
    search = right.text_input("Search", placeholder="Question, document, answer or id")
    selected = select_cases(cases, judged.run, baseline.run, positions=positions, search=search, order=order)
    seeds = ", with the first seed's answers" * any(len(arm.runs) > 1 for arm in arms)
    small(f"{len(selected):,} of {len(cases[judged.run]):,} test examples{seeds}")
    metric, rule = main_metric(spec.settings)[1].short, rule_of_run(spec)
    for answers in one_page(selected, key=repr((judged.run, baseline.run, positions, order, search))):
        case, other = answers[judged.run], answers[baseline.run]
        caption = [case.example.id] if spec.labels else [case.example.id, _position_of(case, rule)]
        if not (case.left_out or other.left_out):
            caption.append(f"{judged.name} − {baseline.name}: {case.score - other.score:+.2f}")
        example_card(
            case.example,
            " · ".join(caption),
            [
                Answer(arm.name, colour, given.prediction, given.note(metric), given.unit)
                for arm in arms
                if arm.run in answers
                for given, colour in [(answers[arm.run], method_entry(arm.run.spec.method).colour)]
            ],
        )


def _position_of(case: Case, rule: PositionRule) -> str:
    if rule.heading == "Position":
        return f"position {case.position}"
    return f"{rule.heading.lower()}: {rule.bin_label(rule.bin_of(case.position))}"
