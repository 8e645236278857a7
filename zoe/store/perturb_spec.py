"""The specifications of perturbation runs."""

from typing import Annotated, Literal

from pydantic import Field

from zoe.store.spec import Count, DeviceName, Frozen, Precision, Seed, Settings, Share, Spec

ORIGINAL = "original"
THESAURUS = "thesaurus"
AS_IT_IS = "as it is"
OUT_OF_SAMPLE = "out-of-sample"
REMOVED = "word removed"

# Where evidence is put. A lead position below zero counts from the end.
Slot = int | Literal["middle"]
MIDDLE: Slot = "middle"
CUT = "cut by the length limit"
_FROM_THE_END: dict[Slot, str] = {-1: "last", -2: "second last", -3: "third last"}


def slot_label(slot: Slot, position: str) -> str:
    return _FROM_THE_END[slot] if position == "lead" and slot in _FROM_THE_END else str(slot).replace("-", "−")


class ClassifierSettings(Frozen):
    """None means the model's default. A stored specification holds the values that those came to."""

    model: str = "linear"
    device: DeviceName = "auto"
    precision: Precision = "auto"
    seed: Seed = 0
    split_seed: Seed = 0
    rate: Share = 0.2  # of the word's uses that thesaurus training replaces
    epochs: Count | None = None
    lr: Annotated[float, Field(gt=0, le=1)] | None = None
    batch_size: Count = 32
    max_input_tokens: Annotated[int, Field(ge=8)] = 128
    checkpoint_seconds: Annotated[float, Field(ge=0)] = 180


class Variant(Frozen):
    """A test set. Its records are those that differ from the original's, except out of sample."""

    name: str
    kind: Literal["replacement", "control", "out_of_sample"]
    records: str


class PerturbTestSpec(Spec):
    """One row of the grid: one model, trained on one data set, scored on every test set."""

    model_name: str
    trained_on: str
    word: str | None
    part_of_speech: str
    train_with: tuple[str, ...]
    replaced_in_training: int
    labels: tuple[str, ...]
    outputs: tuple[str, ...] = ()  # of a classifier that is tested as it is
    variants: tuple[Variant, ...]
    split_rule: str
    test_digest: str
    seconds: dict[str, float]  # the estimate for each stage
    settings: ClassifierSettings


class MoveSpec(Spec):
    """One model, answering each example with its evidence at each position."""

    model_name: str
    run: str | None = None  # whose weights it reads: a run beside this one, or a folder
    position: Literal["relative", "lead"]
    unit: str
    positions: tuple[Slot, ...]
    left_out: dict[str, int]
    test_digest: str
    settings: Settings
