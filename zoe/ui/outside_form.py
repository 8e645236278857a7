"""Any model's predictions: the test set's prompts go out, and a file of answers comes back as a run."""

import streamlit as st

from zoe import api
from zoe.runs.export import prompts_of
from zoe.store.run import Run
from zoe.store.tables import table_bytes
from zoe.ui.downloads import download
from zoe.ui.refusals import explained
from zoe.ui.run_picker import add_to_link
from zoe.ui.text import small
from zoe.ui.uploads import uploaded_path


def score_form(against: Run) -> None:
    small("Have any model answer this test set's prompts, and upload its answers to compare them with these runs.")
    download(
        "Download the prompts",
        lambda: table_bytes(prompts_of(against), ".jsonl", for_spreadsheet=False),
        "prompts.jsonl",
    )
    path = uploaded_path("Predictions", key="predictions", help="A table with the columns id and prediction.")
    name = st.text_input("The model's name", placeholder="the file's")
    if st.button("Score and compare", disabled=path is None) and path:
        with explained(stop=False):
            add_to_link(api.score(against, path, name=name))
            st.rerun()
