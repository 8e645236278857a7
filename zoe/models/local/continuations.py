"""A decoder-only model's logits for answers. It reads a prompt once for all its answers, where it can."""

from collections.abc import Sequence

import torch
from transformers import PreTrainedModel

from zoe.models.lines import PROMPT, SHARE_A_PROMPT, Continuation, TokenLine
from zoe.models.padding import pad

_WINDOWS_BY_LAYER = ("gemma2", "gemma3_text", "olmo3", "qwen2", "qwen3", "smollm3")
_PADDING = -1

Masks = torch.Tensor | dict[str, torch.Tensor]


def answer_logits(
    model: PreTrainedModel, prompts: Sequence[list[int]], continuations: Sequence[Continuation]
) -> torch.Tensor:
    """Shape (tokens, vocabulary), for the tokens of one answer after another."""
    shares = model.config.model_type in SHARE_A_PROMPT
    numbers: dict[int, int] = {}
    lines: list[TokenLine] = []
    predicting = []
    for index, continuation in enumerate(continuations):
        number = numbers.setdefault(continuation.row if shares else index, len(lines))
        if number == len(lines):
            lines.append(TokenLine(prompts[continuation.row]))
        predicting += [(number, column) for column in lines[number].add(continuation)]
    # Padding on the right needs no mask: no token looks ahead.
    inputs: dict[str, object] = {"input_ids": pad([line.ids for line in lines], 0, model.device)}
    if len(lines) < len(continuations):
        inputs["position_ids"] = places = pad([line.places for line in lines], 0, model.device)
        parts = pad([line.parts for line in lines], _PADDING, model.device)
        reading, read = parts[:, None, :, None], parts[:, None, None, :]
        inputs["attention_mask"] = attention_masks(model, ((read == PROMPT) | (read == reading)).tril(), places)
    rows, columns = torch.tensor(predicting, device=model.device).T
    # A hook, since `logits_to_keep` is the same for all rows, and some models scale the head's output.
    with model.get_output_embeddings().register_forward_pre_hook(lambda _, states: states[0][None, rows, columns]):
        logits: torch.Tensor = model(**inputs, use_cache=False).logits[0]
    return logits


def attention_masks(model: PreTrainedModel, is_seen: torch.Tensor, places: torch.Tensor) -> Masks:
    """What attention adds to its scores, shape (lines, 1, queries, keys). It replaces a sliding window's mask too.

    `places` are the keys', and the queries are those of the last keys.
    """

    def added(is_seen: torch.Tensor) -> torch.Tensor:
        return torch.zeros_like(is_seen, dtype=model.dtype).masked_fill(~is_seen, -torch.inf)

    window = getattr(model.config, "sliding_window", None)
    if window is None or window >= places.shape[1]:
        return added(is_seen)
    sliding = added(is_seen & (places[:, None, None, :] > places[:, None, -is_seen.shape[2] :, None] - window))
    if model.config.model_type in _WINDOWS_BY_LAYER:
        return {"full_attention": added(is_seen), "sliding_attention": sliding}
    return sliding
