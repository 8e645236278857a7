"""Words, as every metric counts them."""

import unicodedata

import regex

# Scripts that are written without spaces count one character as one word.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
WORD = regex.compile(rf"[[{_UNSPACED}]&&\p{{L}}]\p{{M}}*|[[\p{{L}}\p{{M}}\p{{N}}]--[{_UNSPACED}]]+", regex.V1)
_WORD_OR_MARK = regex.compile(rf"{WORD.pattern}|\S", regex.V1)
_ASCII_WORDS = bytes(ord(chr(code).lower()) if code < 128 and chr(code).isalnum() else 32 for code in range(256))


def words(text: str) -> list[str]:
    """Lower-cased runs of letters and digits. On ASCII, these are rouge-score's tokens."""
    if text.isascii():  # several times faster, and the same
        return text.encode().translate(_ASCII_WORDS).decode().split()
    return WORD.findall(unicodedata.normalize("NFKC", text).lower())


def words_and_marks(text: str) -> list[str]:
    """The same with punctuation, as the small classifiers read a text."""
    return _WORD_OR_MARK.findall(unicodedata.normalize("NFKC", text).lower())
