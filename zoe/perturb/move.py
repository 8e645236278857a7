"""Put an example's evidence at another position in its document, and keep all else.

Only units move. What stands between them, such as a header or a slot's label, stays where it is, and so does a
fixed unit.
"""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import chain
from random import Random
from typing import Literal

from zoe.core.records import GroundedExample, Span
from zoe.text.edits import Edit, edited

# Where evidence is put. A lead position below zero counts from the end.
Slot = int | Literal["middle"]


def places_of(example: GroundedExample, position: str) -> dict[int, int]:
    """The positions that its evidence can take, each with the number of other units that then come before it."""
    gold = _gold_units(example)
    others = len(example.units) - len(gold)
    if position == "lead" and example.fixed_units:
        return {place: place for place in (gold if gold[0] in example.fixed_units else _free_slots(example))}
    if position == "lead":
        return {place: place for place in range(others + 1)}
    previous = example.previous_unit
    if previous is None or previous in gold:
        return {}
    anchor = previous - sum(unit < previous for unit in gold)
    return {place - anchor - (place <= anchor): place for place in range(others + 1)}


def place_at(example: GroundedExample, position: str, slot: Slot) -> int | None:
    """None where it has no room. A lead position below zero counts from the end, so that -1 is the last."""
    places = places_of(example, position)
    size = len(example.units) if example.fixed_units else len(places)
    if isinstance(slot, str):
        return places.get(size // 2) if example.fixed_units else size // 2
    return places.get(slot + size if position == "lead" and slot < 0 else slot)


def has_room(example: GroundedExample, position: str, slots: Sequence[Slot]) -> bool:
    return all(place_at(example, position, slot) is not None for slot in slots)


def at_positions(example: GroundedExample, position: str, slots: Sequence[Slot]) -> list[GroundedExample]:
    """It must have room for each."""
    places = [place_at(example, position, slot) for slot in slots]
    return [with_evidence_at(example, place) for place in places if place is not None]


def with_evidence_at(example: GroundedExample, place: int) -> GroundedExample:
    return _in_order(example, order_at(example, place))


def order_at(example: GroundedExample, place: int) -> list[int]:
    """Each slot's new unit. Several gold units stand together, or one that stayed behind would hide the move."""
    gold = _gold_units(example)
    if gold[0] in example.fixed_units:
        return list(range(len(example.units)))
    others = [unit for unit in _free_slots(example) if unit not in gold]
    place -= sum(unit < place for unit in example.fixed_units)
    arriving = iter([*others[:place], *gold, *others[place:]])
    return [unit if unit in example.fixed_units else next(arriving) for unit in range(len(example.units))]


def _free_slots(example: GroundedExample) -> list[int]:
    return [unit for unit in range(len(example.units)) if unit not in example.fixed_units]


def _stays(example: GroundedExample, unit: int) -> bool:
    start, end = example.units[unit]
    return start == end or unit in example.fixed_units


def with_evidence_scattered(example: GroundedExample, random: Random) -> GroundedExample:
    """Each piece of evidence goes to a random place. The pieces keep their order, and so do the other units."""
    gold, blocks = _gold_units(example), _blocks(example)
    pieces = (block for block in blocks if block[0] in gold)
    others = (block for block in blocks if block[0] not in gold)
    places = random.sample(range(len(blocks)), sum(block[0] in gold for block in blocks))
    return _rearranged(example, [next(pieces if place in places else others) for place in range(len(blocks))])


def with_units_shuffled(example: GroundedExample, random: Random) -> GroundedExample:
    blocks = _blocks(example)
    return _rearranged(example, random.sample(blocks, len(blocks)))


def _units_under(example: GroundedExample, span: Span) -> range:
    first = example.unit_at(span.start)
    return range(first, max(first + 1, bisect_left(example.units, span.end, key=lambda unit: unit.start)))


def _gold_units(example: GroundedExample) -> list[int]:
    return sorted({unit for span in example.all_evidence for unit in _units_under(example, span)})


def _blocks(example: GroundedExample) -> list[list[int]]:
    """What moves as one: each unit that doesn't stay, or the units that one piece of evidence runs over."""
    joined = {unit for span in example.all_evidence for unit in _units_under(example, span)[1:]}
    blocks: list[list[int]] = []
    for unit in (unit for unit in range(len(example.units)) if not _stays(example, unit)):
        if blocks and unit in joined:
            blocks[-1].append(unit)
        else:
            blocks.append([unit])
    return blocks


def _rearranged(example: GroundedExample, blocks: Sequence[Sequence[int]]) -> GroundedExample:
    """Empty and fixed units keep their slots."""
    arriving = (unit for block in blocks for unit in block)
    order = [unit if _stays(example, unit) else next(arriving) for unit in range(len(example.units))]
    return _in_order(example, order)


def _in_order(example: GroundedExample, order: Sequence[int]) -> GroundedExample:
    """`order` has each slot's new unit."""
    document, done, arrived = "", 0, {}
    for slot, unit in zip(example.units, order, strict=True):
        document += example.document[done : slot.start]
        text = example.document[slice(*example.units[unit])]
        arrived[unit] = Span(len(document), len(document) + len(text))
        document += text
        done = slot.end
    of_unit = {span: arrived[unit] for unit, span in enumerate(example.units)}
    slot_of = {unit: slot for slot, unit in enumerate(order)}

    def offset_in(unit: int, offset: int) -> int:
        start, end = example.units[unit]
        return arrived[unit].start + min(max(offset, start), end) - start

    def moved(span: Span) -> Span:
        """A span whose units are parted keeps those at its start."""
        if span in of_unit:
            return of_unit[span]
        under = _units_under(example, span)
        last = under[0]
        while last + 1 in under and slot_of[last + 1] == slot_of[last] + 1:
            last += 1
        return Span(offset_in(under[0], span.start), offset_in(last, span.end))

    return _with_labels_of(example, example.with_document(document + example.document[done:], moved))


def _with_labels_of(original: GroundedExample, example: GroundedExample) -> GroundedExample:
    """Inner labels have moved with their units, and each slot gets its own back."""
    if not original.inner_labels:
        return example
    pairs = zip(chain(*example.inner_labels), chain(*original.inner_labels), strict=True)
    edits = [Edit(*span, original.document[slice(*label)]) for span, label in pairs]

    def shifted(offset: int) -> int:
        return offset + sum(len(text) - (end - start) for start, end, text in edits if end <= offset)

    return example.with_document(edited(example.document, edits), lambda span: Span(*map(shifted, span)))
