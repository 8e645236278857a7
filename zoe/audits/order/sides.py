"""The goals and orders of two corpora that are compared. Both get the same goals, and each its own guidelines."""

from collections.abc import Mapping
from typing import Any

from zoe.audits.order.goals import parse_goals
from zoe.audits.order.setup import guideline_name, parse_orders
from zoe.corpora.corpus import Corpus
from zoe.corpora.kept.choices import choices_of


def options_beside(corpus: Corpus, other: Corpus, options: Mapping[str, Any]) -> dict[str, Any]:
    """With which the audit can run on `corpus`: without the other's guidelines, and with its kept goals if need be."""
    goals = parse_goals(options.get("goals") or {})
    orders = {name.strip(): order for name, order in parse_orders(options.get("orders") or {}).items()}
    if orders:
        theirs = _guidelines(other) - _guidelines(corpus)
        if theirs.isdisjoint(orders):
            return dict(options)
        goals = goals or dict.fromkeys(goal.strip() for order in orders.values() for goal in order)
        return {**options, "goals": goals, "orders": {name: orders[name] for name in orders if name not in theirs}}
    if goals or choices_of(corpus).goals or not choices_of(other).goals:
        return dict(options)
    return with_kept_goals(corpus, other, options)


def with_kept_goals(corpus: Corpus, keeper: Corpus, options: Mapping[str, Any]) -> dict[str, Any]:
    """Another corpus's orders are used only if they are of every guideline here: the rest would be left out."""
    kept, names = choices_of(keeper), _guidelines(corpus)
    known = {**kept.orders, **choices_of(corpus).orders}
    orders = {name: [goal for goal in known[name] if goal in kept.goals] for name in sorted(names) if name in known}
    is_complete = len(orders) == len(names) and all(len(order) > 1 for order in orders.values())
    return {**options, "goals": dict(kept.goals), "orders": orders if is_complete else {}}


def _guidelines(corpus: Corpus) -> set[str]:
    return set(map(guideline_name, corpus.dialogues()))
