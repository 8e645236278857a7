"""An example with its evidence at one position: as messages, and with its answer scored."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from zoe.core.finding import Row
from zoe.core.records import GroundedExample
from zoe.experiments.outside import AskedPrompt
from zoe.models.prompts import whole_prompt
from zoe.perturb.move import Slot, order_at, place_at, with_evidence_at
from zoe.store.spec import Settings
from zoe.tasks import get_task
from zoe.tasks.task import scored_prediction
from zoe.training.journal import missing_fields


@dataclass(frozen=True)
class MovedExample:
    slot: Slot
    example: GroundedExample  # with its evidence there
    order: list[int]  # the units' original indices, as they are shown

    def asked(self, settings: Settings, records: Mapping[str, int]) -> AskedPrompt:
        """`records` has each example's row in the corpus, by its id."""
        example = self.example
        return AskedPrompt(
            example.id, records[example.id], self.order, whole_prompt(example, settings), example.references
        )


def variants_of(examples: Sequence[GroundedExample], position: str, slots: Sequence[Slot]) -> list[MovedExample]:
    """Each example at each slot, for all of which it must have room."""
    variants = []
    for example in examples:
        for slot in slots:
            place = place_at(example, position, slot)
            assert place is not None
            variants.append(MovedExample(slot, with_evidence_at(example, place), order_at(example, place)))
    return variants


def scored_moves(
    settings: Settings, moved: Sequence[tuple[Slot, GroundedExample]], answers: Sequence[str | None]
) -> list[Row]:
    """The rows of a run's `predictions`. None is an answer that is missing."""
    task, rows = get_task(settings.task), []
    for (position, example), answer in zip(moved, answers, strict=True):
        row: Row = {**scored_prediction(task, example, answer or "", evidence_cut=False), "position": position}
        rows.append(row | missing_fields(answer))
    return rows
