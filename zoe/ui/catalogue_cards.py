"""The Corpora page's list: the person's kept corpora, then the catalogue with its download buttons."""

import streamlit as st

from zoe.corpora import imports
from zoe.corpora.catalogue import CatalogueEntry, catalogue
from zoe.corpora.describe import serves
from zoe.corpora.download import get_corpus
from zoe.tasks import TASKS
from zoe.ui import link
from zoe.ui.corpus_picker import choose
from zoe.ui.refusals import explained
from zoe.ui.text import heading, small


def corpus_cards() -> None:
    for name in imports.import_names():
        with st.container(border=True, horizontal=True, vertical_alignment="center", key=f"corpus-{name}"):
            heading(name, "Your own")
            with st.popover("Remove", key=f"remove-menu-{name}"):
                st.write("Its runs and your original file stay.")
                st.button("Remove this corpus", key=f"remove-{name}", on_click=_remove, args=(name,))
            st.button("Open", key=f"open-{name}", on_click=choose, args=(name,))
    small(f"Each card names the papers' audits and tasks. Of the tasks, this version trains: {', '.join(TASKS)}.")
    for entry in catalogue().values():
        with st.container(border=True, gap="xsmall", key=f"corpus-{entry.name}"), explained(stop=False):
            _catalogue_card(entry)


def _remove(name: str) -> None:
    if imports.import_folder(name):
        imports.remove(name)
    if link.corpus() == name:
        choose(next(iter(catalogue())))


def _catalogue_card(entry: CatalogueEntry) -> None:
    is_here, download = entry.local_folder() is not None, False
    with st.container(horizontal=True, vertical_alignment="center"):
        heading(entry.title, f"{entry.name} · {serves(entry)}")
        if is_here:
            st.button("Open", key=f"open-{entry.name}", on_click=choose, args=(entry.name,))
        elif not entry.consent:
            download = st.button("Download", key=f"get-{entry.name}")
    small(f"{entry.description} {entry.authors}. Licence: {entry.licence}.")
    if entry.consent and not is_here:
        small(entry.how_to_get())
    if download:
        _download(entry)


def _download(entry: CatalogueEntry) -> None:
    bar = st.progress(0.0, text="Connecting. Stay on this page until the download ends.")

    def on_progress(file: str, done: int, size: int | None) -> None:
        bar.progress(min(done / size, 1.0) if size else 0.0, text=f"`{file}`" + f": {done / 1e6:,.0f} MB" * (done > 0))

    try:
        get_corpus(entry, on_progress)
    finally:
        bar.empty()
    st.rerun()
