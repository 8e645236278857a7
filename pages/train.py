from functools import partial

import streamlit as st

from zoe import ui
from zoe.runs.queue import submit
from zoe.store.library import find_runs
from zoe.ui import link
from zoe.ui.clone import fill_form
from zoe.ui.corpus_picker import required_corpus
from zoe.ui.presses import just_once
from zoe.ui.share import share
from zoe.ui.train_form import ask_settings
from zoe.ui.train_preview import cached_plan, launch_label, show_plan

ui.page("Train", "Fine-tune with and without the remedy, on the same split.")
corpus = required_corpus()
if cloned := link.get("clone"):
    link.put(clone=None)
    with ui.explained(stop=False):
        fill_form(corpus, find_runs([cloned]))
        st.toast("The form has those runs' settings.")

form, preview = st.columns([2, 3], gap="large")
plan = None
with form, ui.explained():
    methods, name, values = ask_settings(corpus)
with preview, ui.explained(stop=False):
    plan = cached_plan(corpus, methods, values)
    share(plan.command)
    show_plan(plan)

if form.button(launch_label(plan), type="primary", disabled=plan is None, width="stretch") and plan:
    just_once((plan.command, name), partial(submit, plan, name=name))
    link.go_to("runs")
