"""What ZOE knows of particular corpora's guidelines. A corpus is recognised by its ids, whatever its file is called."""

import tomllib
from collections.abc import Collection
from functools import cache
from typing import Any

from zoe.corpora.corpus import Corpus
from zoe.store import files
from zoe.store.paths import bundled
from zoe.text.guideline import WordCounts


def guideline_counts(corpus: Corpus) -> WordCounts | None:
    """CCPE-M's download has no guideline, so ZOE carries the counts of its words."""
    if not next(corpus.usable()).id.startswith("CCPE-"):
        return None
    return WordCounts(**files.read_json(bundled("data") / "presets" / "ccpe-guideline.json")["counts"])


def goal_orders(guidelines: Collection[str]) -> tuple[list[str], dict[str, list[str]]]:
    """The default goals and each guideline's order, where the data has guidelines of a preset."""
    for preset in _orders().values():
        if orders := {name: order for name, order in preset["orders"].items() if name in guidelines}:
            return preset["goals"], orders
    return [], {}


@cache
def _orders() -> dict[str, Any]:
    return tomllib.loads((bundled("data") / "presets" / "goal-orders.toml").read_text(encoding="utf-8"))
