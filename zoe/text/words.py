"""Words, as every metric counts them."""

import unicodedata

import regex

# Scripts that are written without spaces count one character as one word.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_WORD = regex.compile(rf"[[{_UNSPACED}]&&\p{{L}}]\p{{M}}*|[[\p{{L}}\p{{M}}\p{{N}}]--[{_UNSPACED}]]+", regex.V1)


def words(text: str) -> list[str]:
    """Lower-cased runs of letters and digits. On ASCII, these are rouge-score's tokens."""
    return _WORD.findall(unicodedata.normalize("NFKC", text).lower())
