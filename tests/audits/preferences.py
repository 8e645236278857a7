"""Synthetic preferences, with whatever rule a test plants."""

import random

from zoe.core.prompted import RATINGS, PreferencePair
from zoe.core.records import Dialogue, Turn
from zoe.corpora.corpus import Corpus
from zoe.corpora.reading import Profile

WORDS = [f"w{number:02}" for number in range(60)]


def prose(draw, words):
    return " ".join(draw.choices(WORDS, k=words)) + "."


def pairs(count, *, longer=0.5, first=None, seed=0, name="", sizes=None, **fields):
    """`first` is how often the first wins, whatever its length. `sizes` gives both responses' numbers of words."""
    draw, made = random.Random(f"{seed}{name}"), []
    for number in range(count):
        words = sizes(draw) if sizes else draw.sample(range(3, 30), 2)
        first_wins = first if first is not None else longer if words[0] > words[1] else 1 - longer
        usual = {
            "id": f"{name}{number}",
            "split": "all",
            "group": f"{name}{number}",
            "prompt": f"Question {name}{number}?",
            "responses": (prose(draw, words[0]), prose(draw, words[1])),
            "winner": int(draw.random() >= first_wins),
            "has_order": True,
        }
        made.append(PreferencePair(**usual | fields))
    return made


def rating(number, response, is_good, prompt=None):
    prompt = f"Question {number if prompt is None else prompt}?"
    turns = Turn("user", prompt, "user"), Turn("assistant", response, "assistant")
    return Dialogue(id=str(number), split="all", group=prompt, turns=turns, is_good=is_good)


def corpus_of(records, name="votes"):
    is_rated = any(isinstance(record, Dialogue) for record in records)
    profile = Profile("dialogue", also_holds=(RATINGS,)) if is_rated else Profile("preferences")
    return Corpus(name=name, format="synthetic", digest="", profile=profile, read=records.__iter__)
