"""What a plan asks of a model whose weights are on this machine, answered from its files. No torch here."""

from collections.abc import Sequence
from functools import cached_property
from importlib.metadata import version
from pathlib import Path

from zoe.core.errors import InputError
from zoe.models import cpu
from zoe.models.answerer import Answerer, ChoicePrompt
from zoe.models.device import Device, available_devices, choose_device
from zoe.models.kinds import MemoryPlan, Model, Workload
from zoe.models.local import cost
from zoe.models.local.files import canonical_name, read_shape, weights_state
from zoe.models.local.memory import adapter_parameters, plan_memory
from zoe.models.local.prompts import PromptTokenizer
from zoe.models.local.shape import ModelShape
from zoe.store.spec import Settings

_SURELY_TOO_MUCH = 1.15  # of the device's memory, since the estimate is rough


class LocalModel(Model):
    gives_probabilities = True

    def __init__(self, prefix: str, name: str) -> None:
        self.id = self.name = canonical_name(name)
        self.label = Path(self.name).name

    @cached_property
    def shape(self) -> ModelShape:
        return read_shape(self.name)

    def open(self, workload: Workload) -> Answerer:
        from zoe.models.local.answerer import LocalAnswerer

        return LocalAnswerer(self.name, self.shape, workload)

    def prompt_builder(self, settings: Settings) -> PromptTokenizer:
        return PromptTokenizer.of(self.name, settings)

    def device(self, settings: Settings) -> Device:
        return choose_device(settings.device, available_devices(), settings.precision, settings.processes)

    def memory(self, settings: Settings, device: Device, longest: int, *, learnt: int) -> MemoryPlan:
        return plan_memory(self.shape, settings, device, longest, learnt=learnt)

    def why_unfit(self, settings: Settings, device: Device, longest: int, *, learnt: int) -> str | None:
        shape, answer = self.shape, settings.max_new_tokens
        needed = longest + answer if shape.is_decoder_only else max(longest, answer)
        if shape.max_positions and needed > shape.max_positions:
            return f"{self.name} reads at most {shape.max_positions} tokens. Lower the length limit."
        gb = self.memory(settings, device, longest, learnt=learnt).gb
        if gb <= _SURELY_TOO_MUCH * device.memory_gb:
            return None
        remedy = "LoRA or a smaller model" if learnt and not settings.lora else "a smaller model"
        return (
            f"{self.name} needs about {gb:,.0f} GB for this, and the {device.kind.upper()} has "
            f"{device.memory_gb:.0f} GB. Choose {remedy}."
        )

    def longest_answer(self, settings: Settings) -> int | None:
        if self.shape.max_positions and self.shape.is_decoder_only:
            return self.shape.max_positions - settings.max_input_tokens
        return self.shape.max_positions

    def weights_gb(self, settings: Settings) -> float:
        trained = adapter_parameters(self.shape, settings.lora_rank) if settings.lora else self.shape.parameters
        return 4 * trained / 2**30

    def start_up_seconds(self) -> float:
        return cost.start_up_seconds(self.shape.parameters)

    def answering_seconds(self, workload: Workload, lengths: Sequence[int], *, untuned: bool) -> float:
        return cost.answering_seconds(self.shape, workload, lengths, untuned=untuned)

    def choosing_seconds(self, workload: Workload, prompts: Sequence[ChoicePrompt]) -> float:
        return cost.choosing_seconds(self.shape, workload, prompts)

    def speed_key(self) -> object:
        return self.shape, cpu.is_on()

    def answers_key(self, device: Device) -> object:
        """Devices and libraries round differently."""
        return weights_state(self.name), device.name, device.threads, device.precision, version("torch"), cpu.is_on()


def trainable(model: Model, method: str) -> LocalModel:
    if not isinstance(model, LocalModel):
        raise InputError(
            f"{method} needs a model's weights, and {model.name} only answers. "
            "Test it with BASE, or train a local model with ZOE on its responses."
        )
    return model
