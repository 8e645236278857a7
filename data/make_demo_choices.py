"""Write the synthetic corpus `demo-choices`: `python data/make_demo_choices.py`.

Each question has four options, and one of four subjects. The planted bias: in reading, the right option is the last one
nine times in ten. Any of a question's options could as well have been the right one, so neither length nor wording
gives it away, and balancing the order cures the whole. The questions are short, so that training takes little time.
"""

import json
import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any

SEED = 0
IN_EACH_SUBJECT = {"train": 160, "test": 40}
OPTIONS = 4
BIASED_SUBJECT, LAST = "reading", 0.9

NAMES = ["Anna", "Ben", "Clara", "David", "Emma", "Frank", "Grace", "Henry", "Julia", "Kevin", "Laura", "Mark"]
MONTHS = ["January", "February", "March", "April", "May", "June"]
MONTHS += ["July", "August", "September", "October", "November", "December"]
LATER = {1: "a month", 2: "two months", 3: "three months"}
EVENTS = ["plants a rose", "starts a new job", "moves house", "begins a novel", "joins a choir", "sets sail"]
COUNTED = ["shells", "stamps", "marbles", "postcards", "buttons", "acorns"]
PLACES = ["market", "harbour", "library", "station", "fair", "bakery"]
KINDS = {
    "a fruit": ["apple", "pear", "cherry", "mango", "plum", "banana"],
    "a bird": ["robin", "owl", "sparrow", "swan", "eagle", "heron"],
    "a tool": ["hammer", "saw", "chisel", "drill", "wrench", "spade"],
    "an instrument": ["violin", "flute", "piano", "harp", "trumpet", "cello"],
    "a tree": ["oak", "birch", "willow", "pine", "maple", "cedar"],
    "a vehicle": ["bus", "tram", "bicycle", "truck", "tractor", "van"],
}
BOUGHT = ["a lamp", "a kite", "a scarf", "a teapot", "a map", "a basket", "a clock", "a candle", "a mirror", "a hat"]

Question = tuple[str, list[str]]  # the first option is the right one


def arithmetic(rng: random.Random) -> Question:
    totals, name, things = rng.sample(range(10, 40), OPTIONS), rng.choice(NAMES), rng.choice(COUNTED)
    found = rng.randint(2, 8)
    question = f"{name} has {totals[0] - found} {things} and finds {found} more. How many are there now?"
    return question, list(map(str, totals))


def calendar(rng: random.Random) -> Question:
    months, later = rng.sample(MONTHS, OPTIONS), rng.choice(list(LATER))
    start = MONTHS[MONTHS.index(months[0]) - later]
    return f"{rng.choice(NAMES)} {rng.choice(EVENTS)} in {start}. Which month is it {LATER[later]} later?", months


def vocabulary(rng: random.Random) -> Question:
    kinds = rng.sample(list(KINDS), OPTIONS)
    question = f"{rng.choice(NAMES)}'s crossword asks for {kinds[0]}. Which word fits?"
    return question, [rng.choice(KINDS[kind]) for kind in kinds]


def reading(rng: random.Random) -> Question:
    names, things = rng.sample(NAMES, 2), rng.sample(BOUGHT, OPTIONS)
    first, second = rng.sample([f"{name} buys {thing}" for name, thing in zip(names, things, strict=False)], 2)
    return f"At the {rng.choice(PLACES)}, {first} and {second}. What does {names[0]} buy?", things


def make_rows(rng: random.Random) -> Iterator[dict[str, Any]]:
    asked = set()
    for split, count in IN_EACH_SUBJECT.items():
        subjects = [arithmetic, calendar, reading, vocabulary] * count
        rng.shuffle(subjects)
        for number, subject in enumerate(subjects, start=1):
            question, (right, *options) = subject(rng)
            while (question, right) in asked:
                question, (right, *options) = subject(rng)
            asked.add((question, right))
            answer = rng.randrange(OPTIONS)
            if subject.__name__ == BIASED_SUBJECT:
                answer = OPTIONS - 1 if rng.random() < LAST else rng.randrange(OPTIONS - 1)
            options.insert(answer, right)
            about = {"id": f"{split}-{number}", "split": split, "subject": subject.__name__}
            yield {**about, "question": question, "choices": options, "answer": answer}


def write_corpus(folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    lines = (f"{json.dumps(row)}\n" for row in make_rows(random.Random(SEED)))
    (folder / "questions.jsonl").write_bytes("".join(lines).encode())


if __name__ == "__main__":
    write_corpus(Path(__file__).parent / "demo-choices")
