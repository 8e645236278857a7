import streamlit as st

from zoe import ui
from zoe.audits import AUDITS, tables
from zoe.commands import flags
from zoe.perturb.counterbalance import counterbalanced
from zoe.ui import link
from zoe.ui.corpus_picker import chosen_corpus
from zoe.ui.downloads import download_table
from zoe.ui.draft import ask_draft, browse_draft, cached_check
from zoe.ui.findings import verdict
from zoe.ui.share import share
from zoe.ui.tables import table
from zoe.ui.text import notes, small

ui.page("Guideline check", AUDITS["guideline"].description)
left, right = st.columns([2, 3], gap="large")
with left, ui.explained():
    draft = ask_draft(chosen_corpus(stop=False))

goals = link.get_all("goal")
with right:
    if draft is None:
        st.write("Paste or upload a draft, and what it will prime shows here.")
    else:
        finding = cached_check(draft)
        goals = goals or finding.settings["goals"]
        verdict(finding, draft.name[:1].upper() + draft.name[1:] if " " in draft.name else draft.name)
        notes(finding.warnings)
if draft is not None:
    browse_draft(finding, beside=right)

st.subheader("Counterbalanced versions", anchor=False)
left, right = st.columns([2, 3], gap="large")
typed = left.text_area("Goals, one a line", "\n".join(goals), height="content", key=f"goals-{hash(tuple(goals)):x}")
listed = [line.strip() for line in typed.splitlines() if line.strip()]
share(("audit", "guideline", "YOUR-DRAFT.md", *flags({"goal": listed, "output": listed and "counterbalanced.csv"})))
with right, ui.explained(stop=False):
    if listed:
        versions = counterbalanced(listed)
        small(
            f"Give each of these {len(versions)} versions to as many people. "
            "Each pair then comes in both orders equally often."
        )
        table(tables.version_orders(versions), "versions")
        download_table("Export the versions", lambda: tables.version_steps(versions), "counterbalanced")
