"""Phrases that pages and commands share."""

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
