"""Write the synthetic corpus `demo-instructions` and its seeds: `python data/make_demo_instructions.py`.

Two batches of everyday requests, each made from six seed tasks. The planted bias: about half of a batch's requests
open as one of its own seeds does, and the rest open in any way. Both batches have the same topics. Some responses
open or close with a stock phrase, and a few requests are asked twice.
"""

import json
import random
from collections.abc import Iterable
from pathlib import Path

SEED = 0
PER_BATCH = 240
COPIED = 0.45
REPEATED = 3

SEEDS = {
    "round 1": [
        "Write a thank-you note to a neighbour who watered the plants.",
        "Write a short poem about the first day of spring.",
        "Write an invitation to a picnic by the river.",
        "Explain why the sea is salty.",
        "Explain how a bicycle stays upright.",
        "List three things to take on a long train ride.",
    ],
    "round 2": [
        "Give me a recipe that needs only one pan.",
        "Give three reasons to learn a second language.",
        "Give an example of a good habit for the morning.",
        "Suggest a name for a small bakery.",
        "Suggest a game for a rainy afternoon.",
        "How do I get a stain out of a wool jumper?",
    ],
}
REQUESTS = {
    "Write": ["Write a short note on {}.", "Write a tip for anyone {}.", "Write two lines of advice on {}."],
    "Explain": ["Explain what matters most when {}.", "Explain the first step in {}."],
    "List": ["List what to keep in mind when {}."],
    "Give": ["Give me a tip for {}.", "Give one rule for {}.", "Give a beginner some advice on {}."],
    "Suggest": ["Suggest a good way to start {}.", "Suggest how to get better at {}."],
    "How": ["How do I go about {}?"],
    "What": ["What should I know before {}?", "What is the secret of {}?"],
    "Describe": ["Describe a sensible approach to {}."],
    "Tell": ["Tell me something useful about {}."],
    "Can": ["Can you help me with {}?"],
    "I": ["I could use some help with {}."],
    "Share": ["Share a trick for {}."],
    "Name": ["Name one thing that helps when {}."],
    "Any": ["Any advice on {}?"],
    "Help": ["Help me get started with {}."],
    "Is": ["Is there a knack to {}?"],
}
# An activity, and the things that it is done with.
ACTIVITIES = {
    "growing {}": "tomatoes, basil, sunflowers, strawberries, beans, roses, mint, potatoes, tulips, pumpkins",
    "baking {}": "bread, scones, pies, bagels, brownies, biscuits, pizza, muffins, flatbread, rolls",
    "learning {}": "Spanish, chess, the guitar, Italian, calligraphy, the piano, Greek, origami, Welsh, the flute",
    "visiting {}": "Lisbon, Kyoto, the Alps, Oslo, Marrakesh, Edinburgh, Quebec, Vienna, Crete, Prague",
    "repairing {}": "a bicycle, a chair, a tent, a lamp, a fence, a kite, a drawer, a tap, a clock, a backpack",
    "drawing {}": "trees, faces, birds, boats, hands, horses, clouds, bridges, cats, mountains",
}
ADVICE = {
    "growing {}": ["With {}, water early.", "For {}, find sun.", "With {}, loosen the soil.", "Feed {} monthly."],
    "baking {}": ["For {}, weigh everything.", "For {}, heat the oven.", "Never rush {}.", "Let {} cool."],
    "learning {}": ["Practise {} daily.", "Take {} slowly.", "For {}, find a partner.", "Give {} ten minutes."],
    "visiting {}": ["See {} on foot.", "Try {} in May.", "For {}, pack light.", "Give {} three days."],
    "repairing {}": ["Clean {} first.", "Oil {} yearly.", "Photograph {} first.", "Check {} twice."],
    "drawing {}": ["Sketch {} lightly.", "For {}, start with shapes.", "Draw {} from life.", "Study {} first."],
}
OPENINGS = {"As an AI language model, I have never tried it. ": 0.12, "Sure, I'd be happy to help! ": 0.2, "": 0.68}
CLOSINGS = {" Let me know if you have any other questions.": 0.15, " I hope this helps!": 0.08, "": 0.77}


def make_row(batch: str, asked: dict[str, str], rng: random.Random) -> dict[str, str]:
    """`asked` has the requests so far, each with the thing that it is about."""
    opener = rng.choice(SEEDS[batch]).split()[0] if rng.random() < COPIED else rng.choice(list(REQUESTS))
    while True:
        activity = rng.choice(list(ACTIVITIES))
        thing = rng.choice(ACTIVITIES[activity].split(", "))
        instruction = rng.choice(REQUESTS[opener]).format(activity.format(thing))
        if instruction not in asked:
            break
    advice = ADVICE[activity][list(asked.values()).count(thing) % len(ADVICE[activity])]  # so that none is common
    asked[instruction] = thing
    opening, closing = (rng.choices(list(odds), list(odds.values()))[0] for odds in (OPENINGS, CLOSINGS))
    return {"instruction": instruction, "output": opening + advice.format(thing) + closing}


def write_lines(path: Path, rows: Iterable[dict[str, str]]) -> None:
    path.write_bytes("".join(f"{json.dumps(row)}\n" for row in rows).encode())


def write_corpus(folder: Path) -> None:
    rng, asked, rows = random.Random(SEED), dict[str, str](), []
    for batch in SEEDS:
        made = [make_row(batch, asked, rng) for _ in range(PER_BATCH - REPEATED)]
        rows += [{**row, "batch": batch} for row in (*made, *rng.sample(made, REPEATED))]
    folder.mkdir(exist_ok=True)
    write_lines(folder / "instructions.jsonl", ({"id": f"task-{number}", **row} for number, row in enumerate(rows, 1)))
    seeds = [{"instruction": seed, "batch": batch} for batch in SEEDS for seed in SEEDS[batch]]
    write_lines(folder / "seeds.jsonl", ({"id": f"seed-{number}", **row} for number, row in enumerate(seeds, 1)))


if __name__ == "__main__":
    write_corpus(Path(__file__).parent / "demo-instructions")
