"""Synthetic batches of a collection."""

import random

from tests.corpora.tables import as_csv, save

HEADER = ("dialogue", "speaker", "text")


def talks(count, seed, plans=10**6):
    """Short dialogues from one template. With few plans, many are equal by coincidence."""
    draw = random.Random(seed)
    return [("Which do you prefer?", f"I prefer plan {draw.randrange(plans)}.") for _ in range(count)]


def rows_of(dialogues, ids=None):
    ids = range(1, len(dialogues) + 1) if ids is None else ids
    return [
        (f"d{number}", speaker, text)
        for number, texts in zip(ids, dialogues, strict=True)
        for speaker, text in zip(("agent", "customer"), texts, strict=True)
    ]


def export(path, dialogues, ids=None):
    return save(path, as_csv([HEADER, *rows_of(dialogues, ids)]))
