"""A result as data. The terminal, the notebook, the report and the default page draw these, and know nothing else."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from zoe.core.finding import Figure, Finding
from zoe.core.wording import Command

if TYPE_CHECKING:
    import plotly.graph_objects as go

Tone = Literal["neutral", "good", "warning", "bad"]
TableRow = Mapping[str, object]  # from a column's heading to its cell, in words


@dataclass(frozen=True, kw_only=True)
class Verdict:
    title: str
    short_title: str  # with the verdict's own word, as `--json` and `--fail-on` have it
    tone: Tone
    headline: str  # the summary's first sentence; empty where nothing was judged
    details: str  # the rest of the summary
    doubt: str  # why the verdict grounds no advice
    scope: Sequence[str]  # what was checked, and what was not

    @property
    def in_full(self) -> str:
        summary = f"{self.headline} {self.details}".strip()
        return summary if self.doubt in summary else f"{summary} {self.doubt}"


@dataclass(frozen=True)
class Notes:
    lines: Sequence[str]


@dataclass(frozen=True)
class Chart:
    title: str
    draw: Callable[[], "go.Figure"]  # a terminal never calls it


@dataclass(frozen=True)
class Table:
    title: str
    rows: Sequence[TableRow]
    shown: int | None = None  # where it can't be paged, only so many rows are drawn. A saved copy has all.

    @property
    def rest(self) -> str:
        """Says how many are not drawn."""
        hidden = len(self.rows) - len(self.rows[: self.shown])
        return f"And {hidden:,} more." if hidden else ""


@dataclass(frozen=True)
class Examples:
    cards: Sequence[str]  # HTML, from `zoe.render.cards` or `zoe.render.html.card`


@dataclass(frozen=True)
class Point:
    """A bar or cell whose examples a page lists when it is clicked."""

    label: str
    ids: Sequence[str]
    cards: Callable[[Sequence[str]], Iterable[str]]  # for some of the ids


Block = Verdict | Notes | Chart | Table | Examples


def figures_table(figures: Mapping[str, Figure]) -> Table:
    rows = [{"Figure": name, "Value (95% interval)": figure.score(), "n": figure.n} for name, figure in figures.items()]
    return Table("", rows)


def without_empty(blocks: Sequence[Block]) -> list[Block]:
    def is_empty(block: Block) -> bool:
        match block:
            case Table(_, content) | Notes(content) | Examples(content):
                return not content
        return False

    return [block for block in blocks if not is_empty(block)]


@dataclass(frozen=True, kw_only=True)
class Chapter:
    """A part of the report: an audit, a test, or runs on one test set."""

    title: str
    findings: Sequence[Finding]
    blocks: Sequence[Block]
    commands: Sequence[Command]  # that repeat it
    settings: Mapping[str, Any] = field(default_factory=dict)
    in_brief: Sequence[str] = ()  # for the first page, in the place of its findings

    @property
    def notes(self) -> list[str]:
        return [line for block in self.blocks if isinstance(block, Notes) for line in block.lines]
