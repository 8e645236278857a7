"""A local model's rough time, from its size in arithmetic and the device's measured speed.

The CPU's constants were fitted to small runs; `benchmarks/estimates.py` checks them on others. The GPU's are guesses.
"""

from collections.abc import Sequence
from math import ceil, inf

from zoe.models import cpu
from zoe.models.answerer import ChoicePrompt, by_length
from zoe.models.device import Device
from zoe.models.kinds import Workload
from zoe.models.local.choice_plan import choice_batches, unshared_tokens
from zoe.models.local.shape import ModelShape

IMPORT_SECONDS = 8
_DISK_BYTES_A_SECOND = 5e8
_PRODUCTS_SHARE = 0.6  # of training's time on a CPU, which is all that bf16 changes
_PACKED_SHARE = 0.7  # of the usual time, where the fast path only reads prompts
_LAYER_SECONDS = 0.0007  # Python's part of one pass through a layer, whatever the batch
_ROWS_A_STEP_COSTS = 16  # a step of decoding reads all the weights, which takes as long as so many more answers


def start_up_seconds(parameters: int) -> float:
    return IMPORT_SECONDS + 4 * parameters / _DISK_BYTES_A_SECOND


def classifier_seconds(parameters: int, tokens: float, device: Device) -> float:
    """To label one text. Each token costs a little besides its arithmetic, which counts for a small model."""
    efficiency, step = (0.6, 8e-6) if device.kind == "cpu" else (0.05, 4e-6)
    return tokens * (2 * parameters / (efficiency * device.gflops * 1e9) + step)


def saving_seconds(parameters: int) -> float:
    """At an epoch's end: the weights twice, and Adam's two moments."""
    return 16 * parameters / _DISK_BYTES_A_SECOND


def epoch_seconds(shape: ModelShape, workload: Workload, prompt_lengths: Sequence[int]) -> float:
    settings, device = workload.settings, workload.device
    steps = ceil(len(prompt_lengths) / settings.batch_size)
    forward = _reading(shape, prompt_lengths) + _writing(shape, 2 * workload.target_tokens * len(prompt_lengths))
    # The backward pass costs twice the forward, or little more than once where the weights are frozen.
    passes = (2.4 if settings.lora else 3) + (1 if workload.memory.recomputes else 0)
    trained = 0 if settings.lora else shape.parameters
    seconds = _seconds(device, passes * forward + 60 * trained * steps)
    if device.kind == "cpu" and device.precision == "bf16":
        seconds *= 1 - _PRODUCTS_SHARE + _PRODUCTS_SHARE * device.bf16_slowness
    return seconds + 10 * _LAYER_SECONDS * shape.layers * steps + saving_seconds(trained)


def answering_seconds(shape: ModelShape, workload: Workload, prompt_lengths: Sequence[int], *, untuned: bool) -> float:
    device, labels, target_tokens = workload.device, workload.labels, workload.target_tokens
    reading = _reading(shape, prompt_lengths)
    if labels:
        reading *= labels if shape.is_decoder_only else 1
        return _seconds(device, reading + _writing(shape, 2 * labels * target_tokens * len(prompt_lengths)))
    # A batch goes on until its longest answer ends, and an untuned chat model seldom stops early.
    limit = workload.settings.max_new_tokens
    longest = min(limit, max(4 * target_tokens, 0.75 * limit if untuned and shape.is_decoder_only else 0))
    is_fast = cpu.decodes(shape.model_type, device.kind)  # there, a finished answer leaves its batch
    usual = longest if untuned and shape.is_decoder_only else min(limit, 1.5 * target_tokens)
    tokens = len(prompt_lengths) * (usual if is_fast else longest)
    steps = longest * len(answer_batches(shape, workload, prompt_lengths))
    writing = _writing(shape, 1.3 * (tokens + _ROWS_A_STEP_COSTS * steps))
    return _seconds(device, reading + writing) + _LAYER_SECONDS * shape.layers * steps


def choosing_seconds(shape: ModelShape, workload: Workload, prompts: Sequence[ChoicePrompt]) -> float:
    batches = choice_batches(shape, workload, prompts)
    ordered = [prompts[index] for batch in batches for index in batch]
    read = zip(ordered, unshared_tokens(shape, ordered), strict=True)
    reading = sum(_reading(shape, [prompt.length]) * tokens / max(1, prompt.length) for prompt, tokens in read)
    writing = _writing(shape, len(prompts) + _ROWS_A_STEP_COSTS * len(batches))
    share = _PACKED_SHARE if cpu.decodes(shape.model_type, workload.device.kind) else 1
    return share * _seconds(workload.device, reading + writing) + _LAYER_SECONDS * shape.layers * len(batches)


def answer_batches(
    shape: ModelShape, workload: Workload, lengths: Sequence[int], block: int | None = None
) -> list[list[int]]:
    """The prompts that are answered together."""
    most = cpu.DECODED_ANSWERS if cpu.decodes(shape.model_type, workload.device.kind) else inf
    answer = workload.settings.max_new_tokens
    return by_length([length + answer for length in lengths], workload.memory.answer_tokens, block, most=most)


def tokens_a_batch_costs(shape: ModelShape, device: Device) -> int:
    """One more micro-batch saves padding, and takes as long as so many more tokens. A fast GPU waits for Python."""
    if device.kind == "cuda":
        return 2 * 10**12 // shape.encoder_parameters
    return 1024 if device.kind == "mps" else 150


def _reading(shape: ModelShape, prompt_lengths: Sequence[int]) -> float:
    """Operations for one pass over the prompts."""
    attention = 4 * shape.layers * shape.width
    return sum(length * (2 * shape.encoder_parameters + attention * length) for length in prompt_lengths)


def _writing(shape: ModelShape, tokens: float) -> float:
    return 2 * shape.decoder_parameters * tokens


def _seconds(device: Device, operations: float) -> float:
    efficiency = 0.6 if device.kind == "cpu" else 0.15  # a whole model's share of a bare product's speed
    return operations / (efficiency * device.gflops * 1e9)
