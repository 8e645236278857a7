"""Which records of one corpus are in another already.

Equal content is not enough: two workers may write the same short dialogue, and to drop one would lose it. So a record
counts as the earlier one only where chance is ruled out: by ids, by order, by all that came along, or by its wording.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, groupby
from typing import NamedTuple

from zoe.core.records import Dialogue, Record
from zoe.corpora.contents import RecordDetails, content_digest, details_of, written_words
from zoe.corpora.corpus import Corpus
from zoe.corpora.kept.batches import batches_of
from zoe.stats.coincidence import chance_of_holding, chance_of_matches, longest_overlap

_CHANCE = 1e-4
_CHANCE_OF_A_RUN = 1e-6  # runs are tried in several places and directions
_SHORTEST_RUN = 3
_HELD = 0.9  # of an earlier batch, in a later export: a few of its records may have been deleted or redone
_RARE_PHRASES = 6  # of three words, which no other record has. A template's slot makes three.


class _Print(NamedTuple):
    """What is compared of a record."""

    id: str  # in its corpus
    id_in_file: str
    content: bytes
    details: RecordDetails


class _Keyed(NamedTuple):
    id: str
    id_in_file: str
    key: Hashable


@dataclass(frozen=True)
class Sameness:
    same: dict[str, str]  # the earlier record's id, by the later one's
    alike: int  # further records that equal an earlier one, as they may by coincidence
    keeps_ids: bool  # the records that came again have the ids that they had
    by_another_annotator: set[str]  # further records that differ from the earlier one with their id in nothing else
    renamed: int  # annotators whose records came again under another name


def already_in(earlier: Corpus, later: Corpus) -> set[str]:
    """The ids that those records have in the later one."""
    return set(sameness_of(earlier, later).same)


def sameness_of(earlier: Corpus, later: Corpus) -> Sameness:
    batches, prints = _batches_in(earlier), [_print_of(record, record.id) for record in later.usable()]
    details = _details_in(prints)
    renamed: dict[str, str] = {}
    if any(record.details.annotator for record in prints) and all(map(_is_written_by_annotators, (earlier, later))):
        for batch in batches:
            names = _renamed(batch, prints)
            batch[:] = [_under_new_name(record, names) for record in batch]
            renamed |= names
    comparable: dict[frozenset[int], list[list[_Print]]] = defaultdict(list)
    for batch in batches:
        comparable[details & _details_in(batch)].append(batch)
    same: dict[str, str] = {}
    alike: set[str] = set()
    for compared, found in comparable.items():
        left = [record for record in prints if record.id not in same]
        matcher = _Matcher([_keyed(batch, compared) for batch in found], _keyed(left, compared))
        same |= matcher.match(earlier)
        alike |= matcher.with_an_equal()
    ids_in_files = {record.id: record.id_in_file for batch in batches for record in batch}
    with_their_ids = sum(ids_in_files[earlier_id] == later_id for later_id, earlier_id in same.items())
    by_another = _by_another_annotator(list(chain(*batches)), (record for record in prints if record.id not in same))
    keeps_ids = bool(same) and with_their_ids >= _HELD * len(same)
    return Sameness(same, len(alike - same.keys()), keeps_ids, by_another, len(renamed))


class _Matcher:
    """Each record is matched once at most, so an export that has it twice brings one new record."""

    def __init__(self, batches: list[list[_Keyed]], later: list[_Keyed]) -> None:
        self._batches, self._later = batches, later
        self._earlier = [record for batch in batches for record in batch]
        self._earlier_counts, self._later_counts = _counts(self._earlier), _counts(later)
        self._pooled = self._earlier_counts + self._later_counts
        self._has_twins = len(self._earlier_counts) + len(self._later_counts) < len(self._earlier) + len(later)
        self._same: dict[str, str] = {}
        self._taken: set[str] = set()

    def with_an_equal(self) -> set[str]:
        return {record.id for record in self._later if record.key in self._earlier_counts}

    def match(self, earlier: Corpus) -> dict[str, str]:
        if not self.with_an_equal():
            return {}
        scopes = [self._earlier, *self._batches] if len(self._batches) > 1 else self._batches
        for batch in self._batches:
            self._by_id(batch)
        for way in (self._by_order, self._by_company):
            for scope in scopes:
                way(scope)
        self._by_wording(earlier)
        return self._same

    def equal_by_id(self, batch: list[_Keyed]) -> tuple[list[tuple[_Keyed, _Keyed]], bool, int]:
        """With whether chance is ruled out, and the number of shared ids. Ids may start again in each batch."""
        by_id = {record.id_in_file: record for record in batch}
        shared = [(by_id[record.id], record) for record in self._later_left() if record.id in by_id]
        equal = [(earlier, later) for earlier, later in shared if earlier.key == later.key]
        counts = _counts(batch)
        under_other_ids = sum(counts[later.key] for _, later in shared) - len(equal)
        by_chance = (under_other_ids + 1) / (len(shared) * (len(batch) - 1) + 1)
        is_unlikely = bool(equal) and chance_of_matches(len(equal), len(shared), by_chance) < _CHANCE
        return equal, is_unlikely and not self._are_sorted(batch), len(shared)

    def _by_id(self, batch: list[_Keyed]) -> None:
        equal, is_no_chance, shared = self.equal_by_id(batch)
        if is_no_chance or len(equal) == shared or (2 * len(equal) > shared and not self._has_twins):
            self._take(equal)

    def _by_order(self, scope: list[_Keyed]) -> None:
        """The export starts or ends with what the earlier one ended or started with."""
        earlier, later = self._earlier_left(scope), self._later_left()
        runs = []
        for first in (earlier, earlier[::-1]):
            for second in (later, later[::-1]):
                length = longest_overlap([record.key for record in first], [record.key for record in second])
                runs.append(list(zip(first[len(first) - length :], second[:length], strict=True)))
        run, total = max(runs, key=len), len(self._earlier) + len(self._later)
        contents = {record.key for record, _ in run}
        chance = math.prod((self._pooled[key] - 1) / total for key in contents)
        if len(contents) >= _SHORTEST_RUN and chance < _CHANCE_OF_A_RUN and not self._are_sorted(scope):
            self._take(run)

    def _by_company(self, scope: list[_Keyed]) -> None:
        """The export holds nearly all of them, or nothing else."""
        earlier, later = self._earlier_left(scope), self._later_left()
        earlier_counts, later_counts = _counts(earlier), _counts(later)
        shared = (earlier_counts & later_counts).total()
        if not shared:
            return
        if shared == len(earlier) == len(later) and len(scope) > 1:
            is_no_chance = True
        elif not self._has_twins:  # nothing suggests that such records ever coincide
            held = len(scope) - len(earlier) + shared
            is_no_chance = held > 1 and (held >= _HELD * len(scope) or shared == len(later) > 1)
        elif shared >= _HELD * len(earlier):
            is_no_chance = chance_of_holding(earlier_counts, later_counts) < _CHANCE
        else:
            is_no_chance = shared == len(later) and chance_of_holding(later_counts, earlier_counts) < _CHANCE
        if is_no_chance:
            waiting = defaultdict(list)
            for record in reversed(earlier):
                waiting[record.key].append(record)
            self._take([(waiting[record.key].pop(), record) for record in later if waiting[record.key]])

    def _by_wording(self, corpus: Corpus) -> None:
        """Nobody writes the same unusual words twice."""
        single = {record.key: record for record in self._earlier_left(self._earlier) if self._pooled[record.key] == 2}
        pairs = [(single[record.key], record) for record in self._later_left() if record.key in single]
        unusual = _unusual_among({earlier.id for earlier, _ in pairs}, corpus) if pairs else ()
        self._take([(earlier, later) for earlier, later in pairs if earlier.id in unusual])

    def _are_sorted(self, scope: list[_Keyed]) -> bool:
        """In two files that are sorted by their text, equal records stand at about the same row anyway."""
        sides = [[record.key for record in side] for side in (scope, self._later)]
        has_twins = any(len(set(keys)) < len(keys) for keys in sides)
        return has_twins and all(len(list(groupby(keys))) == len(set(keys)) for keys in sides)

    def _earlier_left(self, scope: list[_Keyed]) -> list[_Keyed]:
        return [record for record in scope if record.id not in self._taken]

    def _later_left(self) -> list[_Keyed]:
        return [record for record in self._later if record.id not in self._same]

    def _take(self, pairs: Iterable[tuple[_Keyed, _Keyed]]) -> None:
        for earlier, later in pairs:
            self._same[later.id] = earlier.id
            self._taken.add(earlier.id)


def _counts(records: Iterable[_Keyed]) -> Counter[Hashable]:
    return Counter(record.key for record in records)


def _batches_in(corpus: Corpus) -> list[list[_Print]]:
    places = {
        in_whole: (batch.name, in_file) for batch in batches_of(corpus) for in_file, in_whole in batch.ids.items()
    }
    batches = defaultdict(list)
    for record in corpus.usable():
        name, id_in_file = places.get(record.id, ("", record.id))
        batches[name].append(_print_of(record, id_in_file))
    return list(batches.values())


def _details_in(records: Iterable[_Print]) -> frozenset[int]:
    return frozenset(place for record in records for place, detail in enumerate(record.details) if detail)


def _keyed(records: Iterable[_Print], details: Collection[int]) -> list[_Keyed]:
    return [
        _Keyed(record.id, record.id_in_file, (record.content, *(record.details[place] for place in details)))
        for record in records
    ]


def _print_of(record: Record, id_in_file: str) -> _Print:
    return _Print(record.id, id_in_file, content_digest(record), details_of(record))


def _is_written_by_annotators(corpus: Corpus) -> bool:
    """Those who mark a dialogue's spans were given its text."""
    return corpus.holds(Dialogue) and not any(turn.spans for record in corpus.dialogues() for turn in record.turns)


def _renamed(batch: list[_Print], later: list[_Print]) -> dict[str, str]:
    """The annotators' new names, where ids and texts came again far beyond chance, and the names map one to one."""
    keyed = _keyed(batch, ())
    equal, is_no_chance, _ = _Matcher([keyed], _keyed(later, ())).equal_by_id(keyed)
    before, now = ({record.id: record.details.annotator for record in side} for side in (batch, later))
    pairs = {(before[earlier.id], now[record.id]) for earlier, record in equal}
    names = {(old, new) for old, new in pairs if old and new}
    is_one_to_one = len(names) == len({old for old, _ in names}) == len({new for _, new in names})
    return {old: new for old, new in names if old != new} if is_no_chance and is_one_to_one else {}


def _under_new_name(record: _Print, names: dict[str, str]) -> _Print:
    name = names.get(record.details.annotator or "")
    return record._replace(details=record.details._replace(annotator=name)) if name else record


def _by_another_annotator(earlier: list[_Print], later: Iterable[_Print]) -> set[str]:
    by_content = {(record.id_in_file, record.content): record.details for record in earlier}
    found = set()
    for record in later:
        details = by_content.get((record.id, record.content), record.details)
        compared = zip(details._fields, details, record.details, strict=True)
        if [name for name, old, new in compared if old and new and old != new] == ["annotator"]:
            found.add(record.id)
    return found


def _unusual_among(ids: Collection[str], corpus: Corpus) -> set[str]:
    phrases = {record.id: set(_phrases_of(record)) for record in corpus.usable() if record.id in ids}
    wanted = set().union(*phrases.values())
    holders = Counter(phrase for record in corpus.usable() for phrase in wanted.intersection(_phrases_of(record)))
    rare = {phrase for phrase, count in holders.items() if count == 1}
    return {record_id for record_id, held in phrases.items() if len(held & rare) >= _RARE_PHRASES}


def _phrases_of(record: Record) -> Iterator[int]:
    for words in written_words(record):
        yield from map(hash, zip(words, words[1:], words[2:], strict=False))
