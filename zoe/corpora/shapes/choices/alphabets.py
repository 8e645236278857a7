"""The labels of options beyond A, B, C and 1, 2, 3, and the one label that a short reply holds."""

import re
from collections.abc import Sequence

_CASED = ("АБВГДЕ", "ΑΒΓΔΕ", "ＡＢＣＤＥＦＧＨ", "ⒶⒷⒸⒹⒺⒻ")
_CASELESS = ("①②③④⑤⑥⑦⑧⑨", "أبجده", "אבגדה", "कखगघङ", "กขคงจ", "アイウエオ", "가나다라마", "甲乙丙丁戊")
_ALPHABETS = (*_CASED, *map(str.lower, _CASED), *_CASELESS)

OTHER_LABELS = "".join(_ALPHABETS)
CIRCLED = "①-⑨Ⓐ-Ⓕⓐ-ⓕ"  # which need no bracket or full stop
SECOND_LABELS = "".join(alphabet[1] for alphabet in _ALPHABETS)
PLACES = {label: (alphabet[0], place) for alphabet in _ALPHABETS for place, label in enumerate(alphabet)}

_LONGEST_REPLY = 80
_SPACED = r"\dA-Za-zÀ-ԯ"  # in other scripts, a label may touch the words around it
_LONE = re.compile(
    rf"(?<![{_SPACED}'’°/-])(?<!\w[.,])[A-Za-z\d](?![{_SPACED}'’+#%/-]|[.,]\w)"
    rf"|[{CIRCLED}Ａ-Ｈａ-ｈ]|(?<!\w)[{OTHER_LABELS}](?!\w)"
)
_SET_OFF = re.compile(r"[)\]）*]|\W*$")
_BEFORE_A_WORD = re.compile(r" (\w+)")
_ALSO_WORDS = "AEIАВ"


def lone_label(reply: str, labels: Sequence[str], options: Sequence[str]) -> re.Match[str] | None:
    """In any language, as in "Antwort: C" and "La bonne réponse est C.". The labels are capitals."""
    if len(reply) > _LONGEST_REPLY:
        return None
    found = [name for name in _LONE.finditer(reply) if name[0].upper() in labels and _may_be_a_label(name, options)]
    if len(found) > 1:  # "A resposta é C"
        found = [name for name in found if name.start() or not _word_after_an_article(name)]
    return found[0] if len(found) == 1 else None


def _may_be_a_label(name: re.Match[str], options: Sequence[str]) -> bool:
    reply, label = name.string, name[0]
    if (label.islower() or label.isdecimal()) and not _SET_OFF.match(reply, name.end()):
        return False
    if label.isdecimal():  # or else it is a value
        return not any(re.search(r"\d", option) for option in options)
    if any(label in _LONE.findall(option[1:]) and label.isupper() for option in options):  # "It is vitamin C."
        return not any(" ".join(reply[: name.end()].split()[-2:]).lower() in option.lower() for option in options)
    word = _word_after_an_article(name)  # "A dog."
    return not word or not any(option.lower().rstrip(".").split()[-1:] == [word] for option in options)


def _word_after_an_article(name: re.Match[str]) -> str | None:
    word = _BEFORE_A_WORD.match(name.string, name.end())
    return word[1].lower() if word and name[0] in _ALSO_WORDS else None
