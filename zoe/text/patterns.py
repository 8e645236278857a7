"""How prompts open: a prompt's first word, and the first words that many prompts share."""

from collections import Counter
from collections.abc import Sequence

from zoe.text.words import words

LONGEST_PATTERN = 4


def opener_of(prompt: str) -> str:
    """In lower case. Empty where it has no word."""
    return next(iter(words(prompt[:200])), "").lower()


def patterns_of(prompts: Sequence[str]) -> list[str]:
    """Each prompt's longest start that many share, or else its opener."""
    starts = [tuple(words(prompt[:200].lower())[:LONGEST_PATTERN]) for prompt in prompts]
    counts = Counter(start[:size] for start in starts for size in range(1, len(start) + 1))
    many = max(5, len(prompts) // 100)
    shared = ([start[:size] for size in range(len(start), 1, -1) if counts[start[:size]] >= many] for start in starts)
    return [" ".join(found[0] if found else start[:1]) for found, start in zip(shared, starts, strict=True)]


def dominant_patterns(prompts: Sequence[str]) -> list[str]:
    """The few starts that hold much of the data, commonest first."""
    counts = Counter(map(opener_of, prompts))
    return [opener for opener, count in counts.most_common(3) if opener and count >= 0.05 * len(prompts)]


def pattern_in(prompt: str, patterns: Sequence[str]) -> str | None:
    """The first of them that it starts with."""
    start = " ".join(words(prompt[:200].lower())[:LONGEST_PATTERN]) + " "
    return next((pattern for pattern in patterns if start.startswith(pattern + " ")), None)
