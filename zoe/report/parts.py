"""Small pieces of HTML. Whatever text they are given stays text."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape
from typing import Literal

Tone = Literal["neutral", "good", "warning", "bad"]


def callout(
    text: str, *, tone: Tone = "neutral", title: str = "", items: Iterable[str] = (), small_print: Iterable[str] = ()
) -> str:
    listed = "".join(f"<li>{escape(item)}</li>" for item in items)
    heading = f"<strong>{escape(title)}</strong>" if title else ""
    body = heading + escape(text) + f"<ul>{listed}</ul>" * bool(listed)
    body += "".join(f'<p class="zoe-small">{escape(line)}</p>' for line in small_print)
    role = "alert" if tone == "bad" and not title else "status"  # a refusal, not a verdict
    return f'<div class="zoe-callout zoe-{tone}" role="{role}">{body}</div>'


def table(rows: Sequence[Mapping[str, object]]) -> str:
    head = "".join(f"<th>{escape(name)}</th>" for name in rows[0])
    body = "".join(f"<tr>{''.join(f'<td>{escape(str(cell))}</td>' for cell in row.values())}</tr>" for row in rows)
    return f'<div class="zoe-scroll"><table class="zoe-table"><tr>{head}</tr>{body}</table></div>'


def card(caption: str, lines: Iterable[str]) -> str:
    """The lines are HTML already."""
    body = "".join(f'<p dir="auto">{line}</p>' for line in lines)
    head = f'<p class="zoe-small">{escape(caption)}</p>' * bool(caption)
    return f'<div class="zoe-card">{head}{body}</div>'


def tag(label: str, colour: str) -> str:
    return f'<span class="zoe-tag" style="--tone: {colour}">{escape(label)}</span>'
