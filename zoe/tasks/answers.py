"""The labels of inference as answers to a yes-or-no question.

An instruction-tuned model can know the task and not its jargon: asked for a label, flan-t5-small says "entailment"
to nearly every pair. Records and predictions keep the corpus's own labels.
"""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

from zoe.text.metrics import contains_words
from zoe.text.words import words

Tokens = tuple[str, ...]

_KNOWN = (
    {"entailment": "yes", "neutral": "it is not possible to tell", "contradiction": "no"},
    {"entailment": "yes", "contradiction": "no"},
    {"entailment": "yes", "neutral": "no"},
    {"entailment": "yes", "not entailment": "no"},
    {"entailment": "yes", "non entailment": "no"},
)
_ALSO = {
    "it is not possible to tell": ("it's not possible to tell", "not possible to tell", "cannot tell", "can't tell")
}
_ANNOUNCING = {"is", "s", "be", "as", "say", "answer", "label", "class", "option"}
_NEGATIONS = {"not", "t", "no", "never", "neither", "nor", "cannot", "if", "whether", "either", "or"}
_REASONING = re.compile(r"^.*</think>", re.DOTALL)
_QUESTION = re.compile(r"(?<![^.!?])[^.!?]*\?")
# "No it doesn't" has two clauses, and "No idea" has one.
_CLAUSE_END = re.compile(
    r"[;:!()\n–—。，]|[.,](?!\d)| - |\b(?:because|since)\b|(?:(?<=^yes)|(?<=^no)) (?=(?:it|this|that|the|they)\b)",
    re.IGNORECASE,
)
_NO_FRACTION = re.compile(r"(?<=\d)\.0+(?!\d)")
_MINUS = re.compile(r"(?<!\w)[-−](?=\d)")


@lru_cache
def answers_to(labels: tuple[str, ...]) -> dict[str, str]:
    """For each label, with "yes" first. Any other set of labels stands for itself."""
    by_name = {" ".join(words(label)): label for label in labels}
    for known in _KNOWN:
        if known.keys() == by_name.keys() and len(known) == len(labels):
            return {by_name[name]: answer for name, answer in known.items()}
    return {label: label for label in labels}


def labels_named_by(prediction: str, labels: Sequence[str]) -> list[str]:
    """As a label or as its answer, whatever its case and punctuation: alone, or as a clause of a longer reply.

    A reply that names two labels, or that only has a label's word somewhere, names none.
    """
    names, reply = _names_of(tuple(labels)), _REASONING.sub("", prediction)
    if whole := names.get(_tokens(reply)):
        return list(whole)
    named: set[str] = set()
    mentioned: set[str] = set()
    for clause in map(_tokens, _CLAUSE_END.split(_QUESTION.sub("", reply))):
        if stated := _stated_in(clause, names):
            named.update(stated)
        elif not _NEGATIONS.intersection(clause):
            mentioned.update(label for label in labels if _is_a_word(label) and contains_words(clause, words(label)))
    return list(named) if len(named) == 1 and mentioned <= named else []


@lru_cache
def _names_of(labels: tuple[str, ...]) -> dict[Tokens, list[str]]:
    names: dict[Tokens, list[str]] = {}
    for label, answer in answers_to(labels).items():
        for name in {_tokens(name) for name in (label, answer, *_ALSO.get(answer, ()))}:
            names.setdefault(name, []).append(label)
    return names


def _stated_in(clause: Tokens, names: Mapping[Tokens, list[str]]) -> list[str]:
    """The clause is a label, or ends in one after words such as "the answer is"."""
    for start in range(max(0, len(clause) - max(map(len, names))), len(clause)):
        lead_in = [word for word in clause[:start] if word not in ("a", "an")]
        announces = not lead_in or (lead_in[-1] in _ANNOUNCING and not _NEGATIONS.intersection(lead_in))
        if announces and clause[start:] in names:
            return names[clause[start:]]
    return []


def _tokens(text: str) -> Tokens:
    """A number keeps its sign, since −1 and 1 can both be labels. pandas writes 1 as 1.0. `+` is a label too."""
    signed = _MINUS.sub(" minus ", _NO_FRACTION.sub("", text))
    return tuple(words(signed)) or tuple(text.split())


def _is_a_word(label: str) -> bool:
    """A number or a letter turns up in any explanation."""
    return len(label) > 1 and any(map(str.isalpha, label))
