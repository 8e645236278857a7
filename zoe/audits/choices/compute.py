from zoe.audits.results import without_result
from zoe.core.finding import Finding
from zoe.corpora.corpus import Corpus


def audit_choices(corpus: Corpus) -> Finding:
    return without_result(corpus, "choices", "This audit is not written yet.")
