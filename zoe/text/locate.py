"""Find the units of a document that an answer came from."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise, takewhile
from math import ceil

from rapidfuzz.distance import LCSseq
from rapidfuzz.process import extract

from zoe.core.records import GroundedExample
from zoe.text.forms import FUNCTION_WORDS
from zoe.text.metrics import contains_words
from zoe.text.words import words

Words = list[str]
Overlap = tuple[Words, int, int]  # a unit, the length of its longest common subsequence with a text, and its index

_CONTRACTED = "t d ll m re ve don doesn didn isn aren wasn weren couldn wouldn shouldn hasn haven"
_FUNCTION_WORDS = FUNCTION_WORDS.union(_CONTRACTED.split())
_SURELY_ENGLISH = frozenset({"the", "and", "that", "with", "from", "this", "it"})
_LONGEST_SHORT_WORD = 3
_COPIED_SHARE = 0.6
_FEWEST_COPIED_WORDS = 3


def locate(answer: str, units: Sequence[str]) -> int | None:
    """The one unit that contains the answer, else the one with the best ROUGE-L.

    A tie, or an overlap of function words alone, gives None: taking the first candidate would invent a lead bias.
    """
    return Locator(units).only(answer)


def with_repeats_as_evidence(example: GroundedExample) -> GroundedExample:
    """Overlapping chunks and duplicate hits hold the answer too, flagged or not. Left behind, one would hide a move."""
    if example.is_multiple_choice:  # "wild cat" is no repeat of "cat"
        return example
    locator, gold = Locator(example.moving_texts), set(example.evidence_units)
    texts = example.target, example.moving_texts[example.evidence_unit]
    repeats = {unit for holding in map(locator.containing, texts) if gold.intersection(holding) for unit in holding}
    return replace(
        example, other_evidence=(*example.other_evidence, *(example.units[unit] for unit in sorted(repeats - gold)))
    )


class Locator:
    """The units of one document, to look several texts up in."""

    def __init__(self, units: Sequence[str]) -> None:
        self._texts = units

    @cached_property
    def units(self) -> list[Words]:
        return list(map(words, self._texts))

    def only(self, text: str) -> int | None:
        found = self.all(text)
        return found[0] if len(found) == 1 else None

    def all(self, text: str) -> list[int]:
        """Every unit that contains the text, else the single best match."""
        found = self.candidates(text)
        return found if len(found) < 2 or self.containing(text) else []

    def candidates(self, text: str) -> list[int]:
        """Every unit that contains the text, else every best match."""
        wanted = words(text)
        overlaps = self._overlaps(wanted)
        if containing := self._containing(wanted, overlaps):
            return containing
        found = _with_best_rouge_l(len(wanted), overlaps)
        return found if any(_shares_content(wanted, self.units[index]) for index in found) else []

    def sources(self, text: str, question: str = "") -> set[int]:
        """The units that the text may have come from. None where its words say too little to rule any out."""
        telling = set(words(text)) - _FUNCTION_WORDS
        if not telling or len(text.strip()) < 2:  # "B" and "2" may name an option
            return set()
        if containing := self.containing(text):
            if len(telling) > 1:
                return set(containing)
            # One word may stand in its source in another form.
            return {*containing, *(index for index, unit in enumerate(self._texts) if min(telling) in unit.lower())}
        telling -= set(words(question)) | telling.intersection(*self.units)
        shared = [len(telling.intersection(unit)) for unit in self.units]
        most = max(shared, default=0)
        if most < min(_FEWEST_COPIED_WORDS, max(1, len(telling) / 2)):
            return set()
        return {index for index, count in enumerate(shared) if 2 * count > most}

    def has_copy_of(self, text: str) -> bool:
        return bool(self.containing(text)) or self.holds_most_of(text)

    def containing(self, text: str) -> list[int]:
        wanted = words(text)
        return self._containing(wanted, self._overlaps(wanted, len(wanted)))

    def holds_most_of(self, text: str) -> bool:
        """Whether the text is more or less copied from one unit."""
        wanted = words(text)
        return bool(self._overlaps(wanted, max(_FEWEST_COPIED_WORDS, ceil(_COPIED_SHARE * len(wanted)))))

    def _overlaps(self, wanted: Words, shortest: int = 1) -> list[Overlap]:
        """The longest first."""
        if not wanted:
            return []
        return extract(wanted, self.units, scorer=LCSseq.similarity, limit=None, score_cutoff=shortest)

    def _containing(self, wanted: Words, overlaps: Sequence[Overlap]) -> list[int]:
        complete = takewhile(lambda overlap: overlap[1] == len(wanted), overlaps)
        containing = sorted(index for unit, _, index in complete if contains_words(unit, wanted))
        whole = [index for index in containing if self.units[index] == wanted]
        # A "no" in a document is not where the answer "no" came from.
        return whole if whole or wanted in (["yes"], ["no"]) else containing


def _with_best_rouge_l(text_length: int, overlaps: Sequence[Overlap]) -> list[int]:
    best, found = 0.0, []
    for unit, length, index in overlaps:
        if length / (text_length + length) < best:  # from here on, not even a unit with no other words would do
            break
        score = length / (text_length + len(unit))
        if score > best:
            best, found = score, [index]
        elif score == best:
            found.append(index)
    return sorted(found)


def _shares_content(text: Words, unit: Words) -> bool:
    """We know only English function words. In other languages, short words count side by side, or as half the text."""
    shared = set(text).intersection(unit) - _FUNCTION_WORDS
    longest_short = _LONGEST_SHORT_WORD if _SURELY_ENGLISH.isdisjoint(text) else 1
    if any(len(word) > longest_short or not word.isalpha() for word in shared):
        return True
    if 2 * len(shared) >= len(set(text) - _FUNCTION_WORDS):
        return bool(shared)
    runs = {pair for pair in pairwise(text) if shared.issuperset(pair)}.intersection(pairwise(unit))
    # "in den" is two short words and says nothing. Two Chinese characters are often one word.
    return len(runs) > 1 or any(not "".join(pair).isascii() and len("".join(pair)) == 2 for pair in runs)
