"""Which examples go together. It depends on the seed, the epoch and the lengths, and on nothing else."""

from collections.abc import Sequence

from zoe.stats.seeds import derive_seed


def steps_of_epoch(count: int, batch_size: int, *, seed: int, epoch: int) -> list[list[int]]:
    """The examples of each optimiser step, as indices."""
    order = sorted(range(count), key=lambda index: derive_seed(seed, "order", epoch, index))
    return [order[start : start + batch_size] for start in range(0, count, batch_size)]


def by_length(lengths: Sequence[int], max_tokens: int) -> list[list[int]]:
    """Batches of similar length, as indices. Padded, each holds at most `max_tokens`, or one sequence."""
    batches: list[list[int]] = []
    for index in sorted(range(len(lengths)), key=lambda index: -lengths[index]):
        if batches and (len(batches[-1]) + 1) * lengths[batches[-1][0]] <= max_tokens:
            batches[-1].append(index)
        else:
            batches.append([index])
    return batches
