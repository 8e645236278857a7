"""How a corpus was read: its counts, first records, and what was skipped."""

import re
from itertools import islice

import streamlit as st

from zoe.corpora.corpus import Corpus
from zoe.corpora.describe import facts, preview
from zoe.records import GroundedExample
from zoe.ui.examples import example_card, one_page
from zoe.ui.tables import table
from zoe.ui.text import fact_list, notes

_PREVIEWED = 3
_SKIPPED_ON_A_PAGE = 15


def corpus_summary(corpus: Corpus, *, key: str) -> None:
    fact_list(_facts(corpus, (corpus.name, corpus.digest, corpus.notes)))
    notes(map(for_a_page, corpus.warnings))
    if count := sum(corpus.source.skipped.values()):
        with st.expander(f"Skipped records: {count:,}"):
            shown = one_page(range(count), key=f"{key}-{corpus.digest}", size=_SKIPPED_ON_A_PAGE)
            records = islice(corpus.skipped(), shown[0], shown[-1] + 1)
            table(
                [{"Id": record.id, "Reason": record.reason, "Where": record.place} for record in records],
                f"{key}-skipped",
            )
    for record in islice(corpus.usable(), 1 if corpus.profile.kind == "grounded" else _PREVIEWED):
        if isinstance(record, GroundedExample):
            example_card(record, record.id + " · evidence inferred" * record.evidence_inferred)
        else:
            with st.container(border=True):
                fact_list({"Record": record.id, **preview(record)})


def for_a_page(message: str) -> str:
    """Without the sentences that name a command's flag. The page has a control for each."""
    sentences = re.split(r"(?<=[.?]) (?=[A-Z])", message)
    return " ".join([sentences[0], *(text for text in sentences[1:] if not re.search(r"(?<!\S)--[a-z]", text))])


@st.cache_resource(max_entries=8, show_spinner=False)
def _facts(_corpus: Corpus, key: tuple[object, ...]) -> dict[str, str]:
    return {name: value for name, value in facts(_corpus).items() if name != "Digest"}
