"""Questions as arrays: all that the audit needs of them but their words."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from zoe.audits.prompts import comparable
from zoe.core.prompted import ChoiceQuestion, letter_of
from zoe.stats.bootstrap import Mask
from zoe.text.anchors import Anchoring, anchoring

Indices = NDArray[np.intp]

NO_OPTION = -1
# Options that so many groups share are a set of classes, as yes and no are. Fewer may be one question reworded.
_CLASSES_FROM = 20
_LABELS_READ = 2000
_MOST_ANCHORS = 4


class QuestionArrays:
    """Each array has an entry for each question."""

    def __init__(self, records: Sequence[ChoiceQuestion]) -> None:
        self.records = records
        self.every = np.arange(len(records))
        self.sizes = self._array(len(question.options) for question in records)
        self.answers = self._array(question.answer for question in records)
        self.has_order = self._array(question.has_order for question in records).astype(bool)
        self.groups = numbered(question.group for question in records)
        self.split_names = list(dict.fromkeys(question.split for question in records))
        self.splits = numbered(question.split for question in records)
        self.option_sets = numbered(hash(frozenset(question.options)) for question in records)
        self.repeats_an_option = self._array(len(set(question.options)) for question in records) < self.sizes
        lengths = np.fromiter(map(len, chain.from_iterable(question.options for question in records)), np.int32)
        self.longest, self.shortest = _single_highest(lengths, self.sizes), _single_highest(-lengths, self.sizes)

    @cached_property
    def has_classes(self) -> Mask:
        """Its options are those of many other questions."""
        pairs = np.unique(self.option_sets * len(self.records) + self.groups)
        return np.asarray((np.bincount(pairs // len(self.records)) >= _CLASSES_FROM)[self.option_sets])

    @cached_property
    def families(self) -> Indices:
        """Groups, joined where they have the same options, as a reworded question has. No fold parts a family."""
        from scipy.sparse import coo_array
        from scipy.sparse.csgraph import connected_components

        count, joins = len(self.records), ~self.has_classes
        links = np.ones(joins.sum(), dtype=bool), (self.groups[joins], count + self.option_sets[joins])
        components = connected_components(coo_array(links, shape=(2 * count, 2 * count)), directed=False)[1]
        return np.asarray(components[self.groups], dtype=np.intp)

    @cached_property
    def anchored(self) -> dict[int, Anchoring]:
        found = map(anchoring, (question.options for question in self.records))
        return {row: anchors for row, anchors in enumerate(found) if anchors.is_anchored}

    @cached_property
    def anchor_places(self) -> dict[str, Indices]:
        """The commonest options such as "all of the above", with their position in each question."""
        places: dict[str, dict[int, int]] = defaultdict(dict)
        for row, anchors in self.anchored.items():
            for place in anchors.fixed:
                places[comparable(self.records[row].options[place]).rstrip(".")][row] = place
        found = {}
        for text in sorted(places, key=lambda text: (-len(places[text]), text))[:_MOST_ANCHORS]:
            found[text] = np.full(len(self.records), NO_OPTION)
            found[text][list(places[text])] = list(places[text].values())
        return found

    @cached_property
    def inputs(self) -> Indices:
        """The same number for a question's repeats, whatever the order of their options."""
        inputs, may_repeat = self.every.copy(), np.bincount(self.option_sets)[self.option_sets] > 1
        first_rows: dict[int, int] = {}
        for row in np.flatnonzero(may_repeat).tolist():
            question = self.records[row]
            key = hash((comparable(question.passage), comparable(question.question), self.option_sets[row]))
            inputs[row] = first_rows.setdefault(key, row)
        return inputs

    @cached_property
    def labels(self) -> list[str]:
        """The positions' names, as most of the questions have them."""
        most, step = int(self.sizes.max()), 1 + len(self.records) // _LABELS_READ
        usual = Counter(question.labels for question in self.records[::step]).most_common(1)[0][0]
        if usual and usual[0].isdecimal():
            return [*usual, *(str(int(usual[0]) + position) for position in range(len(usual), most))]
        letters = [letter_of(position) for position in range(len(usual), most)]
        return [*usual, *(map(str.lower, letters) if usual and usual[0].islower() else letters)]

    def ids(self, rows: Indices) -> list[str]:
        return [self.records[row].id for row in rows.tolist()]

    def _array(self, values: Iterable[int]) -> Indices:
        return np.fromiter(values, np.intp, len(self.records))


def numbered(keys: Iterable[Hashable]) -> Indices:
    """From 0, in the order in which they first appear."""
    numbers: dict[Hashable, int] = {}
    return np.fromiter((numbers.setdefault(key, len(numbers)) for key in keys), np.intp)


def _single_highest(values: NDArray[np.int32], sizes: Indices) -> Indices:
    """`values` has one for each option. A question's result is a position, or NO_OPTION where the highest is tied."""
    starts = sizes.cumsum() - sizes
    is_highest = values == np.repeat(np.maximum.reduceat(values, starts), sizes)
    ties = np.add.reduceat(is_highest, starts, dtype=np.intp)
    first = np.flatnonzero(is_highest)[ties.cumsum() - ties]
    return np.where(ties == 1, first - starts, NO_OPTION)
