"""What every page does first."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import streamlit as st

from zoe.errors import InputError, RunError
from zoe.store.disk import explain_os_error
from zoe.ui.gate import refusal
from zoe.ui.share import share_menu
from zoe.ui.text import TABLES_DRAWN, callout

_HERE = Path(__file__).parent
_SHEETS = (_HERE.parent / "report" / "parts.css", _HERE / "style.css")
_STYLE = f"<style>{''.join(sheet.read_text(encoding='utf-8') for sheet in _SHEETS)}</style>"


def page(title: str, lead: str) -> None:
    # A local icon: Streamlit's named ones are fetched from Google.
    st.set_page_config(page_title=f"{title} · ZOE", page_icon=str(_HERE / "icon.svg"), layout="wide")
    st.html(_STYLE)
    if reason := refusal():
        callout(reason, tone="bad")
        st.stop()
    st.session_state[TABLES_DRAWN] = 0
    st.logo(str(_HERE / "logo.svg"), icon_image=str(_HERE / "icon.svg"), size="large")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.title(title, anchor=False)
        share_menu()
    st.caption(lead)


@contextmanager
def explained(*, stop: bool = True) -> Iterator[None]:
    """Show a refusal as its one message."""
    try:
        yield
    except (InputError, RunError, OSError) as error:
        callout(explain_os_error(error) if isinstance(error, OSError) else str(error), tone="bad")
        if stop:
            st.stop()
