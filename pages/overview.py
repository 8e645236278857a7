from collections.abc import Sequence
from functools import partial

import streamlit as st

from zoe import ui
from zoe.audits.overview import every_finding
from zoe.core.finding import Finding
from zoe.corpora.corpus import Corpus
from zoe.render.blocks import Chapter
from zoe.store.library import baseline_first, example_runs
from zoe.ui.audits.cards import advice_and_cards
from zoe.ui.audits.page import cached_audit
from zoe.ui.corpora.drop_zone import corpus_to_audit
from zoe.ui.corpora.picker import demo_buttons
from zoe.ui.state import link
from zoe.ui.train.preview import quick_demo_button
from zoe.ui.widgets.share import share

DEMOS = ("demo-qa", "demo-retrieval", "demo-dialogues", "demo-nli", "demo-choices", "demo-pairs", "demo-instructions")
ABOUT_THE_EXAMPLES = (
    "Fine-tuning (**FT**) can teach a model where answers usually sit, in place of how to find them. "
    "**ZOE** counters that with the responses of the untuned model (**BASE**), and **auto** tries several remedies "
    "and keeps the best. These runs show all four."
)


def _collection(corpus: Corpus, findings: Sequence[Finding]) -> list[Chapter]:
    from zoe.report.file import collection_chapters  # late, since it loads Plotly's whole script and the methods

    return collection_chapters(corpus, findings)


ui.page("Overview", "Is my data biased? Did my model learn the bias? Did the remedy work?")

corpus = corpus_to_audit()
with st.container(gap="xsmall", key="answer"), ui.explained(stop=False):
    if corpus:
        findings = every_finding(corpus, cached_audit)
        share(
            ("audit", "all", *corpus.opened_as),
            corpus=corpus,
            findings=findings,
            further=partial(_collection, corpus, findings),
        )
        advice_and_cards(corpus, findings)

with st.container(horizontal=True, key="ways-in"):
    examples = [run.id for run in baseline_first(example_runs())]
    link.go_button("Compare the example runs", "compare", {"run": examples}, help=ABOUT_THE_EXAMPLES)
    quick_demo_button()
    demo_buttons(*(name for name in DEMOS if name != link.corpus()))
    link.go_button("All corpora", "corpora", type="tertiary")
