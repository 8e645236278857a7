"""What every page does first."""

from contextlib import suppress
from pathlib import Path

import streamlit as st

from zoe.ui import errands, link, sidebar
from zoe.ui.gate import refusal
from zoe.ui.pages import HOME, PAGES
from zoe.ui.presses import hold_presses
from zoe.ui.refusals import PageEnded
from zoe.ui.share import share_menu
from zoe.ui.text import callout
from zoe.ui.typed_options import keep_typed_options

_HERE = Path(__file__).parent
_SHEETS = (_HERE.parent / "report" / "parts.css", _HERE / "style.css")
_STYLE = f"<style>{''.join(sheet.read_text(encoding='utf-8') for sheet in _SHEETS)}</style>"


def run_app() -> None:
    """What surrounds the pages is drawn here, so that it stays in place when the page changes."""
    listed = [st.Page(known.file, title=known.title, default=name == HOME) for name, known in PAGES.items()]
    opened = st.navigation(listed, position="hidden")
    link.follow(PAGES[opened.url_path or HOME])
    st.html(_STYLE)
    hold_presses()
    st.logo(str(_HERE / "logo.svg"), icon_image=str(_HERE / "icon.svg"), size="large")
    sidebar.draw()
    keep_typed_options()
    with suppress(PageEnded):
        opened.run()


def page(title: str, lead: str) -> None:
    # A local icon: Streamlit's named ones are fetched from Google.
    st.set_page_config(page_title=f"{title} · ZOE", page_icon=str(_HERE / "icon.svg"), layout="wide")
    if reason := refusal():
        callout(reason, tone="bad")
        st.stop()
    errands.make_room()
    with st.container(horizontal=True, vertical_alignment="center", key="page-head"):
        with st.container(gap=None):
            st.title(title, anchor=False)
            st.caption(lead)
        share_menu()
