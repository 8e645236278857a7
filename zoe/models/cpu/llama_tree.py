"""Llama on a prefix tree. Its branches pass through the linear layers together, and through attention in turn."""

from typing import Any

import torch

from zoe.models.cpu.attention import attend, causal_blocks
from zoe.models.cpu.layers import projected
from zoe.models.cpu.llama import last_states
from zoe.models.prefix_tree import PrefixTree, Question, Tokens


class PackedTreeReader:
    """It holds the keys and values of one sequence. A branch writes its own over those that it doesn't share."""

    def __init__(self, model: Any) -> None:
        layers = model.get_decoder().layers
        self._model, self._known = model, Tokens()
        self._memory = torch.empty(len(layers), 2, model.config.num_key_value_heads, 0, layers[0].self_attn.head_dim)

    def logits(self, questions: list[Question]) -> torch.Tensor:
        """Shape (questions, vocabulary)."""
        tree, self._known = PrefixTree(questions, self._known), ()  # a pass that fails leaves the memory half written
        if (lacking := max(tree.places) + 1 - self._memory.shape[3]) > 0:
            self._memory = torch.nn.functional.pad(self._memory, (0, 0, 0, lacking))
        blocks = [
            causal_blocks(range(len(branch.columns)), range(branch.place + len(branch.columns)))
            for branch in tree.branches
        ]

        def attention(depth: int, query: torch.Tensor, key: torch.Tensor, value: torch.Tensor) -> torch.Tensor:
            keys, values = self._memory[depth].transpose(1, 2)
            mixed = []
            for branch, seen in zip(tree.branches, blocks, strict=True):
                columns = slice(branch.columns.start, branch.columns.stop)
                places = slice(branch.place, branch.place + len(branch.columns))
                keys[places], values[places] = key[columns], value[columns]
                mixed.append(attend(query[columns], keys, values, seen))
            return torch.cat(mixed)

        ids, places, wanted = map(torch.tensor, (tree.ids, tree.places, tree.wanted))
        states = last_states(self._model, ids, places, attention, wanted)
        self._known = tree.last
        return projected(states, self._model.lm_head)
