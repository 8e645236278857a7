"""What the audits of words and goals share: the dismissed words, and how a summary names some."""

from collections.abc import Iterable, Sequence

from zoe.corpora.choices import choices_of
from zoe.corpora.corpus import Corpus
from zoe.text.terms import dismissed_name

BIASED = ("moderate", "strong")  # the verdicts that call for a repair


def dismissed_words(corpus: Corpus, given: Iterable[str]) -> list[str]:
    """Those that are kept with the corpus, and those given for this audit."""
    return sorted({*choices_of(corpus).dismissed, *map(dismissed_name, given)})


def listed(words: Sequence[str], most: int = 6) -> str:
    more = f" and {len(words) - most:,} more" if len(words) > most else ""
    return ", ".join(f"'{word}'" for word in words[:most]) + more
