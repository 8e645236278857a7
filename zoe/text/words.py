"""Words, as every metric counts them."""

import re
import unicodedata

import regex

# Scripts that are written without spaces count one character as one word.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
WORD = regex.compile(rf"[[{_UNSPACED}]&&\p{{L}}]\p{{M}}*|[[\p{{L}}\p{{M}}\p{{N}}]--[{_UNSPACED}]]+", regex.V1)
_WORD_OR_MARK = regex.compile(rf"{WORD.pattern}|\S", regex.V1)
_ASCII_WORD = re.compile("[a-z0-9]+")


def words(text: str) -> list[str]:
    """Lower-cased runs of letters and digits. On ASCII, these are rouge-score's tokens."""
    if text.isascii():  # several times faster, and the same
        return _ASCII_WORD.findall(text.lower())
    return WORD.findall(unicodedata.normalize("NFKC", text).lower())


def words_and_marks(text: str) -> list[str]:
    """The same with punctuation, as the small classifiers read a text."""
    return _WORD_OR_MARK.findall(unicodedata.normalize("NFKC", text).lower())
