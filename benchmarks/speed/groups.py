"""Each audit with `--by` and 50 groups, beside the plain audit of the same synthetic file."""

import csv
import random
import shutil
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import zoe
from benchmarks.calibration.collection import Habits, dialogues_of
from benchmarks.speed.measure import ratio, timed
from zoe.core.finding import Row
from zoe.store.paths import home

GROUPS = 50
SIZES = (3_000, 30_000)
_GOALS = ("film", "city", "time")
_FILLERS = [f"w{number}" for number in range(2000)]

Rows = Iterator[dict[str, str]]


def groups(scratch: Path, rounds: int) -> list[Row]:
    """From the file, with an empty cache. The column is no annotator's, which the plain audit would go by too."""
    work: dict[str, tuple[str, Callable[[random.Random, int], Rows], dict[str, Any]]] = {
        "lexical, with a word": ("lexical", _dialogues, {"word": "prefer"}),
        "lexical, searching": ("lexical", _dialogues, {}),
        "order": ("order", _ordered_dialogues, {"goals": list(_GOALS)}),
        "position": ("position", _questions, {}),
        "artifacts": ("artifacts", _pairs, {}),
        "priming": ("priming", _responses, {}),
    }
    rows = []
    for name, (kind, make, options) in work.items():
        for size in SIZES:
            path = _written(scratch / f"{kind}-{size}.csv", make(random.Random(0), size))
            audit = partial(_from_the_file, path, kind, **options)
            if size == SIZES[0]:
                audit(by="batch")  # libraries load once
            pairs = [(timed(partial(audit, by="batch"))[0], timed(audit)[0]) for _ in range(rounds)]
            by_group, plain = zip(*pairs, strict=True)
            rows.append(ratio(f"{name}, {size:,} records: by {GROUPS} groups over plain", by_group, plain, "≤ 3"))
    return rows


def _from_the_file(path: Path, kind: str, **options: Any) -> None:
    shutil.rmtree(home() / "cache", ignore_errors=True)
    finding = zoe.audit(path, kind, **options)
    judged = [row for row in finding.tables.get("by", ()) if row["verdict"] != "too_little_data"]
    assert finding.verdict and len(judged) == (GROUPS if "by" in options else 0), finding.summary


def _written(path: Path, rows: Rows) -> Path:
    first = next(rows)
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(first))
        writer.writeheader()
        writer.writerows([first, *rows])
    return path


def _batch(number: int) -> dict[str, str]:
    return {"batch": f"batch-{number % GROUPS + 1}"}


def _filler(draw: random.Random, count: int) -> str:
    return " ".join(draw.choices(_FILLERS, k=count))


def _dialogues(draw: random.Random, size: int) -> Rows:
    for number, dialogue in enumerate(dialogues_of(draw, size, Habits(heard=0.5, usual=0.2, effect=0.3))):
        for turn in dialogue.turns:
            yield {"dialogue": str(number), "speaker": str(turn.role), "text": turn.text, **_batch(number)}


def _ordered_dialogues(draw: random.Random, size: int) -> Rows:
    for number in range(size):
        for goal in _GOALS if draw.random() < 0.5 else draw.sample(_GOALS, len(_GOALS)):
            for speaker, text in (("assistant", f"Which {goal}?"), ("user", f"{_filler(draw, 4)}.")):
                yield {"dialogue": str(number), "speaker": speaker, "text": text, **_batch(number)}


def _questions(draw: random.Random, size: int) -> Rows:
    for number in range(size):
        sentences = [f"The {_filler(draw, 7)}." for _ in range(draw.randint(4, 10))]
        answer = sentences[0] if draw.random() < 0.3 else draw.choice(sentences)
        yield {"question": f"Which {number}?", "context": " ".join(sentences), "answer": answer, **_batch(number)}


def _pairs(draw: random.Random, size: int) -> Rows:
    for number in range(size):
        label = draw.choice(["entailment", "neutral", "contradiction"])
        cue = " never" if label == "contradiction" and draw.random() < 0.3 else ""
        yield {"premise": _filler(draw, 10), "hypothesis": _filler(draw, 5) + cue, "label": label, **_batch(number)}


def _responses(draw: random.Random, size: int) -> Rows:
    primes = ("like", "love", "prefer")
    for number in range(size):
        prime = primes[number // GROUPS % len(primes)]
        verb = prime if draw.random() < 0.3 else draw.choice(primes)
        yield {"prime": prime, "text": f"I {verb} {_filler(draw, 4)}.", **_batch(number)}
