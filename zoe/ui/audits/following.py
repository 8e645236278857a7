"""The two controls that every audit's page has: "By" a column, and "Against" an earlier corpus."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from zoe.core.finding import Finding
from zoe.corpora.catalogue import catalogue
from zoe.corpora.columns import column_names
from zoe.corpora.corpus import Corpus
from zoe.corpora.kept.imports import import_names
from zoe.corpora.loading import fingerprint, load_beside
from zoe.ui.corpora.picker import typed_reference
from zoe.ui.state import link
from zoe.ui.state.inputs import linked
from zoe.ui.widgets.text import explained, once
from zoe.ui.widgets.transfers import uploaded_path

UPLOAD = "Upload a file…"


@dataclass(frozen=True)
class Following:
    by: str | None
    against: Corpus | None
    upload: str | None  # the name of the earlier corpus's file, where it was uploaded

    def as_repeated(self, finding: Finding) -> Finding:
        """A command names the person's own file, and not the server's copy of it."""
        if not (self.upload and self.against):
            return finding
        return replace(finding, settings=finding.settings | {"against_opened_as": self.upload})


def ask_following(corpus: Corpus, finding: Finding, row: DeltaGenerator) -> Following:
    """`finding` is the plain one. The controls go into `row`. An earlier corpus that can't be opened is left out."""
    with row:
        about = "The same figure for each annotator, batch or other part. Pick a column, or type its name."
        by = column_box("By", "by", corpus, finding.settings.get("by", "None"), about)
        chosen = st.selectbox(
            "Against",
            [UPLOAD, *(name for name in (*import_names(), *catalogue()) if name != link.corpus())],
            index=None,
            placeholder="No earlier corpus",
            accept_new_options=True,
            help="The change since an earlier corpus. Pick one, upload its file, or type a path and press Enter.",
            width=210,
            **linked("against"),
        )
    reference, upload, earlier = chosen and typed_reference(chosen), None, None
    with st.container():
        if chosen == UPLOAD:
            reference = uploaded_path("The earlier corpus", key=f"against-{hash(link.corpus()):x}")
            upload = reference and Path(reference).name
        if reference:
            with explained(stop=False):
                slot = _earlier_slot(reference, fingerprint(reference), corpus.key)
                earlier = once(slot, "Reading the earlier corpus", lambda: load_beside(reference, corpus))
    return Following(by, earlier, upload)


def column_box(label: str, parameter: str, corpus: Corpus, unset: str, about: str) -> str | None:
    """A name is taken as it is typed or linked, for the audit to refuse."""
    look = {"placeholder": unset, "help": about, "width": 170, **linked(parameter)}
    chosen: str | None = st.selectbox(label, offered_columns(corpus), index=None, accept_new_options=True, **look)
    return chosen


def offered_columns(corpus: Corpus) -> list[str]:
    return _columns(corpus.key, [path.name for path in corpus.files], corpus)


@st.cache_resource(max_entries=16, show_spinner=False)
def _columns(key: str, file_names: list[str], _corpus: Corpus) -> list[str]:
    return column_names(_corpus)


@st.cache_resource(max_entries=2, show_spinner=False)
def _earlier_slot(reference: str, content_fingerprint: str, beside: str) -> dict[str, Any]:
    return {}
