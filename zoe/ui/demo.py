"""The quick demo's button."""

import streamlit as st

from zoe.runs.demo import plan_demo
from zoe.runs.queue import submit
from zoe.ui import link
from zoe.ui.presses import just_once
from zoe.ui.refusals import explained


def quick_demo_button() -> None:
    about = "Trains BASE, FT and ZOE on the synthetic demo-qa with flan-t5-small (a 300 MB download the first time)."
    if st.button("Run the quick demo", help=about):
        with explained(stop=False):
            with st.spinner("Preparing the demo"):
                just_once("quick demo", lambda: submit(plan_demo(), name="Quick demo"))
            if link.page().name == "runs":
                st.rerun()
            link.go_to("runs")
