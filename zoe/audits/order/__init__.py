"""The order audit: what it takes, and the rows that it gives."""

from collections.abc import Mapping
from typing import Any, TypedDict

from zoe.audits.entry import GUIDELINE, AuditEntry, AuditOption
from zoe.core.finding import FigureRow, TableOf
from zoe.core.records import Dialogue


def _goals(settings: Mapping[str, Any]) -> list[str]:
    goals = settings["goals"] if settings.get("goals_from") in ("given", "kept") else {}
    return [f"{name}={pattern}" if pattern else name for name, pattern in goals.items()]


def _orders(settings: Mapping[str, Any]) -> list[str]:
    return [f"{name}={','.join(goals)}" for name, goals in settings["orders"].items()] if _goals(settings) else []


AUDIT = AuditEntry(
    "Goal order",
    "Do dialogues take up their goals in the order in which the guideline lists them?",
    "zoe.audits.order.compute:audit_order",
    "guideline_effect",
    view="zoe.audits.order.view:OrderView",
    measure="zoe.audits.order.measure:OrderMeasure",
    options=(
        AuditOption(
            "goals",
            "A span's label, a keyword, or a name with a pattern",
            list,
            flag="goal",
            metavar="NAME[=REGEX]",
            recall=_goals,
        ),
        AuditOption(
            "orders",
            "The order in which a guideline lists the goals",
            list,
            flag="order",
            metavar="GUIDELINE=GOAL,GOAL",
            recall=_orders,
        ),
        GUIDELINE,
    ),
    suits=lambda profile: profile.holds(Dialogue),
    needs="free dialogues",
    affected="dialogues that keep to the order",
    demo="demo-dialogues",
    page="pages/order.py",
)


class GoalMatchRow(TypedDict):
    goal: str
    found_by: str
    count: int
    n: int


class PairRow(FigureRow):
    guideline: str
    first: str
    second: str


class PrecedenceRow(PairRow):
    examples: list[str]


class OrderDifferenceRow(PairRow):
    other: str  # the guideline whose share is subtracted
    p: float
    significant: bool


class OrderRow(TypedDict):
    guideline: str
    order: list[str]
    count: int
    examples: list[str]


GOALS = TableOf[GoalMatchRow]("goals")
PRECEDENCE = TableOf[PrecedenceRow]("precedence")
DIFFERENCES = TableOf[OrderDifferenceRow]("differences")
ORDERS = TableOf[OrderRow]("orders")
