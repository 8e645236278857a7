"""Questions as arrays: all that the audit needs of them but their words."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from zoe.audits.choices.ranks import OptionRanks, ranks_of
from zoe.audits.prompts import comparable
from zoe.core.prompted import ChoiceQuestion, letter_of
from zoe.stats.bootstrap import Array, Mask
from zoe.text.anchors import Anchoring, anchoring

Indices = NDArray[np.intp]

NO_OPTION = NO_SUBJECT = -1
FOLDS = 10
# Options that so many groups share are a set of classes, as yes and no are. Fewer may be one question reworded.
_CLASSES_FROM = 20
_LABELS_READ = 2000
_MOST_ANCHORS = 4
_FEWEST_IN_A_SUBJECT = 8
_MOST_POSITIONS = 26  # that a subject may favour


class QuestionArrays:
    """Each array has an entry for each question."""

    def __init__(self, records: Sequence[ChoiceQuestion], subjects: Mapping[str, str]) -> None:
        """`subjects` are by id."""
        self.records = records
        self.every = np.arange(len(records))
        self.sizes = self._array(len(question.options) for question in records)
        self.answers = self._array(question.answer for question in records)
        self.has_order = self._array(question.has_order for question in records).astype(bool)
        self.groups = numbered(question.group for question in records)
        self.split_names = list(dict.fromkeys(question.split for question in records))
        self.splits = numbered(question.split for question in records)
        self.option_sets = numbered(hash(frozenset(question.options)) for question in records)
        self._answer_texts = numbered(question.options[question.answer] for question in records)
        self.repeats_an_option = self._array(len(set(question.options)) for question in records) < self.sizes
        lengths = np.fromiter(map(len, chain.from_iterable(question.options for question in records)), np.int32)
        self.longest, self.shortest = _single_highest(lengths, self.sizes), _single_highest(-lengths, self.sizes)
        self.length_ranks: OptionRanks = ranks_of(lengths, self.sizes)  # these have an entry for each option
        self.subject_names = [
            name for name, count in Counter(subjects.values()).items() if count >= _FEWEST_IN_A_SUBJECT
        ]
        numbers: dict[str | None, int] = {name: number for number, name in enumerate(self.subject_names)}
        self.subjects = self._array(numbers.get(subjects.get(question.id), NO_SUBJECT) for question in records)

    @cached_property
    def favourites(self) -> Indices:
        """The position that is most often right in its subject, going by the other folds. The rest are one subject."""
        rows = np.flatnonzero(self.has_order)
        hits, chances = self.hits_and_chances(rows)
        subjects = self.subjects + 1
        folds = np.random.default_rng(0).permutation(self.kin.max() + 1)[self.kin] % FOLDS
        surplus = np.zeros((subjects.max() + 1, FOLDS, hits.shape[1]))
        np.add.at(surplus, (subjects[rows], folds[rows]), hits - chances)
        favourites = (surplus.sum(axis=1, keepdims=True) - surplus).argmax(axis=2)
        return np.where(self.has_order, favourites[subjects, folds], NO_OPTION)

    def hits_and_chances(self, rows: Indices) -> tuple[Mask, Array]:
        """Shape (rows, positions)."""
        places, sizes = np.arange(min(self.sizes.max(), _MOST_POSITIONS)), self.sizes[rows, None]
        return self.answers[rows, None] == places, (places < sizes) / sizes

    @cached_property
    def has_classes(self) -> Mask:
        """Its options are those of many other questions."""
        pairs = np.unique(self.option_sets * len(self.records) + self.groups)
        return np.asarray((np.bincount(pairs // len(self.records)) >= _CLASSES_FROM)[self.option_sets])

    @cached_property
    def families(self) -> Indices:
        """Groups, joined where some options always have the same answer, as a question's rewordings do."""
        answer_of = np.zeros_like(self.option_sets)
        answer_of[self.option_sets] = self._answer_texts
        answers_differ = np.bincount(self.option_sets, answer_of[self.option_sets] != self._answer_texts) > 0
        return _joined(self.groups, self.option_sets, ~self.has_classes & ~answers_differ[self.option_sets])

    @cached_property
    def kin(self) -> Indices:
        """Groups, joined wherever they have the same options. A model that saw one would recall it for another."""
        return _joined(self.groups, self.option_sets, ~self.has_classes)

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
        return self._same_question(self.option_sets)

    @cached_property
    def prompts(self) -> Indices:
        """The same, and for a question that is asked again among other wrong options."""
        is_telling = np.ones(len(self.records), dtype=bool)
        is_telling[list(self.anchored)] = False  # "Which is true?" often has the answer "All of the above"
        return _joined(self.inputs, self._same_question(self._answer_texts), is_telling)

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

    def _same_question(self, kinds: Indices) -> Indices:
        """For each row, the first with the same passage, question and kind."""
        firsts = self.every.copy()
        seen: dict[int, int] = {}
        rows = np.flatnonzero(np.bincount(kinds)[kinds] > 1)
        for row, kind in zip(rows.tolist(), kinds[rows].tolist(), strict=True):
            question = self.records[row]
            firsts[row] = seen.setdefault(
                hash((comparable(question.passage), comparable(question.question), kind)), row
            )
        return firsts

    def _array(self, values: Iterable[int]) -> Indices:
        return np.fromiter(values, np.intp, len(self.records))


def numbered(keys: Iterable[Hashable]) -> Indices:
    """From 0, in the order in which they first appear."""
    numbers: dict[Hashable, int] = {}
    return np.fromiter((numbers.setdefault(key, len(numbers)) for key in keys), np.intp)


def _joined(first: Indices, second: Indices, counts_second: Mask) -> Indices:
    """One number for all rows that are linked by either numbering."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    count = len(first)
    links = np.ones(counts_second.sum(), dtype=bool), (first[counts_second], count + second[counts_second])
    components = connected_components(coo_array(links, shape=(2 * count, 2 * count)), directed=False)[1]
    return np.asarray(components[first], dtype=np.intp)


def _single_highest(values: NDArray[np.int32], sizes: Indices) -> Indices:
    """`values` has one for each option. A question's result is a position, or NO_OPTION where the highest is tied."""
    starts = sizes.cumsum() - sizes
    is_highest = values == np.repeat(np.maximum.reduceat(values, starts), sizes)
    ties = np.add.reduceat(is_highest, starts, dtype=np.intp)
    first = np.flatnonzero(is_highest)[ties.cumsum() - ties]
    return np.where(ties == 1, first - starts, NO_OPTION)
