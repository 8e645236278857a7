"""The records behind a group's figure, whose word may be another than the whole corpus's."""

import re
from collections.abc import Iterator, Sequence

from zoe.audits import AUDITS
from zoe.audits.cached import cached_audit
from zoe.audits.view import audit_view
from zoe.audits.words import term_named
from zoe.core.finding import Finding
from zoe.core.records import LabelledText, Record
from zoe.corpora.corpus import Corpus, by_id
from zoe.corpora.labelled_view import labelled_texts
from zoe.render.cards import record_card, text_card

WORD = "word"  # the option of an audit that can trace any word
_QUOTED = re.compile(r"'(.+?)'(?!\w)")


def traces_words(kind: str) -> bool:
    return any(option.name == WORD for option in AUDITS[kind].options)


def subject_cards(corpus: Corpus, finding: Finding, subject: str, ids: Sequence[str]) -> Iterator[str]:
    """The first word that `subject` quotes is marked."""
    quoted = _QUOTED.search(subject)
    word = quoted[1] if quoted else None
    shown = _tracing(corpus, finding, word or finding.settings[WORD]) if traces_words(finding.kind) else finding.alone
    records = _records(corpus, ids)
    texts = [record for record in records if isinstance(record, LabelledText)]
    if texts:  # an audit's own cards of texts show only the strongest cue of the whole
        for text in texts:
            yield text_card(
                text, [term_named(word).places(part or "") if word else () for part in (text.text, text.text_pair)]
            )
    elif shown.figures.keys() - {"change"}:
        yield from audit_view(shown).cards(shown, corpus, ids)
    else:
        yield from map(record_card, records)


def _tracing(corpus: Corpus, finding: Finding, word: str | None) -> Finding:
    if word == finding.settings[WORD] and finding.alone.figures:
        return finding.alone
    switches = (option.name for option in AUDITS[finding.kind].options if option.type is bool)
    return cached_audit(corpus, finding.kind, word=word, **{name: finding.settings.get(name) for name in switches})


def _records(corpus: Corpus, ids: Sequence[str]) -> Sequence[Record]:
    """An audit of labels gives the ids of a dialogue's sentences."""
    try:
        return by_id(corpus.usable(), ids)
    except KeyError:
        return by_id(labelled_texts(corpus), ids)
