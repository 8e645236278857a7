import streamlit as st

from zoe import ui
from zoe.runs.queue import submit
from zoe.ui.corpus_picker import required_corpus
from zoe.ui.train_form import ask_settings
from zoe.ui.train_preview import cached_plan, launch_label, show_plan

ui.page("Train", "Fine-tune with and without the remedy, on the same split.")
corpus = required_corpus()

form, preview = st.columns([2, 3], gap="large")
plan = None
with form, ui.explained():
    methods, name, values = ask_settings(corpus)
with preview, ui.explained(stop=False):
    plan = cached_plan(corpus, methods, values)
    show_plan(plan)

if form.button(launch_label(plan), type="primary", disabled=plan is None, width="stretch") and plan:
    submit(plan, name=name)
    st.switch_page("pages/runs.py")
