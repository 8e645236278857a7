"""What pages and commands both say: phrases, the parts of a verdict's first sentence, and command lines."""

import os
import re
import shlex
import subprocess
import sys
from collections.abc import Mapping, Sequence
from typing import Any

from zoe.core.finding import Source, first_sentence

_HOW_MUCH_MORE = {"strong": "far more", "moderate": "more", "negligible": "barely more", "none": "not clearly more"}

Command = tuple[str, ...]


def duration(seconds: float) -> str:
    if seconds < 55:
        return f"{max(5, 5 * round(seconds / 5))} s"
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours} h {minutes} min" if hours else f"{minutes} min"


def corpus_label(source: Source) -> str:
    label = f"{source.name} (synthetic)" if source.synthetic else source.name
    return f"{label} (partial copy)" if source.partial else label


def counts(by_name: dict[str, int]) -> str:
    return ", ".join(f"{name}: {count:,}" for name, count in by_name.items()) or "none"


def size_on_disk(size: float) -> str:
    return f"{size / 2**30:,.1f} GB" if size >= 2**30 else f"{size / 2**20:,.1f} MB"


def without_tokens(text: str) -> str:
    """Hugging Face's and a served model's, which errors may quote."""
    tokens = (os.environ.get(name, "").strip() for name in ("HF_TOKEN", "HUGGING_FACE_HUB_TOKEN", "OPENAI_API_KEY"))
    patterns = [r"\bhf_[A-Za-z0-9]{30,}", *(re.escape(token) for token in tokens if len(token) >= 8)]
    return re.sub("|".join(patterns), "[token]", text)


def plain(value: object) -> str:
    """Without the codes that a terminal would obey."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", lambda match: repr(match[0])[1:-1], str(value))


def percent(share: float | None) -> str:
    """In whole numbers, unless that would turn a few into none or most into all."""
    text = f"{share or 0:.0%}"
    if share and text == "0%":
        return f"{max(share, 0.001):.1%}"
    if share and share < 1 - 1e-9 and text == "100%":
        return f"{min(share, 0.999):.1%}"
    return text


def points(difference: float | None) -> str:
    """The size of a difference between scores that run from 0 to 1."""
    return f"{in_a_hundred(difference)} points"


def in_a_hundred(difference: float | None) -> str:
    size = 100 * abs(difference or 0)
    return f"{size:.0f}" if size >= 9.95 else f"{size:.1f}"


def more_than(baseline: str, verdict: str | None) -> str:
    """What a share means, as the end of its sentence: ", far more than by chance"."""
    if verdict is None:
        return ", but there is too little data to judge"
    return f", {_HOW_MUCH_MORE[verdict]} than {baseline}"


def meaning_of_loss(verdict: str, loss: float | None) -> str:
    """The same, for what a test costs a model."""
    if not loss:
        return ""
    return {"none": ", which may be luck", "negligible": ", too little to matter"}.get(verdict, "")


def too_few(what: str, count: int) -> str:
    return f"There are too few {what} to judge: {f'only {count:,}' if count else 'none'}."


def short_of(documents: int, needed: int, purpose: str = "a verdict", *, noun: str = "document") -> str:
    """Such as "4 documents, and a verdict needs 50"."""
    return f"{documents:,} {noun}{'' if documents == 1 else 's'}, and {purpose} needs {needed}"


def name_of(name: str) -> str:
    """A run's or a model's name, in quotes where it could be taken for the end of the sentence."""
    sentence = f"{name} scores."
    return name if first_sentence(sentence) == sentence and "'" not in name else f"'{name}'"


def in_doubt(summary: str, verdict: str | None) -> str:
    """The summary of a verdict that is withheld. Its first sentence may stand alone, so it must say so too."""
    if verdict is None:
        return summary
    is_found = verdict in ("moderate", "strong")
    doubt = "which may or may not be a bias" if is_found else "but a bias can't be ruled out yet"
    headline = first_sentence(summary)
    return f"{headline[:-1]}, {doubt}.{summary.removeprefix(headline)}"


def flags(options: Mapping[str, Any]) -> Command:
    """True is a bare flag, a list repeats its flag, and None and False leave it out."""
    arguments: list[str] = []
    for name, given in options.items():
        flag = f"--{name.replace('_', '-')}"
        for value in given if isinstance(given, list | tuple | range) else [given]:
            if value is not None and value is not False:
                arguments += [flag] if value is True else [flag, str(value)]
    return tuple(arguments)


def command_line(arguments: Sequence[str]) -> str:
    return (subprocess.list2cmdline if sys.platform == "win32" else shlex.join)(["zoe", *arguments])
