"""Transformers' own layers on a prefix tree: it is one line of tokens, and a mask keeps its branches apart."""

import torch
from transformers import DynamicCache, PreTrainedModel

from zoe.models.local.continuations import attention_masks
from zoe.models.prefix_tree import TOKENS_IN_A_PASS, PrefixTree, Question, Tokens


class MaskedTreeReader:
    """For a model in `SHARE_A_PROMPT`. Between trees, it holds the keys and values of one sequence."""

    def __init__(self, model: PreTrainedModel) -> None:
        self._model, self._known = model, Tokens()
        self._cache = DynamicCache()  # without the model's configuration, a sliding window drops no keys

    def logits(self, questions: list[Question]) -> torch.Tensor:
        """Shape (questions, vocabulary)."""
        model, tree, cache = self._model, PrefixTree(questions, self._known), self._cache
        self._known, self._cache = (), DynamicCache()  # a pass that fails leaves the cache half written
        _keep(cache, slice(tree.reused))
        # These count the reused tokens too.
        ids, places, ends, wanted = (
            torch.tensor(values, device=model.device)
            for values in (
                [0] * tree.reused + tree.ids,
                [*range(tree.reused), *tree.places],
                _subtree_ends(tree),
                [tree.reused + column for column in tree.wanted],
            )
        )
        distinct, rows = wanted.unique(return_inverse=True)
        columns, found = torch.arange(len(ids), device=model.device), []
        for start in range(tree.reused, len(ids), TOKENS_IN_A_PASS):
            stop = start + TOKENS_IN_A_PASS
            is_seen = (columns[:stop] <= columns[start:stop, None]) & (columns[start:stop, None] < ends[:stop])
            output = model(
                input_ids=ids[None, start:stop],
                position_ids=places[None, start:stop],
                attention_mask=attention_masks(model, is_seen[None, None], places[None, :stop]),
                logits_to_keep=distinct[(start <= distinct) & (distinct < stop)] - start,
                cache=cache,
                use_cache=True,
            )
            found.append(output.logits[0])
        _keep(cache, columns[ends == len(ids)])
        self._known, self._cache = tree.last, cache
        return torch.cat(found)[rows]


def _subtree_ends(tree: PrefixTree) -> list[int]:
    """For each reused token and each of the tree's, the first later one that does not follow from it."""
    total = tree.reused + len(tree.ids)
    ends, path = [total] * total, list(range(tree.reused))
    for branch in tree.branches:
        for left in path[branch.place :]:
            ends[left] = tree.reused + branch.columns.start
        path[branch.place :] = (tree.reused + column for column in branch.columns)
    return ends


def _keep(cache: DynamicCache, columns: slice | torch.Tensor) -> None:
    for layer in cache.layers:
        layer.keys, layer.values = layer.keys[:, :, columns], layer.values[:, :, columns]
