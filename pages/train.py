from functools import partial

import streamlit as st

from zoe import ui
from zoe.jobs.queue import submit
from zoe.models.device import survey
from zoe.ui.state import link
from zoe.ui.state.browser import just_once
from zoe.ui.train.clone import corpus_to_train_on, forget_outcome, take_clone
from zoe.ui.train.fields import Draft
from zoe.ui.train.form import ask_main, ask_the_rest, require_task
from zoe.ui.train.machine import offer_check, warn_of_the_cpu
from zoe.ui.train.preview import cached_plan, launch_label, show_plan, show_time, show_traffic
from zoe.ui.widgets.share import share
from zoe.ui.widgets.text import end_page

ui.page("Train", "Fine-tune with and without the remedy, on the same split.")
take_clone()
corpus = corpus_to_train_on()
require_task(corpus)
draft = Draft(corpus.opened_as[0])

warning = st.container()
form, preview = st.columns(2, gap="large")
machine = None
with preview, ui.explained(stop=False), st.spinner("Looking at this machine's processors"):
    machine = survey()
if machine is None:
    offer_check(None)
    end_page()
devices = machine.devices
with warning:
    warn_of_the_cpu(machine)
with form:
    # The button and its message stand above the folded inputs, but are drawn after them.
    choices = st.container(key="train-choices")
    with choices:
        fields = ask_main(corpus, draft, devices)
    with choices.container(key="launch-row"):
        button, estimate = st.columns([2, 1], vertical_alignment="center")
    message = st.container()
    with ui.explained():
        fields |= ask_the_rest(corpus, draft, devices, fields)
    if st.button("Reset the form", type="tertiary"):
        draft.clear(fields)
        forget_outcome()
        st.rerun()

plan = None
with message, ui.explained(stop=False), preview, st.spinner("Preparing the split"):
    plan = cached_plan(corpus, fields)

if button.button(launch_label(plan), key="launch", type="primary", width="stretch"):
    if plan is None:
        st.toast("Nothing was launched. The message under the button says why.")
    else:
        with message, ui.explained(stop=False):
            just_once((corpus.key, fields), partial(submit, plan, name=fields["name"]))
            forget_outcome()
            link.go_to("runs")

if plan:
    share(plan.command)
    with estimate:
        show_time(plan)
    with message:
        show_traffic(plan)
    with preview:
        show_plan(plan, fields)

offer_check(machine)
