"""Copies of dev or test examples with the evidence moved, on which a shortcut earns no more than chance."""

from collections.abc import Sequence
from dataclasses import replace
from math import ceil
from random import Random

from zoe.core.records import GroundedExample
from zoe.perturb.move import places_of, with_evidence_at
from zoe.stats.seeds import derive_seed
from zoe.text.locate import with_repeats_as_evidence

MOVED = "moved"  # a copy's split
DEV_COPIES, TEST_COPIES = "dev-copies", "test-copies"  # a run's records


def order_is_a_cue(examples: Sequence[GroundedExample], task: str, unit: str) -> bool:
    """As in a dialogue about a text, or a summary of one. Passages, candidates and lone questions have no order."""
    return unit == "sentence" and (task == "summarization" or any(example.history for example in examples))


def moved_copies(examples: Sequence[GroundedExample], *, wanted: int, seed: int) -> list[GroundedExample]:
    """About `wanted` in all, and at least one of each example that can move.

    An example with fewer copies than places gets evenly spaced ones. The examples start at evenly spaced points too,
    so together they fill every place alike.
    """
    movable = [example for example in map(with_repeats_as_evidence, examples) if len(places_of(example, "lead")) > 1]
    movable.sort(key=lambda example: derive_seed(seed, "copies", example.id))
    offset, copies = Random(derive_seed(seed, "copies")).random(), []
    for number, example in enumerate(movable):
        places = list(places_of(example, "lead"))
        count, start = min(len(places), ceil(wanted / len(movable))), (number + offset) / len(movable)
        for turn in range(count):
            place = places[int((turn + start) * len(places) / count)]
            copies.append(replace(with_evidence_at(example, place), id=f"{example.id}@{place + 1}", split=MOVED))
    return copies


def original_id(example: GroundedExample) -> str:
    return example.id.rpartition("@")[0] if example.split == MOVED else example.id
