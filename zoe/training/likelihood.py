"""Negative log-likelihoods of answers, given a batch of prompts that is encoded once."""

from collections.abc import Sequence

import torch
from torch.nn.functional import cross_entropy
from transformers import PreTrainedModel

from zoe.models.padding import pad, pad_inputs

_IGNORED = -100


class Likelihood:
    def __init__(self, model: PreTrainedModel, prompts: Sequence[list[int]]) -> None:
        self._model = model
        input_ids, self._mask = pad_inputs(prompts, model.config.pad_token_id, model.device)
        self._states = model.get_encoder()(input_ids=input_ids, attention_mask=self._mask).last_hidden_state

    def nll(self, answers: Sequence[list[int]], rows: Sequence[int] | None = None) -> torch.Tensor:
        """The mean over each answer's tokens, shape (answers,). `rows` says which prompt each one answers."""
        model, config = self._model, self._model.config
        states, mask = (
            (self._states, self._mask) if rows is None else (self._states[list(rows)], self._mask[list(rows)])
        )
        shifted = [[config.decoder_start_token_id, *ids[:-1]] for ids in answers]
        logits = model(  # (answers, longest, vocabulary)
            encoder_outputs=(states,),
            attention_mask=mask,
            decoder_input_ids=pad(shifted, config.pad_token_id, model.device),
            use_cache=False,
        ).logits
        labels = pad(answers, _IGNORED, model.device)  # (answers, longest)
        losses = cross_entropy(logits.flatten(0, 1).float(), labels.flatten(), ignore_index=_IGNORED, reduction="none")
        return losses.view_as(labels).sum(dim=1) / (labels != _IGNORED).sum(dim=1)
