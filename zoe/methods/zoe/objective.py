"""The paper's Equation 5: (1 − α) · target + α · aligned."""

from collections.abc import Mapping, Sequence

import torch
from transformers import PreTrainedModel

from zoe.training.course import Loss
from zoe.training.likelihood import Likelihood
from zoe.training.method import Item


def zoe_loss(
    model: PreTrainedModel,
    items: Sequence[Item],
    aligned_responses: Mapping[str, Sequence[list[int]]],
    alpha: float,
    weights: Mapping[str, float] | None = None,
) -> Loss:
    """An example without aligned responses has only the first term; several share the second equally.

    `weights` scale an example's second term, as a label's probability does in Equation 8.
    """
    likelihood = Likelihood(model, [item.prompt for item in items])
    target = likelihood.nll([item.target for item in items])  # (items,)
    responses = [aligned_responses.get(item.example.id, ()) for item in items]
    rows = [row for row, own in enumerate(responses) for _ in own]
    if not rows:
        return Loss((1 - alpha) * target, {"target": target})
    each = likelihood.nll([ids for own in responses for ids in own], rows)  # (responses,)
    counts = torch.tensor([len(own) for own in responses], device=target.device)
    totals = torch.zeros_like(target).index_add(0, torch.tensor(rows, device=target.device), each)
    factors = torch.tensor([(weights or {}).get(item.example.id, 1.0) for item in items], device=target.device)
    aligned = factors * totals / counts.clamp(min=1)  # (items,)
    return Loss((1 - alpha) * target + alpha * aligned, {"target": target, "aligned": aligned[counts > 0]})
