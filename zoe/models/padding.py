"""Token ids of different lengths as one tensor."""

from collections.abc import Sequence

import torch
from torch.nn.utils.rnn import pad_sequence


def pad(sequences: Sequence[Sequence[int]], filler: int, device: torch.device) -> torch.Tensor:
    """Shape (sequences, longest)."""
    return pad_sequence([torch.tensor(ids) for ids in sequences], batch_first=True, padding_value=filler).to(device)


def pad_inputs(prompts: Sequence[list[int]], pad_id: int, device: torch.device) -> tuple[torch.Tensor, torch.Tensor]:
    """Input ids and their attention mask, which comes from the lengths."""
    return pad(prompts, pad_id, device), pad([[1] * len(ids) for ids in prompts], 0, device)
