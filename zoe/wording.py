"""Phrases that pages and commands share."""

import os
import re

from zoe.finding import Source


def duration(seconds: float) -> str:
    if seconds < 55:
        return f"{max(5, 5 * round(seconds / 5))} s"
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours} h {minutes} min" if hours else f"{minutes} min"


def corpus_label(source: Source) -> str:
    return source.name + " (synthetic)" * source.synthetic + " (partial copy)" * source.partial


def counts(by_name: dict[str, int]) -> str:
    return ", ".join(f"{name}: {count:,}" for name, count in by_name.items()) or "none"


def size_on_disk(size: float) -> str:
    return f"{size / 2**30:,.1f} GB" if size >= 2**30 else f"{size / 2**20:,.1f} MB"


def without_tokens(text: str) -> str:
    """Hugging Face's, which its errors may quote."""
    own = (os.environ.get(name, "").strip() for name in ("HF_TOKEN", "HUGGING_FACE_HUB_TOKEN"))
    patterns = [r"\bhf_[A-Za-z0-9]{30,}", *(re.escape(token) for token in own if len(token) >= 8)]
    return re.sub("|".join(patterns), "[token]", text)


def plain(value: object) -> str:
    """Without the codes that a terminal would obey."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", lambda match: repr(match[0])[1:-1], str(value))
