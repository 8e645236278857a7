"""Work that may take a while: done once, with its progress in view."""

from collections.abc import Callable
from threading import Lock
from typing import Any, TypeVar

import streamlit as st

from zoe.progress import listening
from zoe.ui.text import small

T = TypeVar("T")


def once(slot: dict[str, Any], doing: str, work: Callable[[], T]) -> T:
    """`slot` comes from a cached function. The work stays outside that, since Streamlit would replay its progress."""
    line = st.empty()  # always, or what follows would move up on the next run, and an open expander would close
    if "result" not in slot:
        with st.spinner(doing), slot.setdefault("lock", Lock()):

            def show(text: str) -> None:
                with line:
                    small(text)

            if "result" not in slot:  # another tab may have done it meanwhile
                with listening(show):
                    slot["result"] = work()
            line.empty()
    result: T = slot["result"]
    return result
