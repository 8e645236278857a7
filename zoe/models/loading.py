"""Load and save models: safetensors only, and no code from the model's folder."""

from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer, PreTrainedModel, PreTrainedTokenizerBase

from zoe.errors import RunError


def load_model(name: str | Path, device: torch.device) -> PreTrainedModel:
    # With dropout and T5's position bias, a CPU has no fused attention, and SDPA's fallback is the slower.
    attention = "eager" if device.type == "cpu" else None
    loaded: PreTrainedModel = load_pretrained(AutoModelForSeq2SeqLM, name, attn_implementation=attention).to(device)
    return loaded


def load_pretrained(kind: Any, name: str | Path, **options: Any) -> PreTrainedModel:
    """`kind` is one of Transformers' Auto classes."""
    try:
        return kind.from_pretrained(name, dtype=torch.float32, use_safetensors=True, trust_remote_code=False, **options)
    except (OSError, ValueError, SafetensorError) as error:
        raise RunError(f"The model {name} could not be loaded: {str(error).splitlines()[0]}") from error


def load_tokenizer(name: str) -> PreTrainedTokenizerBase:
    tokenizer: PreTrainedTokenizerBase = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    return tokenizer


def save_model(model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase, folder: Path) -> None:
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
