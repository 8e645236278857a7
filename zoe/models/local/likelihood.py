"""Negative log-likelihoods of answers, given a batch of prompts, which the model reads only once."""

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

import torch
from torch.nn.functional import cross_entropy
from transformers import DynamicCache, EncoderDecoderCache, PreTrainedModel
from transformers.modeling_outputs import BaseModelOutput

from zoe.models.cpu import llama, t5
from zoe.models.cpu.training import packs
from zoe.models.lines import Continuation
from zoe.models.local.continuations import answer_logits
from zoe.models.padding import pad, pad_inputs

_IGNORED = -100

Answers = Sequence[list[int]]
Scale = Callable[[torch.Tensor], torch.Tensor]  # from token ids to a factor for each step's logits, (answers, longest)


@dataclass(frozen=True)
class AnswerSet:
    answers: Answers
    rows: Sequence[int] | None = None  # which prompt each answer is to. By default they pair up in order
    given: Sequence[int] = ()  # tokens that stand before each answer, and are not predicted

    @property
    def prompt_rows(self) -> list[int]:
        return list(range(len(self.answers)) if self.rows is None else self.rows)


class Likelihood:
    def __init__(self, model: PreTrainedModel, prompts: Sequence[list[int]]) -> None:
        self._model, self._prompts = model, prompts
        self._is_packed_t5 = model.config.is_encoder_decoder and packs(model, max(map(len, prompts)))
        self._states: Any  # the encoder's, for each prompt. Transformers' have padding
        if self._is_packed_t5:
            self._states = t5.encode(model, prompts)
        elif model.config.is_encoder_decoder:
            input_ids, self._mask = pad_inputs(prompts, model.config.pad_token_id, model.device)
            self._states = model.get_encoder()(input_ids=input_ids, attention_mask=self._mask).last_hidden_state

    def nll(self, answers: Answers, rows: Sequence[int] | None = None, scale: Scale | None = None) -> torch.Tensor:
        """The mean over each answer's tokens, shape (answers,)."""
        return mean_of_tokens(self.token_nll(answers, rows, scale), answers)

    def token_nll(
        self, answers: Answers, rows: Sequence[int] | None = None, scale: Scale | None = None
    ) -> torch.Tensor:
        """Shape (answers, longest), with zeros where an answer has no token."""
        return self.token_nll_of_sets([AnswerSet(answers, rows)], scale)[0]

    def token_nll_of_sets(self, sets: Sequence[AnswerSet], scale: Scale | None = None) -> list[torch.Tensor]:
        """As `token_nll`, for each set. A decoder-only model takes them all in one pass."""
        if self._is_packed_t5:  # one by one, so that the first set's dropout doesn't depend on the others
            return [self._continued([answer_set], scale) for answer_set in sets]
        if self._model.config.is_encoder_decoder:
            return [self._decoded(answer_set, scale) for answer_set in sets]
        return list(self._continued(sets, scale).split([len(answer_set.answers) for answer_set in sets]))

    def nll_of_alternatives(self, answers: Answers, at_once: int) -> list[float]:
        """As `nll`, of many answers to the only prompt. T5 reads the start that they share only once."""
        batches = [answers[start : start + at_once] for start in range(0, len(answers), at_once)]
        places = zip(*(ids[:-1] for ids in answers), strict=False)  # each answer keeps a token of its own
        shared = [tokens[0] for tokens in takewhile(lambda tokens: len(set(tokens)) == 1, places)]
        if not shared or self._model.config.model_type != "t5":
            return [loss for batch in batches for loss in self.nll(batch, [0] * len(batch)).tolist()]
        of_start, after_start = self._summed([shared], self._model.config.decoder_start_token_id, None)
        losses = []
        for batch in batches:
            cache = EncoderDecoderCache(
                _for_rows(after_start.self_attention_cache, len(batch)),
                _for_rows(after_start.cross_attention_cache, len(batch)),
            )
            of_ends, _ = self._summed([ids[len(shared) :] for ids in batch], shared[-1], cache)
            losses += (of_start + of_ends).tolist()
        return [loss / len(ids) for loss, ids in zip(losses, answers, strict=True)]

    def mean_states(self) -> torch.Tensor:
        """The encoder's, shape (prompts, width)."""
        pairs = zip(self._states, self._prompts, strict=True)
        return torch.stack([states[: len(prompt)].float().mean(dim=0) for states, prompt in pairs])

    def _summed(
        self, answers: Answers, last_token: int, cache: EncoderDecoderCache | None
    ) -> tuple[torch.Tensor, EncoderDecoderCache]:
        """Of answers that follow the cache's tokens and then `last_token`, with the cache after them."""
        model = self._model
        input_ids = pad([[last_token, *ids[:-1]] for ids in answers], model.config.pad_token_id, model.device)
        states = self._states[0].expand(len(answers), -1, -1)
        output = model(encoder_outputs=(states,), decoder_input_ids=input_ids, cache=cache, use_cache=True)
        return _losses(output.logits.float(), pad(answers, _IGNORED, model.device)).sum(dim=1), output.cache

    def _decoded(self, answer_set: AnswerSet, scale: Scale | None) -> torch.Tensor:
        given = answer_set.given
        logits = self._decoder_logits([[*given, *ids[:-1]] for ids in answer_set.answers], answer_set.prompt_rows)
        labels = pad([[_IGNORED] * len(given) + ids for ids in answer_set.answers], _IGNORED, self._model.device)
        if scale:
            logits = logits * scale(labels.clamp(min=0))[:, :, None]
        return _losses(logits, labels)

    def _decoder_logits(self, read: Answers, rows: list[int]) -> torch.Tensor:
        model, config = self._model, self._model.config
        shifted = [[config.decoder_start_token_id, *ids] for ids in read]
        logits: torch.Tensor = model(
            encoder_outputs=BaseModelOutput(self._states[rows]),
            attention_mask=self._mask[rows],
            decoder_input_ids=pad(shifted, config.pad_token_id, model.device),
            use_cache=False,
        ).logits
        return logits.float()

    def _continued(self, sets: Sequence[AnswerSet], scale: Scale | None) -> torch.Tensor:
        """Lengths say what is prompt and what is padding, since a pad token may be the end token too."""
        continuations = [
            Continuation(row, list(answer_set.given), answer)
            for answer_set in sets
            for row, answer in zip(answer_set.prompt_rows, answer_set.answers, strict=True)
        ]
        answers, device = [continuation.answer for continuation in continuations], self._model.device
        # Made before the model's work is queued, since a copy to a GPU waits for that.
        tokens = torch.tensor([token for answer in answers for token in answer], device=device)
        longest = max(map(len, answers))
        cells = [row * longest + column for row, answer in enumerate(answers) for column in range(len(answer))]
        places = torch.tensor(cells, device=device)
        logits = self.logits(continuations).float()
        if scale:
            logits = logits * scale(pad(answers, 0, device)).flatten()[places, None]
        losses = cross_entropy(logits, tokens, reduction="none")
        return losses.new_zeros(len(answers) * longest).index_copy(0, places, losses).view(-1, longest)

    def logits(self, continuations: Sequence[Continuation]) -> torch.Tensor:
        """Shape (tokens, vocabulary), for the tokens of one answer after another."""
        model, prompts = self._model, self._prompts
        if self._is_packed_t5:
            return t5.answer_logits(model, self._states, continuations)
        if model.config.is_encoder_decoder:
            read = [[*part.given, *part.answer[:-1]] for part in continuations]
            padded = zip(self._decoder_logits(read, [part.row for part in continuations]), continuations, strict=True)
            return torch.cat([logits[len(part.given) :][: len(part.answer)] for logits, part in padded])
        longest = max(len(prompts[part.row]) + len(part.given) + len(part.answer) for part in continuations)
        return (llama.answer_logits if packs(model, longest) else answer_logits)(model, prompts, continuations)


def mean_of_tokens(losses: torch.Tensor, answers: Answers) -> torch.Tensor:
    """From `token_nll`'s shape to (answers,)."""
    return losses.sum(dim=1) / torch.tensor(list(map(len, answers)), device=losses.device)


def _for_rows(cache: DynamicCache, rows: int) -> DynamicCache:
    """One row's keys and values for so many, without a copy. MPS's attention would not spread them by itself."""
    spread = copy(cache)
    spread.layers = list(map(copy, cache.layers))
    for layer in spread.layers:
        layer.keys, layer.values = (tensor.expand(rows, -1, -1, -1) for tensor in (layer.keys, layer.values))
    return spread


def _losses(logits: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
    losses = cross_entropy(logits.flatten(0, 1), labels.flatten(), ignore_index=_IGNORED, reduction="none")
    return losses.view_as(labels)
