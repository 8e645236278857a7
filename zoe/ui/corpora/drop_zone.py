"""The top of the Overview: a place for a file, which is kept and becomes the chosen corpus, and then its columns."""

import secrets
from dataclasses import dataclass, field
from pathlib import Path

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from zoe.core.records import Dialogue
from zoe.corpora.corpus import Corpus
from zoe.corpora.describe import speakers
from zoe.corpora.kept.imports import KeptFile, keep_file, kept_file, name_of_copy, read_again
from zoe.corpora.loading import NO_HINTS, fingerprint, is_named
from zoe.corpora.reading import Hints
from zoe.ui.corpora.guideline_box import guideline_box
from zoe.ui.corpora.import_form import FORMATS, PATH_LOOK
from zoe.ui.corpora.picker import choose, chosen_corpus, typed_reference
from zoe.ui.corpora.reading_form import ask_reading, header_doubts, read_unaided
from zoe.ui.corpora.summary import corpus_summary
from zoe.ui.state import link, memory
from zoe.ui.state.inputs import linked
from zoe.ui.widgets.text import callout, explained, small
from zoe.ui.widgets.transfers import discard_upload, uploaded_path

_UPLOAD = "dropped"
_DROPPED_ON = "dropped on"


@dataclass
class _Editing:
    """One tab's form for a corpus. It starts afresh when another tab has changed how that corpus is read."""

    stored: KeptFile | None  # as this tab last saw or wrote it
    start: Hints
    sheet: str | None
    scope: str = field(default_factory=lambda: secrets.token_hex(4))
    is_new: bool = True  # to open the form changes nothing
    shown: tuple[str, Hints] | None = None  # the digest and hints that the form last gave


def corpus_to_audit() -> Corpus | None:
    """None while a file has a question or is refused, so that no other corpus's verdict stands beside it."""
    left, right = st.columns([3, 2], gap="medium")
    with left:
        upload = uploaded_path("Drop a file here to audit it", key=_UPLOAD, help=FORMATS)
    with right:
        _ask_path()
    with st.container(gap="xsmall"), explained(stop=False):
        if upload and _is_in_front(upload, left):
            _take(upload)
            return None
        return _chosen()
    return None


def _ask_path() -> None:
    reference = str(link.corpus())
    key = f"path-beside-{hash(reference):x}"

    def choose_typed() -> None:
        typed = typed_reference(st.session_state[key])
        if typed and str(link.corpus()) == reference:  # the browser may still send the box of the corpus before
            choose(typed)

    st.text_input(
        "Or give a path", "" if is_named(reference) else reference, key=key, on_change=choose_typed, **PATH_LOOK
    )


def _is_in_front(upload: str, place: DeltaGenerator) -> bool:
    """A file with a question steps back when the person chooses another corpus."""
    here = (upload, link.corpus())
    dropped_on = memory.recall(_DROPPED_ON, ("", None))
    if dropped_on[0] != upload:
        memory.remember(_DROPPED_ON, here)
    elif dropped_on != here:
        place.button("Back to this file", key="back-to-file", on_click=memory.remember, args=(_DROPPED_ON, here))
        return False
    return True


def _take(upload: str) -> None:
    name = name_of_copy(Path(upload))
    if name is None:
        corpus = read_unaided(upload)
        if corpus is None or _lacks_an_assistant(corpus):
            corpus = _answered(upload)
        if corpus is None:
            return
        with st.spinner("Keeping it"):
            name = keep_file(corpus)
    link.put(corpus=name, columns=None)
    discard_upload(_UPLOAD)
    st.rerun()


def _lacks_an_assistant(corpus: Corpus) -> bool:
    return corpus.holds(Dialogue) and all(role != "assistant" for _, role in speakers(corpus))


def _answered(reference: str) -> Corpus | None:
    """The file as the person has said to read it, once they press the button."""
    scope = f"{hash(fingerprint(reference)):x}"
    question = st.container(horizontal=True, vertical_alignment="center")
    message, form, rows = question.container(), st.container(), st.container()
    with form:
        corpus = ask_reading(reference, scope, message=message, rows=rows, shows_rows=True)
    if corpus is None:
        return None
    with message:
        if doubted := header_doubts(reference):
            callout(f"Is row {doubted[0].layout.header_row} a record, or the header? Check below.", tone="warning")
        elif _lacks_an_assistant(corpus):
            callout("No speaker has a usual name for an assistant. Choose it, if there is one.", tone="warning")
        else:
            callout(_how_read(corpus))
    if question.button("Audit it", type="primary", key="take-the-file"):
        return corpus
    with rows:
        _summary(corpus)
    return None


def _summary(corpus: Corpus) -> None:
    with st.expander("Its records", type="compact"):
        corpus_summary(corpus, key="preview")


def _chosen() -> Corpus | None:
    reference = typed_reference(str(link.corpus()))
    is_path = not is_named(reference)
    opening = st.empty()
    with opening.container():
        corpus = chosen_corpus(stop=False)
    if corpus is None:
        if is_path:  # its refusal gives way to the form, which may mend it
            opening.empty()
            _keep_once_answered(reference)
        return None
    stored = kept_file(reference)
    if corpus.entry and not corpus.profile.records.has_guideline:  # there is nothing to set
        return corpus
    with st.container(horizontal=True, vertical_alignment="center", key="how-read"):
        with st.container():
            small(f"{stored.path.name} is kept as {corpus.name}. {_how_read(corpus)}" if stored else _how_read(corpus))
        is_open = bool(stored or is_path) and st.toggle("Columns", **linked("columns", bool))
        guideline_box(corpus)
    if is_open and not _edit(reference, stored):
        return None
    return corpus


def _keep_once_answered(path: str) -> None:
    if corpus := _answered(path):
        with st.spinner("Keeping it"):
            choose(keep_file(corpus))
        st.rerun()


def _how_read(corpus: Corpus) -> str:
    usable = sum(corpus.source.splits.values())
    read = f"{usable:,} of {corpus.source.records:,} records can be used, read as “{corpus.format}”"
    columns = next(iter(corpus.read_as.values()), "").partition("; ")[2]
    return f"{read} with {columns}." if columns else f"{read}."


def _edit(reference: str, stored: KeptFile | None) -> bool:
    """Whether the form gives a corpus. A change is stored at once; for a path, in a kept copy."""
    key = f"editing {reference}" if stored else f"editing {fingerprint(reference)}"
    editing: _Editing | None = st.session_state.get(key)
    if editing is None or editing.stored != stored:
        editing = _Editing(stored, stored.hints, stored.sheet) if stored else _Editing(None, NO_HINTS, None)
        st.session_state[key] = editing
    with st.container(border=True, gap="xsmall"):
        message, form, rows = st.container(), st.container(), st.container(gap="xsmall")
    with form:
        path = str(stored.path) if stored else reference
        corpus = ask_reading(path, editing.scope, start=editing.start, sheet=editing.sheet, message=message, rows=rows)
    reading = (corpus.digest, corpus.hints) if corpus else None
    if editing.is_new:
        editing.is_new, editing.shown = False, reading
    if corpus is None:
        return False
    if reading != editing.shown:
        with message, st.spinner("Keeping it"):
            if stored:
                read_again(reference, corpus)
                editing.stored, editing.shown = kept_file(reference), reading
            else:
                link.put(corpus=keep_file(corpus), columns=True)
                del st.session_state[key]
        st.rerun()
    with rows:
        _summary(corpus)
    return True
