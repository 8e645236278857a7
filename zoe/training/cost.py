"""Rough times for a run's stages, from its size in arithmetic and the device's measured speed."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil

from zoe.models.device import Device
from zoe.models.files import ModelShape

START_UP_SECONDS = 15


def classifier_seconds(parameters: int, tokens: float, device: Device) -> float:
    """To label one text. A small recurrent model is bound by its steps, not by its arithmetic."""
    efficiency, step = (0.55, 4e-5) if device.kind == "cpu" else (0.05, 4e-6)
    return tokens * (2 * parameters / (efficiency * device.gflops * 1e9) + step)


@dataclass(frozen=True)
class CostModel:
    shape: ModelShape
    device: Device
    answer_tokens: float

    def training(self, prompt_lengths: Sequence[int], batch_size: int) -> float:
        """Seconds for one epoch. The backward pass costs twice the forward."""
        update = 60 * self.shape.parameters * ceil(len(prompt_lengths) / batch_size)
        return self._seconds(3 * self._forward(prompt_lengths, decoder_slowness=2) + update, len(prompt_lengths))

    def generation(self, prompt_lengths: Sequence[int]) -> float:
        """Seconds to answer the prompts. Decoding a token at a time uses the processor poorly."""
        return self._seconds(0.7 * self._forward(prompt_lengths, decoder_slowness=3), len(prompt_lengths))

    def _forward(self, prompt_lengths: Sequence[int], decoder_slowness: float) -> float:
        shape = self.shape
        cross_attention = 0 if shape.is_decoder_only else 2 * shape.layers * shape.width**2
        per_token = 2 * (shape.encoder_parameters + cross_attention)
        attention = 4 * shape.layers * shape.width
        decoding = decoder_slowness * 2 * shape.decoder_parameters * self.answer_tokens
        return sum(length * (per_token + attention * length) + decoding for length in prompt_lengths)

    def _seconds(self, operations: float, examples: int) -> float:
        # The share of a bare matrix product's speed that a whole model reaches. The GPU's is a guess.
        efficiency = 0.45 if self.device.kind == "cpu" else 0.15
        overhead = 0.002 * self.shape.layers * examples
        return operations / (efficiency * self.device.gflops * 1e9) + overhead
