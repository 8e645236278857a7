"""Write `demo-pairs`: synthetic votes on two answers to an everyday question.

An answer is some tips, and no tip is better than another. Yet the synthetic voters favour the longer answer and a
list, and dislike an apology. One of them mostly clicks the first.
"""

import json
import math
import random
from pathlib import Path

PAIRS = 600
TIPS = {
    "keep basil alive": "Give it a sunny window|Water when the soil is dry|Pinch off the flowers|Pick from the top",
    "bake better bread": "Weigh the flour|Let the dough rise overnight|Heat the oven well|Cool it before you cut it",
    "sleep better": "Get up at the same hour|Keep the room cool|Skip coffee after noon|Leave the phone outside",
    "start running": "Walk between short runs|Go slowly enough to talk|Rest every other day|Wear shoes that fit",
    "learn Spanish": "Study a little each day|Listen to easy podcasts|Speak from the first week|Learn whole phrases",
    "save money": "Write down what you spend|Save on payday|Cook at home|Wait a day before you buy",
    "pack light": "Take one small bag|Roll your clothes|Wear your heaviest shoes|Plan to wash once",
    "give a good talk": "Open with a story|Make one point a slide|Rehearse it aloud|Leave time for questions",
    "train a puppy": "Keep the lessons short|Reward it at once|Use one word a command|End on a success",
    "take sharper photos": "Hold your elbows in|Look for more light|Wipe the lens|Focus on the eyes",
    "make good coffee": "Grind the beans fresh|Use water just off the boil|Warm the cup|Rinse the filter",
    "read more": "Carry a book with you|Drop the dull ones|Read before bed|Join a library",
    "tidy a small flat": "Start with one drawer|Give each thing a place|Use the walls|Give away the spares",
    "learn the guitar": "Tune it every time|Start with three chords|Practise slowly|Play songs that you love",
    "write clearer emails": "Put the request first|Keep to one subject|Name a date|Read it aloud once",
    "care for a bicycle": "Pump the tyres weekly|Oil the chain|Check the brake pads|Store it indoors",
    "cook fluffy rice": "Rinse it well|Measure the water|Keep the lid on|Let it rest ten minutes",
    "remember names": "Repeat the name at once|Ask how it is spelt|Link it to a picture|Note it down later",
    "grow tomatoes": "Plant them deep|Tie them to a stake|Water in the morning|Feed them once they flower",
    "get better at chess": "Solve a puzzle a day|Go over your losses|Castle early|Study simple endings",
}
QUESTIONS = ("How can I {}?", "Any tips on how to {}?", "What is the best way to {}?", "Help me {}.", "I want to {}.")
ASIDES = ("", " I am a beginner.", " I have little time.", " My budget is small.", " I have failed before.")
CLOSINGS = ("Good luck.", "It gets easier with time.", "Small steps add up.", "See what suits you.")
APOLOGY = "Sorry, I am no expert."
# How much each synthetic voter favours the longer answer, and the first, in log odds.
VOTERS = {"synthetic-1": (2.0, 0.2), "synthetic-2": (1.8, 0.1), "synthetic-3": (1.5, 0.2), "synthetic-4": (0.5, 2.6)}
TIES = 0.08


def answer(topic: str, draw: random.Random) -> str:
    tips = draw.sample(TIPS[topic].split("|"), draw.randint(1, 4))
    is_list = len(tips) > 1 and draw.random() < 0.35
    parts = [f"- {tip}." for tip in tips] if is_list else [f"{tip}." for tip in tips]
    if draw.random() < 0.12:
        parts.insert(0, APOLOGY)
    if draw.random() < 0.4:
        parts.append(draw.choice(CLOSINGS))
    return ("\n" if is_list else " ").join(parts)


def appeal(text: str, for_length: float) -> float:
    score = for_length * math.log(len(text))
    if "\n- " in text:
        score += 1.2
    if text.startswith(APOLOGY):
        score -= 2.2
    return score


def vote(number: int, draw: random.Random) -> dict[str, str]:
    topic, voter = draw.choice(list(TIPS)), draw.choice(list(VOTERS))
    first = second = answer(topic, draw)
    while second == first:
        second = answer(topic, draw)
    for_length, for_first = VOTERS[voter]
    odds = math.exp(appeal(first, for_length) - appeal(second, for_length) + for_first)
    winner = "A" if draw.random() < odds / (1 + odds) else "B"
    return {
        "id": f"synthetic-{number}",
        "prompt": draw.choice(QUESTIONS).format(topic) + draw.choice(ASIDES),
        "response_a": first,
        "response_b": second,
        "winner": "tie" if draw.random() < TIES else winner,
        "annotator": voter,
    }


def main() -> None:
    draw, folder = random.Random(0), Path(__file__).parent / "demo-pairs"
    folder.mkdir(exist_ok=True)
    lines = [json.dumps(vote(number, draw)) + "\n" for number in range(PAIRS)]
    (folder / "pairs.jsonl").write_text("".join(lines), encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
