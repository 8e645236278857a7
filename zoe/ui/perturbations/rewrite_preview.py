"""One rewrite of the corpus: its edits, the file and the command that hold just those, and its audit."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NoReturn

import streamlit as st

from zoe.audits import AUDITS
from zoe.audits.cached import audit_key
from zoe.audits.repaired import audit_for, audit_repaired
from zoe.audits.results import BIASED
from zoe.core.errors import InputError
from zoe.core.finding import Finding
from zoe.core.records import Dialogue, Span
from zoe.core.wording import flags
from zoe.corpora.corpus import Corpus
from zoe.experiments.perturbation.variants import Changes
from zoe.perturb.repair import Repaired, Repairer
from zoe.perturb.rewrite import texts_of
from zoe.render.cards import differences, marked
from zoe.render.views import verdict_of
from zoe.text.edits import Edit, edited
from zoe.ui.perturbations.submissions import draft_key
from zoe.ui.state import link, memory
from zoe.ui.state.inputs import kept
from zoe.ui.widgets.share import share
from zoe.ui.widgets.tables import one_page
from zoe.ui.widgets.text import callout, card, explained, small
from zoe.ui.widgets.transfers import download, named, plain_name

REPAIR = "The repair, to train on"
_NO_PHRASES = "Type the phrases that are to replace '{word}', or choose “Remove it”."
_ROWS = 5
_CONTEXT = 90  # characters on each side of a text's first edit

_MOST_TEXTS_UNASKED = 3000  # about a second's work
_ONLY_NEW_DIALOGUES = "Rewording doesn't undo priming: only new dialogues, collected with varied wording, do."


@dataclass(frozen=True)
class _Rewrite:
    phrases: tuple[str, ...]  # none for a removal
    rate: float
    file_stem: str
    is_repair: bool = True


def copy_with(phrase: str) -> str:
    return f"Test: {phrase}"


def look_at(word: str, choice: str) -> None:
    memory.remember(_choice_key(word), choice)


class Preview:
    """Its room is made first, and has a fixed height: an edit must not move the button that is being pressed."""

    def __init__(self, corpus: Corpus, *, has_choices: bool) -> None:
        self._corpus = corpus
        self._choice = st.container() if has_choices else None
        self.box = st.container(height=255, border=False, gap="xsmall")
        buttons = st.container(horizontal=True, vertical_alignment="center")
        self._download, self._format = buttons.container(width="content"), buttons.container(width="content")
        self._check = st.container(gap="xsmall")

    def fill(self, changes: Changes, rate: float) -> bool:
        """Whether there is a change to test."""
        word, part = str(changes.word), str(changes.part_of_speech)
        rewrite, repaired = self._chosen(changes, rate), None
        missing = _NO_PHRASES.format(word=word)
        with self.box:
            try:
                repairer = repairer_of(self._corpus, word, part)
            except InputError as error:
                missing = str(error)
                self._offer_words(missing, is_mistake=bool(link.get("word")))
            else:
                if rewrite:
                    repaired = _repaired(repairer, _identity(self._corpus, word, part), rewrite)
                    ending = self._ask_format(repaired)
                    self._show_edits(repairer, repaired, rewrite, part, ending)
                else:
                    small(missing)
                    card("", [_around_uses(text, places) for text, places in repairer.uses()[:_ROWS]])

        def refuse() -> NoReturn:
            raise InputError(missing)

        label = "Download this test copy" if rewrite and not rewrite.is_repair else "Download the repaired corpus"
        with self._download:
            if rewrite and repaired:
                name = plain_name(named(f"{rewrite.file_stem}{ending}"))
                wanted = {"word": word, "pos": part, "with": rewrite.phrases, "remove": changes.remove}
                share(
                    ("perturb", "rewrite", *self._corpus.opened_as, *flags(wanted | {"rate": rewrite.rate}), "-o", name)
                )
                download(label, lambda: repaired.content(ending), name, key="rewritten")
            else:
                download(label, refuse, "", key="rewritten")
        if rewrite and repaired and rewrite.is_repair:
            identity = _identity(self._corpus, word, part)
            with_every_use = partial(_repaired, repairer, identity, replace(rewrite, rate=1.0))
            with self._check:
                check_repair(repaired, f"{identity} {rewrite}", with_every_use if rewrite.rate < 1 else None)
        return repaired is not None and bool(changes.remove or changes.phrases)

    def _chosen(self, changes: Changes, rate: float) -> _Rewrite | None:
        word = str(changes.word)
        if self._choice is None:
            return _Rewrite((), rate, f"without-{word}")
        choices = {}
        if changes.train_phrases:
            choices[REPAIR] = _Rewrite(tuple(changes.train_phrases), rate, f"{word}-repaired")
        for phrase in changes.phrases or ():
            choices[copy_with(phrase)] = _Rewrite((phrase,), 1.0, f"test-{word}-to-{phrase}", is_repair=False)
        if memory.recall(_choice_key(word)) not in choices:
            memory.remember(_choice_key(word), next(iter(choices), None))
        about = "The repair varies a share of the uses, with the training phrases. A test copy replaces all with one."
        chosen = self._choice.selectbox(
            "Preview", list(choices), placeholder="No phrases yet", help=about, **kept(_choice_key(word))
        )
        return choices.get(chosen)

    def _offer_words(self, reason: str, *, is_mistake: bool) -> None:
        """The word that the page opens with may well not be in this corpus."""
        if is_mistake:
            callout(reason, tone="bad")
        else:
            callout("Type a word of this corpus above, or let an audit find one.")
        has_dialogues = self._corpus.holds(Dialogue)
        link.go_button("Find a word to test", "lexical" if has_dialogues else "artifacts")

    def _ask_format(self, repaired: Repaired) -> str:
        endings = repaired.endings
        return self._format.selectbox(
            "Format", endings, label_visibility="collapsed", width=110, **kept(draft_key("format"))
        )

    def _show_edits(self, repairer: Repairer, repaired: Repaired, rewrite: _Rewrite, part: str, ending: str) -> None:
        with explained(stop=False):
            small(" ".join([repaired.summary(part, rewrite.rate), *repaired.warnings(ending)]))
        changes = repairer.changes(repaired)
        lines = st.container()
        shown = one_page(changes, key=f"edits-{hash((self._corpus.digest, part, rewrite)):x}", size=_ROWS)
        if shown:
            with lines:
                card("", [_around_edits(text, edits) for _, text, edits in shown])


def repairer_of(corpus: Corpus, word: str, part: str) -> Repairer:
    if not word:
        raise InputError("Type the word that is to change.")
    return _repairer(corpus, word, part, _identity(corpus, word, part))


def _identity(corpus: Corpus, word: str, part: str) -> str:
    return repr((corpus.key, corpus.root, corpus.kept_from, word, part))


def _choice_key(word: str) -> str:
    return draft_key(f"preview {word.lower()}")


def _around_edits(text: str, edits: Sequence[Edit]) -> str:
    start, end = _window(text, edits[0].start, edits[0].end)
    inside = [edit for edit in edits if edit.start < end]
    end = max(end, inside[-1].end)
    after = edited(text[:end], inside)[start:]
    return _cut(differences(text[start:end], after), start, len(text) - end)


def _around_uses(text: str, places: Sequence[Span]) -> str:
    start, end = _window(text, *places[0])
    inside = [Span(place.start - start, place.end - start) for place in places if place.end <= end]
    return _cut(marked(text[start:end], inside), start, len(text) - end)


def _window(text: str, start: int, end: int) -> Span:
    """In a long text, the change would be out of view."""
    first, last = max(start - _CONTEXT, 0), min(end + _CONTEXT, len(text))
    if first and " " in text[first:start]:
        first = text.index(" ", first) + 1
    if last < len(text) and " " in text[end:last]:
        last = text.rindex(" ", end, last)
    return Span(first, last)


def _cut(html: str, before: int, after: int) -> str:
    return f"{'… ' if before else ''}{html}{' …' if after else ''}"


@st.cache_resource(max_entries=2, show_spinner="Finding the word's uses")
def _repairer(_corpus: Corpus, word: str, part: str, identity: str) -> Repairer:
    return Repairer(_corpus, word, part)


@st.cache_resource(max_entries=6, show_spinner=False)
def _repaired(_repairer: Repairer, identity: str, rewrite: _Rewrite) -> Repaired:
    if rewrite.phrases:
        return _repairer.repair(rewrite.phrases, rate=rewrite.rate)
    return _repairer.remove(rate=rewrite.rate)


def check_repair(repaired: Repaired, identity: str, with_every_use: Callable[[], Repaired] | None) -> None:
    """`with_every_use` makes the same repair at the highest share, unless this one has that."""
    kind = audit_for(repaired.corpus)
    if kind is None:
        return
    with explained(stop=False):
        key = f"{identity} {audit_key(repaired.corpus, kind, {})}"
        said = st.empty()
        is_small = sum(len(texts_of(result.record)) for result in repaired.results) <= _MOST_TEXTS_UNASKED
        lines = ["This copy is not audited yet, and may still be biased."]
        if is_small or _is_asked(key):
            finding = _audited(repaired, kind, key)
            lines = [_verdict(finding, "in this copy")]
            if finding.verdict in BIASED and with_every_use:
                lines.append(_verdict(_audited(with_every_use(), kind, f"{key} every use"), "at a share of 1"))
        if repaired.corpus.holds(Dialogue):
            lines.append(_ONLY_NEW_DIALOGUES)
        with said.container(gap="xxsmall"):
            for line in lines:
                small(line)


def _is_asked(key: str) -> bool:
    place = st.empty()
    if memory.recall("audited copy") == key or place.button("Audit this copy", key="audit-copy"):
        memory.remember("audited copy", key)
        place.empty()
        return True
    return False


def _verdict(finding: Finding, where: str) -> str:
    title = verdict_of(finding, f"{AUDITS[finding.kind].label} {where}").title
    return f"{title}. {finding.headline}"


@st.cache_resource(max_entries=8, show_spinner="Auditing the copy")
def _audited(_repaired: Repaired, kind: str, key: str) -> Finding:
    return audit_repaired(_repaired, kind)
