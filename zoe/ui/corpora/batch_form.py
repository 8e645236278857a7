"""Add a batch to a kept corpus, and list those that it has."""

from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from zoe.core.errors import InputError
from zoe.corpora.corpus import Corpus
from zoe.corpora.describe import batch_rows
from zoe.corpora.kept import appending, imports
from zoe.corpora.kept.batch_reading import path_first, read_batch
from zoe.corpora.kept.batches import batches_of
from zoe.corpora.kept.joining import Joining
from zoe.corpora.loading import NO_HINTS, fingerprint
from zoe.ui.corpora.guideline_box import ask_guideline, forget_guideline
from zoe.ui.corpora.import_form import FORMATS, PATH_LOOK
from zoe.ui.corpora.picker import choose, typed_reference
from zoe.ui.corpora.reading_form import ask_reading
from zoe.ui.state import memory
from zoe.ui.state.browser import just_once
from zoe.ui.state.inputs import kept
from zoe.ui.widgets.tables import table
from zoe.ui.widgets.text import callout, explained, notes, small
from zoe.ui.widgets.transfers import discard_upload, uploaded_path


def add_batch_form(corpus: Corpus) -> None:
    with st.container(gap="small", key="add-batch"), explained(stop=False):
        if not imports.is_kept(corpus):
            _offer_to_keep(corpus)
            return
        upload_key, path_key = f"batch-{hash(corpus.name):x}", f"path of a batch {corpus.name}"
        result = st.container()
        left, right = st.columns(2, gap="medium")
        with left:
            upload = uploaded_path("Upload a batch", key=upload_key, help=FORMATS)
        typed = right.text_input("Or give its path", disabled=upload is not None, **PATH_LOOK, **kept(path_key))
        reference = upload or path_first(typed_reference(typed))
        if not reference:
            with result:
                _show_result(corpus)
        elif _added(corpus, reference):
            discard_upload(upload_key)
            memory.forget(path_key)
            st.rerun()


def batch_list(corpus: Corpus) -> None:
    """Nothing for a corpus without batches."""
    with st.container(gap="xsmall", key="batches"), explained(stop=False):
        batches = batches_of(corpus)
        if not batches:
            return
        table(batch_rows(corpus), "batches")
        label = batches[-1].name
        with st.popover("Take back the last batch", type="tertiary", key=f"taking back {corpus.digest}"):
            small(f"The records that {label} added are removed, with its guideline. Your original file stays.")
            is_pressed = st.button("Take it back", key=f"take back {corpus.digest}")
        if is_pressed:
            just_once(("take back", corpus.digest), partial(appending.take_back, corpus.name, label))
            memory.forget(_result_key(corpus))
            st.rerun()


def _offer_to_keep(corpus: Corpus) -> None:
    name = imports.free_name(f"my-{corpus.name}" if corpus.entry else corpus.name)
    small(f"Batches are added to a kept corpus, and {corpus.name} is not one. A copy can be kept as {name}.")
    if st.button("Keep a copy", key="keep-for-batches"):

        def keep() -> str:
            imports.keep(name, corpus)
            return name

        with st.spinner("Keeping it"):
            choose(just_once(("keep for batches", corpus.key), keep))
        st.rerun()


def _added(corpus: Corpus, reference: str) -> bool:
    """Whether the batch was stored just now."""
    state = fingerprint(reference)
    scope = f"batch-{hash((corpus.name, state)):x}"
    message, columns = st.container(gap="xsmall"), st.container()
    with columns:
        batch = _ask_batch(corpus, reference, state, scope, message)
    if batch is None:
        return False
    try:
        joining = _joining(corpus, batch, (corpus.key, corpus.choices_file, batch.key, batch.guideline_file))
    except InputError as error:
        with message:
            callout(str(error), tone="bad")
        return False
    if not joining.new:
        with message:
            callout(f"Every record is in {corpus.name} already. {appending.preview(joining).counts}", tone="warning")
        return False
    label = st.text_input("Its label", placeholder=appending.free_label(batch.name, corpus), **kept(f"label {scope}"))
    appended, guideline = None, None
    with st.container(gap="xsmall"), explained(stop=False):
        if corpus.profile.records.has_guideline and st.toggle("It has a new guideline", **kept(f"changed {scope}")):
            guideline = ask_guideline(scope)
            if guideline is None:
                raise InputError("Upload the new guideline, or paste it.")
        appended = appending.preview(joining, label, guideline)
    with message:
        about = appended or appending.preview(joining)
        callout(about.counts, items=about.notes)
        notes(batch.notes)
    if not (st.button("Add this batch", type="primary", key="add-this-batch") and appended):
        return False
    with st.spinner("Adding it"):
        request = ("append", corpus.name, batch.key)
        appended = just_once(request, partial(appending.append, corpus.name, batch, label, guideline))
        memory.remember(_result_key(corpus), appended)
        memory.forget(f"label {scope}", f"changed {scope}", f"columns {scope}")
        forget_guideline(scope)
    return True


def _ask_batch(corpus: Corpus, reference: str, state: str, scope: str, message: DeltaGenerator) -> Corpus | None:
    """Read as the kept corpus was, unless that fails or the person says otherwise."""
    batch = _read_as_kept(corpus.name, reference, (corpus.digest, state))
    if batch and not st.toggle("Columns", **kept(f"columns {scope}")):
        return batch
    form, rows = st.container(), st.container()
    with form:
        return ask_reading(reference, scope, start=batch.hints if batch else NO_HINTS, message=message, rows=rows)


def _show_result(corpus: Corpus) -> None:
    """For as long as that batch is the last."""
    appended: appending.Appended | None = memory.recall(_result_key(corpus))
    batches = batches_of(corpus)
    if appended and (appended.batch is None or (batches and batches[-1].name == appended.batch)):
        callout(appended.summary, tone="good" if appended.batch else "warning", items=appended.notes)


def _result_key(corpus: Corpus) -> str:
    return f"appended to {corpus.name}"


@st.cache_resource(max_entries=2, show_spinner="Reading the batch")
def _read_as_kept(name: str, reference: str, state: tuple[str, str]) -> Corpus | None:
    try:
        return read_batch(name, reference)
    except InputError:
        return None


@st.cache_resource(max_entries=2, show_spinner="Looking for records that are there already")
def _joining(_corpus: Corpus, _batch: Corpus, keys: tuple[object, ...]) -> Joining:
    return Joining(_corpus, _batch)
