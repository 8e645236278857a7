"""Which examples go together. It depends on the seed, the epoch and the lengths, and on nothing else."""

from collections.abc import Sequence
from math import inf

from zoe.models.device import Device
from zoe.stats.seeds import derive_seed
from zoe.training.memory import MemoryPlan

_MOST_IN_A_BATCH = 128
# On a CPU, T5 keeps little of a prompt. Larger batches gain no more speed, and show their progress too seldom.
_T5_TOKENS, _T5_ANSWERS = 49_152, 64


def steps_of_epoch(count: int, batch_size: int, *, seed: int, epoch: int) -> list[list[int]]:
    """The examples of each optimiser step, as indices."""
    order = sorted(range(count), key=lambda index: derive_seed(seed, "order", epoch, index))
    return [order[start : start + batch_size] for start in range(0, count, batch_size)]


def by_length(
    lengths: Sequence[int], max_tokens: int, block: int | None = None, *, most: float = inf
) -> list[list[int]]:
    """Batches of similar length, as indices. Padded, each holds at most `max_tokens`, or one sequence.

    Each stays within one `block` of neighbours, and has at `most` so many sequences.
    """
    size = block or len(lengths)
    batches: list[list[int]] = []
    for index in sorted(range(len(lengths)), key=lambda index: (index // size, -lengths[index])):
        first = batches[-1][0] if batches else None
        if (
            first is not None
            and first // size == index // size
            and len(batches[-1]) < most
            and (len(batches[-1]) + 1) * lengths[first] <= max_tokens
        ):
            batches[-1].append(index)
        else:
            batches.append([index])
    return batches


def answer_batches(
    lengths: Sequence[int], device: Device, memory: MemoryPlan, *, t5_on_a_cpu: bool, block: int | None = None
) -> list[list[int]]:
    """The prompts that are answered together."""
    if t5_on_a_cpu:
        return by_length(lengths, _T5_TOKENS, block, most=_T5_ANSWERS)
    return by_length(lengths, 4 * memory.micro_batch_tokens if device.kind == "cuda" else 4096, block)


def by_cost(lengths: Sequence[int], max_tokens: int, overhead: int) -> list[list[int]]:
    """The batches with the fewest padded tokens in all, where each batch costs as much as `overhead` more."""
    order = sorted(range(len(lengths)), key=lambda index: -lengths[index])
    cheapest = [(0, len(order))] * (len(order) + 1)  # from each place on: the cost, and where the first batch ends
    for start in reversed(range(len(order))):
        longest = max(1, lengths[order[start]])
        last = min(len(order), start + max(1, min(_MOST_IN_A_BATCH, max_tokens // longest)))
        cheapest[start] = min(
            (overhead + longest * (end - start) + cheapest[end][0], end) for end in range(start + 1, last + 1)
        )
    batches, start = [], 0
    while start < len(order):
        batches.append(order[start : cheapest[start][1]])
        start = cheapest[start][1]
    return batches


def spread(batches: Sequence[list[int]], processes: int) -> list[list[int]]:
    """Halve the largest batches until the processes can take equally many, as far as the examples allow."""
    result = list(batches)
    while len(result) % processes and len(largest := max(result, key=len)) > 1:
        place, half = result.index(largest), len(largest) // 2
        result[place : place + 1] = [largest[:half], largest[half:]]
    return result
