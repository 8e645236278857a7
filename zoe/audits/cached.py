"""The one way in which an audit of a corpus runs. Its Finding is kept on disk by everything that decides it."""

from collections.abc import Callable
from dataclasses import asdict, replace
from typing import Any

from pydantic import TypeAdapter

from zoe.audits import AUDITS
from zoe.audits.entry import AFFECTED, AffectedRow
from zoe.audits.results import VERDICTS, without_result
from zoe.audits.scope import within_scope
from zoe.core.finding import Figure, Finding
from zoe.core.registry import resolve
from zoe.corpora.corpus import Corpus
from zoe.corpora.kept.choices import choices_of, guideline_of
from zoe.stats.verdicts import STRONG_FROM
from zoe.store import cache
from zoe.text.tagging import has_tagger

_FINDING = TypeAdapter(Finding)


def audit_key(corpus: Corpus, kind: str, options: dict[str, Any]) -> str:
    """A file counts by its content."""
    entry = AUDITS[kind]
    given = entry.keywords(kind, options)
    for option in entry.options:
        if option.reader and option.name in given:
            given[option.name] = resolve(option.reader)(given[option.name])
    uses_choices = entry.uses_choices and entry.suits(corpus.profile)
    kept = (choices_of(corpus), guideline_of(corpus), has_tagger()) if uses_choices else ()
    return cache.key_of(corpus.key, corpus.source, corpus.warnings, kind, kept, given)


def cached_audit(corpus: Corpus, kind: str, /, **options: Any) -> Finding:
    # Nothing tells when a plug-in's code, or what it imports, has changed.
    key = audit_key(corpus, kind, options) if corpus.digest and not AUDITS.is_added(kind) else None
    return cached(key, lambda: within_scope(_computed(corpus, kind, options), corpus))


def cached(key: str | None, compute: Callable[[], Finding]) -> Finding:
    if key and (stored := cache.read("audits", key)):
        return _FINDING.validate_python(stored)
    finding = compute()
    if key:
        cache.write("audits", key, _FINDING.dump_python(finding))
    return finding


def _computed(corpus: Corpus, kind: str, options: dict[str, Any]) -> Finding:
    entry = AUDITS[kind]
    keywords = entry.keywords(kind, options)
    if entry.needs and not entry.suits(corpus.profile):
        summary = f"{entry.label} needs {entry.needs}, and this corpus holds {corpus.profile.description}."
        return without_result(corpus, kind, summary)
    try:
        finding = entry.load()(corpus, **keywords)
    except SystemExit as error:  # with 0, it would pass a gate
        raise RuntimeError("it tried to end the program") from error
    if AUDITS.is_added(kind):
        finding = _checked(finding, kind)
    unsaid = [option.name for option in entry.options if option.is_recorded and option.name not in finding.settings]
    return replace(finding, settings=finding.settings | {name: keywords.get(name) for name in unsaid})


def _checked(finding: Any, kind: str) -> Finding:
    """A plug-in's. Whatever is amiss in it must not be taken for an all-clear."""
    if not isinstance(finding, Finding) or finding.kind != kind or finding.verdict not in (*VERDICTS, None):
        raise TypeError(f"it must give a Finding of the kind '{kind}', with no verdict or one of {', '.join(VERDICTS)}")
    if (finding.status == "ok") == (finding.verdict is None) or not finding.summary.strip():
        raise TypeError("it needs a summary, and the status 'ok' where it has a verdict and only there")
    if not all(row.keys() >= AffectedRow.__required_keys__ for row in AFFECTED.rows(finding)):
        raise TypeError("its table 'affected' must come from `affected_table`")
    checked = _FINDING.validate_python(asdict(finding))
    effect = checked.figures.get(AUDITS[kind].effect, Figure(None))
    is_settled = effect.high is not None and effect.high < STRONG_FROM  # which NaN is not
    if checked.verdict in ("none", "negligible") and not (is_settled or checked.withheld):
        return replace(checked, withheld="The interval of its main figure doesn't rule out a strong effect.")
    return checked
