import streamlit as st

from zoe import ui
from zoe.audits import AUDITS
from zoe.audits.advice import advise
from zoe.audits.overview import CORPUS_AUDITS, guarded, strongest_first
from zoe.report.verdicts import advice_callout, verdict_callout
from zoe.store.library import baseline_first, example_runs
from zoe.ui import link
from zoe.ui.corpus_picker import chosen_corpus, demo_buttons
from zoe.ui.demo import quick_demo_button
from zoe.ui.dismissal import dismissed_words
from zoe.ui.evidence import affected_records
from zoe.ui.findings import cached_audit
from zoe.ui.guideline_box import guideline_box
from zoe.ui.link import go_to
from zoe.ui.next_steps import evidence_step, next_steps, step_buttons
from zoe.ui.share import share
from zoe.ui.text import heading, notes
from zoe.wording import corpus_label

ui.page("Overview", "Is my data biased? Did my model learn the bias? Did the remedy work?")

tour = None
if corpus := chosen_corpus(stop=False):
    guideline_box(corpus)
    findings = strongest_first(guarded(corpus, kind, cached_audit) for kind in CORPUS_AUDITS)
    share(("audit", "all", *corpus.opened_as), corpus=corpus, findings=findings)
    st.html(advice_callout(advise(findings), corpus_label(corpus.source)))
    notes(corpus.warnings)
    if corpus.name == "demo-qa":  # the first screen of a new person
        tour = st.container()
    for finding in (finding for finding in findings if finding.status != "not_applicable"):
        with st.container(border=True, key=f"audit-{finding.kind}"):
            st.html(verdict_callout(finding, AUDITS[finding.kind].label, with_scope=False))
            notes(warning for warning in finding.warnings if warning not in corpus.warnings)
            if finding.kind == "lexical":
                dismissed_words(corpus, [row["word"] for row in finding.tables.get("primed_words", ())])
            if finding.advice in ("repair", "collect"):
                affected_records(finding)
            step_buttons([evidence_step(finding), *next_steps(finding, corpus)], key=finding.kind)
    for finding in (finding for finding in findings if finding.status == "not_applicable"):
        with st.container(horizontal=True, vertical_alignment="center"):
            heading(f"{AUDITS[finding.kind].label}: does not apply", finding.summary)
            if finding.kind == "order" and corpus.profile.kind == "dialogue" and st.button("Name the goals"):
                go_to("order")

with (tour or st).container(border=True):
    st.write(
        "Fine-tuning (**FT**) can teach a model where answers usually sit, in place of how to find them. "
        "**ZOE** counters that with the responses of the untuned model (**BASE**). "
        "Example runs on a synthetic corpus show all three. The quick demo trains them afresh in a few minutes."
    )
    with st.container(horizontal=True):
        if st.button("Compare the example runs", type="primary"):
            go_to("compare", run=[run.id for run in baseline_first(example_runs())])
        quick_demo_button()
        demo_buttons("demo-dialogues", "demo-nli")
link.go_button("Choose another corpus, or open your own →", "corpora", type="tertiary")
