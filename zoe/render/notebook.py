"""Blocks in a notebook."""

import sys
from collections.abc import Sequence
from importlib.resources import files
from itertools import groupby

from zoe.core.finding import Finding
from zoe.render.blocks import Block, Chart, Notes, Verdict
from zoe.render.charts.style import CONFIG
from zoe.render.charts.text import as_text
from zoe.render.html import block_html
from zoe.render.terminal import say
from zoe.render.views import blocks_of


def show_finding(finding: Finding) -> None:
    show_blocks(blocks_of(finding))


def show_blocks(blocks: Sequence[Block]) -> None:
    """Outside a notebook, it prints the words alone."""
    shell = sys.modules.get("IPython")
    if hasattr(shell and shell.get_ipython(), "kernel"):
        _display(blocks)
    else:
        say("\n".join(line for block in blocks for line in _words(block)))


def _display(blocks: Sequence[Block]) -> None:
    from IPython.display import HTML, display

    style = files("zoe.render").joinpath("parts.css").read_text(encoding="utf-8")
    for are_charts, neighbours in groupby(blocks, key=lambda block: isinstance(block, Chart)):
        if are_charts:
            for chart in neighbours:
                assert isinstance(chart, Chart)
                heading = {"text": as_text(chart.title), "y": 0.97, "x": 0.01}
                chart.draw().update_layout(title=heading, margin_t=80, template="plotly_white").show(config=CONFIG)
        else:
            body = "".join(map(block_html, neighbours))
            # To a notebook's maths renderer, "$5 or $9" would be a formula.
            display(HTML(f'<style>{style}</style><div class="tex2jax_ignore mathjax_ignore">{body}</div>'))


def _words(block: Block) -> Sequence[str]:
    match block:
        case Verdict():
            return [block.short_title, block.in_full, *block.scope]
        case Notes(lines):
            return lines
    return ()
