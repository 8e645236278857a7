"""Greedy decoding. T5 on a CPU goes through CTranslate2 in fp32; the rest, and the reference, is Transformers."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import torch
from transformers import GenerationConfig, PreTrainedModel, PreTrainedTokenizerBase

from zoe.models.lora import has_lora, merged_copy
from zoe.models.padding import pad_inputs

Generate = Callable[[Sequence[list[int]]], list[list[int]]]

# CTranslate2's threads do more with a batch each than with a share of one, until memory's speed limits them.
_MOST_BATCHES_AT_ONCE = 4


@contextmanager
def generator(
    model: PreTrainedModel,
    tokenizer: PreTrainedTokenizerBase,
    *,
    max_new_tokens: int,
    scratch: Path,
    end_tokens: Sequence[int] = (),
) -> Iterator[tuple[Generate, int]]:
    """A function from a batch of prompts to answers, under the present weights, and how many threads may call it."""
    was_training = model.training
    model.eval()
    try:
        if model.device.type == "cpu" and _converts_exactly(model):
            workers = min(torch.get_num_threads(), _MOST_BATCHES_AT_ONCE)
            yield _with_ctranslate2(merged_copy(model), tokenizer, max_new_tokens, scratch, workers), workers
        else:
            yield partial(generate_with_transformers, model, max_new_tokens=max_new_tokens, end_tokens=end_tokens), 1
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
    own, config = model.generation_config, model.config
    ends = list(end_tokens) or [config.eos_token_id]
    input_ids, attention_mask = pad_inputs(prompts, ends[0], model.device, left=not config.is_encoder_decoder)
    model.generation_config = greedy_config(model, max_new_tokens, ends, **decoding)
    try:
        with torch.no_grad():
            generated = model.generate(input_ids=input_ids, attention_mask=attention_mask)
    except torch.OutOfMemoryError:
        if len(prompts) == 1:
            raise
        generated = None  # the halves come after the handler, which holds on to the memory
    finally:
        model.generation_config = own
    if generated is None:
        halves = prompts[: len(prompts) // 2], prompts[len(prompts) // 2 :]
        limits = {"max_new_tokens": max_new_tokens, "end_tokens": ends, **decoding}
        return [ids for half in halves for ids in generate_with_transformers(model, half, **limits)]
    answers = generated[:, 1 if config.is_encoder_decoder else input_ids.shape[1] :].tolist()
    return [ids[: next((place for place, token in enumerate(ids) if token in ends), None)] for ids in answers]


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


def _converts_exactly(model: PreTrainedModel) -> bool:
    config = model.config
    return bool(config.model_type == "t5" and config.dense_act_fn in {"relu", "gelu_new"})


def _with_ctranslate2(
    model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase, max_new_tokens: int, scratch: Path, workers: int
) -> Generate:
    import ctranslate2
    from ctranslate2.converters.transformers import T5Loader

    loader = T5Loader()
    with torch.no_grad():
        converted = loader(model, tokenizer)
        converted.validate()
        converted.optimize(quantization=None)
        scratch.mkdir(parents=True, exist_ok=True)
        converted.save(str(scratch))
    translator = ctranslate2.Translator(
        str(scratch), compute_type="float32", inter_threads=workers, intra_threads=torch.get_num_threads() // workers
    )
    tokens = loader.get_vocabulary(model, tokenizer)
    ids = {token: index for index, token in reversed(list(enumerate(tokens)))}

    def generate(prompts: Sequence[list[int]]) -> list[list[int]]:
        results = translator.translate_batch(
            [[tokens[index] for index in prompt] for prompt in prompts],
            beam_size=1,
            max_input_length=0,
            min_decoding_length=0,
            max_decoding_length=max_new_tokens,
        )
        return [[ids[token] for token in result.hypotheses[0]] for result in results]

    return generate
