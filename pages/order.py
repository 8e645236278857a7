import streamlit as st

from zoe import ui
from zoe.audits import AUDITS, tables
from zoe.audits.overview import guarded
from zoe.ui.corpus_picker import required_corpus
from zoe.ui.evidence import affected_records
from zoe.ui.findings import cached_audit, opening
from zoe.ui.goal_editor import edit_goals
from zoe.ui.guideline_box import guideline_box
from zoe.ui.order_browser import browse_orders
from zoe.ui.tables import table
from zoe.ui.text import small
from zoe.wording import counts

ui.page("Goal order", AUDITS["order"].description)
corpus = required_corpus()
guideline_box(corpus)

finding = guarded(corpus, "order", cached_audit)  # kept goals that no longer work must stay editable
if corpus.profile.kind != "dialogue":
    opening(finding, corpus, demo="demo-dialogues")
top = st.container()
with st.expander("Goals", expanded=finding.settings.get("goals_from") not in ("preset", "kept") or not finding.verdict):
    options = edit_goals(corpus, finding)
with top, ui.explained():
    finding = cached_audit(corpus, "order", **options) if options else finding
    opening(finding, corpus)

if finding.tables.get("precedence"):
    browse_orders(corpus, finding)
    with st.expander(f"Distinct orders: {finding.figures['distinct_orders'].value:,}"):
        table(
            tables.commonest_orders(finding, 20),
            "orders",
            whole=lambda: tables.commonest_orders(finding, len(finding.tables["orders"])),
        )
        small(f"Skipped, of {finding.source.records:,} records: {counts(finding.source.skipped)}")
    with st.expander("The shares, with 95% intervals"):
        table(tables.precedence(finding), "precedence")
    affected_records(finding)
