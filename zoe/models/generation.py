"""Greedy decoding. T5 on a CPU goes through CTranslate2 in fp32; the rest, and the reference, is Transformers."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import torch
from transformers import GenerationConfig, PreTrainedModel, PreTrainedTokenizerBase

from zoe.models.padding import pad_inputs

Generate = Callable[[Sequence[list[int]]], list[list[int]]]


@contextmanager
def generator(
    model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase, *, max_new_tokens: int, scratch: Path
) -> Iterator[Generate]:
    """A function from a batch of prompts to answers, under the model's present weights."""
    was_training = model.training
    model.eval()
    try:
        if model.device.type == "cpu" and _converts_exactly(model):
            yield _with_ctranslate2(model, tokenizer, max_new_tokens, scratch)
        else:
            yield partial(generate_with_transformers, model, max_new_tokens=max_new_tokens)
    finally:
        model.train(was_training)


def generate_with_transformers(
    model: PreTrainedModel, prompts: Sequence[list[int]], *, max_new_tokens: int
) -> list[list[int]]:
    # A model's own generation settings may ask for beams, sampling or a least length.
    own, config = model.generation_config, model.config
    greedy = GenerationConfig(
        max_new_tokens=max_new_tokens,
        decoder_start_token_id=config.decoder_start_token_id,
        eos_token_id=config.eos_token_id,
        pad_token_id=config.pad_token_id,
    )
    input_ids, attention_mask = pad_inputs(prompts, config.pad_token_id, model.device)
    model.generation_config = greedy
    try:
        with torch.no_grad():
            generated = model.generate(input_ids=input_ids, attention_mask=attention_mask)
    finally:
        model.generation_config = own
    answers = generated[:, 1:].tolist()
    return [ids[: ids.index(config.eos_token_id)] if config.eos_token_id in ids else ids for ids in answers]


def _converts_exactly(model: PreTrainedModel) -> bool:
    config = model.config
    return bool(config.model_type == "t5" and config.dense_act_fn in {"relu", "gelu_new"})


def _with_ctranslate2(
    model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase, max_new_tokens: int, scratch: Path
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
    translator = ctranslate2.Translator(str(scratch), compute_type="float32", intra_threads=torch.get_num_threads())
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
