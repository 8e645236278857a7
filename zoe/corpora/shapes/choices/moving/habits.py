"""How one field names options, in any language, as its agreement with the answers across a sample shows."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from math import prod
from string import ascii_lowercase, ascii_uppercase
from typing import NamedTuple

from zoe.corpora.mapping.clues import most

CAPITALS = ascii_uppercase
_ALPHABETS = (CAPITALS, ascii_lowercase, "123456789", "0123456789", "①②③④⑤⑥⑦⑧⑨", "ＡＢＣＤＥＦＧＨ", "АБВГД", "абвгд")
_WORD_BEFORE = re.compile(r"(\w{1,4})\W*$")
_WORD_AFTER = re.compile(r"\W*(\w{1,3})")
_LOOK_BACK = 12
_STOCK_LENGTH = 12
_NEARLY_ALL = 0.94
_BY_CHANCE = 0.01

Frame = tuple[str, str]  # where a label stands, and the nearest letters of the word beside it


class SampledText(NamedTuple):
    text: str
    size: int  # the number of options
    answer: int


class LoneLabel(NamedTuple):
    start: int
    option: int
    frames: frozenset[Frame]


@dataclass(frozen=True)
class LabelHabit:
    alphabet: str = ""  # in which the field names options
    frames: frozenset[Frame] = frozenset()  # in which a label is the answer's, as after "Richtig ist"
    stock: str = ""  # what stands in every row whatever the answer, as "A: Let's think" does

    @property
    def is_unclear(self) -> bool:
        """It seems to name the answer, but the rows are too few or too alike to tell how."""
        return bool(self.alphabet) and not self.frames


NO_HABIT = LabelHabit()


def lone_labels(text: str, alphabet: str, size: int) -> Iterator[LoneLabel]:
    found = list(_lone(alphabet[:size]).finditer(text))
    for label in found:
        before = _WORD_BEFORE.search(text, max(0, label.start() - _LOOK_BACK), label.start())
        frames = {("before", before[1])} if before else set()
        if before and text.endswith(" (", 0, label.start()):  # other labels say nothing of "cytosine (C)"
            frames.add(("in brackets", ""))
        else:
            if after := _WORD_AFTER.match(text, label.end()):
                frames.add(("after", after[1]))
            if len(found) == 1:
                frames.add(("alone", ""))
        yield LoneLabel(label.start(), alphabet.index(label[0]), frozenset(frames))


@cache
def _lone(labels: str) -> re.Pattern[str]:
    """Korean and Chinese words touch a label. An "a" before a word is mostly an article or a preposition."""
    edge = r"A-Za-z\dÀ-ɏЀ-ӿ_"
    return re.compile(rf"[{labels}](?<![{edge}].)(?<!\d[.,].)(?<!\w['’].)(?![{edge}]|[.,]\d|['’-][a-z])(?<!a(?= \w))")


def habit_of(sample: Sequence[SampledText]) -> LabelHabit:
    answers = Counter(row.answer for row in sample)
    chances = {answer: times / len(sample) for answer, times in answers.items()}
    stock, suspects = _stock(sample), []
    best: tuple[int, str, frozenset[Frame]] = (0, "", frozenset())
    for alphabet in _ALPHABETS:
        found = [
            (row.answer, [label for label in labels if not (stock and row.text.startswith(stock, label.start))])
            for row in sample
            if (labels := list(lone_labels(row.text, alphabet, row.size)))
        ]
        frames = _telling_frames(found, chances)
        explained = sum(any(label.frames & frames for label in labels) for _, labels in found)
        best = max(best, (explained, alphabet, frames), key=lambda candidate: candidate[0])
        # Any sum has a few small numbers, so one of them being the answer's says nothing.
        is_named = any if alphabet.isupper() else all
        named = [is_named(label.option == answer for label in labels) for answer, labels in found if labels]
        if most(named, 0.8) and len(named) > 0.1 * len(sample):
            suspects.append(alphabet)
    _, alphabet, frames = best
    return LabelHabit(alphabet or next(iter(suspects), ""), frames, stock)


def _telling_frames(found: Sequence[tuple[int, list[LoneLabel]]], chances: dict[int, float]) -> frozenset[Frame]:
    """A letter that never changes agrees with a biased file's answers too, so it takes two different ones."""
    seen: dict[Frame, list[tuple[int, int]]] = defaultdict(list)
    for answer, labels in found:
        for label in labels:
            for frame in label.frames:
                seen[frame].append((label.option, answer))
    telling = set()
    for frame, pairs in seen.items():
        hits = [option for option, answer in pairs if option == answer]
        if (
            len(hits) > _NEARLY_ALL * len(pairs)
            and len(set(hits)) > 1
            and prod(map(chances.__getitem__, hits)) < _BY_CHANCE
        ):
            telling.add(frame)
    return frozenset(telling)


def _stock(sample: Sequence[SampledText]) -> str:
    """Where several letters are in every row, the texts go through the options."""
    phrases: dict[str, list[int]] = defaultdict(list)
    for text, size, answer in sample:
        for phrase in {text[start : start + _STOCK_LENGTH] for start, *_ in lone_labels(text, CAPITALS, size)}:
            phrases[phrase].append(answer)
    usual = [phrase for phrase, answers in phrases.items() if len(answers) > _NEARLY_ALL * len(sample)]
    if len(usual) != 1:
        return ""
    answers = set(phrases[usual[0]])
    return usual[0] if len(answers) > 1 and CAPITALS.index(usual[0][0]) in answers else ""
