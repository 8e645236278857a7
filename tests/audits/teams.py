"""Synthetic collections, a turn to a row, with known habits."""

import random
from dataclasses import dataclass, field

from tests.builders import ROOT, write_table

CASES = ROOT / "tests" / "cases" / "collection"


@dataclass(frozen=True)
class Work:
    """Some dialogues. `heard` gives each word's share of the agent's turns, which adds `effect` to its replies'."""

    count: int = 60
    heard: dict = field(default_factory=lambda: {"prefer": 0.5})
    effect: float = 0.0
    exchanges: int = 5
    annotator: str = ""
    batch: str = ""
    guideline: str = ""


def rows_of(works, seed=0):
    draw, rows, number = random.Random(seed), [], 0
    for work in works:
        for _ in range(work.count):
            number += 1
            for _ in range(work.exchanges):
                asked = [word for word, share in work.heard.items() if draw.random() < share]
                said = [word for word in ("prefer", "enjoy") if draw.random() < 0.1 + work.effect * (word in asked)]
                question = " ".join(f"Which do you {word}?" for word in asked) or "Which is it?"
                reply = " ".join([f"Plan {draw.randrange(1000)}.", *(f"I {word} that." for word in said)])
                about = (work.annotator, work.batch, work.guideline)
                rows += [(f"d{number}", "agent", question, *about), (f"d{number}", "customer", reply, *about)]
    return rows


def collection_file(path, *works, seed=0, rows=None):
    rows = [("dialogue", "speaker", "text", "annotator", "batch", "guideline"), *(rows or rows_of(works, seed))]
    filled = [column for column in range(6) if any(row[column] for row in rows[1:])]
    return write_table(path, *([row[column] for column in filled] for row in rows))


def by_group(finding):
    return {row["group"]: row for row in finding.tables["by"]}
