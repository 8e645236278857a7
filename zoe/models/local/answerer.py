"""A Transformers model as an `Answerer`. Decoding is greedy, and on a CPU, T5 and Llama have a faster way."""

import gc
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from typing import Any

import torch
from transformers import GenerationConfig, PreTrainedModel

from zoe.models import cpu
from zoe.models.answerer import Answerer, Chat, ChoicePrompt, Reply, by_length
from zoe.models.cpu.llama_greedy import generate_with_llama
from zoe.models.cpu.t5_greedy import generate_with_t5
from zoe.models.cpu.training import packs
from zoe.models.kinds import Workload
from zoe.models.local.choice_plan import choice_batches
from zoe.models.local.chooser import Chooser, LabelledPrompt
from zoe.models.local.cost import answer_batches
from zoe.models.local.likelihood import Likelihood
from zoe.models.local.loading import has_lora, load_model, merged_copy, with_lora
from zoe.models.local.prompts import PromptTokenizer
from zoe.models.local.shape import ModelShape
from zoe.models.out_of_memory import in_pieces_that_fit
from zoe.models.padding import pad_inputs

Generate = Callable[[Sequence[list[int]]], list[list[int]]]


@contextmanager
def generator(model: PreTrainedModel, *, max_new_tokens: int, end_tokens: Sequence[int] = ()) -> Iterator[Generate]:
    """A function from a batch of prompts to answers, under the present weights."""
    was_training = model.training
    model.eval()
    try:
        limits: dict[str, Any] = {"max_new_tokens": max_new_tokens, "end_tokens": end_tokens}
        if not cpu.decodes(model.config.model_type, model.device.type):
            yield partial(generate_with_transformers, model, **limits)
        elif model.config.is_encoder_decoder:
            merged = cache(partial(merged_copy, model))  # not until something is generated
            yield lambda prompts: generate_with_t5(merged(), prompts, **limits)
        else:
            yield partial(_generate_on_cpu, model, **limits)
    finally:
        model.train(was_training)


def generate_with_transformers(
    model: PreTrainedModel,
    prompts: Sequence[list[int]],
    *,
    max_new_tokens: int,
    end_tokens: Sequence[int] = (),
    **decoding: Any,
) -> list[list[int]]:
    """Greedy, unless `decoding` says otherwise."""
    model = model.get_base_model() if has_lora(model) else model  # which holds the adapter's layers
    usual, config = model.generation_config, model.config
    ends = list(end_tokens) or [config.eos_token_id]

    def generate(batch: Sequence[list[int]]) -> list[list[int]]:
        input_ids, attention_mask = pad_inputs(batch, ends[0], model.device, left=not config.is_encoder_decoder)
        with torch.no_grad():
            generated = model.generate(input_ids=input_ids, attention_mask=attention_mask)
        return list(generated[:, 1 if config.is_encoder_decoder else input_ids.shape[1] :].tolist())

    model.generation_config = greedy_config(model, max_new_tokens, ends, **decoding)
    try:
        answers = in_pieces_that_fit(generate, prompts)
    finally:
        model.generation_config = usual
    return [ids[: next((place for place, token in enumerate(ids) if token in ends), None)] for ids in answers]


@torch.no_grad()
def _generate_on_cpu(
    model: PreTrainedModel, prompts: Sequence[list[int]], *, max_new_tokens: int, end_tokens: Sequence[int]
) -> list[list[int]]:
    longest = max(map(len, prompts)) + max_new_tokens
    generate = generate_with_llama if packs(model, longest) else generate_with_transformers
    ends = list(end_tokens) or [model.config.eos_token_id]
    return generate(model, prompts, max_new_tokens=max_new_tokens, end_tokens=ends)


def greedy_config(
    model: PreTrainedModel, max_new_tokens: int, end_tokens: Sequence[int], **changes: Any
) -> GenerationConfig:
    """A model's own generation settings may ask for beams, sampling or a least length."""
    ends = list(end_tokens) or [model.config.eos_token_id]
    return GenerationConfig(
        max_new_tokens=max_new_tokens,
        decoder_start_token_id=getattr(model.config, "decoder_start_token_id", None),
        eos_token_id=ends,
        pad_token_id=ends[0],
        **changes,
    )


class LocalAnswerer(Answerer):
    def __init__(self, name: str, shape: ModelShape, workload: Workload) -> None:
        self.shape, self._workload = shape, workload
        self.prompt_tokenizer = PromptTokenizer.of(name, workload.settings)
        self.model = self._loaded(name)

    def load(self, name: str | Path) -> None:
        """Take other weights of the same model. The present ones go first, so that memory holds only one set."""
        del self.model
        gc.collect()
        self.model = self._loaded(name)

    def _loaded(self, name: str | Path) -> PreTrainedModel:
        device, memory = self._workload.device, self._workload.memory
        return load_model(name, torch.device(device.choice), in_bf16=memory.weights_in_bf16)

    def add_lora(self) -> None:
        settings = self._workload.settings
        self.model = with_lora(self.model, self._workload.model.name, rank=settings.lora_rank, seed=settings.seed)

    def generate(self, chats: Sequence[Chat]) -> list[str]:
        return list(map(self.prompt_tokenizer.decode, self._generate(self.prompt_tokenizer.input_ids(chats))))

    def log_probabilities(self, chat: Chat, continuation: str) -> list[float]:
        answer = self.prompt_tokenizer.target(continuation)
        losses = Likelihood(self.model, self.prompt_tokenizer.input_ids([chat])).token_nll([answer])
        return (-losses[0]).tolist()

    def choice_probabilities(self, chats: Sequence[Chat], choices: Sequence[str]) -> list[list[float]]:
        targets = list(map(self.prompt_tokenizer.target, choices))

        def probabilities(prompts: Sequence[list[int]]) -> list[list[float]]:
            rows = [row for row in range(len(prompts)) for _ in choices]
            losses = Likelihood(self.model, prompts).token_nll(targets * len(prompts), rows)
            return (-losses.sum(dim=1)).view(len(prompts), -1).softmax(dim=1).tolist()

        return in_pieces_that_fit(probabilities, self.prompt_tokenizer.input_ids(chats))

    def choose(self, prompts: Sequence[ChoicePrompt]) -> list[Reply]:
        tokenizer = self.prompt_tokenizer
        labels = {label for prompt in prompts for label in prompt.labels}
        label_ids = {label: tokenizer.label_ids(label) for label in labels}
        asked = [
            LabelledPrompt(tuple(ids), [label_ids[label] for label in prompt.labels])
            for prompt, ids in zip(prompts, tokenizer.input_ids([prompt.messages for prompt in prompts]), strict=True)
        ]
        work = self._chooser.probabilities
        if tokenizer.reasoning_ids:
            work = partial(self._chooser.past_reasoning, *tokenizer.reasoning_ids)
        return [Reply(probabilities=found) for found in in_pieces_that_fit(work, asked)]

    def choice_batches(self, prompts: Sequence[ChoicePrompt]) -> list[list[int]]:
        return choice_batches(self.shape, self._workload, prompts)

    def batches(self, lengths: Sequence[int], block: int | None, choices: int = 0) -> list[list[int]]:
        if choices:
            return by_length(lengths, self._workload.memory.micro_batch_tokens // choices, block)
        return answer_batches(self.shape, self._workload, lengths, block)

    @contextmanager
    def session(self) -> Iterator[None]:
        """Without dropout or gradients. On a CPU, scores always come from fp32."""
        device, limit = self._workload.device, self._workload.settings.max_new_tokens
        with (
            generator(self.model, max_new_tokens=limit, end_tokens=self.prompt_tokenizer.end_tokens) as self._generate,
            torch.no_grad(),
            torch.autocast(device.kind, torch.bfloat16, (device.kind, device.precision) == ("cuda", "bf16")),
        ):
            self._chooser = Chooser(self.model)
            yield
        del self._generate, self._chooser  # they may hold a copy of the model, and its keys and values
