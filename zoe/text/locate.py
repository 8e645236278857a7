"""Find the unit of a document that an answer came from."""

from collections.abc import Sequence

from rapidfuzz.distance import LCSseq
from rapidfuzz.process import extract_iter

from zoe.text.metrics import contains_words
from zoe.text.words import words


def locate(answer: str, units: Sequence[str]) -> int | None:
    """The one unit that contains the answer, else the one with the best ROUGE-L.

    A tie or no overlap gives None: taking the first candidate would invent a lead bias.
    """
    answer_words, unit_words = words(answer), [words(unit) for unit in units]
    if not answer_words:
        return None
    shared = [length for _, length, _ in extract_iter(answer_words, unit_words, scorer=LCSseq.similarity)]
    complete = (index for index, length in enumerate(shared) if length == len(answer_words))
    if containing := [index for index in complete if contains_words(unit_words[index], answer_words)]:
        whole = [index for index in containing if unit_words[index] == answer_words]
        candidates = whole or containing
        return candidates[0] if len(candidates) == 1 else None
    scores = [length / (len(answer_words) + len(unit)) for length, unit in zip(shared, unit_words, strict=True)]
    best = max(scores, default=0.0)
    return scores.index(best) if best > 0 and scores.count(best) == 1 else None
