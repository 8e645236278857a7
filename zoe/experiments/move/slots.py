"""The positions at which an evidence-moving test puts the evidence, and their names."""

from collections.abc import Sequence
from statistics import median

import numpy as np

from zoe.core.records import GroundedExample
from zoe.experiments.move import MIDDLE
from zoe.perturb.move import Slot, has_room, place_at, places_of
from zoe.tasks.places import END, PREVIOUS, START, Place

_MOST_SLOTS = {"lead": 20, "relative": 8}
_SHARE_KEPT = {"lead": 0.75, "relative": 0.5}  # of the examples, as positions are added
_LAST = -1


def slot_name(slot: Slot, position: str) -> str:
    """As people read it on an axis or in a table: `4th`, `middle`, `2nd last`, `+1`."""
    if isinstance(slot, str):
        return slot
    if position == "relative":
        return PREVIOUS.name(slot)
    return START.name(slot) if slot >= 0 else END.name(slot + 1)


def slot_in_words(slot: Slot, position: str, unit: str) -> str:
    """In a sentence, after `at`: `the 4th sentence`, `+1 from the previous answer`."""
    name = slot_name(slot, position)
    return PREVIOUS.phrase.format(name=name) if position == "relative" else f"the {name} {unit}"


def shared_slots(examples: Sequence[GroundedExample], position: str, biased: Sequence[Place]) -> list[Slot]:
    """Positions that most examples have, since the same examples must stand at each.

    They include the biased places, and a lead test always reaches the middle and the end of each document.
    """
    needed: list[Slot] = [0, 1] if position == "lead" else [1]
    fitting = [example for example in examples if has_room(example, position, needed)]
    for slot in (slot for place in biased for slot in _slots_of(place, position)):
        # A run's place may be one that this corpus hardly has.
        with_room = [example for example in fitting if has_room(example, position, [slot])]
        if len(with_room) > len(fitting) / 4:
            needed.append(slot)
            fitting = with_room
    if not fitting:
        return needed
    return _lead_slots(fitting, needed) if position == "lead" else _relative_slots(fitting, needed)


def _slots_of(place: Place, position: str) -> Sequence[Slot]:
    steps = range(place.first, place.last + 1)
    if (place.scale is PREVIOUS) != (position == "relative"):
        return []
    if place.scale is START or place.scale is PREVIOUS:
        return steps
    return [step - 1 for step in steps] if place.scale is END else [MIDDLE]


def _lead_slots(examples: Sequence[GroundedExample], needed: Sequence[Slot]) -> list[Slot]:
    sizes = [len(places_of(example, "lead")) for example in examples]
    shared = int(np.quantile(sizes, 1 - _SHARE_KEPT["lead"], method="lower"))
    spread = np.linspace(0, shared - 1, min(shared, _MOST_SLOTS["lead"])).round().astype(int).tolist()
    from_start = sorted({*spread, *(slot for slot in needed if isinstance(slot, int) and slot >= 0)})
    from_end = sorted({_LAST, *(slot for slot in needed if isinstance(slot, int) and slot < 0)})
    middle = [MIDDLE] if MIDDLE in needed or median(sizes) // 2 >= shared else []
    kept = [example for example, size in zip(examples, sizes, strict=True) if size >= shared]
    # In documents of one length, the last position is also an index.
    distinct: dict[tuple[int | None, ...], Slot] = {}
    for slot in [*from_start, *middle, *from_end]:
        places = tuple(place_at(example, "lead", slot) for example in kept)
        if places.count(None) <= len(places) / 2:  # "none of the above" may hold that slot
            distinct.setdefault(places, slot)
    return list(distinct.values())


def _relative_slots(examples: Sequence[GroundedExample], needed: Sequence[Slot]) -> list[Slot]:
    """The neighbours of the previous answer, outwards."""
    fitting = [places_of(example, "relative") for example in examples]
    chosen, least = {int(slot) for slot in needed}, _SHARE_KEPT["relative"] * len(fitting)
    while len(chosen) < _MOST_SLOTS["relative"]:
        after = next(step for step in range(1, len(chosen) + 2) if step not in chosen)
        before = next(step for step in range(-1, -len(chosen) - 2, -1) if step not in chosen)
        step = max((after, before), key=lambda step: sum(step in places for places in fitting))
        fitting = [places for places in fitting if step in places]
        if len(fitting) < least and len(chosen) > 1:
            break
        chosen.add(step)
    return sorted(chosen)
