"""A local model's peak memory, and the micro-batches that keep it within the device's."""

from dataclasses import replace

from zoe.models.device import Device
from zoe.models.kinds import MemoryPlan
from zoe.models.local.files import ModelShape
from zoe.store.spec import Settings

_GB = 2**30
_RUNTIME_GB = 1.0  # the libraries, or a GPU's context
_USABLE_SHARE = 0.9  # the rest is lost between allocations


def plan_memory(shape: ModelShape, settings: Settings, device: Device, longest: int, *, learnt: int) -> MemoryPlan:
    """The fastest plan that fits or, if none does, the smallest."""
    sizes = (8192, 4096, 2048, 1024) if device.kind == "cuda" else (2048, 1024)
    in_bf16 = (device.kind, device.precision) == ("cuda", "bf16") and (settings.lora or not learnt)
    drafts = [MemoryPlan(0, tokens, recomputes, in_bf16) for recomputes in (False, True) for tokens in sizes]
    plans = [replace(draft, gb=_peak_gb(shape, settings, device, longest, learnt, draft)) for draft in drafts]
    return next((plan for plan in plans if plan.gb <= _USABLE_SHARE * device.memory_gb), plans[-1])


def adapter_parameters(shape: ModelShape, rank: int) -> int:
    stacks = 1 if shape.is_decoder_only else 2.3
    return int(stacks * shape.layers * rank * (11 * shape.width + 3 * shape.feed_forward))


def _peak_gb(
    shape: ModelShape, settings: Settings, device: Device, longest: int, learnt: int, plan: MemoryPlan
) -> float:
    size = 2 if device.precision == "bf16" else 4
    weights = shape.parameters * (2 if plan.weights_in_bf16 else 6 if size == 2 else 4)  # autocast keeps a copy
    tokens = max(longest, min(plan.micro_batch_tokens, settings.batch_size * longest))
    # For each token in each layer: what the backward pass needs. T5's attention keeps its scores, with their mask.
    scores = 0 if shape.is_decoder_only else shape.heads * longest * (4 + size + 1)
    layer = shape.width * (18 + 7 * size) + shape.feed_forward * (4 * size + 1) + scores
    if not learnt:
        return _RUNTIME_GB + (weights + 2 * tokens * layer) / _GB
    adapter = adapter_parameters(shape, settings.lora_rank)
    learning = 12 * (adapter if settings.lora else shape.parameters)  # the gradient, and Adam's two moments
    kept = (2 * layer + 4 * shape.layers * shape.width) if plan.recomputes else (shape.layers + 1) * layer
    answer_tokens = learnt * settings.max_new_tokens * (tokens // longest)
    read = tokens + answer_tokens if shape.is_decoder_only else tokens
    return _RUNTIME_GB + (weights + learning + read * kept + 12 * shape.vocabulary * answer_tokens) / _GB
