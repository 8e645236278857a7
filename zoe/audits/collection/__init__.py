"""Any audit, followed through a collection: part by part, and against an earlier corpus. These are the rows."""

from collections.abc import Mapping
from typing import Any, TypedDict

from zoe.core.finding import Figure, FigureRow, Finding, Status, TableOf

TOO_LITTLE = "too_little_data"


class GroupRow(FigureRow):
    """The audit's main figure for the records that have one value in a column.

    Any further figure has three more columns: its name, and that with `_low` and `_high`. `over_rest` is one.
    """

    group: str
    verdict: str | None  # corrected for the number of groups; `too_little_data`; None if the figure only describes
    advice: str | None  # keep or repair; None where the verdict grounds neither
    is_worse: bool  # than the other groups, after the same correction
    records: int
    subject: str  # the word, place or cue that the figure is of
    note: str
    place: int | None  # in time, from 0, where the column has an order
    guideline: str | None  # that its records were collected under
    examples: list[str]  # the affected records


class SideRow(FigureRow):
    """One of the two figures whose difference is the change."""

    side: str  # earlier or later
    corpus: str
    subject: str
    records: int


class OtherChangeRow(FigureRow):
    """The change in another word, place or cue than the one that is followed."""

    subject: str
    earlier: float
    later: float
    is_successor: bool


class AloneRow(TypedDict):
    """What the audit says of the later corpus by itself."""

    status: Status
    verdict: str | None
    summary: str
    withheld: str | None


BY = TableOf[GroupRow]("by")
SIDES = TableOf[SideRow]("against")
OTHER_CHANGES = TableOf[OtherChangeRow]("other_changes")
ALONE = TableOf[AloneRow]("alone")


def rows_by_group(finding: Finding | None) -> dict[str, GroupRow]:
    return {row["group"]: row for row in BY.rows(finding)} if finding else {}


def further_figure(row: Mapping[str, Any], name: str) -> Figure:
    return Figure(row.get(name), row.get(f"{name}_low"), row.get(f"{name}_high"), row["n"])


def further_columns(name: str, figure: Figure) -> dict[str, float | None]:
    return {name: figure.value, f"{name}_low": figure.low, f"{name}_high": figure.high}


def compared_change(finding: Finding) -> Figure:
    """In the figure that corpora are compared by, which `change` is too unless the audit has both."""
    figures = finding.figures
    return figures.get(f"{finding.settings.get('compared_by')}_change") or figures.get("change", Figure(None))


def ranked_figure(finding: Finding, row: GroupRow) -> Figure:
    """The one that the groups are compared by."""
    name = finding.settings["compared_by"]
    return further_figure(row, name) if name in row else Figure.of(row)
