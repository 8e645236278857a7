"""Edit the goals of the order audit and each guideline's order, with each goal's matches beside it."""

from collections import Counter
from typing import Any

import streamlit as st

from zoe.audits.goals import MOST_GOALS, count_matches
from zoe.audits.order_setup import GUESSED, UNNAMED, guideline_name
from zoe.corpora.choices import choices_of, choose
from zoe.corpora.corpus import Corpus
from zoe.errors import InputError
from zoe.finding import Finding
from zoe.ui.evidence import scope_of
from zoe.ui.text import small

_GUIDELINES_OFFERED = 30


def edit_goals(corpus: Corpus, default: Finding) -> dict[str, Any]:
    """The audit's options; none while the person has changed nothing."""
    scope, prefilled = scope_of(default), default.settings.get("goals", {})
    small(
        "A goal is a span's label or a keyword. With a pattern (a regular expression), its first match counts instead."
    )
    goals: dict[str, str | None] = {}
    start = list(prefilled.items())
    for number in range(MOST_GOALS):
        name, pattern = _goal_row(
            corpus, f"{scope}-{number}", number, *(start[number] if number < len(start) else ("", None))
        )
        if name:
            goals[name] = pattern
        elif number >= max(1, len(start)):
            break
    orders = _ask_orders(corpus, scope, list(goals), default.settings.get("orders", {}))
    is_changed = (list(goals.items()), orders) != (start, default.settings.get("orders", {}))
    with st.container(horizontal=True):
        about = "The Overview and the commands then use them."
        is_new = is_changed or default.settings.get("goals_from") in GUESSED
        if st.button("Keep these goals", disabled=not is_new or len(goals) < 2, help=about):
            choose(corpus, goals=list(goals.items()), orders=orders)
            st.rerun()
        if choices_of(corpus).goals and st.button("Forget the kept goals"):
            choose(corpus, goals=(), orders={})
            st.rerun()
    return {"goals": goals, "orders": orders} if is_changed and len(goals) > 1 else {}


def _goal_row(corpus: Corpus, key: str, number: int, name: str, pattern: str | None) -> tuple[str, str | None]:
    left, middle, right = st.columns([3, 5, 3], vertical_alignment="center")
    hidden: dict[str, Any] = {"label_visibility": "collapsed", "persist_state": "session"}
    name = left.text_input(f"Goal {number + 1}", name, placeholder="Add a goal", key=f"goal-{key}", **hidden).strip()
    pattern = middle.text_input(
        f"Pattern {number + 1}", pattern or "", placeholder="No pattern", key=f"pattern-{key}", **hidden
    )
    with right:
        if name:
            small(_matches(corpus, corpus.digest, name, pattern or None))
    return name, pattern or None


def _ask_orders(corpus: Corpus, scope: str, goals: list[str], known: dict[str, list[str]]) -> dict[str, list[str]]:
    names = _guidelines(corpus, corpus.digest)
    if names == [UNNAMED]:
        small("The data names no guidelines, so the goals are held to the order above.")
        return known if list(known.get(UNNAMED, goals)) == goals else {}
    chosen = st.multiselect(
        "Guidelines whose order you know",
        list(dict.fromkeys([*known, *names])),
        default=list(known),
        placeholder="None: part of the data suggests the orders",
        key=f"guidelines-{scope}",
        persist_state="session",
    )
    orders = {}
    for number, name in enumerate(chosen, start=1):
        left, right = st.columns([3, 8], vertical_alignment="center")
        with left:
            small(name)
        listed = [goal for goal in known.get(name, ()) if goal in goals]
        orders[name] = right.multiselect(
            f"Order {number}",
            goals,
            default=listed,
            placeholder="Pick the goals in the order in which it lists them",
            label_visibility="collapsed",
            select_all=False,
            key=f"order-{scope}-{hash((name, *goals)):x}",
            persist_state="session",
        )
    return {name: order for name, order in orders.items() if len(order) > 1}


@st.cache_resource(max_entries=200, show_spinner=False)
def _matches(_corpus: Corpus, digest: str, name: str, pattern: str | None) -> str:
    try:
        goal, count, total = count_matches(list(_corpus.dialogues()), name, pattern)
    except InputError as error:
        return str(error)
    return f"{count:,} of {total:,} dialogues, by {goal.found_by}"


@st.cache_resource(max_entries=8, show_spinner=False)
def _guidelines(_corpus: Corpus, digest: str) -> list[str]:
    return [name for name, _ in Counter(map(guideline_name, _corpus.dialogues())).most_common(_GUIDELINES_OFFERED)]
