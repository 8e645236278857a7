"""The table of readers, and how a file's content picks one."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from zoe.corpora.json_file import JsonFile
from zoe.records import GroundedExample, Skipped
from zoe.registry import Entry


@dataclass(frozen=True)
class Reading:
    """What a reader makes of its files."""

    records: Callable[[], Iterator[GroundedExample | Skipped]]
    has_dialogues: bool
    joined: Sequence[JsonFile] = ()  # other files that the records depend on


@dataclass(frozen=True)
class Format(Entry):
    marker: str  # a path of keys that only this format has; lists along it are searched


# The first marker that fits decides, so a format stands above the one that it extends.
FORMATS = {
    "canard": Format("CANARD", "Rewrites of QuAC's questions", "zoe.corpora.canard:read", "QuAC_dialog_id"),
    "coqar": Format("CoQAR", "CoQA with rewrites", "zoe.corpora.coqa:read", "data.questions.paraphrase"),
    "coqa": Format("CoQA", "Stories with questions and answers", "zoe.corpora.coqa:read", "data.story"),
    "quac": Format("QuAC", "Dialogues in SQuAD's layout", "zoe.corpora.quac:read", "data.paragraphs.qas.orig_answer"),
    "squad": Format("SQuAD-style JSON", "Paragraphs with questions", "zoe.corpora.squad:read", "data.paragraphs"),
}


def recognise(file: JsonFile) -> str | None:
    return next((name for name, known in FORMATS.items() if _has(file.content, known.marker.split("."))), None)


def _has(value: Any, keys: Sequence[str]) -> bool:
    if not keys:
        return True
    items = value if isinstance(value, list) else [value]
    return any(isinstance(item, dict) and keys[0] in item and _has(item[keys[0]], keys[1:]) for item in items)
