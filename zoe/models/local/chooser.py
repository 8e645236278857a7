"""Each label's probability as the start of a local model's answer."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import exp

import torch
from transformers import PreTrainedModel

from zoe.models.cpu.llama_tree import PackedTreeReader
from zoe.models.cpu.training import packs
from zoe.models.lines import SHARE_A_PROMPT, Continuation
from zoe.models.local.likelihood import Likelihood
from zoe.models.local.masked_tree import MaskedTreeReader
from zoe.models.prefix_tree import Question, Tokens, longest_only


@dataclass(frozen=True)
class LabelledPrompt:
    ids: Tokens
    labels: Sequence[Tokens]


class Chooser:
    """It keeps keys and values from batch to batch, so the weights must stay as they are while it lives."""

    def __init__(self, model: PreTrainedModel) -> None:
        self._model = model

    def probabilities(self, prompts: Sequence[LabelledPrompt]) -> list[list[float]]:
        rows: dict[Question, int] = {}
        cells = [
            (rows.setdefault((prompt.ids, label[:place]), len(rows)), token)
            for prompt in prompts
            for label in prompt.labels
            for place, token in enumerate(label)
        ]
        logarithms = self._logits(list(rows)).float().log_softmax(dim=1)
        found = iter(logarithms[tuple(torch.tensor(cells, device=logarithms.device).T)].tolist())
        return [
            _apart(prompt.labels, [exp(sum(next(found) for _ in label)) for label in prompt.labels])
            for prompt in prompts
        ]

    def past_reasoning(self, opening: Tokens, block: Tokens, prompts: Sequence[LabelledPrompt]) -> list[list[float]]:
        """Where a reasoning block is likelier than all the labels, the model is asked after an empty one."""
        at_once = self.probabilities([LabelledPrompt(prompt.ids, [*prompt.labels, opening]) for prompt in prompts])
        found = [shares[:-1] for shares in at_once]
        if rows := [row for row, shares in enumerate(at_once) if shares[-1] > sum(found[row])]:
            later = self.probabilities([LabelledPrompt(prompts[row].ids + block, prompts[row].labels) for row in rows])
            for row, shares in zip(rows, later, strict=True):
                found[row] = shares
        return found

    def _logits(self, questions: list[Question]) -> torch.Tensor:
        """Shape (questions, vocabulary)."""
        model, longest = self._model, max(len(prompt) + len(start) for prompt, start in questions)
        if _turns_by_length(model, longest):
            return torch.cat([_row_by_row(model, [question]) for question in questions])
        if model.config.model_type not in SHARE_A_PROMPT:
            return _row_by_row(model, questions)
        return (self._packed if packs(model, longest) else self._masked).logits(questions)

    @cached_property
    def _packed(self) -> PackedTreeReader:
        return PackedTreeReader(self._model)

    @cached_property
    def _masked(self) -> MaskedTreeReader:
        return MaskedTreeReader(self._model)


def _row_by_row(model: PreTrainedModel, questions: Sequence[Question]) -> torch.Tensor:
    """For an encoder, which reads in both directions, and for layers that no mask keeps apart."""
    starts: dict[Tokens, list[Tokens]] = {}
    for prompt, start in questions:
        starts.setdefault(prompt, []).append(start)
    continuations, answered = [], []
    for row, prompt in enumerate(starts):
        for start in longest_only(starts[prompt]):
            continuations.append(Continuation(row, [], [*start, 0]))  # an answer's last token is never read
            answered += [(prompt, start[:length]) for length in range(len(start) + 1)]
    places = {question: place for place, question in enumerate(answered)}
    return Likelihood(model, list(map(list, starts))).logits(continuations)[[places[asked] for asked in questions]]


def _turns_by_length(model: PreTrainedModel, longest: int) -> bool:
    """Past a limit, such rotary embeddings depend on the batch's longest sequence, as Phi-3's do."""
    rotation = getattr(model.config, "rope_parameters", None) or {}
    if rotation.get("rope_type") not in ("dynamic", "longrope"):
        return False
    return bool(longest > rotation.get("original_max_position_embeddings", model.config.max_position_embeddings))


def _apart(labels: Sequence[Tokens], starts: Sequence[float]) -> list[float]:
    """An answer that starts with 10 is not the label 1. If it counted for both, 10 could never be the likelier."""
    shares: dict[Tokens, float] = {}
    for label, start in sorted(dict(zip(labels, starts, strict=True)).items(), key=lambda pair: -len(pair[0])):
        shares[label] = max(0.0, start - sum(share for other, share in shares.items() if other[: len(label)] == label))
    return [shares[label] for label in labels]
