"""The words that a text uses more than everyday English does."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from zoe.stats.exact import binomial_tail
from zoe.text.forms import everyday_rate, is_content_word

_RAREST = 1e-6  # the rate of a word that wordfreq hardly knows
_LEAST_RATIO = 2


@dataclass(frozen=True)
class KeyWord:
    word: str
    uses: int
    everyday_rate: float
    ratio: float  # of its rate here to its everyday rate
    p_value: float


def key_words(uses: Mapping[str, int], words: int, *, without: Collection[str] = ()) -> list[KeyWord]:
    """Most surprising first. The p-values are not corrected."""
    rates = {word: max(everyday_rate(word), _RAREST) for word in uses if is_content_word(word) and word not in without}
    tails = binomial_tail([uses[word] for word in rates], words, list(rates.values()))
    found = [
        KeyWord(word, uses[word], rate, uses[word] / words / rate, float(tail))
        for (word, rate), tail in zip(rates.items(), tails, strict=True)
    ]
    return sorted(
        (key for key in found if key.ratio >= _LEAST_RATIO), key=lambda key: (key.p_value, -key.uses, key.word)
    )
