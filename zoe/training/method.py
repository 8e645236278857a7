"""The hooks through which a method shapes the loop. Their defaults are plain fine-tuning."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from zoe.core.records import GroundedExample
from zoe.models.local.prompts import PromptTokenizer
from zoe.models.window import around_evidence
from zoe.training.context import RunContext

if TYPE_CHECKING:  # BASE needs no torch where its model needs none
    import torch
    from transformers import PreTrainedModel

    from zoe.training.recipe import Loss


@dataclass(frozen=True)
class TrainingItem:
    """A training example with its token ids."""

    example: GroundedExample
    prompt: list[int]
    target: list[int]


def items_of(examples: Sequence[GroundedExample], prompt_tokenizer: PromptTokenizer) -> list[TrainingItem]:
    """A method's marks or moves may have pushed the evidence past the length limit, so it is brought back."""
    items = []
    for example, prompt in zip(examples, prompt_tokenizer.prompts(examples), strict=True):
        shortened = around_evidence(example, prompt_tokenizer) if prompt.evidence_cut else None
        ids = prompt_tokenizer.prompts([shortened])[0].ids if shortened else prompt.ids
        items.append(TrainingItem(example, ids, prompt_tokenizer.target_for(example)))
    return items


class Method:
    def __init__(self, context: RunContext) -> None:
        self.context = context

    def tune(self) -> None:
        """Leave the tuned weights in the model and in the run's folder. The other hooks are called from here."""
        from zoe.training.generative import tune

        tune(self)

    def prepare(self, examples: Sequence[GroundedExample]) -> None:
        """Called while the model is still untuned, also when a run resumes."""

    def epoch_examples(self, examples: Sequence[GroundedExample], epoch: int) -> Sequence[GroundedExample]:
        """What to train on. It may depend on the seed and the epoch, and on nothing else."""
        return examples

    def items(self, examples: Sequence[GroundedExample]) -> list[TrainingItem]:
        """An epoch's examples as token ids."""
        return items_of(examples, self.context.prompt_tokenizer)

    def before_step(self, items: Sequence[TrainingItem], step: int) -> None:
        """Called in every process with all of an optimiser step's items, and the number of steps so far."""

    def loss(self, model: "PreTrainedModel", items: Sequence[TrainingItem]) -> "Loss":
        from zoe.models.local.likelihood import Likelihood
        from zoe.training.recipe import Loss

        target = Likelihood(model, [item.prompt for item in items]).nll([item.target for item in items])
        return Loss(target, {"target": target})

    def after_step(self, step: int) -> None:
        """Called once the optimiser has stepped."""

    def predict(self, examples: Sequence[GroundedExample], *, stage: str) -> list[str]:
        return self.context.answers(examples, stage=stage)

    def state(self) -> dict[str, "torch.Tensor"]:
        """What a checkpoint must keep for this method."""
        return {}

    def restore(self, state: dict[str, "torch.Tensor"]) -> None:
        """Take back what `state` gave."""


class Untuned(Method):
    def predict(self, examples: Sequence[GroundedExample], *, stage: str) -> list[str]:
        return self.context.answers(examples, stage=stage, untuned=True)
