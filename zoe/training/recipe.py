"""What the loop needs to know of a model and its data."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

import torch
from accelerate import Accelerator

from zoe.store.run import Run
from zoe.training.stages import Reporter

T = TypeVar("T")

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Loss:
    per_example: torch.Tensor  # (items,): the loop averages it over the optimiser step
    terms: dict[str, torch.Tensor]  # for the log: unweighted, with one value for each example that has the term


@dataclass(frozen=True, kw_only=True)
class Schedule:
    epochs: int
    batch_size: int
    lr: float
    seed: int
    checkpoint_seconds: float
    warm_up: float | None = None  # the share of steps over which the rate rises, before it falls to zero

    def lr_at(self, step: int, steps: int) -> float:
        if self.warm_up is None:
            return self.lr
        rising = max(1, round(self.warm_up * steps))
        return self.lr * min((step + 1) / rising, (steps - step) / max(1, steps - rising))


@dataclass(frozen=True, kw_only=True)
class Recipe(ABC, Generic[T]):
    run: Run
    model: torch.nn.Module
    accelerator: Accelerator
    tracker: Reporter
    schedule: Schedule
    bf16: bool

    @abstractmethod
    def items(self, epoch: int) -> Sequence[T]:
        """What to train on. It may depend on the seed and the epoch, and on nothing else."""

    @abstractmethod
    def micro_batches(self, items: Sequence[T]) -> list[list[int]]:
        """One optimiser step's items, as indices, in the batches that go through the model together."""

    @abstractmethod
    def loss(self, items: Sequence[T]) -> Loss: ...

    @abstractmethod
    def dev_score(self, stage: str) -> float:
        """Higher is better. It chooses the epoch that is kept."""

    @abstractmethod
    def save_weights(self, folder: Path) -> None: ...

    @abstractmethod
    def load_weights(self, folder: Path) -> None: ...

    def trained_weights(self) -> list[torch.nn.Parameter]:
        return [weight for weight in self.model.parameters() if weight.requires_grad]

    def recompute_activations(self) -> bool:
        """Turn on gradient checkpointing, and say whether that changed anything."""
        network: Any = next(
            (module for module in self.model.modules() if hasattr(module, "activation_checkpointing_enable")), None
        )
        if network is None or not network.supports_gradient_checkpointing or network.is_activation_checkpointing:
            return False
        log.info("Recomputing activations, to save memory")
        network.activation_checkpointing_enable()
        return True

    def before_step(self, items: Sequence[T], step: int) -> None:
        """Called in every process with all of an optimiser step's items, and the number of steps so far."""

    def after_step(self, step: int) -> None:
        """Called once the optimiser has stepped."""

    def state(self) -> dict[str, torch.Tensor]:
        """What a checkpoint must keep beside the model and the optimiser."""
        return {}

    def restore(self, state: dict[str, torch.Tensor]) -> None:
        """Take back what `state` gave."""
