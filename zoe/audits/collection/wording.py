"""What a finding by groups, or against an earlier corpus, says in sentences."""

from collections.abc import Sequence

from zoe.audits.collection import BY, OTHER_CHANGES, SIDES, TOO_LITTLE, GroupRow, compared_change, ranked_figure
from zoe.audits.results import listed
from zoe.core.finding import Figure, Finding
from zoe.core.wording import name_of, points
from zoe.stats.verdicts import MIN_GROUPS_FOR_VERDICT

_MOST_NAMED = 5


def figure_in_words(finding: Finding) -> str:
    """The one that groups and corpora are compared by."""
    return str(finding.settings["compared_by"]).replace("_", " ")


def needing_repair(finding: Finding) -> list[GroupRow]:
    return [row for row in BY.rows(finding) if row["advice"] == "repair"]


def groups_in_words(finding: Finding) -> str:
    rows, column = BY.rows(finding), finding.settings["by"]
    judged = [row for row in rows if row["verdict"] != TOO_LITTLE]
    small = f" {len(rows) - len(judged):,} of the {len(rows):,} have too little data." if judged != rows else ""
    if not judged:
        return f"By {column}, no group has enough data: a verdict needs {MIN_GROUPS_FOR_VERDICT} independent records."
    if worse := [row for row in judged if row["is_worse"]]:
        named = "; ".join(_with_figure(finding, row) for row in worse[:_MOST_NAMED])
        more = f"; and {len(worse) - _MOST_NAMED:,} more" if len(worse) > _MOST_NAMED else ""
        rest = [row for row in needing_repair(finding) if not row["is_worse"]]
        also = f" A bias also shows in {_names(rest)}." if rest and finding.settings["by_is_asked"] else ""
        return f"By {column}, worse than the rest in {figure_in_words(finding)}: {named}{more}.{also}{small}"
    biased = needing_repair(finding)
    if all(row.get("over_rest") is None for row in judged):
        return f"By {column}, only '{judged[0]['group']}' has enough data, so there is none to compare it with."
    if all(row["verdict"] is None for row in judged):
        return f"By {column}, no group's {figure_in_words(finding)} is clearly higher than the rest's.{small}"
    alike = f"By {column}, none of the {len(judged):,} groups that were judged is clearly worse than the rest"
    if finding.advice in ("repair", "collect") and not small and all(row["advice"] == "keep" for row in judged):
        return (
            f"By {column}, no group needs a repair by itself, so the groups' differences may explain the whole's bias."
        )
    if len(biased) == len(judged):
        return f"{alike}: all show the bias.{small}"
    return f"{alike}, though the bias shows in {_names(biased)}.{small}" if biased else f"{alike}.{small}"


def why_no_all_clear(finding: Finding) -> str:
    return f"The whole hides a bias in a part of it: {finding.settings['by']} {_names(needing_repair(finding))}."


def change_in_words(finding: Finding, verdict: str, detail: str) -> str:
    earlier, later = SIDES.rows(finding)
    change, others = compared_change(finding), OTHER_CHANGES.rows(finding)
    what = f"the {figure_in_words(finding)}"
    if earlier["subject"] and earlier["subject"] == later["subject"]:
        what += f" of {later['subject']}" if later["subject"].startswith("'") else f" {later['subject']}"
    successors = _and([row["subject"] for row in others if row["is_successor"]])
    since = f"Since {name_of(earlier['corpus'])}"
    if (change.high or 0) < 0 and (verdict == "better" or others):
        headline = f"{since}, {what} has fallen by {points(change.value)}"
        headline += f", but {successors} took its place" if successors else ""
    elif (change.low or 0) > 0 and (verdict == "worse" or others):
        headline = f"{since}, {what} has risen by {points(change.value)}"
    else:
        headline = f"{since}, {what} has not clearly changed"
        headline += f", but that of {successors} has risen" if successors else ""
    ends = [_side_in_words(Figure.of(side), side["subject"], what) for side in (earlier, later)]
    sentences = [f"{headline}.", f"It went from {ends[0]} to {ends[1]}, a change of {change.points()}.", detail]
    for row in others:
        before, after = (_size(size) for size in (row["earlier"], row["later"]))
        sentences.append(f"That of {row['subject']} went from {before} to {after}.")
    if others:
        sentences.append(f"Together they changed by {finding.figures['net_change'].points()}.")
    return " ".join(filter(None, sentences))


def _size(value: float | None) -> str:
    return Figure(value).points().removeprefix("+")


def _side_in_words(figure: Figure, subject: str, what: str) -> str:
    size = _size(figure.value)
    return size if subject in what else f"{size} ({subject})"


def _with_figure(finding: Finding, row: GroupRow) -> str:
    asks = "" if row["advice"] else ", for you to judge"
    return f"'{row['group']}', {ranked_figure(finding, row).points()}{asks}"


def _and(subjects: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(subjects[:-1]), *subjects[-1:]]))


def _names(rows: Sequence[GroupRow]) -> str:
    return listed([row["group"] for row in rows], _MOST_NAMED)
