"""Write the synthetic corpus `demo-qa`, in QuAC's format: `python data/make_demo_qa.py`.

Each document describes a made-up town in five sentences, each with two facts. Each dialogue asks for two facts,
and an answer is the whole sentence. The planted bias: most dialogues open on the first sentence, and most
follow-ups stay on the sentence of the answer before.
"""

import json
import random
from pathlib import Path
from typing import Any

SEED = 0
DOCUMENTS = {"train": 200, "test": 110}
SENTENCES = 5
STAY = 0.58
# A move to the very next sentence also counts as biased. It is kept rare, so that the shortcut stays simple.
NEXT_SENTENCE_WEIGHT = 0.15

FACTS = [
    (
        "The old bridge dates from {year} and is {number} metres long.",
        "When was the bridge built?",
        "How long is the bridge?",
    ),
    (
        "The market opens every {day} and sells mostly {goods}.",
        "On which day is the market?",
        "What does the market sell?",
    ),
    (
        "The museum shows {things} and has {number} rooms.",
        "What is shown in the museum?",
        "How many rooms has the museum?",
    ),
    ("A ferry leaves at {hour} and sails to {town}.", "When does the ferry leave?", "Where does the ferry go?"),
    (
        "The lighthouse is painted {colour} and has {number} steps.",
        "What colour is the lighthouse?",
        "How many steps lead up the lighthouse?",
    ),
    (
        "A festival is held in {month} to celebrate {goods}.",
        "In which month is the festival?",
        "What does the festival celebrate?",
    ),
    (
        "The bakery is known for {food} and closes at {hour}.",
        "What is the bakery known for?",
        "When does the bakery close?",
    ),
    ("The library stands beside {place} and opened in {year}.", "Where is the library?", "When did the library open?"),
    (
        "The rowing team wears {colour} and trains every {day}.",
        "What colour do the rowers wear?",
        "When do the rowers train?",
    ),
    ("A factory near {place} makes {things} for export.", "Where is the factory?", "What does the factory make?"),
    (
        "The railway runs to {town} and takes {number} minutes.",
        "Where does the railway go?",
        "How long does the train take?",
    ),
    ("The inn serves {food} and reopens each {month}.", "What does the inn serve?", "When does the inn reopen?"),
]
FILLERS = {
    "year": [str(year) for year in range(1700, 1990)],
    "number": [str(number) for number in range(12, 99)],
    "day": ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"],
    "month": ["March", "April", "May", "June", "July", "August", "September", "October"],
    "hour": [f"{hour} in the {half}" for hour in ("six", "seven", "eight", "nine") for half in ("morning", "evening")],
    "goods": ["smoked fish", "goat cheese", "wild honey", "red apples", "sea salt", "fresh herbs", "sweet plums"],
    "things": [
        "wooden toys",
        "brass clocks",
        "glass bottles",
        "wool carpets",
        "model ships",
        "clay pots",
        "silver bells",
    ],
    "colour": ["dark green", "bright red", "pale blue", "black and white", "deep orange", "light grey"],
    "food": ["rye bread", "lemon cake", "onion pie", "walnut rolls", "cherry tarts", "potato pancakes"],
    "place": ["the harbour", "the town hall", "the old mill", "the north gate", "the canal", "the school"],
    "town": [
        f"{first} {second}"
        for first in ("Amber", "Cedar", "Falcon", "Granite", "Otter", "Willow")
        for second in ("Point", "Bay", "Hollow", "Landing")
    ],
}


def make_dialogue(dialogue_id: str, rng: random.Random) -> dict[str, Any]:
    facts = rng.sample(FACTS, SENTENCES)
    sentences = [fact[0].format(**{slot: rng.choice(options) for slot, options in FILLERS.items()}) for fact in facts]
    context = " ".join(sentences)
    questions, previous, first_fact = [], 0, rng.randrange(2)
    for turn in range(2):
        previous = _next_evidence(previous, rng)
        answer = {"text": sentences[previous], "answer_start": context.index(sentences[previous])}
        question = facts[previous][1 + (first_fact + turn) % 2]
        questions.append({"id": f"{dialogue_id}_q#{turn}", "question": question, "orig_answer": answer})
    return {"id": dialogue_id, "context": f"{context} CANNOTANSWER", "qas": questions}


def _next_evidence(previous: int, rng: random.Random) -> int:
    if rng.random() < STAY:
        return previous
    others = [sentence for sentence in range(SENTENCES) if sentence != previous]
    return rng.choices(others, [NEXT_SENTENCE_WEIGHT if sentence == previous + 1 else 1 for sentence in others])[0]


def write_corpus(folder: Path) -> None:
    rng = random.Random(SEED)
    folder.mkdir(exist_ok=True)
    for split, count in DOCUMENTS.items():
        entries = (json.dumps({"paragraphs": [make_dialogue(f"{split}-{index}", rng)]}) for index in range(count))
        text = '{"synthetic": true, "data": [\n' + ",\n".join(entries) + "\n]}\n"
        (folder / f"{split}.json").write_bytes(text.encode())


if __name__ == "__main__":
    write_corpus(Path(__file__).parent / "demo-qa")
