"""Kinds of model, named `PREFIX:NAME`, and what a plan asks of a model before anything is loaded. No torch here."""

import os
import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

from zoe.core.errors import InputError
from zoe.core.registry import Entry, Registry
from zoe.models.answerer import Answerer, ChoicePrompt
from zoe.models.device import EXTERNAL, SUGGESTED_MODELS, Device
from zoe.models.prompts import PromptBuilder
from zoe.store.spec import Settings

_PREFIXED = re.compile(r"([A-Za-z][\w-]+):(.*)", re.DOTALL)  # a single letter is a Windows drive


@dataclass(frozen=True)
class MemoryPlan:
    gb: float  # on each device
    micro_batch_tokens: int
    recomputes: bool  # gradient checkpointing
    weights_in_bf16: bool = False  # which only frozen ones can be
    answer_tokens: int = 4096  # of the prompts that are answered together, and their answers


@dataclass(frozen=True)
class Workload:
    """What decides a run's time and batches, beside its prompts."""

    model: "Model"
    settings: Settings
    device: Device
    memory: MemoryPlan
    target_tokens: float  # on average
    labels: int  # where the answer is the likeliest of them, and is not generated


class Model(ABC):
    """The defaults suit a model that only answers, and takes none of this machine's devices or memory."""

    gives_probabilities = False  # of any text, which ZOE needs for labels and to check questions

    def __init__(self, prefix: str, name: str) -> None:
        self.id = name  # within its kind
        self.name = f"{prefix}:{name}"  # as a run stores it
        self.label = self.name  # as results show it

    @abstractmethod
    def open(self, workload: Workload) -> Answerer:
        """Called in the run's own process."""

    def prompt_builder(self, settings: Settings) -> PromptBuilder:
        """It counts the tokens, and knows which letters the model can't read."""
        return PromptBuilder(settings)

    def device(self, settings: Settings) -> Device:
        if settings.processes > 1:
            raise InputError(f"{self.name} takes none of this machine's GPUs, so give it one process.")
        return Device(EXTERNAL, "its own device", 0, "", 1, 0)

    def memory(self, settings: Settings, device: Device, longest: int, *, learnt: int) -> MemoryPlan:
        """`longest` is the longest prompt's length. `learnt` is how many answers to a prompt it trains on, if any."""
        return MemoryPlan(0, 0, False)

    def why_unfit(self, settings: Settings, device: Device, longest: int, *, learnt: int) -> str | None:
        """The refusal, where the prompts are too long for the model, or the model too large for the device."""
        return None

    def longest_answer(self, settings: Settings) -> int | None:
        """In tokens, where the model has a limit."""
        return None

    def weights_gb(self, settings: Settings) -> float:
        """What a finished run of training keeps. While it trains, its checkpoints take up to six times as much."""
        return 0.0

    def start_up_seconds(self) -> float:
        return 1.0

    def answering_seconds(self, workload: Workload, lengths: Sequence[int], *, untuned: bool) -> float:
        """For prompts of these lengths. Finished runs correct it."""
        return float(len(lengths))

    def choosing_seconds(self, workload: Workload, prompts: Sequence[ChoicePrompt]) -> float:
        return self.answering_seconds(workload, [prompt.length for prompt in prompts], untuned=True)

    def traffic(self, settings: Settings, lengths: Sequence[int]) -> str | None:
        """Where prompts of these lengths leave this process: a sentence with the calls, their tokens and the host."""
        return None

    def speed_key(self) -> object:
        """Models that share it correct each other's estimates."""
        return self.name

    def answers_key(self, device: Device) -> object | None:
        """It must change whenever the answers could. With None, no run takes its answers from an earlier one."""
        return None


@dataclass(frozen=True)
class ModelKind(Entry):
    """Its target is a subclass of `Model`, and its name in the registry is the prefix."""

    suggested: tuple[str, ...] = ()  # whole names, for forms


_LOCAL = ModelKind("Local", "A Hub name or a folder", "zoe.models.local.model:LocalModel", tuple(SUGGESTED_MODELS))
_SERVED = ModelKind("Served", "A model on a server with OpenAI's chat API", "zoe.models.served.model:ServedModel")
MODEL_KINDS = Registry("zoe.models", ModelKind, {"local": _LOCAL, "openai": _SERVED})


def find_model(name: str) -> Model:
    """A name without a prefix is a local model's."""
    prefix, rest = "local", name
    if prefixed := _PREFIXED.fullmatch(name.strip()):
        if prefixed[1] in MODEL_KINDS:
            prefix, rest = prefixed[1], prefixed[2].strip()
            if not rest:
                raise InputError(f"'{prefix}:' names no model. Put the model's name after the colon.")
        elif not os.path.isdir(name.strip()):
            raise InputError(
                f"'{name}' is no folder, and there is no kind of model '{prefixed[1]}'. "
                f"Install the plug-in that adds it, or choose from: {', '.join(MODEL_KINDS)}."
            )
    model: Model = MODEL_KINDS[prefix].load()(prefix, rest)
    return model


def suggested_models() -> list[str]:
    return [name for kind in MODEL_KINDS.values() for name in kind.suggested]
