"""What follows the last option on its line, such as "Think step by step.", and belongs to the question.

One text can't tell where its last option ends. A file can: the same words start inside many last options, and in no
other option.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from math import log
from statistics import fmean

from zoe.core.records import Span
from zoe.corpora.shapes.choices.listings import FINAL_MARKS, Listing, listing_in

_MOST_SEARCHED = 10_000
_TWO_WORDS = re.compile(r"(?<![^\s。？！])(?=(\S+(?: \S+)?))")
_A_SENTENCE = re.compile(r"(?<=\s)[^\W\d_a-z][^\W\dA-Z]+(?:['’]\w+)?(?:,? [^\W\d_A-Z]|[:：]$)")
_CHANCE = 1e-5  # that so many uses of a phrase all fall into last options
_FEWEST = 3
_RARELY = 20  # times as often in the last option as in all the others


@dataclass(frozen=True)
class Endings:
    openings: frozenset[str] = frozenset()  # the first two words of each, since the rest may vary
    has_final_mark: bool = False  # which closes the list, and not its last option

    def listing_in(self, text: str) -> Listing | None:
        listing = listing_in(text)
        if listing is None or not (self.openings or self.has_final_mark):
            return listing
        options = _without_an_instruction(listing.options(text), self.openings)
        has_mark = self.has_final_mark and _closes_the_list(options)
        return _cut(listing, len(options[-1][:-1].rstrip() if has_mark else options[-1]))


def endings_of(texts: Sequence[str]) -> Endings:
    searched = dict.fromkeys(texts[:: len(texts) // _MOST_SEARCHED + 1])
    listed = [listing.options(text) for text in searched if (listing := listing_in(text))]
    if len(listed) < _FEWEST:
        return Endings()
    openings = _openings(listed)
    cut = [_without_an_instruction(options, openings) for options in listed]
    is_last = Counter(place == len(options) - 1 for options in cut if (place := _lone_mark(options)) is not None)
    # Where wrong or right options have a mark wherever they stand, it is a cue, which the audit must see.
    is_common = is_last[True] >= max(_FEWEST, len(listed) / 50, 3 * is_last[False])
    return Endings(openings, is_common)


def listing_of(options: Sequence[str], find: Callable[[str], Listing | None], text: str) -> Listing | None:
    """Where the options are known, in any order, the last one ends with the one that the others leave."""
    listing = find(text)
    if listing is None or len(listing.spans) != len(options):
        return listing
    *others, last = listing.options(text)
    left = list((Counter(options) - Counter(others)).elements())
    if len(left) > 1 or not left[0] or not last.startswith(left[0]):
        return listing
    is_inside_a_word = last[len(left[0]) - 1 : len(left[0]) + 1].isalnum()
    return listing if is_inside_a_word else _cut(listing, len(left[0]))


def may_hide_an_ending(listing: Listing, text: str) -> bool:
    """One that is too rare for the file to show: only the last option has a sentence start inside it, and a mark."""
    *others, last = listing.options(text)
    has_mark = any(mark in FINAL_MARKS for mark in text[listing.end - 1 : listing.end + 1]) or last.endswith(":")
    is_on_one_line = "\n" not in text[listing.start : listing.end]
    return is_on_one_line and has_mark and bool(_A_SENTENCE.search(last)) and not any(map(_A_SENTENCE.search, others))


def _openings(listed: Sequence[Sequence[str]]) -> frozenset[str]:
    uses: dict[str, list[re.Match[str]]] = defaultdict(list)
    for options in listed:
        for words in _inner_words(options[-1]):
            uses[words[1]].append(words)
    beyond_chance = log(_CHANCE) / -log(fmean(map(len, listed)))
    likely = {opening for opening, found in uses.items() if _start_endings(found, len(listed), beyond_chance)}
    others = (option for options in listed for option in options[:-1]) if likely else ()
    elsewhere = Counter(words for option in others for words in _TWO_WORDS.findall(option) if words in likely)
    return frozenset(opening for opening in likely if _RARELY * elsewhere[opening] <= len(uses[opening]))


def _start_endings(uses: Sequence[re.Match[str]], questions: int, beyond_chance: float) -> bool:
    """Not so "of the above", which follows few words, nor "or more times", which follows numbers."""
    if len(uses) < _FEWEST:
        return False
    before = {words.string[: words.start()].split()[-1] for words in uses}
    is_varied = len(before) >= min(beyond_chance, max(_FEWEST, questions / 2))
    last, start = uses[0].string, uses[0].start()
    if last[start].islower() or last[start].isdigit():
        is_a_phrase = len(last[start:].split()) > 2 and not all(word[-1].isdigit() for word in before)
        return is_varied and 5 * len(uses) >= questions and (is_a_phrase or last.endswith(":"))
    # After "(A) yes (B) no", only its form tells.
    is_a_sentence = bool(_A_SENTENCE.match(last, start)) and last.endswith((*FINAL_MARKS, ":", "："))
    return is_varied or (is_a_sentence and len(uses) >= min(max(beyond_chance, questions / 20), questions / 2))


def _without_an_instruction(options: Sequence[str], openings: frozenset[str]) -> list[str]:
    *others, last = options
    start = next((words.start() for words in _inner_words(last) if words[1] in openings), None)
    return [*others, last[:start].rstrip()]


def _inner_words(option: str) -> Iterator[re.Match[str]]:
    return _TWO_WORDS.finditer(option, 1)


def _closes_the_list(options: Sequence[str]) -> bool:
    """Whether the last option has a mark more than the others have."""
    *others, last = options
    has_two = last[:-1].endswith(FINAL_MARKS)
    are_sentences = all(option.endswith(FINAL_MARKS) for option in others)
    return len(last) > 1 and last.endswith(FINAL_MARKS) and (has_two or not are_sentences)


def _lone_mark(options: Sequence[str]) -> int | None:
    """The place of the only option that ends as a sentence does."""
    marked = [place for place, option in enumerate(options) if option.endswith(FINAL_MARKS) and len(option) > 1]
    return marked[0] if len(marked) == 1 else None


def _cut(listing: Listing, length: int) -> Listing:
    start = listing.spans[-1].start
    return listing._replace(spans=(*listing.spans[:-1], Span(start, start + length)))
