"""Examples, a page at a time."""

from collections.abc import Sequence
from math import ceil
from typing import TypeVar

import streamlit as st

from zoe.records import GroundedExample
from zoe.report import documents
from zoe.report.documents import Answer

T = TypeVar("T")


def one_page(items: Sequence[T], *, key: str, size: int = 5) -> Sequence[T]:
    pages = ceil(len(items) / size)
    page = st.pagination(pages, key=f"page-{key}") if pages > 1 else 1
    return items[(page - 1) * size : page * size]


def example_card(example: GroundedExample, caption: str, answers: Sequence[Answer] = ()) -> None:
    st.html(documents.example_card(example, caption, answers))
