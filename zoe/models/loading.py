"""Load and save models: safetensors only, and no code from the model's folder."""

from pathlib import Path

import torch
from safetensors import SafetensorError
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer, PreTrainedModel, PreTrainedTokenizerBase

from zoe.errors import RunError


def load_model(name: str | Path, device: torch.device) -> PreTrainedModel:
    try:
        model = AutoModelForSeq2SeqLM.from_pretrained(
            name,
            dtype=torch.float32,
            use_safetensors=True,
            trust_remote_code=False,
            # With dropout and T5's position bias, a CPU has no fused attention, and SDPA's fallback is the slower.
            attn_implementation="eager" if device.type == "cpu" else None,
        )
    except (OSError, ValueError, SafetensorError) as error:
        raise RunError(f"The model {name} could not be loaded: {str(error).splitlines()[0]}") from error
    loaded: PreTrainedModel = model.to(device)
    return loaded


def load_tokenizer(name: str) -> PreTrainedTokenizerBase:
    tokenizer: PreTrainedTokenizerBase = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    return tokenizer


def save_model(model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase, folder: Path) -> None:
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
