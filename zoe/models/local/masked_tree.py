"""Transformers' own layers on a prefix tree: it is one line of tokens, and a mask keeps its branches apart."""

import torch
from transformers import DynamicCache, PreTrainedModel

from zoe.models.local.continuations import attention_masks
from zoe.models.prefix_tree import PrefixTree, Question, Tokens


class MaskedTreeReader:
    """For a model in `SHARE_A_PROMPT`. Between trees, it holds the keys and values of one sequence."""

    def __init__(self, model: PreTrainedModel) -> None:
        self._model, self._known = model, Tokens()
        self._cache = DynamicCache()  # without the model's configuration, a sliding window drops no keys

    def logits(self, questions: list[Question]) -> torch.Tensor:
        """Shape (questions, vocabulary)."""
        model, device = self._model, self._model.device
        tree, cache = PrefixTree(questions, self._known), self._cache
        self._known, self._cache = (), DynamicCache()  # a pass that fails leaves the cache half written
        _keep(cache, slice(tree.reused))
        is_seen = _seen(tree)
        places = torch.tensor([[*range(tree.reused), *tree.places]], device=device)
        inputs = {
            "input_ids": torch.tensor([tree.ids], device=device),
            "position_ids": places[:, tree.reused :],
            "attention_mask": attention_masks(model, is_seen.to(device)[None, None], places),
            "logits_to_keep": torch.tensor(tree.wanted, device=device),
        }
        logits: torch.Tensor = model(**inputs, cache=cache, use_cache=True).logits[0]
        _keep(cache, is_seen[-1].nonzero()[:, 0].to(device))
        self._known, self._cache = tree.last, cache
        return logits


def _seen(tree: PrefixTree) -> torch.Tensor:
    """Shape (the tree's tokens, the reused ones and then the tree's)."""
    is_seen = torch.zeros(len(tree.ids), tree.reused + len(tree.ids), dtype=torch.bool)
    path = list(range(tree.reused))
    for branch in tree.branches:
        path[branch.place :] = (tree.reused + column for column in branch.columns)
        is_seen[branch.columns.start : branch.columns.stop, path] = True
    return is_seen.tril(tree.reused)


def _keep(cache: DynamicCache, columns: slice | torch.Tensor) -> None:
    for layer in cache.layers:
        layer.keys, layer.values = layer.keys[:, :, columns], layer.values[:, :, columns]
