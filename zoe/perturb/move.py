"""Put an example's evidence at another position in its document, and keep all else."""

from collections.abc import Sequence
from random import Random

from zoe.records import GroundedExample, Span

_MOST_POSITIONS = {"lead": 20, "relative": 8}
_SHARE_KEPT = {"lead": 0.75, "relative": 0.5}  # of the examples, as positions are added


def places_of(example: GroundedExample, position: str) -> dict[int, int]:
    """The positions that its evidence can take, each with the number of other units that then come before it."""
    block = _evidence_units(example)
    others = len(example.units) - len(block)
    if position == "lead":
        return {place: place for place in range(others + 1)}
    previous = example.previous_unit
    if previous is None or previous in block:
        return {}
    anchor = previous - len(block) * (previous > block[0])
    return {place - anchor - (place <= anchor): place for place in range(others + 1)}


def shared_positions(examples: Sequence[GroundedExample], position: str) -> list[int]:
    """As many neighbouring positions as most examples have, since the same examples must stand at each."""
    chosen = [0, 1] if position == "lead" else [1, 2]
    fitting = [places for example in examples if (places := places_of(example, position)).keys() >= set(chosen)]
    least = max(1, _SHARE_KEPT[position] * len(fitting))
    while len(chosen) < _MOST_POSITIONS[position]:
        step = max((max(chosen) + 1, min(*chosen, 0) - 1), key=lambda step: sum(step in places for places in fitting))
        fitting = [places for places in fitting if step in places]
        if len(fitting) < least:
            break
        chosen.append(step)
    return sorted(chosen)


def with_evidence_at(example: GroundedExample, place: int) -> GroundedExample:
    """The other units keep their order, and what stands between units stays where it is."""
    order = _pieces(example)
    order.insert(place, order.pop(example.evidence_unit))
    return _in_order(example, order)


def with_units_shuffled(example: GroundedExample, random: Random) -> GroundedExample:
    pieces = _pieces(example)
    return _in_order(example, random.sample(pieces, len(pieces)))


def _pieces(example: GroundedExample) -> list[Span]:
    block, units = _evidence_units(example), example.units
    return [*units[: block[0]], Span(units[block[0]].start, units[block[-1]].end), *units[block[-1] + 1 :]]


def _in_order(example: GroundedExample, order: Sequence[Span]) -> GroundedExample:
    pieces = sorted(order)
    document, done, shifts = "", 0, {}
    for slot, piece in zip(pieces, order, strict=True):
        document += example.document[done : slot.start]
        shifts[piece] = len(document) - piece.start
        document += example.document[slice(*piece)]
        done = slot.end

    def moved(span: Span) -> Span:
        piece = next((piece for piece in pieces if span.start < piece.end), pieces[-1])
        return Span(*(min(max(edge, piece.start), piece.end) + shifts[piece] for edge in span))

    return example.with_document(document + example.document[done:], moved)


def at_positions(example: GroundedExample, position: str, positions: Sequence[int]) -> list[GroundedExample]:
    places = places_of(example, position)
    return [with_evidence_at(example, places[wanted]) for wanted in positions]


def _evidence_units(example: GroundedExample) -> range:
    """Evidence that runs over several units moves as one block."""
    first, end = example.evidence_unit, example.evidence.end
    return range(first, max(first + 1, sum(unit.start < end for unit in example.units)))
