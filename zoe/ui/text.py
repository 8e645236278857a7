"""Widgets for text that may come from a person's files.

Streamlit reads most strings as Markdown, maths or emoji codes, so these write escaped HTML instead.
A message that names a flag or a command is reworded to name the page's control.
"""

from collections.abc import Iterable, Mapping
from html import escape

import streamlit as st

from zoe.report import parts
from zoe.report.parts import Tone


def callout(text: str, *, tone: Tone = "neutral", title: str = "", items: Iterable[str] = ()) -> None:
    st.html(parts.callout(text, tone=tone, title=title, items=items))


def small(text: str) -> None:
    st.html(f'<p class="zoe-small">{parts.message(text)}</p>')


def heading(title: str, detail: str) -> None:
    st.html(f'<strong>{escape(title)}</strong><p class="zoe-small">{parts.message(detail)}</p>')


def fact_list(facts: Mapping[str, str]) -> None:
    rows = "".join(f"<tr><th>{escape(name)}</th><td>{escape(value)}</td></tr>" for name, value in facts.items())
    st.html(f'<table class="zoe-table zoe-facts">{rows}</table>')


def notes(lines: Iterable[str]) -> None:
    if listed := parts.bullets(lines, "zoe-small"):
        st.html(listed)


def card(caption: str, lines: Iterable[str]) -> None:
    """The lines are HTML already."""
    st.html(parts.card(caption, lines))
