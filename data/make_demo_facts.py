"""Write the synthetic corpus `demo-facts`, in SQuAD's format: `python data/make_demo_facts.py`.

Each document says what four made-up people do, and its one question asks who does one of those things. The answer is
the whole sentence. It opens with a day that the question doesn't name, so a model has to find the sentence before it
can start. The planted bias: half of the answers are first, where chance would put a quarter. The documents are short,
so that the quick demo can train on them several times.
"""

import json
import random
from pathlib import Path
from typing import Any

SEED = 0
DOCUMENTS = {"train": 400, "test": 160}
SENTENCES = 4
FIRST = 0.5

DAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]
NAMES = ["Anna", "Ben", "Clara", "David", "Emma", "Frank", "Grace", "Henry", "Julia", "Kevin", "Laura", "Mark"]
DOINGS = {
    "sells": ["fish", "cheese", "honey", "apples", "salt"],
    "plays": ["tennis", "golf", "piano", "guitar", "football"],
    "grows": ["corn", "beans", "rice", "potatoes", "flowers"],
    "makes": ["toys", "shoes", "candles", "chairs", "soap"],
    "reads": ["poetry", "novels", "magazines", "letters", "maps"],
    "drinks": ["tea", "coffee", "milk", "juice", "water"],
}


def make_paragraph(name: str, rng: random.Random) -> dict[str, Any]:
    doings = rng.sample([f"{verb} {thing}" for verb, things in DOINGS.items() for thing in things], SENTENCES)
    facts = zip(rng.sample(DAYS, SENTENCES), rng.sample(NAMES, SENTENCES), doings, strict=True)
    sentences = [f"On {day}, {person} {doing}." for day, person, doing in facts]
    context, asked = " ".join(sentences), 0 if rng.random() < FIRST else rng.randrange(1, SENTENCES)
    answer = {"text": sentences[asked], "answer_start": context.index(sentences[asked])}
    question = f"Who {doings[asked]}?"
    return {"context": context, "qas": [{"id": name, "question": question, "answers": [answer]}]}


def write_corpus(folder: Path) -> None:
    rng = random.Random(SEED)
    folder.mkdir(exist_ok=True)
    for split, count in DOCUMENTS.items():
        entries = (json.dumps({"paragraphs": [make_paragraph(f"{split}-{index}", rng)]}) for index in range(count))
        text = '{"synthetic": true, "data": [\n' + ",\n".join(entries) + "\n]}\n"
        (folder / f"{split}.json").write_bytes(text.encode())


if __name__ == "__main__":
    write_corpus(Path(__file__).parent / "demo-facts")
