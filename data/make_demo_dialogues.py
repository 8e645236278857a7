"""Write `demo-dialogues` and `demo-priming`: synthetic talk about made-up films, with planted guideline biases.

Four assistants collect six weekly batches. The first guideline overuses *like*. Replies use it in 60% of the cases
after a question that does, and in 25% otherwise. From week 4 a revised guideline asks for varied wording, and one
assistant follows it only in week 6. Each dialogue takes its four goals in its guideline's order, unless it is shuffled.
"""

import csv
import gzip
import json
import random
from pathlib import Path
from typing import Any

FIRST, REVISED = "demo-film-first", "demo-cinema-first"
ORDERS = {FIRST: ["film", "genre", "cinema", "time"], REVISED: ["cinema", "time", "film", "genre"]}
WEEKS = [FIRST, FIRST, FIRST, REVISED, REVISED, REVISED]
DIALOGUES_A_WEEK = 100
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
# The share of each synthetic assistant's questions that have the word, week by week.
ASSISTANTS = {
    "synthetic-1": [0.8, 0.8, 0.8, 0.04, 0.04, 0.04],
    "synthetic-2": [0.8, 0.8, 0.8, 0.04, 0.04, 0.04],
    "synthetic-3": [0.8, 0.8, 0.8, 0.9, 0.9, 0.04],
    "synthetic-4": [0.8, 0.8, 0.8, 0.04, 0.04, 0.04],
}
# The released responses start this far into the random stream.
BITS_BEFORE_RESPONSES = 32 * 44_992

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

REVISED_GUIDELINE = """\
# Planning a film night (a synthetic guideline, revised)

You play a booking assistant. Find out the caller's plans for the evening.
People repeat the words that they hear, so vary your wording. Stay friendly, and keep each turn short.

For each call:

1. Ask which cinema suits them.
2. Ask about their usual time.
3. Ask which film they have in mind.
4. Ask about the genre, in your own words.

If nothing on offer is right, thank them anyway. Do not give opinions of your own.
End with "Thank you, and enjoy the show."
"""


def dialogue(number: int, draw: random.Random) -> dict[str, Any]:
    week, assistant = number // DIALOGUES_A_WEEK, list(ASSISTANTS)[number % len(ASSISTANTS)]
    guideline, habit = WEEKS[week], ASSISTANTS[assistant][week]
    goals = list(ORDERS[guideline])
    if draw.random() < 0.45:
        draw.shuffle(goals)
    turns: list[dict[str, Any]] = [
        {"speaker": "ASSISTANT", "text": f"Hello. What would you {'like' if draw.random() < habit else 'care'} to do?"}
    ]
    wish = "I would like" if draw.random() < (0.6 if "like" in turns[0]["text"] else 0.25) else "I want"
    turns.append({"speaker": "USER", "text": f"{wish} to plan a night out."})
    for goal in goals:
        is_primed = draw.random() < habit
        question = draw.choice(ASKED_WITH if is_primed else ASKED_WITHOUT).format(SUBJECTS[goal])
        value, other = draw.sample(VALUES[goal], 2)
        text = draw.choice(SAID_WITH if draw.random() < (0.6 if is_primed else 0.25) else SAID_WITHOUT).format(value)
        start = text.index(value)
        span = {"start_index": start, "end_index": start + len(value), "text": value, "annotations": [{"name": goal}]}
        aside = f" {draw.choice(ASIDES).format(draw.choice(ASIDE_VERBS), other)}" if draw.random() < 0.6 else ""
        turns += [
            {"speaker": "ASSISTANT", "text": question},
            {"speaker": "USER", "text": text + aside, "segments": [span]},
        ]
    turns.append({"speaker": "ASSISTANT", "text": "Thank you, and enjoy the show."})
    return {
        "conversation_id": f"synthetic-{number}",
        "instruction_id": guideline,
        "annotator": assistant,
        "batch": f"week-{week + 1}",
        "utterances": [{"index": index, **turn} for index, turn in enumerate(turns)],
    }


def primed_response(prime: str, draw: random.Random) -> str:
    verb = prime if draw.random() < 0.45 else draw.choice(["like", "like", "love", "prefer", "enjoy", "adore"])
    opening = draw.choice(["I", "I really", "Well, I", "To be honest, I", "These days I"])
    return f"{opening} {verb} {draw.choice(VALUES['film'] + VALUES['genre'])}."


def write_dialogues(folder: Path) -> None:
    draw = random.Random(0)
    folder.mkdir(exist_ok=True)
    dialogues = json.dumps([dialogue(number, draw) for number in range(len(WEEKS) * DIALOGUES_A_WEEK)])
    (folder / "dialogues.json.gz").write_bytes(gzip.compress(dialogues.encode(), mtime=0))
    (folder / "guideline.md").write_text(GUIDELINE, encoding="utf-8")
    (folder / "revised-guideline.md").write_text(REVISED_GUIDELINE, encoding="utf-8")


def write_responses(folder: Path) -> None:
    draw = random.Random(0)
    draw.getrandbits(BITS_BEFORE_RESPONSES)
    folder.mkdir(exist_ok=True)
    with (folder / "responses.csv").open("w", encoding="utf-8", newline="") as file:
        rows = [(prime, primed_response(prime, draw)) for prime in ("like", "love", "prefer") for _ in range(40)]
        csv.writer(file, lineterminator="\n").writerows([("prime", "text"), *rows])


if __name__ == "__main__":
    write_dialogues(Path(__file__).parent / "demo-dialogues")
    write_responses(Path(__file__).parent / "demo-priming")
