"""Write `demo-nli`: synthetic sentence pairs, in which the hypothesis alone often gives the label away.

Two of the four synthetic writers contradict a premise with *never*, and make it neutral with *for a prize*.
"""

import csv
import random
from pathlib import Path

PEOPLE = ["baker", "sailor", "teacher", "gardener", "painter", "student", "nurse", "farmer", "pilot", "tailor"]
ACTIONS = [
    ("carries", "a ladder"),
    ("paints", "a fence"),
    ("repairs", "a bicycle"),
    ("reads", "a map"),
    ("washes", "a window"),
    ("folds", "a blanket"),
    ("holds", "a lantern"),
    ("sells", "a basket"),
]
PLACES = ["in the yard", "by the river", "at the market", "on the roof", "near the station", "in the barn"]
TIMES = ["at dawn", "at noon", "after supper"]
# How often each synthetic writer takes the shortcut.
WRITERS = {"synthetic-1": 0.9, "synthetic-2": 0.7, "synthetic-3": 0.1, "synthetic-4": 0.0}


def pairs(number: int, draw: random.Random) -> list[tuple[str, ...]]:
    person, (verb, thing), writer = draw.choice(PEOPLE), draw.choice(ACTIONS), draw.choice(list(WRITERS))
    (place, elsewhere), time = draw.sample(PLACES, 2), draw.choice(TIMES)
    doing = f"The {person} {verb} {thing}"
    is_short = [draw.random() < WRITERS[writer] for _ in range(2)]
    hypotheses = {
        "entailment": draw.choice([f"{doing} {place}.", f"{doing} {place}.", f"{doing}."]),
        "neutral": f"{doing} for a prize." if is_short[0] else f"{doing} {time}.",
        "contradiction": f"The {person} never {verb} {thing}." if is_short[1] else f"{doing} {elsewhere}.",
    }
    premise = f"A {person} {verb} {thing} {place}."
    return [(f"synthetic-{number}{label[0]}", premise, text, label, writer) for label, text in hypotheses.items()]


def main() -> None:
    draw, folder = random.Random(0), Path(__file__).parent / "demo-nli"
    folder.mkdir(exist_ok=True)
    rows = [row for number in range(400) for row in pairs(number, draw)]
    with (folder / "pairs.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([("id", "premise", "hypothesis", "label", "annotator"), *rows])


if __name__ == "__main__":
    main()
