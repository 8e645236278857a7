"""Llama's part in greedy decoding. A start that prompts share is read once, as where only the evidence has moved."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import torch
from torch.nn.functional import scaled_dot_product_attention

from zoe.models.cpu.attention import attend, causal_blocks
from zoe.models.cpu.greedy import DecodingStep, decode
from zoe.models.cpu.layers import projected
from zoe.models.cpu.llama import last_states
from zoe.models.prefix_tree import shared_start


@torch.no_grad()
def generate_with_llama(
    model: Any, prompts: Sequence[list[int]], *, max_new_tokens: int, end_tokens: Sequence[int]
) -> list[list[int]]:
    order = sorted(range(len(prompts)), key=prompts.__getitem__)  # so each shares the most with the one before
    ordered = [prompts[row] for row in order]
    decoder = _Decoder(model, [prompt[:-1] for prompt in ordered], max_new_tokens)
    firsts = [(prompt[-1], len(prompt) - 1) for prompt in ordered]
    answers = dict(zip(order, decode(decoder, ordered, firsts, max_new_tokens, end_tokens), strict=True))
    return [answers[row] for row in range(len(prompts))]


class _Decoder:
    def __init__(self, model: Any, prompts: Sequence[list[int]], longest_answer: int) -> None:
        layers, room = model.get_decoder().layers, max(map(len, prompts)) + longest_answer
        heads, width = model.config.num_key_value_heads, layers[0].self_attn.head_dim
        self._model, self._memory = model, torch.zeros(len(prompts), len(layers), 2, heads, room, width)
        for slot, prompt in enumerate(prompts):
            shared = shared_start(prompts[slot - 1], prompt) if slot else 0
            self._memory[slot, ..., :shared, :] = self._memory[slot - 1, ..., :shared, :]
            if shared < len(prompt):
                attention = partial(_attend_to_prompt, self._memory[slot, ..., : len(prompt), :].transpose(2, 3))
                places = torch.arange(shared, len(prompt))
                last_states(model, torch.tensor(prompt[shared:]), places, attention, slice(-1, None))

    def keep(self, slots: list[int]) -> None:
        for new, old in enumerate(slots):
            if new != old:
                self._memory[new] = self._memory[old]
        self._memory = self._memory[: len(slots)]

    def logits(self, step: DecodingStep) -> torch.Tensor:
        config = self._model.config
        mask = torch.zeros(step.back.shape).masked_fill_(step.back < 0, -torch.inf)
        mask = mask.repeat(1, config.num_attention_heads // config.num_key_value_heads, 1)[:, None]

        def attention(depth: int, query: torch.Tensor, key: torch.Tensor, value: torch.Tensor) -> torch.Tensor:
            """Heads that share a key's go in as its queries, so that it is read once."""
            keys, values = self._memory[:, depth, :, :, : step.length].unbind(1)
            keys[step.slots, :, step.places], values[step.slots, :, step.places] = key, value
            queries = step.padded(query)
            grouped = queries.view(*keys.shape[:2], -1, keys.shape[3])
            return step.packed(scaled_dot_product_attention(grouped, keys, values, mask, scale=1).reshape_as(queries))

        return projected(last_states(self._model, step.ids, step.places, attention, slice(None)), self._model.lm_head)


def _attend_to_prompt(
    memory: torch.Tensor, depth: int, query: torch.Tensor, key: torch.Tensor, value: torch.Tensor
) -> torch.Tensor:
    """The tokens are the last of one prompt."""
    keys, values = memory[depth]
    keys[-len(key) :], values[-len(key) :] = key, value
    return attend(query, keys, values, causal_blocks(range(len(query)), range(len(keys))))
