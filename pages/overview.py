import streamlit as st

from zoe import ui
from zoe.audits import AUDITS
from zoe.store.library import example_runs
from zoe.tasks import TASKS
from zoe.ui.corpus_picker import chosen_corpus
from zoe.ui.demo import quick_demo_button
from zoe.ui.findings import cached_audit, verdict
from zoe.ui.text import notes
from zoe.wording import corpus_label

ui.page("Overview", "Is my data biased? Did my model learn the bias? Did the remedy work?")

with st.container(border=True):
    st.subheader("See a finished comparison", anchor=False)
    st.write(
        "Fine-tuning (**FT**) can teach a model where answers usually sit, in place of how to find them. "
        "**ZOE** counters that with the responses of the untuned model (**BASE**). "
        "Example runs on a synthetic corpus show all three. The quick demo trains them afresh in a few minutes."
    )
    with st.container(horizontal=True):
        if st.button("Compare the example runs", type="primary"):
            st.switch_page("pages/compare.py", query_params={"run": [run.id for run in example_runs()]})
        quick_demo_button()

st.subheader("Is this corpus biased?", anchor=False)
if corpus := chosen_corpus(stop=False):
    for kind, audit in AUDITS.items():
        finding = cached_audit(corpus, kind)
        verdict(finding, f"{audit.label} in {corpus_label(corpus.source)}")
        notes(finding.warnings)
        with st.container(horizontal=True):
            if finding.figures and st.button("See the evidence", key=f"see-{kind}"):
                st.switch_page(f"pages/{kind}.py")
            if corpus.profile.task in TASKS and st.button("Train on it", key=f"train-{kind}"):
                st.switch_page("pages/train.py")
st.page_link("pages/corpora.py", label="Choose another corpus, or open your own →")
