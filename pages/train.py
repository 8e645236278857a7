import streamlit as st

from zoe import ui
from zoe.methods import METHODS
from zoe.runs.queue import submit
from zoe.store.spec import parse_settings
from zoe.ui.corpus_picker import required_corpus
from zoe.ui.train_form import ask_settings, cached_plan, show_plan

ui.page("Train", "Fine-tune with and without the remedy, on the same split.")
corpus = required_corpus()

form, preview = st.columns([2, 3], gap="large")
plan = None
with form, ui.explained():
    methods, name, values = ask_settings(corpus)
with preview, ui.explained(stop=False):
    plan = cached_plan(corpus, methods, parse_settings(values))
    show_plan(plan)

label = "Launch " + ", ".join(METHODS[method].label for method in methods)
if form.button(label, type="primary", disabled=plan is None, width="stretch") and plan:
    submit(plan, name=name)
    st.switch_page("pages/runs.py")
