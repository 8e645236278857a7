"""Token ids of different lengths as one tensor."""

from collections.abc import Sequence

import torch
from torch.nn.utils.rnn import pad_sequence


def pad(sequences: Sequence[Sequence[int]], filler: int, device: torch.device, *, left: bool = False) -> torch.Tensor:
    """Shape (sequences, longest)."""
    tensors = [torch.tensor(ids) for ids in sequences]
    return pad_sequence(tensors, True, filler, padding_side="left" if left else "right").to(device)


def pad_inputs(
    prompts: Sequence[list[int]], pad_id: int, device: torch.device, *, left: bool = False
) -> tuple[torch.Tensor, torch.Tensor]:
    """Input ids and their attention mask, which comes from the lengths."""
    return pad(prompts, pad_id, device, left=left), pad([[1] * len(ids) for ids in prompts], 0, device, left=left)
