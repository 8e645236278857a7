"""What every page does first."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import streamlit as st

from zoe.errors import InputError, RunError
from zoe.ui.text import callout

_HERE = Path(__file__).parent


def page(title: str, lead: str) -> None:
    # A local icon: Streamlit's named ones are fetched from Google.
    st.set_page_config(page_title=f"{title} · ZOE", page_icon=str(_HERE / "icon.svg"), layout="wide")
    st.html(_HERE / "style.css")
    st.logo(str(_HERE / "logo.svg"), icon_image=str(_HERE / "icon.svg"), size="large")
    st.title(title, anchor=False)
    st.caption(lead)


@contextmanager
def explained(*, stop: bool = True) -> Iterator[None]:
    """Show a refusal as its one message."""
    try:
        yield
    except (InputError, RunError) as error:
        callout(str(error), tone="bad")
        if stop:
            st.stop()
