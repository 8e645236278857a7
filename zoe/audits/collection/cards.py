"""The records behind a group's figure, whose word may be another than the whole corpus's."""

import re
from collections.abc import Iterator, Sequence

from zoe.audits import AUDITS
from zoe.audits.cached import cached_audit
from zoe.audits.view import audit_view
from zoe.audits.words import term_named
from zoe.core.finding import Finding
from zoe.core.records import Dialogue, LabelledText, Record
from zoe.corpora.corpus import Corpus, by_id
from zoe.corpora.labelled_view import labelled_texts
from zoe.render.cards import record_card, text_card, turn_line
from zoe.render.html import card

WORD = "word"  # the option of an audit that can trace any word
_QUOTED = re.compile(r"'(.+?)'(?!\w)")


def traces_words(kind: str) -> bool:
    return any(option.name == WORD for option in AUDITS[kind].options)


def subject_cards(corpus: Corpus, finding: Finding, subject: str, ids: Sequence[str]) -> Iterator[str]:
    """The first word that `subject` quotes is marked."""
    quoted = _QUOTED.search(subject)
    word = quoted[1] if quoted else None
    is_traced = traces_words(finding.kind)
    shown = _tracing(corpus, finding, word or finding.settings[WORD]) if is_traced else finding.alone
    for record in _records(corpus, ids):
        # An audit of labels has cards only for the strongest cue of the whole.
        is_cue = isinstance(record, LabelledText) or (isinstance(record, Dialogue) and word and not is_traced)
        if is_cue or not shown.figures.keys() - {"change"}:
            yield _marked_card(record, word)
        else:
            yield from audit_view(shown).cards(shown, corpus, [record.id])


def _marked_card(record: Record, word: str | None) -> str:
    if word is None:
        return record_card(record)
    places = term_named(word).places
    if isinstance(record, LabelledText):
        return text_card(record, [places(record.text), places(record.text_pair or "")])
    if isinstance(record, Dialogue):
        turns = [turn for turn in record.turns if places(turn.text)] or record.turns
        caption = " · ".join(filter(None, (record.id, record.annotator)))
        return card(caption, [turn_line(turn, places(turn.text)) for turn in turns])
    return record_card(record)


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
