import shutil

import streamlit as st

from zoe import ui
from zoe.runs import worker
from zoe.store.library import by_submission, example_runs, own_runs, runs_folder, statuses, unreadable_runs
from zoe.store.run import ACTIVE
from zoe.ui import link
from zoe.ui.demo import quick_demo_button
from zoe.ui.examples import one_page
from zoe.ui.run_cards import submission_card
from zoe.ui.share import share
from zoe.ui.text import callout, small
from zoe.wording import size_on_disk

REFRESH_SECONDS = 2

ui.page("Runs", "Runs go on when you close this tab or stop the app.")
share(("runs", "list"))


def any_active() -> bool:
    return any(status.state in ACTIVE for _, status in statuses())


was_active = any_active()


@st.fragment(run_every=REFRESH_SECONDS if was_active else None)
def live_list() -> None:
    worker.wake()  # after a reboot, runs may be waiting with no worker
    if any_active() != was_active:
        st.rerun()  # to start or stop the refreshing
    for runs in one_page([*reversed(by_submission(own_runs())), *by_submission(example_runs())], key="runs"):
        submission_card(runs)


for problem in unreadable_runs():
    callout(problem, tone="warning")
if not own_runs():
    st.write("You have no runs yet.")
    with st.container(horizontal=True):
        if st.button("Set up a run", type="primary"):
            link.go_to("train")
        quick_demo_button()
else:
    used, free = sum(run.size() for run in own_runs()), shutil.disk_usage(runs_folder()).free
    small(f"Your runs take {size_on_disk(used)} in {runs_folder()}, where {size_on_disk(free)} are free.")
live_list()
