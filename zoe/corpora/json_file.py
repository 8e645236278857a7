"""A parsed JSON file, and the checks that turn a misshapen one into one clear message."""

import gzip
import hashlib
import json
import re
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, TypeAdapter, ValidationError

from zoe.errors import InputError

T = TypeVar("T")

UNSPLIT = "all"
SPLIT_NAMES = {"train": "train", "dev": "dev", "val": "dev", "valid": "dev", "validation": "dev", "test": "test"}

# JSON can spell half of a surrogate pair, which no tokenizer or file accepts.
Text = Annotated[str, AfterValidator(lambda text: re.sub("[\ud800-\udfff]", "\ufffd", text))]


class Shape(BaseModel):
    """The fields that a reader needs. Others are ignored, and a number may stand for text."""

    model_config = ConfigDict(coerce_numbers_to_str=True)


@dataclass(frozen=True)
class JsonFile:
    path: Path
    split: str
    digest: str
    content: Any = field(repr=False)

    def parse(self, shape: type[T], format_name: str) -> T:
        try:
            return TypeAdapter(shape).validate_python(self.content)
        except ValidationError as error:
            problem = error.errors()[0]
            place = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in problem["loc"]).lstrip(".")
            expected = problem["msg"].removeprefix("Input ").split(" or instance of")[0]
            cause = "is missing" if problem["type"] == "missing" else expected
            raise InputError(f"{self.path.name} looks like {format_name}, but {place} {cause}.") from None


def open_json(path: Path, split: str | None = None) -> JsonFile:
    try:
        raw = path.read_bytes()
        raw = gzip.decompress(raw) if path.suffix.lower() == ".gz" else raw
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path} can't be read: {getattr(error, 'strerror', None) or error}.") from None
    if not raw.strip():
        raise InputError(f"{path.name} is empty.")
    try:
        content = json.loads(raw)
    except UnicodeDecodeError:
        raise InputError(f"{path.name} is not Unicode text, as JSON must be. Save it as UTF-8.") from None
    except json.JSONDecodeError as error:
        raise InputError(
            f"{path.name} is not valid JSON ({error.msg}: line {error.lineno}, column {error.colno}). "
            "ZOE reads QuAC, CANARD, CoQA, CoQAR and SQuAD-style JSON."
        ) from None
    except (RecursionError, ValueError):
        raise InputError(f"{path.name} nests too deeply, or holds a number too long, to be a corpus.") from None
    return JsonFile(path, split or _split_from_name(path), hashlib.sha256(raw).hexdigest(), content)


def _split_from_name(path: Path) -> str:
    named = {SPLIT_NAMES[word] for word in re.findall("[a-z]+", path.name.lower()) if word in SPLIT_NAMES}
    return named.pop() if len(named) == 1 else UNSPLIT
