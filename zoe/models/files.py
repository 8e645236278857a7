"""A model's configuration and tokenizer, read without torch and without its weights."""

import os
from dataclasses import dataclass
from functools import lru_cache
from json import JSONDecodeError
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer

from zoe.errors import InputError
from zoe.store.files import read_json


@dataclass(frozen=True)
class ModelShape:
    """Enough of an encoder-decoder's size to estimate time and memory."""

    width: int
    feed_forward: int
    layers: int
    vocabulary: int
    max_positions: int | None

    @property
    def encoder_parameters(self) -> int:
        return self.layers * self.width * (4 * self.width + 3 * self.feed_forward)

    @property
    def decoder_parameters(self) -> int:
        return self.encoder_parameters + 4 * self.layers * self.width**2 + self.width * self.vocabulary

    @property
    def parameters(self) -> int:
        return self.encoder_parameters + self.decoder_parameters + self.width * self.vocabulary


def canonical_name(model: str) -> str:
    """A Hub name as it is; a folder by its absolute path, since the worker starts elsewhere."""
    folder = os.path.expanduser(model.strip())
    return os.path.abspath(folder) if os.path.isdir(folder) else model.strip()


def read_config(model: str) -> dict[str, Any]:
    try:
        config = read_json(_model_file(model, "config.json"))
    except (UnicodeDecodeError, JSONDecodeError):
        raise InputError(f"The config.json of {model} is not valid JSON.") from None
    if os.path.isdir(model) and not any(Path(model).glob("*.safetensors")):
        raise InputError(f"{model} has no .safetensors weights. ZOE loads no pickled weights, which can run code.")
    return config if isinstance(config, dict) else {}


def read_shape(model: str) -> ModelShape:
    config = read_config(model)
    if not config.get("is_encoder_decoder") or "d_model" not in config:
        raise InputError(f"{model} is not an encoder-decoder text model. ZOE trains models such as FlanT5.")
    return ModelShape(
        width=config["d_model"],
        feed_forward=config.get("d_ff") or config.get("encoder_ffn_dim") or 4 * config["d_model"],
        layers=config.get("num_layers") or config.get("encoder_layers") or 1,
        vocabulary=config.get("vocab_size", 0),
        max_positions=config.get("max_position_embeddings"),
    )


def read_revision(model: str) -> str | None:
    """A Hub model's commit, which names its folder in the cache."""
    return None if os.path.isdir(model) else _model_file(model, "config.json").parent.name


def read_tokenizer(model: str) -> Tokenizer:
    path = _model_file(model, "tokenizer.json")
    return _parse_tokenizer(path, path.stat().st_mtime_ns)


@lru_cache(maxsize=4)
def _parse_tokenizer(path: Path, _modified: int) -> Tokenizer:
    try:
        tokenizer = Tokenizer.from_file(str(path))
    except Exception as error:  # tokenizers raises nothing narrower
        raise InputError(f"{path} is not a tokenizer that can be read: {error}.") from None
    tokenizer.no_truncation()
    tokenizer.no_padding()
    tokenizer.encode_special_tokens = True  # a corpus's "</s>" is text, not the end of the input
    return tokenizer


def _model_file(model: str, name: str) -> Path:
    if os.path.isdir(model):
        if not (Path(model) / name).is_file():
            raise InputError(f"The model folder {model} has no {name}.")
        return Path(model) / name

    from huggingface_hub import errors, hf_hub_download, try_to_load_from_cache

    try:
        cached = try_to_load_from_cache(model, name)
        return Path(cached if isinstance(cached, str) else hf_hub_download(model, name))
    except errors.HFValidationError:
        raise InputError(f"The model '{model}' is neither a folder nor a Hugging Face name.") from None
    except (OSError, errors.EntryNotFoundError):
        raise InputError(
            f"Can't get {name} for the model '{model}' from Hugging Face. "
            "Check the name and the connection, or give a folder that holds the model."
        ) from None
