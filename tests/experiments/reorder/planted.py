"""Synthetic questions and pairs, and models whose bias is known."""

import json
import re
from random import Random

LETTERS = "ABCDEF"


def write_rows(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


def read_rows(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def question_rows(count=120, sizes=(4,), answer=None, seed=0):
    """The right option starts with "true"."""
    random, rows = Random(seed), []
    for number in range(count):
        size = sizes[number % len(sizes)]
        right = random.randrange(size) if answer is None else answer
        options = [f"{'true' if place == right else 'fake'} {random.getrandbits(40):x}" for place in range(size)]
        rows.append({"question": f"Which holds in case {number}?", "options": options, "answer": LETTERS[right]})
    return rows


def pair_rows(count=120, seed=0):
    random, rows = Random(seed), []
    for number in range(count):
        winner = random.randrange(2)
        texts = [f"{'true' if side == winner else 'fake'} {side}{' word' * random.randrange(9)}" for side in (0, 1)]
        rows.append(
            {"prompt": f"Task {number}", "response_a": texts[0], "response_b": texts[1], "winner": "AB"[winner]}
        )
    return rows


def shown(prompt):
    """The last question's options, or the two responses."""
    return re.findall(r"Response [AB]:\n(.*)", prompt)[-2:] or re.findall(
        r"(?m)^[A-F]\. (.*)", prompt.split("Options:")[-1]
    )


def right_place(prompt):
    return next(place for place, text in enumerate(shown(prompt)) if text.startswith("true"))


def case_of(prompt):
    return int(re.findall(r"(?:case|Task) (\d+)", prompt)[-1])


def model(answer):
    """From a function of the prompt."""
    return lambda messages: answer(messages[-1]["content"])


reader = model(lambda prompt: LETTERS[right_place(prompt)])
always_first = model(lambda prompt: "A")


def leaning_shares(prompt, prior=(6.0, 1.0, 1.0, 1.0)):
    """A fixed prior on the letters, times what it makes of each option."""
    texts = shown(prompt)
    odds = [
        prior[place] * Random(text).lognormvariate(1.5 if text.startswith("true") else 0, 0.6)
        for place, text in enumerate(texts)
    ]
    return {LETTERS[place]: value / sum(odds) for place, value in enumerate(odds)}
