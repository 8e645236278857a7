import streamlit as st

from zoe import ui
from zoe.audits import AUDITS
from zoe.audits.position_tables import peak_table, share_table
from zoe.tasks.position import RULES
from zoe.ui import link
from zoe.ui.corpus_picker import required_corpus
from zoe.ui.evidence import affected_records
from zoe.ui.findings import cached_audit, opening
from zoe.ui.inputs import linked
from zoe.ui.position_browser import browse_positions
from zoe.ui.tables import table

ui.page("Position", AUDITS["position"].description)
corpus = required_corpus()

options = {}
if corpus.profile.has_dialogues:
    options["position"] = st.sidebar.radio(
        "Position",
        list(RULES),
        horizontal=True,
        help="**relative**: sentences from the previous answer. **lead**: sentences from the document's start.",
        **linked("position"),
    )
finding = cached_audit(corpus, "position", **options)

opening(finding, corpus)
if not finding.figures:
    if st.button("Choose another corpus"):
        link.go_to("corpora")
    st.stop()
tables = {"shares": share_table(finding), "peaks": peak_table(finding)}
for name in reversed(tables) if finding.settings["biased_place"] else tables:  # the verdict's place first
    table(tables[name], name)

skipped = finding.tables["skipped"]
with st.expander(f"Skipped records: {sum(row['count'] for row in skipped):,} of {finding.source.records:,}"):
    table(
        [
            {"Reason": row["reason"], "Records": row["count"], "Such as": ", ".join(row["examples"][:3])}
            for row in skipped
        ],
        "skipped",
    )
    if not skipped:
        st.write("Every record was usable.")

affected_records(finding)
browse_positions(corpus, finding)
