"""Widgets for text that may come from a person's files.

Streamlit reads most strings as Markdown, maths or emoji codes, so these write escaped HTML instead.
"""

from collections.abc import Iterable, Mapping, Sequence
from html import escape
from typing import Literal

import streamlit as st

Tone = Literal["neutral", "good", "warning", "bad"]


def callout(text: str, *, tone: Tone = "neutral", title: str = "", items: Iterable[str] = ()) -> None:
    listed = "".join(f"<li>{escape(item)}</li>" for item in items)
    heading = f"<strong>{escape(title)}</strong>" if title else ""
    body = heading + escape(text) + f"<ul>{listed}</ul>" * bool(listed)
    role = "alert" if tone == "bad" and not title else "status"  # a refusal, not a verdict
    st.html(f'<div class="zoe-callout zoe-{tone}" role="{role}">{body}</div>')


def small(text: str) -> None:
    st.html(f'<p class="zoe-small">{escape(text)}</p>')


def heading(title: str, detail: str) -> None:
    st.html(f'<strong>{escape(title)}</strong><p class="zoe-small">{escape(detail)}</p>')


def fact_list(facts: Mapping[str, str]) -> None:
    rows = "".join(f"<tr><th>{escape(name)}</th><td>{escape(value)}</td></tr>" for name, value in facts.items())
    st.html(f'<table class="zoe-table zoe-facts">{rows}</table>')


def notes(lines: Iterable[str]) -> None:
    if items := "".join(f"<li>{escape(line)}</li>" for line in lines):
        st.html(f'<ul class="zoe-small">{items}</ul>')


def table(rows: Sequence[Mapping[str, object]]) -> None:
    """Unlike `st.dataframe`, it has no export that would turn `=1+1` into a formula."""
    if not rows:
        return
    head = "".join(f"<th>{escape(name)}</th>" for name in rows[0])
    body = "".join(f"<tr>{''.join(f'<td>{escape(str(cell))}</td>' for cell in row.values())}</tr>" for row in rows)
    st.html(f'<div class="zoe-scroll"><table class="zoe-table"><tr>{head}</tr>{body}</table></div>')


def tag(label: str, colour: str) -> str:
    return f'<span class="zoe-tag" style="--tone: {colour}">{escape(label)}</span>'
