"""A button that installs the tagger, where it is missing."""

from threading import Lock

import streamlit as st

from zoe.errors import RunError
from zoe.store.disk import explain_os_error
from zoe.text.get_tagger import get_tagger
from zoe.text.tagging import has_tagger
from zoe.ui.text import callout

_INSTALLING = Lock()  # a second press, in any tab, waits and then finds it there


def offer_tagger() -> None:
    about = "Downloads and installs spaCy's English tagger, which work with parts of speech needs."
    if has_tagger() or not st.button("Get the tagger", help=about, key="get-tagger", width="stretch"):
        return
    try:
        with st.spinner("Installing the tagger"), _INSTALLING:
            get_tagger()
    except (RunError, OSError) as error:
        callout(explain_os_error(error) if isinstance(error, OSError) else str(error), tone="bad")
    else:
        st.rerun()
