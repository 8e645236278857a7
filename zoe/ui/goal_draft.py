"""The Goal order page's goals as they are typed, with each guideline's order of them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from zoe.audits.goals import make_goals
from zoe.errors import InputError


class GoalRow(NamedTuple):
    name: str = ""
    pattern: str = ""


@dataclass(frozen=True)
class GoalDraft:
    rows: tuple[GoalRow, ...]
    orders: Mapping[str, tuple[int, ...]]  # of rows, so that an order follows a renamed goal

    @classmethod
    def of(cls, goals: Iterable[tuple[str, str | None]], orders: Mapping[str, Sequence[str]]) -> "GoalDraft":
        draft = cls(tuple(GoalRow(name, pattern or "") for name, pattern in goals), {})
        for guideline, order in orders.items():
            draft = draft.with_order(guideline, order)
        return draft

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(row.name.strip() for row in self.rows if row.name.strip()))

    def row(self, number: int) -> GoalRow:
        return self.rows[number] if number < len(self.rows) else GoalRow()

    def order(self, guideline: str) -> list[str]:
        return list(dict.fromkeys(self.rows[number].name.strip() for number in self.orders.get(guideline, ())))

    def with_cell(self, number: int, column: str, typed: str) -> "GoalDraft":
        """A goal whose name is emptied leaves the orders."""
        rows = [self.row(place) for place in range(max(len(self.rows), number + 1))]
        rows[number] = rows[number]._replace(**{column: typed})
        named = {place for place, row in enumerate(rows) if row.name.strip()}
        orders = {name: tuple(place for place in order if place in named) for name, order in self.orders.items()}
        while rows and rows[-1] == GoalRow():
            rows.pop()
        return GoalDraft(tuple(rows), orders)

    def with_guidelines(self, guidelines: Sequence[str]) -> "GoalDraft":
        return replace(self, orders={name: self.orders.get(name, ()) for name in guidelines})

    def with_order(self, guideline: str, goals: Sequence[str]) -> "GoalDraft":
        names = [row.name.strip() for row in self.rows]
        order = tuple(names.index(goal) for goal in goals if goal in names)
        return replace(self, orders={**self.orders, guideline: order})

    def options(self) -> dict[str, Any]:
        """The order audit's. They are checked here, since the audit takes its own goals when it is given none."""
        goals: dict[str, str | None] = {}
        for row in self.rows:
            name = row.name.strip()
            if name in goals:
                raise InputError(f"Two goals are called '{name}'. Rename one.")
            if name:
                goals[name] = row.pattern if row.pattern.strip() else None
        make_goals(goals, ())
        orders = {guideline: self.order(guideline) for guideline in self.orders}
        return {"goals": goals, "orders": {name: order for name, order in orders.items() if len(order) > 1}}
