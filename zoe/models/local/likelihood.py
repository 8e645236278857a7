"""Negative log-likelihoods of answers, given a batch of prompts. An encoder reads the prompts only once."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from itertools import takewhile

import torch
from torch.nn.functional import cross_entropy
from transformers import EncoderDecoderCache, PreTrainedModel

from zoe.models.padding import pad, pad_inputs

_IGNORED = -100

Answers = Sequence[list[int]]
Scale = Callable[[torch.Tensor], torch.Tensor]  # from token ids to a factor for each step's logits, (answers, longest)


class Likelihood:
    """`rows` says which prompt each answer is to. By default they pair up in order."""

    def __init__(self, model: PreTrainedModel, prompts: Sequence[list[int]]) -> None:
        self._model, self._prompts = model, prompts
        if model.config.is_encoder_decoder:
            input_ids, self._mask = pad_inputs(prompts, model.config.pad_token_id, model.device)
            self._states = model.get_encoder()(input_ids=input_ids, attention_mask=self._mask).last_hidden_state

    def nll(self, answers: Answers, rows: Sequence[int] | None = None, scale: Scale | None = None) -> torch.Tensor:
        """The mean over each answer's tokens, shape (answers,)."""
        losses = self.token_nll(answers, rows, scale)
        return losses.sum(dim=1) / torch.tensor(list(map(len, answers)), device=losses.device)

    def token_nll(
        self, answers: Answers, rows: Sequence[int] | None = None, scale: Scale | None = None, given: Sequence[int] = ()
    ) -> torch.Tensor:
        """Shape (answers, longest), with zeros where an answer has no token.

        The `given` tokens stand before each answer, and are not predicted.
        """
        score = self._decoded if self._model.config.is_encoder_decoder else self._continued
        logits, skipped = score(
            [[*given, *ids] for ids in answers], list(range(len(answers)) if rows is None else rows)
        )
        wanted = [[_IGNORED] * (count + len(given)) + ids for count, ids in zip(skipped, answers, strict=True)]
        labels, logits = pad(wanted, _IGNORED, logits.device), logits.float()
        if scale:
            logits = logits * scale(labels.clamp(min=0))[:, :, None]
        return _losses(logits, labels)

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
            read = deepcopy(after_start.self_attention_cache)
            read.batch_repeat_interleave(len(batch))
            cache = EncoderDecoderCache(read, after_start.cross_attention_cache)
            of_ends, _ = self._summed([ids[len(shared) :] for ids in batch], shared[-1], cache)
            losses += (of_start + of_ends).tolist()
        return [loss / len(ids) for loss, ids in zip(losses, answers, strict=True)]

    def mean_states(self) -> torch.Tensor:
        """The encoder's, shape (prompts, width)."""
        states: torch.Tensor = (self._states * self._mask[:, :, None]).sum(dim=1) / self._mask.sum(dim=1, keepdim=True)
        return states

    def _summed(
        self, answers: Answers, last_token: int, cache: EncoderDecoderCache | None
    ) -> tuple[torch.Tensor, EncoderDecoderCache]:
        """Of answers that follow the cache's tokens and then `last_token`, with the cache after them."""
        model = self._model
        input_ids = pad([[last_token, *ids[:-1]] for ids in answers], model.config.pad_token_id, model.device)
        output = model(encoder_outputs=(self._states,), decoder_input_ids=input_ids, cache=cache, use_cache=True)
        return _losses(output.logits.float(), pad(answers, _IGNORED, model.device)).sum(dim=1), output.cache

    def _decoded(self, answers: Answers, rows: list[int]) -> tuple[torch.Tensor, list[int]]:
        """The logits, and how many of them come before each answer's."""
        model, config = self._model, self._model.config
        shifted = [[config.decoder_start_token_id, *ids[:-1]] for ids in answers]
        # T5's attention spreads one prompt over many answers, which then share its keys and values.
        is_shared = len(self._prompts) == 1 and config.model_type == "t5"
        logits = model(
            encoder_outputs=(self._states if is_shared else self._states[rows],),
            attention_mask=None if is_shared else self._mask[rows],
            decoder_input_ids=pad(shifted, config.pad_token_id, model.device),
            use_cache=False,
        ).logits
        return logits, [0] * len(answers)

    def _continued(self, answers: Answers, rows: list[int]) -> tuple[torch.Tensor, list[int]]:
        """Lengths say what is prompt and what is padding, since a pad token may be the end token too."""
        pairs = [(self._prompts[row], answer) for row, answer in zip(rows, answers, strict=True)]
        shortest = min(len(prompt) for prompt, _ in pairs)
        # Padding on the right needs no mask: no token looks ahead.
        input_ids = pad([prompt + answer[:-1] for prompt, answer in pairs], 0, self._model.device)
        kept = input_ids.shape[1] - shortest + 1
        logits = self._model(input_ids=input_ids, use_cache=False, logits_to_keep=kept).logits[:, -kept:]
        return logits, [len(prompt) - shortest for prompt, _ in pairs]


def _losses(logits: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
    losses = cross_entropy(logits.flatten(0, 1), labels.flatten(), ignore_index=_IGNORED, reduction="none")
    return losses.view_as(labels)
