"""How many dialogues to collect for a pilot, from what the person expects of them."""

import streamlit as st

from zoe.audits.lexical.pilot import EFFECTS_SHOWN, USUAL_EFFECT, USUAL_EXCHANGES, Pilot, pilot_table
from zoe.ui.state.inputs import number_field
from zoe.ui.widgets.tables import table
from zoe.ui.widgets.text import explained, small


def pilot_planner() -> None:
    """It needs no draft and no corpus, and draws no heading."""
    about = "How much more often replies have a word after hearing it. Moderate runs from 3 to 15 points."
    with st.container(horizontal=True):
        points = number_field("Effect, in points", "pilot effect", 100 * USUAL_EFFECT, help=about, width=220)
        with st.container():
            exchanges = ask_exchanges(USUAL_EXCHANGES)
    with st.container(), explained(stop=False):
        effect = USUAL_EFFECT if points is None else points / 100
        pilot = Pilot(effect=effect, exchanges=exchanges or USUAL_EXCHANGES)
        st.write(pilot.in_words())
        show_pilot(pilot)


def ask_exchanges(usual: int) -> int | None:
    """None while it is left empty, or refused."""
    about = "A turn of the assistant, and the reply to it."
    typed = number_field("Exchanges in a dialogue", "pilot exchanges", placeholder=str(usual), help=about, width=220)
    with st.container(), explained(stop=False):
        return None if typed is None else Pilot(exchanges=typed).exchanges
    return None


def show_pilot(pilot: Pilot) -> None:
    table(pilot_table(pilot.rows(tuple(sorted({*EFFECTS_SHOWN, pilot.effect})))), "pilot")
    small(pilot.assumptions())
