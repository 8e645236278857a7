"""The blocks of a finding by groups, or against an earlier corpus."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from zoe.audits import AUDITS
from zoe.audits.collection import (
    BY,
    OTHER_CHANGES,
    SIDES,
    TOO_LITTLE,
    GroupRow,
    charts,
    compared_change,
    further_figure,
    ranked_figure,
)
from zoe.audits.collection.wording import figure_in_words
from zoe.audits.results import BIASED, listed
from zoe.core.finding import Figure, Finding, Row
from zoe.render.blocks import Block, Chart, Notes, Table, Tone

_GROUPS_SHOWN = 20
_NOTES_SHOWN = 5
_CHANGES: dict[str, tuple[str, Tone]] = {
    "better": ("better than", "good"),
    "worse": ("worse than", "bad"),
    "no_detectable_difference": ("no detectable difference from", "neutral"),
}


def change_title(finding: Finding) -> tuple[str, Tone]:
    earlier = finding.settings["against"]
    if not SIDES.rows(finding):
        return f"can't be compared with {earlier}", "neutral"
    if finding.verdict is None:
        return f"too little data to compare with {earlier}", "neutral"
    if finding.withheld:
        return f"can't tell yet against {earlier}", "neutral"
    title, tone = _CHANGES[finding.verdict]
    if finding.verdict != "worse" and finding.advice in ("repair", "collect"):
        return f"{title} {earlier}, but in need of repair", "warning"
    return f"{title} {earlier}", tone


def change_blocks(finding: Finding) -> Iterator[Block]:
    if charts.has_sides(finding):
        yield Chart("Earlier and later", partial(charts.earlier_and_later, finding))
    yield Table("", change_rows(finding))


def group_blocks(finding: Finding) -> Iterator[Block]:
    if not BY.rows(finding):
        return
    if chart := group_chart(finding):
        yield chart
    yield Table(f"By {finding.settings['by']}, worst first", group_rows(finding), shown=_GROUPS_SHOWN)
    if notes := group_notes(finding):
        yield Notes(notes)


def group_chart(finding: Finding) -> Chart | None:
    """Groups that follow each other in time are drawn in that order."""
    column = finding.settings["by"]
    if charts.has_trend(finding):
        return Chart(f"The trend by {column}", partial(charts.trend, finding))
    if charts.has_ranking(finding):
        return Chart(f"By {column}, worst first", partial(charts.ranking, finding))
    return None


def change_rows(finding: Finding) -> list[Row]:
    if not (sides := SIDES.rows(finding)):
        return []
    earlier, later = sides
    lines = [(charts.followed_subject(finding), Figure.of(earlier), Figure.of(later), compared_change(finding))]
    lines += [
        (row["subject"], Figure(row["earlier"]), Figure(row["later"]), Figure.of(row))
        for row in OTHER_CHANGES.rows(finding)
    ]
    heading = f"{figure_in_words(finding).capitalize()}, in points"
    return [
        {heading: subject, "Earlier": _points(before), "Later": _points(after), "Change": _points(change)}
        for subject, before, after, change in lines
    ]


def group_rows(finding: Finding) -> list[Row]:
    """The figure that they are compared by comes first."""
    rows, effect = BY.rows(finding), AUDITS[finding.kind].effect
    compared_by, beside = finding.settings["compared_by"], charts.figures_beside(finding)
    has_subjects = len({row["subject"] for row in rows if row["subject"]}) > 1
    table = []
    for row in rows:
        line: Row = {"Group": row["group"], "Records": f"{row['records']:,}"}
        if has_subjects:
            line["Of"] = row["subject"]
        line[f"{_heading(compared_by)}, in points"] = _points(ranked_figure(finding, row))
        if effect not in (compared_by, *beside) and (effect in finding.figures or not beside):
            line[f"{_heading(effect)}, in points"] = _points(Figure.of(row))
        for name in beside:
            share = further_figure(row, name).value
            line[_heading(name)] = "" if share is None else Figure(share).percent()
        line["Verdict"] = verdict_in_words(row) + ("; worse than the rest" if row["is_worse"] else "")
        table.append(line)
    return table


def group_notes(finding: Finding) -> list[str]:
    """Once for all the groups that share one."""
    groups = defaultdict(list)
    for row in BY.rows(finding):
        if row["note"]:
            groups[row["note"]].append(row["group"])
    notes = [f"{listed(names)}: {note}" for note, names in groups.items()]
    more = len(notes) - _NOTES_SHOWN
    return [*notes[:_NOTES_SHOWN], f"And {more:,} more such notes."] if more > 1 else notes


def verdict_in_words(row: GroupRow) -> str:
    verdict = row["verdict"]
    if verdict is None:
        return "no verdict"
    if verdict == TOO_LITTLE:
        return "too little data"
    if verdict in BIASED:
        return {"keep": f"{verdict}, but rare", None: f"{verdict}, for you to judge"}.get(row["advice"], verdict)
    return verdict if row["advice"] else "can't tell yet"


def _heading(figure: str) -> str:
    return figure.replace("_", " ").capitalize()


def _points(figure: Figure) -> str:
    return "" if figure.value is None else figure.points().replace(" points", "")
