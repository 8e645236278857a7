from zoe import ui
from zoe.audits import AUDITS
from zoe.ui.artifact_browser import browse_artifacts
from zoe.ui.corpus_picker import required_corpus
from zoe.ui.dismissal import dismissed_words
from zoe.ui.evidence import affected_records
from zoe.ui.findings import cached_audit, opening

ui.page("Label artifacts", AUDITS["artifacts"].description)
corpus = required_corpus()
with ui.explained():
    finding = cached_audit(corpus, "artifacts")
opening(finding, corpus, demo="demo-nli")

if finding.figures:
    dismissed_words(corpus, [row["token"] for row in finding.tables["tokens"] if row["significant"]])
    browse_artifacts(corpus, finding)
    affected_records(finding)
