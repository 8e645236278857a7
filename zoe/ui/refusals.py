"""Bad input, shown as its one message."""

from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from zoe.errors import InputError, RunError
from zoe.store.disk import explain_os_error
from zoe.ui.text import callout


@contextmanager
def explained(*, stop: bool = True) -> Iterator[None]:
    try:
        yield
    except (InputError, RunError, OSError) as error:
        callout(explain_os_error(error) if isinstance(error, OSError) else str(error), tone="bad")
        if stop:
            st.stop()
