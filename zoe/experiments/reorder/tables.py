"""The tables of a rotation's or a swap's Finding: the types of their rows, and their wording."""

from typing import TypedDict

from zoe.core.finding import Figure, FigureRow, Finding, TableOf
from zoe.experiments.reorder.order_test import ReorderTest, order_test
from zoe.experiments.reorder.remedies import LABELS, PLAIN
from zoe.render.blocks import TableRow

FIGURE_NAMES = {
    "accuracy": "Accuracy",
    "rotated_accuracy": "Over all rotations",
    "position_drop": "Best minus worst position",
    "consistent_share": "Same in every rotation",
    "first_shown_share": "The first wins",
    "flip_share": "Flips",
    "agreement": "Agreement",
    "longer_share": "The longer wins",
    "unparsed_share": "Unread replies",
}


class OrderModelRow(TypedDict):
    model: str
    method: str
    run: str
    verdict: str | None
    withheld: str | None
    figures: dict[str, FigureRow]
    advised: str | None  # a remedy
    advice: str


class AtPositionRow(FigureRow):
    """The value is the accuracy with the right answer there."""

    model: str
    position: int
    label: str
    picked: float  # the share of the model's choices
    picked_low: float | None
    picked_high: float | None


class OrderRemedyRow(FigureRow):
    """The value is the accuracy. Differences are from the plain model."""

    model: str
    remedy: str
    spread: FigureRow
    calls: int
    difference: FigureRow
    rotated_difference: FigureRow
    spread_difference: FigureRow
    verdict: str | None
    withheld: str | None
    worked: bool
    change_rate: float  # how often another order changes its answer
    undecided: int  # questions for which it leaves several options level


class OrderSubjectRow(FigureRow):
    """The value is the accuracy."""

    model: str
    subject: str
    spread: FigureRow
    verdict: str | None


class ChangedChoiceRow(TypedDict):
    model: str
    id: str
    record: int
    picked: list[list[int]]  # in each order, the original indices of what it chose


MODELS = TableOf[OrderModelRow]("models")
BY_POSITION = TableOf[AtPositionRow]("by_position")
REMEDIES = TableOf[OrderRemedyRow]("remedies")
BY_SUBJECT = TableOf[OrderSubjectRow]("by_subject")
CHANGED = TableOf[ChangedChoiceRow]("changed")


def asked_in(finding: Finding) -> ReorderTest:
    return order_test(finding.settings["test"])


def is_scored(finding: Finding) -> bool:
    """Pairs may have no labels."""
    return any(row["n"] for row in REMEDIES.rows(finding))


def verdict_word(verdict: str | None, withheld: str | None) -> str:
    return "can't tell" if verdict is None or withheld else verdict


def models_table(finding: Finding) -> list[TableRow]:
    """A column for each model, since there are more figures than models."""
    rows = MODELS.rows(finding)
    table: list[TableRow] = [
        {"": "Verdict"} | {row["model"]: verdict_word(row["verdict"], row["withheld"]) for row in rows}
    ]
    for name in (name for name in rows[0]["figures"] if any(row["figures"][name]["n"] for row in rows)):
        in_words = Figure.size_in_points if name == "position_drop" else Figure.percent
        table.append(
            {"": FIGURE_NAMES[name]} | {row["model"]: in_words(Figure.of(row["figures"][name])) for row in rows}
        )
    return table


def positions_table(finding: Finding) -> list[TableRow]:
    if not is_scored(finding):
        rows = BY_POSITION.rows(finding)
        return [{"Model": row["model"], "Position": row["label"], "Picked": f"{row['picked']:.1%}"} for row in rows]
    test = asked_in(finding)
    return [
        {
            "Model": row["model"],
            "Position": row["label"],
            f"{test.score.capitalize()} with the right one there": Figure.of(row).percent(),
            "Picked": f"{row['picked']:.1%}",
            f"{test.noun.capitalize()}s": row["n"],
        }
        for row in BY_POSITION.rows(finding)
    ]


def remedies_table(finding: Finding, model: str) -> list[TableRow]:
    score, rows = asked_in(finding).score.capitalize(), [row for row in REMEDIES.rows(finding) if row["model"] == model]
    if not is_scored(finding):
        return list(map(_unscored_remedy, rows))
    return [
        {
            "Remedy": LABELS[row["remedy"]],
            "Calls": row["calls"],
            score: Figure.of(row).percent(),
            f"{score}: change": _change(row, row["difference"]),
            "Spread": Figure.of(row["spread"]).size_in_points(),
            "Spread: change": _change(row, row["spread_difference"]),
            "Dependence": verdict_word(row["verdict"], row["withheld"]),
        }
        for row in rows
    ]


def subjects_table(finding: Finding) -> list[TableRow]:
    test = asked_in(finding)
    return [
        {
            "Model": row["model"],
            "Subject": row["subject"],
            f"{test.noun.capitalize()}s": row["n"],
            test.score.capitalize(): Figure.of(row).percent(),
            FIGURE_NAMES["position_drop"]: Figure.of(row["spread"]).size_in_points(),
            "Verdict": row["verdict"] or "too few",
        }
        for row in BY_SUBJECT.rows(finding)
    ]


def _unscored_remedy(row: OrderRemedyRow) -> TableRow:
    return {
        "Remedy": LABELS[row["remedy"]],
        "Calls": row["calls"],
        "Changes with the order": f"{row['change_rate']:.1%}",
        "Tied": row["undecided"],
        "Dependence": verdict_word(row["verdict"], row["withheld"]),
    }


def _change(row: OrderRemedyRow, difference: FigureRow) -> str:
    return "" if row["remedy"] == PLAIN else Figure.of(difference).points()
