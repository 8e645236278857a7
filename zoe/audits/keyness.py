"""The words that a text uses more than everyday English does, and which of them only name its topic."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from zoe.records import Span
from zoe.stats.exact import binomial_tail
from zoe.text.forms import base_as, everyday_rate, is_content_word
from zoe.text.tagging import has_tagger, usual_part_of_speech

_RAREST = 1e-6  # the rate of a word that wordfreq hardly knows
_LEAST_RATIO = 2
_WORDING = ("verb", "adjective", "adverb")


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


def word_class(word: str, uses: Sequence[tuple[str, Sequence[Span]]]) -> tuple[str | None, bool]:
    """Its usual part of speech in these uses, and whether it is a topic word: one that people can't help saying.

    Without the tagger, any word that can be a noun counts as one.
    """
    if not has_tagger():
        return None, base_as(word, "noun") is not None or not any(
            base_as(word, kind) for kind in ("verb", "adj", "adv")
        )
    part = usual_part_of_speech(uses)
    return part, part not in _WORDING
