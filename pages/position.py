import streamlit as st

from zoe import ui
from zoe.audits import AUDITS
from zoe.audits.position_tables import peak_table, share_table
from zoe.tasks.position import RULES
from zoe.ui.corpus_picker import required_corpus
from zoe.ui.evidence import affected_records
from zoe.ui.findings import cached_audit, opening
from zoe.ui.position_browser import browse_positions
from zoe.ui.text import table

ui.page("Position", AUDITS["position"].description)
corpus = required_corpus()

options = {}
if corpus.profile.has_dialogues:
    options["position"] = st.sidebar.radio(
        "Position",
        list(RULES),
        horizontal=True,
        key="position",
        bind="query-params",
        help="**relative**: sentences from the previous answer. **lead**: sentences from the document's start.",
    )
finding = cached_audit(corpus, "position", **options)

opening(finding, corpus)
if not finding.figures:
    if st.button("Choose another corpus"):
        st.switch_page("pages/corpora.py")
    st.stop()
tables = [share_table(finding), peak_table(finding)]
for rows in reversed(tables) if finding.settings["biased_place"] else tables:  # the verdict's place first
    table(rows)

skipped = finding.tables["skipped"]
with st.expander(f"Skipped records: {sum(row['count'] for row in skipped):,} of {finding.source.records:,}"):
    table(
        [
            {"Reason": row["reason"], "Records": row["count"], "Such as": ", ".join(row["examples"][:3])}
            for row in skipped
        ]
    )
    if not skipped:
        st.write("Every record was usable.")

affected_records(finding)
browse_positions(corpus, finding)
