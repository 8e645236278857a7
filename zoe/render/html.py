"""Small pieces of HTML. Whatever text they are given stays text."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape

from zoe.render.blocks import Block, Examples, Notes, Table, Tone, Verdict
from zoe.render.page_wording import for_a_page


def callout(
    text: str,
    *,
    tone: Tone = "neutral",
    title: str = "",
    headline: str = "",
    items: Iterable[str] = (),
    small_print: Iterable[str] = (),
    folded: Iterable[str] = (),
) -> str:
    """`headline` is shown large, above the text. The `folded` lines say what was checked, a click away."""
    body = f"<strong>{escape(title)}</strong>" if title else ""
    if headline:
        body += f'<p class="zoe-headline">{message(headline)}</p>'
    body += message(text)
    body += bullets(items)
    if details := " ".join(map(message, small_print)):
        body += f'<p class="zoe-small">{details}</p>'
    if checked := bullets(folded):
        body += f'<details class="zoe-small"><summary>What was checked</summary>{checked}</details>'
    role = "alert" if tone == "bad" and not title else "status"  # a refusal, not a verdict
    return f'<div class="zoe-callout zoe-{tone}" role="{role}">{body}</div>'


def message(text: str) -> str:
    """One of ZOE's own, which may have been worded for the terminal."""
    return escape(for_a_page(text))


def bullets(lines: Iterable[str], style: str = "") -> str:
    items = "".join(f"<li>{message(line)}</li>" for line in lines)
    return f'<ul class="{style}">{items}</ul>' if items else ""


def table(rows: Sequence[Mapping[str, object]]) -> str:
    head = "".join(f"<th>{escape(name)}</th>" for name in rows[0])
    body = "".join(f"<tr>{''.join(f'<td>{escape(str(cell))}</td>' for cell in row.values())}</tr>" for row in rows)
    return f'<div class="zoe-scroll"><table class="zoe-table"><tr>{head}</tr>{body}</table></div>'


def card(caption: str, lines: Iterable[str]) -> str:
    """The lines are HTML already."""
    body = "".join(f'<p dir="auto">{line}</p>' for line in lines)
    head = small(caption)
    return f'<div class="zoe-card">{head}{body}</div>'


def tag(label: str, colour: str) -> str:
    return f'<span class="zoe-tag" style="--tone: {colour}">{escape(label)}</span>'


def small(text: str) -> str:
    return f'<p class="zoe-small">{escape(text)}</p>' if text else ""


def verdict_html(verdict: Verdict) -> str:
    """The first sentence is large, and a doubt follows it. Intervals, method and scope are the small print."""
    if not verdict.headline:  # the summary says what to do
        return callout(verdict.in_full, tone=verdict.tone, title=verdict.title, small_print=verdict.scope)
    small_print = [verdict.details, *verdict.scope] if verdict.details else verdict.scope
    return callout(
        verdict.doubt, tone=verdict.tone, title=verdict.title, headline=verdict.headline, small_print=small_print
    )


def block_html(block: Block) -> str:
    """Any block but a chart, which needs a script."""
    match block:
        case Verdict():
            return verdict_html(block)
        case Notes(lines):
            items = "".join(f"<li>{escape(line)}</li>" for line in lines)
            return f'<ul class="zoe-small">{items}</ul>'
        case Table(title, rows):
            return small(title) + table(rows[: block.shown]) + small(block.rest)
        case Examples(cards):
            return "".join(cards)
    raise TypeError(f"{type(block).__name__} has no plain HTML.")
