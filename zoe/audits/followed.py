"""An audit as the person gets it: by annotator or another column, and against an earlier corpus."""

from dataclasses import replace
from typing import Any

from zoe.audits import AUDITS
from zoe.audits.cached import audit_key, cached, cached_audit
from zoe.audits.collection.against import with_change
from zoe.audits.collection.by import filled_column, with_groups
from zoe.audits.collection.measure import Measure, measure_of
from zoe.audits.entry import AFFECTED
from zoe.core.finding import Finding
from zoe.core.registry import resolve
from zoe.corpora.columns import ANNOTATOR
from zoe.corpora.corpus import Corpus
from zoe.store import cache


def followed_audit(
    corpus: Corpus, kind: str, /, *, by: str | None = None, against: Corpus | None = None, **options: Any
) -> Finding:
    """Without `by`, it is by annotator where the data names several."""

    def audit(part: Corpus) -> Finding:
        measure = resolve(AUDITS[kind].measure or Measure) if against else None
        return cached_audit(part, kind, **(measure.options_beside(part, against, options) if measure else options))

    finding = audit(corpus)
    has_annotators = AUDITS[kind].measure is not None and len(AFFECTED.rows(finding)) > 1
    if finding.status == "not_applicable" or not (by or against or has_annotators):
        return finding
    keywords = AUDITS[kind].keywords(kind, options)
    whole = measure_of(corpus, finding, keywords)

    def measure_on(part: Corpus) -> Measure:
        return whole if part is corpus else measure_of(part, audit(part), keywords)

    def compute() -> Finding:
        found = finding
        if by or has_annotators:
            found = with_groups(whole, filled_column(corpus, by or ANNOTATOR), is_asked=bool(by))
        return with_change(found, measure_on, corpus, against) if against else found

    is_kept = corpus.digest and (against is None or against.digest) and not AUDITS.is_added(kind)
    found = cached(followed_key(corpus, kind, options, by, against) if is_kept else None, compute)
    if against is None:
        return found
    return replace(found, settings=found.settings | {"against_opened_as": against.opened_as[0]})


def followed_key(
    corpus: Corpus, kind: str, options: dict[str, Any], by: str | None = None, against: Corpus | None = None
) -> str:
    """The names of a corpus's files are a column too, and no part of its digest."""
    earlier = against and audit_key(against, kind, options)
    return cache.key_of(audit_key(corpus, kind, options), by, [path.name for path in corpus.files], earlier)
