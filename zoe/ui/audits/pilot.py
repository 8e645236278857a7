"""How many dialogues to collect for a pilot, from what the person expects of them."""

import streamlit as st

from zoe.audits.lexical.pilot import EFFECTS_SHOWN, USUAL_EFFECT, USUAL_EXCHANGES, Pilot, pilot_table
from zoe.ui.state.inputs import number_field
from zoe.ui.widgets.tables import table
from zoe.ui.widgets.text import explained, small


def pilot_planner() -> None:
    """It needs no draft and no corpus, and draws no heading."""
    with st.container(horizontal=True):
        points = number_field(
            "Effect, in points",
            "pilot effect",
            100 * USUAL_EFFECT,
            help="How much more often replies have a word after hearing it. Moderate runs from 3 to 15 points.",
            width=220,
        )
        exchanges = ask_exchanges(USUAL_EXCHANGES)
    with st.container(), explained(stop=False):
        effect = USUAL_EFFECT if points is None else points / 100
        pilot = Pilot(effect=effect, exchanges=USUAL_EXCHANGES if exchanges is None else exchanges)
        st.write(pilot.in_words())
        show_pilot(pilot)


def ask_exchanges(usual: int) -> int | None:
    """None while it is left empty."""
    about = "A turn of the assistant, and the reply to it."
    typed: int | None = number_field(
        "Exchanges in a dialogue", "pilot exchanges", placeholder=str(usual), help=about, width=220
    )
    return typed


def show_pilot(pilot: Pilot) -> None:
    table(pilot_table(pilot.rows(tuple(sorted({*EFFECTS_SHOWN, pilot.effect})))), "pilot")
    small(pilot.assumptions())
