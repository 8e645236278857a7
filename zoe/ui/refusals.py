"""Bad input, shown as its one message, and a page that ends early."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

from streamlit.runtime.scriptrunner import StopException

from zoe.errors import InputError, RunError
from zoe.store.disk import explain_os_error
from zoe.ui.text import callout


class PageEnded(StopException):
    """The frame catches it, so that Streamlit sees a whole run."""


def end_page() -> NoReturn:
    """After `st.stop`, Streamlit holds on to the inputs that were not drawn, and they come back empty."""
    raise PageEnded


@contextmanager
def explained(*, stop: bool = True) -> Iterator[None]:
    try:
        yield
    except (InputError, RunError, OSError) as error:
        callout(explain_os_error(error) if isinstance(error, OSError) else str(error), tone="bad")
        if stop:
            end_page()
