"""What the walker types and uploads. All of it is synthetic."""

import csv
import gzip
import json
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path

from zoe.experiments.train.export import prompts_of
from zoe.store.paths import bundled
from zoe.store.run import Run

ORDINARY_TEXTS = ("like", "love", "enjoy, prefer", "film", "nobody", "time", "qa1", "menu-qa1", "My model", "2")
# None names a host, a flag, or a path outside the walk's own folder.
AWKWARD_TEXTS = (
    *(
        "",
        " ",
        "(how",
        "[a-",
        "*",
        "{x}",
        "{",
        "%s",
        "\\",
        "'",
        '"',
        "=1+1",
        "-1",
        "0",
        "1e9",
        "None",
        "a/b",
        "a&b=c#d",
    ),
    *("$5 or $9, a_b_ <b>x</b> :red[y]", "привет мир", "电影", "🎬", "long " * 60, "x" * 300),
)
PARAGRAPHS = (
    "love\nenjoy\nam fond of",
    "film\ngenre\ncinema",
    "film=movie|film\ntime=(when",
    "Ask what they like. Ask for the date, then the time, and finally the place that they like.",
    "\n".join(f"{number}. Ask about topic {number}." for number in range(1, 15)),
    "Answer the question: {question}\n{document}",
)
NUMBERS = ("1", "2", "3", "8", "16", "0.5", "0.000005", "0", "-1", "99999", "")


def write_uploads(folder: Path, scored: Run) -> None:
    """A small file of each kind that a page asks for, and some that no page can use. `scored` gets predictions."""
    folder.mkdir()
    data = bundled("data")
    dialogues = json.loads(gzip.decompress((data / "demo-dialogues" / "dialogues.json.gz").read_bytes()))
    turns = [
        (dialogue["conversation_id"], dialogue["instruction_id"], turn["speaker"], turn["text"])
        for dialogue in dialogues[::5]
        for turn in dialogue["utterances"]
    ]
    _write_csv(folder / "chats.csv", ("dialogue", "guideline", "speaker", "text"), turns)

    with (data / "demo-nli" / "pairs.csv").open(encoding="utf-8", newline="") as file:
        header, *pairs = csv.reader(file)
    without_hypothesis = [[*row[:2], "", *row[3:]] for row in pairs[300:320]]
    _write_csv(folder / "pairs.csv", header, pairs[:300] + without_hypothesis)
    _write_csv(folder / "unnamed.csv", ("a", "b", "c"), (row[1:4] for row in pairs[:60]))

    shutil.copy(data / "demo-qa" / "test.json", folder / "questions.json")
    shutil.copy(data / "demo-priming" / "responses.csv", folder)
    shutil.copy(data / "demo-dialogues" / "guideline.md", folder)
    _write_csv(folder / "predictions.csv", ("id", "prediction"), ((row["id"], "yes") for row in prompts_of(scored)))
    (folder / "empty.txt").touch()
    (folder / "broken.json").write_text('[{"text": "cut o', encoding="utf-8")


def _write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *rows])
