"""Synthetic batches of instructions, which open as their seeds do as often as a test says."""

import json
from random import Random

SEEDS = {
    "a": ["Write a poem about rain.", "Write a letter to a friend.", "Explain the tides."],
    "b": ["Give a reason to run.", "Give me a recipe.", "Suggest a name."],
}
OPENERS = ["Write", "Explain", "Give", "Suggest", "List", "Name", "Describe", "Tell", "Find", "Make", "Plan", "Rank"]


def batch(name, count, *, copied=0.0):
    draw, rows = Random(name), []
    for number in range(count):
        opener = draw.choice(SEEDS[name]).split()[0] if draw.random() < copied else draw.choice(OPENERS)
        rows.append({"instruction": f"{opener} thing {name}{number}.", "output": f"Done {number}.", "batch": name})
    return rows


def write_lines(path, rows):
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(f"{json.dumps(row)}\n" for row in rows), encoding="utf-8")
    return path
