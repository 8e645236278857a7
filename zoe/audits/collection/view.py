"""The blocks of a finding by groups, or against an earlier corpus."""

from collections.abc import Iterator

from zoe.audits import AUDITS
from zoe.audits.collection import BY, OTHER_CHANGES, SIDES, TOO_LITTLE, GroupRow, further_figure
from zoe.audits.collection.wording import figure_in_words
from zoe.audits.results import BIASED
from zoe.core.finding import Figure, Finding, Row
from zoe.render.blocks import Block, Table, Tone

_CHANGES: dict[str, tuple[str, Tone]] = {
    "better": ("better than", "good"),
    "worse": ("worse than", "bad"),
    "no_detectable_difference": ("no detectable difference from", "neutral"),
}


def change_title(finding: Finding) -> tuple[str, Tone]:
    earlier = finding.settings["against"]
    if finding.verdict is None:
        return f"too little data to compare with {earlier}", "neutral"
    if finding.withheld:
        return f"can't tell yet against {earlier}", "neutral"
    title, tone = _CHANGES[finding.verdict]
    if finding.verdict != "worse" and finding.advice in ("repair", "collect"):
        return f"{title} {earlier}, and still in need of repair", "warning"
    return f"{title} {earlier}", tone


def change_blocks(finding: Finding) -> Iterator[Block]:
    yield Table("", change_rows(finding))


def group_blocks(finding: Finding) -> Iterator[Block]:
    if BY.rows(finding):
        yield Table(f"By {finding.settings['by']}, worst first", group_rows(finding))


def change_rows(finding: Finding) -> list[Row]:
    if not (sides := SIDES.rows(finding)):
        return []
    earlier, later = sides
    subjects = " to ".join(dict.fromkeys(filter(None, (earlier["subject"], later["subject"]))))
    lines = [(subjects, Figure.of(earlier), Figure.of(later), finding.figures["change"])]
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
    rows, effect = BY.rows(finding), AUDITS[finding.kind].effect
    further = [key.removesuffix("_low") for key in rows[0] if key.endswith("_low") and key != "over_rest_low"]
    has_subjects = len({row["subject"] for row in rows if row["subject"]}) > 1
    has_notes = any(row["note"] for row in rows)
    table = []
    for row in rows:
        line: Row = {"Group": row["group"], "Records": f"{row['records']:,}"}
        if has_subjects:
            line["Of"] = row["subject"]
        line[f"{_heading(effect)}, in points"] = _points(Figure.of(row))
        for name in further:
            figure = further_figure(row, name)
            line[_heading(name)] = "" if figure.value is None else figure.percent().replace("-", "−")
        line |= {"Verdict": verdict_in_words(row), "Against the rest": "worse" if row["is_worse"] else ""}
        table.append(line | ({"Note": row["note"]} if has_notes else {}))
    return table


def verdict_in_words(row: GroupRow) -> str:
    verdict = row["verdict"]
    if verdict == TOO_LITTLE:
        return "too little data"
    if verdict in BIASED:
        return {"keep": f"{verdict}, but rare", None: f"{verdict}, for you to judge"}.get(row["advice"], verdict)
    return verdict if row["advice"] else "can't tell yet"


def _heading(figure: str) -> str:
    return figure.replace("_", " ").capitalize()


def _points(figure: Figure) -> str:
    return "" if figure.value is None else figure.points().replace(" points", "")
