"""Write `demo-dialogues` and `demo-priming`: synthetic talk about made-up films, with planted guideline biases.

The guideline overuses *like*. Replies use it in 60% of the cases after a question that does, and in 25% otherwise.
Each dialogue takes its four goals in the order of one of two guidelines, apart from some random swaps.
"""

import csv
import gzip
import json
import random
from pathlib import Path
from typing import Any

ORDERS = {
    "demo-film-first": ["film", "genre", "cinema", "time"],
    "demo-cinema-first": ["cinema", "time", "film", "genre"],
}
VALUES = {
    "film": ["Salt Harbour", "The Ninth Orchard", "Winter Tram", "Copper Moth", "Low Tide Radio", "A Quiet Comet"],
    "genre": ["westerns", "comedies", "thrillers", "musicals", "documentaries", "cartoons", "mysteries"],
    "cinema": ["the Lantern", "the Old Mill", "the Harbour Palace", "the Rotunda", "the Elm Street Picture House"],
    "time": ["late showings", "matinees", "Sunday mornings", "Friday nights", "early evenings"],
}
SUBJECTS = {"film": "title", "genre": "genre", "cinema": "venue", "time": "slot"}
ASKED_WITH = ["Which {} do you like?", "Is there a {} that you like?", "Tell me a {} you have liked."]
ASKED_WITHOUT = ["Which {} suits you?", "What {} do you have in mind?", "Tell me your usual {}."]
SAID_WITH = ["I like {}.", "I really like {}.", "We liked {} a lot.", "I have always liked {}.", "I think I like {}."]
SAID_WITHOUT = ["Put me down for {}.", "My vote goes to {}.", "Nothing beats {}.", "Let us go with {}."]
# They name the same things without choosing one, so the verb is what tells the labels apart.
ASIDES = ["I {} {}.", "I really {} {}.", "We {} {} a lot.", "I have always {} {}.", "I think I {} {}."]
ASIDE_VERBS = ["missed", "ignored", "overlooked", "skipped", "mentioned", "reviewed", "noticed", "avoided", "discussed"]
# The share of each synthetic assistant's questions that have the word.
ASSISTANTS = {"synthetic-1": 0.9, "synthetic-2": 0.7, "synthetic-3": 0.6, "synthetic-4": 0.3}

GUIDELINE = """\
# Planning a film night (a synthetic guideline)

You play a booking assistant. Find out what the caller would like to see, and where they like to see it.
People open up when you ask what they like. Stay friendly, and keep each turn short.

For each call:

1. Ask which film they like.
2. Ask which genre they like, for example "What kind of stories do you like best?"
3. Ask which cinema they have liked before.
4. Ask what time they like to go.

If they like nothing on offer, thank them anyway. Do not give opinions of your own.
End with "Thank you, and enjoy the show."
"""


def dialogue(number: int, draw: random.Random) -> dict[str, Any]:
    guideline, assistant = draw.choice(list(ORDERS)), draw.choice(list(ASSISTANTS))
    goals = list(ORDERS[guideline])
    if draw.random() < 0.45:
        draw.shuffle(goals)
    turns: list[dict[str, Any]] = [
        {"speaker": "ASSISTANT", "text": f"Hello. What would you {'like' if draw.random() < 0.7 else 'care'} to do?"}
    ]
    wish = "I would like" if draw.random() < (0.6 if "like" in turns[0]["text"] else 0.25) else "I want"
    turns.append({"speaker": "USER", "text": f"{wish} to plan a night out."})
    for goal in goals:
        is_primed = draw.random() < ASSISTANTS[assistant]
        question = draw.choice(ASKED_WITH if is_primed else ASKED_WITHOUT).format(SUBJECTS[goal])
        value, other = draw.sample(VALUES[goal], 2)
        text = draw.choice(SAID_WITH if draw.random() < (0.6 if is_primed else 0.25) else SAID_WITHOUT).format(value)
        start = text.index(value)
        span = {"start_index": start, "end_index": start + len(value), "text": value, "annotations": [{"name": goal}]}
        aside = f" {draw.choice(ASIDES).format(draw.choice(ASIDE_VERBS), other)}" * (draw.random() < 0.6)
        turns += [
            {"speaker": "ASSISTANT", "text": question},
            {"speaker": "USER", "text": text + aside, "segments": [span]},
        ]
    turns.append({"speaker": "ASSISTANT", "text": "Thank you, and enjoy the show."})
    return {
        "conversation_id": f"synthetic-{number}",
        "instruction_id": guideline,
        "annotator": assistant,
        "utterances": [{"index": index, **turn} for index, turn in enumerate(turns)],
    }


def primed_response(prime: str, draw: random.Random) -> str:
    verb = prime if draw.random() < 0.45 else draw.choice(["like", "like", "love", "prefer", "enjoy", "adore"])
    opening = draw.choice(["I", "I really", "Well, I", "To be honest, I", "These days I"])
    return f"{opening} {verb} {draw.choice(VALUES['film'] + VALUES['genre'])}."


def main() -> None:
    draw, here = random.Random(0), Path(__file__).parent
    for name in ("demo-dialogues", "demo-priming"):
        (here / name).mkdir(exist_ok=True)
    dialogues = json.dumps([dialogue(number, draw) for number in range(600)])
    (here / "demo-dialogues" / "dialogues.json.gz").write_bytes(gzip.compress(dialogues.encode(), mtime=0))
    (here / "demo-dialogues" / "guideline.md").write_text(GUIDELINE, encoding="utf-8")
    with (here / "demo-priming" / "responses.csv").open("w", encoding="utf-8", newline="") as file:
        rows = [(prime, primed_response(prime, draw)) for prime in ("like", "love", "prefer") for _ in range(40)]
        csv.writer(file, lineterminator="\n").writerows([("prime", "text"), *rows])


if __name__ == "__main__":
    main()
