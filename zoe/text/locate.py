"""Find the unit of a document that an answer came from."""

from collections.abc import Sequence

from zoe.text.metrics import contains_words, rouge_l_of_words
from zoe.text.words import words


def locate(answer: str, units: Sequence[str]) -> int | None:
    """The one unit that contains the answer, else the one with the best ROUGE-L.

    A tie or no overlap gives None: taking the first candidate would invent a lead bias.
    """
    answer_words, unit_words = words(answer), [words(unit) for unit in units]
    containing = [index for index, unit in enumerate(unit_words) if contains_words(unit, answer_words)]
    if containing:
        whole = [index for index in containing if unit_words[index] == answer_words]
        candidates = whole or containing
        return candidates[0] if len(candidates) == 1 else None
    scores = [rouge_l_of_words(answer_words, unit) for unit in unit_words]
    best = max(scores, default=0.0)
    return scores.index(best) if best > 0 and scores.count(best) == 1 else None
