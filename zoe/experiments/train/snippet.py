"""The Python code in a model's card. With Transformers alone, it asks the model as the run did."""

import inspect
from collections.abc import Mapping, Sequence
from pprint import pformat

from zoe.core.finding import Row
from zoe.models.local.chat import ChatFormat
from zoe.models.plain_text import Fallback

_LOAD = """\
import json
from pathlib import Path

import torch
from transformers import {auto}, AutoTokenizer

MODEL = "."  # this folder, or the model's name on the Hub
tokenizer = AutoTokenizer.from_pretrained(MODEL)
model = {auto}.from_pretrained(MODEL, dtype=torch.float32)"""

_GENERATE = """\
def answer(row):
    ids = torch.tensor([encode(row)])
    written = model.generate(ids, attention_mask=torch.ones_like(ids))[0, {start}:].tolist()
    if written[-1] in model.generation_config.eos_token_id:
        written.pop()
    return tokenizer.decode(written, skip_special_tokens=True, clean_up_tokenization_spaces=False).strip()"""

_LOG_PROBABILITY = """\
@torch.no_grad()
def log_probability(prompt, text):
    target = {target}
    target = target[: model.generation_config.max_new_tokens]
    logits = {logits}
    return logits.log_softmax(dim=-1)[range(len(target)), target].sum()"""

_CHOOSE_A_LETTER = '''\
def answer(row):
    """The likeliest of the options' letters."""
    prompt = encode(row)
    return max(row["letters"], key=lambda letter: log_probability(prompt, {letter}))'''

_CHOOSE_A_LABEL = '''\
def answer(row):
    """The label whose whole answer is the likeliest."""
    answers = {answers!r}
    prompt = encode(row)
    return max(answers, key=lambda label: log_probability(prompt, answers[label]))'''

_ASK = """\
example = {example}

prompts = Path("prompts.jsonl")
rows = map(json.loads, prompts.read_bytes().splitlines()) if prompts.exists() else [example]
for row in rows:
    print(json.dumps({{"id": row.get("id"), "prediction": answer(row)}}))"""


def snippet(
    example: Row,
    chat: ChatFormat | None,
    *,
    fallbacks: Sequence[Fallback],
    beside: Sequence[str],
    answers: Mapping[str, str],
    before_letter: str | None,
    is_encoder_decoder: bool,
    adds_end_token: bool,
) -> str:
    """`beside` has the keys that the chat template takes with the messages, and `answers` has each label's.

    `chat` is None where the tokenizer adds a prompt's special tokens. Without `adds_end_token`, it ends a target too.
    `before_letter` is None unless the answer is an option's letter.
    """
    parts = [_LOAD.format(auto="AutoModelForSeq2SeqLM" if is_encoder_decoder else "AutoModelForCausalLM")]
    if fallbacks:
        parts[0] += "\nChatRow = dict  # a row of a training file"
        parts += dict.fromkeys(inspect.getsource(fallback.rewrite).strip() for fallback in fallbacks)
    parts.append("\n    ".join(["def encode(row):", *_encoding(example, chat, fallbacks, beside)]))
    if before_letter is not None:
        letter = f"{before_letter!r} + letter" if before_letter else "letter"
        parts += [_log_probability(is_encoder_decoder, adds_end_token), _CHOOSE_A_LETTER.format(letter=letter)]
    elif answers:
        parts += [_log_probability(is_encoder_decoder, adds_end_token), _CHOOSE_A_LABEL.format(answers=dict(answers))]
    else:
        parts.append(_GENERATE.format(start="1" if is_encoder_decoder else "ids.shape[1] "))
    parts.append(_ASK.format(example=pformat(example, width=100, sort_dicts=False).replace("\n", "\n" + " " * 10)))
    return "\n\n\n".join(parts).replace("```", r"\x60\x60\x60")  # in a string, where it would end the card's block


def _encoding(example: Row, chat: ChatFormat | None, fallbacks: Sequence[Fallback], beside: Sequence[str]) -> list[str]:
    rewrites = [
        f"row = {fallback.rewrite.__name__}({', '.join(['row', *map(repr, fallback.arguments)])})"
        for fallback in fallbacks
    ]
    if chat and chat.template:
        options = "".join(f', {key}=row.get("{key}")' for key in beside)
        return [
            *([] if "messages" in example else _as_messages(example)),
            *rewrites,
            f'return tokenizer.apply_chat_template(row["messages"]{options}, add_generation_prompt=True)["input_ids"]',
        ]
    lines = [*rewrites, 'text = row["messages"][0]["content"]'] if "messages" in example else ['text = row["prompt"]']
    if "system" in example:
        between = "\n" if chat else " "
        lines += ['if row.get("system"):', f'    text = row["system"] + {between!r} + text']
    if chat is None:
        return [*lines, 'return tokenizer(text)["input_ids"]']
    head, tail = chat.around(None)
    return [*lines, f'return tokenizer({head!r} + text + {tail!r}, add_special_tokens=False)["input_ids"]']


def _as_messages(example: Row) -> list[str]:
    if "system" not in example:
        return ['row = {"messages": [{"role": "user", "content": row["prompt"]}]}']
    return [
        'system = [{"role": "system", "content": row["system"]}] if row.get("system") else []',
        'row = {"messages": [*system, {"role": "user", "content": row["prompt"]}]}',
    ]


def _log_probability(is_encoder_decoder: bool, adds_end_token: bool) -> str:
    target = 'tokenizer(text)["input_ids"]'
    if adds_end_token:
        target = 'tokenizer(text, add_special_tokens=False)["input_ids"] + model.generation_config.eos_token_id[:1]'
    logits = "model(torch.tensor([prompt + target[:-1]])).logits[0, -len(target) :]"
    if is_encoder_decoder:
        logits = "model(torch.tensor([prompt]), labels=torch.tensor([target])).logits[0]"
    return _LOG_PROBABILITY.format(target=target, logits=logits)
