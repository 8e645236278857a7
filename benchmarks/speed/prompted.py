"""Auditing questions and pairs, beside reading them with `json` and fitting one linear model on them."""

import json
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from wordfreq import top_n_list

from benchmarks.speed.measure import apart, ratio, timed
from zoe import api
from zoe.core.finding import Row
from zoe.store.paths import home

SIZE = 100_000
_VOCABULARY = 20_000
_PROSE = 2_000_000  # words, from which every text is cut
_LETTERS = "ABCD"

Prose = Callable[[int, int], str]  # a text of so many words, at least and at most


class Kind(NamedTuple):
    noun: str
    row: Callable[[Random, Prose], dict[str, Any]]
    labelled: Callable[[dict[str, Any]], Iterator[tuple[str, bool]]]  # a row's texts, and whether each is the right one


def _question(random: Random, prose: Prose) -> dict[str, Any]:
    answer = "D" if random.random() < 0.3 else random.choice(_LETTERS)
    return {"question": f"{prose(10, 40)}?", "choices": [prose(2, 10) for _ in _LETTERS], "answer": answer}


def _options(row: dict[str, Any]) -> Iterator[tuple[str, bool]]:
    return ((text, letter == row["answer"]) for letter, text in zip(_LETTERS, row["choices"], strict=True))


def _pair(random: Random, prose: Prose) -> dict[str, Any]:
    return {"prompt": prose(10, 40), "chosen": prose(60, 200), "rejected": prose(20, 160)}


def _responses(row: dict[str, Any]) -> Iterator[tuple[str, bool]]:
    return iter([(row["chosen"], True), (row["rejected"], False)])


KINDS = {"choices": Kind("questions", _question, _options), "pairs": Kind("pairs", _pair, _responses)}


def prompted(scratch: Path, rounds: int) -> list[Row]:
    rows = []
    for audit, kind in KINDS.items():
        path, plain, ours = synthetic_file(scratch / f"{audit}.jsonl", kind, SIZE), [], []
        for _ in range(rounds):
            plain.append(apart("prompted:with_scikit_learn", path, audit).result)
            ours.append(apart("prompted:with_zoe", path, audit).result)
        large = apart("prompted:with_zoe", synthetic_file(path, kind, 10 * SIZE), audit)
        path.unlink()
        rows += [
            ratio(f"Auditing {SIZE:,} {kind.noun}, over `json` and one fit", ours, plain, "≤ 3"),
            ratio(f"{10 * SIZE:,} {kind.noun} over a tenth of them", [large.result], [sum(ours) / rounds], "≤ 12"),
            ratio("Their peak memory", [large.peak_gb], [2], "< 1", "GB"),
        ]
    return rows


def with_scikit_learn(path: str, audit: str) -> float:
    def fitted() -> None:
        with open(path, encoding="utf-8") as lines:
            labelled = [text for line in lines for text in KINDS[audit].labelled(json.loads(line))]
        texts, labels = zip(*labelled, strict=True)
        LogisticRegression().fit(CountVectorizer().fit_transform(texts), labels)

    return timed(fitted)[0]


def with_zoe(path: str, audit: str) -> float:
    shutil.rmtree(home() / "cache", ignore_errors=True)
    seconds, finding = timed(api.audit, path, audit)
    if finding.verdict != "strong":
        raise RuntimeError("The audit missed the bias.")
    return seconds


def synthetic_file(path: Path, kind: Kind, count: int) -> Path:
    """English words at random, each as often as its rank suggests."""
    random = Random(0)
    vocabulary = top_n_list("en", _VOCABULARY)
    stock = random.choices(vocabulary, [1 / rank for rank in range(1, len(vocabulary) + 1)], k=_PROSE)

    def prose(least: int, most: int) -> str:
        start = random.randrange(_PROSE - most)
        return " ".join(stock[start : start + random.randint(least, most)])

    with path.open("w", encoding="utf-8") as file:
        for _ in range(count):
            print(json.dumps(kind.row(random, prose)), file=file)
    return path
