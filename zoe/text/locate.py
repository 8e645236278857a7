"""Find the unit of a document that an answer came from."""

from collections.abc import Sequence

from zoe.text.metrics import contains_words, rouge_l
from zoe.text.words import words


def locate(answer: str, units: Sequence[str]) -> int | None:
    """The one unit that contains the answer, else the one with the best ROUGE-L.

    A tie or no overlap gives None: taking the first candidate would invent a lead bias.
    """
    answer_words = words(answer)
    containing = [index for index, unit in enumerate(units) if contains_words(words(unit), answer_words)]
    if containing:
        whole = [index for index in containing if words(units[index]) == answer_words]
        candidates = whole or containing
        return candidates[0] if len(candidates) == 1 else None
    scores = [rouge_l(answer, unit) for unit in units]
    best = max(scores, default=0.0)
    return scores.index(best) if best > 0 and scores.count(best) == 1 else None
