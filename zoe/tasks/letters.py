"""Which option of a multiple-choice question a reply names. One that names none, or several, is never guessed at."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from zoe.core.records import GroundedExample

_REASONING = re.compile(r"^.*</think>", re.DOTALL)
_MARKUP = re.compile(r"\\(?:boxed|text|textbf|mathrm)\b|\\[()\[\]]|</?answer>|[*_`$\"“”{}]")
_AROUND = " .,:;!'()[]。，：（）"
_NOUN = r"(?:option|choice|letter)\s+"
_ANNOUNCING = re.compile(
    r"(?:\b(?:answer|option|choice|letter)(?:\s+(?:is|would be|must be)\b\s*[:=]?|\s*[:=])"
    r"|\bI(?:['’]d| would)? (?:choose|pick|select)\b|答案[是为]?[:：]?)\s*",
    re.IGNORECASE,
)
_DENYING = re.compile(r"\b(?:incorrect|wrong|false|not the|if the|whether the)\s+$", re.IGNORECASE)
_LEADING_LETTER = re.compile(
    rf"(?P<noun>{_NOUN})?(?P<opening>[(\[])?(?P<letter>[a-z]{{1,2}})(?![\w'’-]|\.\w\.)(?P<closing>[)\].:,])?\s*",
    re.IGNORECASE,
)
_CONFIRMING = re.compile(
    r"is (?:the )?(?:correct|right|best|answer)\b|(?:because|since|explanation|reason\w*)\b|[-–—] ", re.IGNORECASE
)
# A denial, or a second letter.
_DOUBTING = re.compile(r"is (?:not|incorrect|wrong|false)\b|(?:[^.;]*\bor |and |[/&] ?)?\(?[A-Z](?:[).,]|$| or )")
_END_OF_CLAUSE = re.compile(r"[.,;!](?: |$)| (?:because|since) ")


@dataclass(frozen=True)
class ShownOptions:
    texts: Sequence[str]
    letters: Sequence[str]
    labels: Sequence[str] = ()  # the data's own, where the options stand as they do there


def option_named_by(reply: str, example: GroundedExample) -> int | None:
    return option_in(reply, ShownOptions(example.unit_texts, example.slot_names, example.option_labels))


def option_in(reply: str, shown: ShownOptions) -> int | None:
    """By its letter or its text: alone, at the reply's start, or after words such as "the answer is"."""
    reply = " ".join(_REASONING.sub("", reply).split())
    if reply in shown.letters:  # as the prompt asks, even where an option's text is a letter too
        return shown.letters.index(reply)
    if (alone := _named_alone(reply, shown)) is not None:
        return alone
    reply = _MARKUP.sub("", reply.replace("\\boxed", " answer: ")).strip()
    announced = {
        _named_first(reply[found.end() :], shown)
        for found in _ANNOUNCING.finditer(reply)
        if not _DENYING.search(reply, 0, found.start())
    } - {None}
    if announced:
        return announced.pop() if len(announced) == 1 else None
    return _named_by_letter(reply, shown)


def option_with_text(text: str, options: Sequence[str]) -> int | None:
    """Case and a full stop count only where they tell options apart, as in genotypes. Of equal options, the first."""
    for plain in (_spaced, _bare):
        if matching := [option for option in options if plain(option) == plain(text) != ""]:
            return options.index(matching[0]) if len(set(matching)) == 1 else None
    return None


def _spaced(text: str) -> str:
    return " ".join(text.split())


def _bare(text: str) -> str:
    return _spaced(_MARKUP.sub("", text)).rstrip(".!。").casefold()


def _named_alone(text: str, shown: ShownOptions) -> int | None:
    """A letter comes before an option's text, and that before the data's own label, which may be a number."""
    name = _MARKUP.sub("", text).strip(_AROUND).upper()
    if name in shown.letters:
        return shown.letters.index(name)
    if (by_text := option_with_text(text, shown.texts)) is not None:
        return by_text
    labels = [label.upper() for label in shown.labels]
    return labels.index(name) if name in labels else None


def _named_first(text: str, shown: ShownOptions) -> int | None:
    """Of what follows an announcement."""
    if (alone := _named_alone(text, shown)) is not None:
        return alone
    if (by_letter := _named_by_letter(text, shown)) is not None:
        return by_letter
    clauses = (text[: end.start()] for end in reversed(list(_END_OF_CLAUSE.finditer(text))))
    found = (option_with_text(clause, shown.texts) for clause in clauses)
    return next((option for option in found if option is not None), None)


def _named_by_letter(text: str, shown: ShownOptions) -> int | None:
    """Of a text that starts with it. "A cell" and "B cells" start with none."""
    found = _LEADING_LETTER.match(text)
    if found is None or found["letter"].upper() not in shown.letters:
        return None
    option, rest, options = shown.letters.index(found["letter"].upper()), text[found.end() :], shown.texts
    if (by_text := option_with_text(rest.lstrip("-–—: "), options)) is not None:
        return option if options[by_text] == options[option] else None
    if _DOUBTING.match(rest.removeprefix(options[option]).lstrip()):
        return None
    is_marked = not rest or found["noun"] or found["opening"] or found["closing"]
    return option if is_marked or _CONFIRMING.match(rest) else None
