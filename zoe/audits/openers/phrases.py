"""The stock phrases that many responses share, such as "as an AI language model"."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from random import Random

import numpy as np
import regex

from zoe.core.prompted import Instruction
from zoe.core.records import Span
from zoe.text.forms import FUNCTION_WORDS
from zoe.text.words import words

SAMPLE = 2000
_MOST_PHRASES = 20
_LEAST_RESPONSES = 5
_LEAST_SHARE = 0.005
_SHORTEST, _LONGEST = 3, 40  # words
_LONG_ENOUGH = 5  # words, for a phrase that may stand anywhere in a sentence
_NEARLY_ALWAYS = 0.7
_START, _END = 1200, 400  # characters that are read of a long response. Stock phrases open and close one.
_CODE = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
_BREAK = re.compile(r"[.!?:;](?=\s|\Z)|[\n。！？：；]")
_EMPTY_WORDS = FUNCTION_WORDS | {"d", "ll", "m", "re", "t", "ve", "don", "doesn", "isn"}
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]")


@dataclass(frozen=True)
class StockPhrase:
    text: str  # in lower case
    ids: list[str]


@dataclass(frozen=True)
class _Run:
    """Some words that many responses have in a row."""

    words: tuple[str, ...]
    responses: list[int]
    opens_sentences: bool


def sample_of(instructions: Sequence[Instruction]) -> list[Instruction]:
    """One answered record of each prompt, since a repeated prompt would make a stock phrase of its answer."""
    answered = list({found.group: found for found in instructions if any(found.responses)}.values())
    return answered if len(answered) <= SAMPLE else Random(0).sample(answered, SAMPLE)


def stock_phrases(sample: Sequence[Instruction]) -> list[StockPhrase]:
    """Commonest first. Of phrases that overlap, only the commonest is given."""
    least = max(_LEAST_RESPONSES, _LEAST_SHARE * len(sample))
    runs = filter(_is_stock, _maximal_runs([_sentences(found.responses) for found in sample], least))
    phrases, taken = list[StockPhrase](), set[tuple[str, ...]]()
    for run in sorted(runs, key=lambda run: (-len(run.responses), -len(run.words), run.words)):
        parts = {run.words[start : start + _SHORTEST] for start in range(len(run.words) - _SHORTEST + 1)}
        if taken.isdisjoint(parts) and len(phrases) < _MOST_PHRASES:
            taken |= parts
            having = [sample[place] for place in run.responses]
            phrases.append(StockPhrase(_as_written(run.words, having[0]), [found.id for found in having]))
    return phrases


def places_of(phrase: str, text: str) -> list[Span]:
    pattern = r"[\W_]*".join(map(re.escape, words(phrase)))
    whole_words = rf"(?<![a-z0-9]){pattern}(?![a-z0-9])" if phrase.isascii() else pattern
    return [Span(*match.span()) for match in re.finditer(whole_words, text, re.IGNORECASE)] if pattern else []


def _sentences(responses: Sequence[str]) -> list[list[str]]:
    text = _CODE.sub("\n", "\n".join(responses))
    if len(text) > _START + _END:
        text = f"{text[:_START].rpartition(' ')[0] or text[:_START]}\n{text[-_END:]}"
    return list(filter(None, map(words, _BREAK.split(text))))


def _maximal_runs(responses: Sequence[list[list[str]]], least: float) -> Iterator[_Run]:
    """Runs grow a word at a time, while `least` responses have them. One that nearly always goes on is left out."""
    tokens = [word for sentences in responses for sentence in sentences for word in (*sentence, "")]
    numbers = {"": 0}
    coded = np.array([numbers.setdefault(word, len(numbers)) for word in tokens], dtype=np.int64)
    lengths = [sum(len(sentence) + 1 for sentence in sentences) for sentences in responses]
    response_at = np.repeat(np.arange(len(responses)), lengths)

    def counted(starts: np.ndarray, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The starts of the runs that are common enough, the number of each one's run, and each run's responses."""
        runs = np.unique(keys, return_inverse=True)[1]
        pairs = np.sort(runs * len(responses) + response_at[starts])
        counts = np.bincount(pairs[np.diff(pairs, prepend=-1) > 0] // len(responses))
        return starts[counts[runs] >= least], runs[counts[runs] >= least], counts

    starts, runs, counts = counted(np.flatnonzero(coded), coded[coded > 0])
    for size in range(1, _LONGEST + 1):
        if not len(starts):
            return
        goes_on = (coded[starts + size] > 0) & (size < _LONGEST)
        longer = counted(starts[goes_on], runs[goes_on] * len(numbers) + coded[starts[goes_on] + size])
        if size >= _SHORTEST:
            extended = np.zeros(len(coded) + 1)
            extended[longer[0]] = longer[2][longer[1]]
            is_part = np.maximum(extended[starts], extended[starts - 1]) >= _NEARLY_ALWAYS * counts[runs]
            order = np.flatnonzero(~np.isin(runs, runs[is_part]))
            order = order[np.argsort(runs[order], kind="stable")]
            for places in np.split(starts[order], np.flatnonzero(np.diff(runs[order])) + 1) if len(order) else ():
                opens_sentences = np.mean(coded[places - 1] == 0) >= _NEARLY_ALWAYS
                having = np.unique(response_at[places]).tolist()
                yield _Run(tuple(tokens[places[0] : places[0] + size]), having, bool(opens_sentences))
        starts, runs, counts = longer


def _is_stock(run: _Run) -> bool:
    """Plain English, such as "one of the most" or "a wide range of", is short or says little."""
    length = sum(0.5 if _UNSPACED.match(word) else 1 for word in run.words)
    telling = sum(word not in _EMPTY_WORDS and not word.isdigit() for word in run.words)
    if length >= _LONG_ENOUGH:
        return telling >= (1 if run.opens_sentences else 3)
    return run.opens_sentences and length > _SHORTEST and telling >= 2


def _as_written(run: Sequence[str], instruction: Instruction) -> str:
    phrase, text = " ".join(run), "\n".join(instruction.responses)
    found = (" ".join(text[start:end].lower().split()) for start, end in places_of(phrase, text))
    return next(found, phrase)
