"""A table, with a button that saves it. `st.dataframe`'s own export would turn `=1+1` into a formula."""

from collections.abc import Callable, Sequence

import streamlit as st

from zoe.finding import Row
from zoe.report import parts
from zoe.ui.downloads import download_table
from zoe.ui.examples import one_page


def table(rows: Sequence[Row], name: str, *, whole: Callable[[], Sequence[Row]] | None = None) -> None:
    """`name` is its own on the page, and ends the file's name. `whole` is saved where the rows are only a part."""
    if not rows:
        return
    st.html(parts.table(rows))
    download_table("Save as CSV", whole or (lambda: rows), name, key=f"csv-{name}", type="tertiary")


@st.fragment
def paged_table(rows: Sequence[Row], name: str, *, size: int = 5) -> None:
    table(one_page(rows, key=f"{name}-{hash(repr(rows[:size])):x}-{len(rows)}", size=size), name, whole=lambda: rows)
