"""The labels' probabilities, from the token at which a reply names its answer."""

import math
import re
from collections.abc import Sequence
from typing import Any

from zoe.models.served.completions import Completion
from zoe.tasks.judgements import TIE, side_in
from zoe.tasks.letters import ShownOptions, option_in

_AROUND_LABEL = " \t\r\n▁Ġ*_`\"'“”()[]{}$.,:"
_END_OF_SENTENCE = re.compile(r"[.!?](?=\s)|(?<![:\s])[ \t]*\n|$")
_CONCLUDING = re.compile(r"\b(?:the|final|correct|best) answer\b|\banswer\W{0,2}:", re.IGNORECASE)
_GOING_THROUGH = re.compile(
    r"\W*(?:Option |Response )?([A-Z])\b(?:(?!Explanation|\?).)*\n\W*(?:Option |Response )?(?!\1|Q:)[A-Z][.):*]",
    re.DOTALL,
)
_ONLY_MARKS = re.compile(r"\s*(?:<[^<>\s]+>\s*)*")  # such as the token that ends a turn
_RULED_OUT = -1000.0  # the API gives -9999 to a token that sampling excluded
_LEAST = 1e-12


def label_in(text: str, labels: Sequence[str]) -> int | None:
    """The options' texts are unknown here, so only a label counts."""
    named = option_in(text, ShownOptions(labels, labels))
    if named is None and tuple(labels) == ("A", "B"):
        named = side_in(text)
        return None if named == TIE else named
    return named


def has_decided(text: str, labels: Sequence[str]) -> bool:
    """Of a reply that was cut off, in which a label may be one that the model was only weighing."""
    named = label_in(text, labels)
    if named is None or _GOING_THROUGH.match(text):
        return False
    starts = [0, *(found.start() for found in _CONCLUDING.finditer(text))]
    return any(label_in(_through_sentence(text[start:], 0), labels) == named for start in starts)


def label_probabilities(completion: Completion, labels: Sequence[str]) -> list[float] | None:
    """None where the reply names no label, or its log-probabilities can't be trusted."""
    token = _naming_token(completion, labels)
    listed = _listed(token) if token else []
    if token is None or len(listed) < 2 or sum(probability for _, probability in listed) > 1.01:
        return None
    # Beside "B", the token "a" is a word. Beside "b", it is a label.
    is_lower = _spelt(token["token"]).islower()
    found = [
        sum(
            probability for text, probability in listed if _spelt(text) in (label, label.lower() if is_lower else label)
        )
        for label in labels
    ]
    rest = (1 - sum(probability for _, probability in listed)) / max(found.count(0), 1)
    unlisted = min(max(rest, _LEAST), min(probability for _, probability in listed) / 2)
    return [probability or unlisted for probability in found]


def _naming_token(completion: Completion, labels: Sequence[str]) -> dict[str, Any] | None:
    """The first whose label decides what the reply says so far. The article "A" decides nothing."""
    text, named = completion.text, label_in(completion.text, labels)
    pieces = [str(token.get("token") or "") for token in completion.tokens]
    start = _start_of(text, "".join(pieces))
    if named is None or start is None:
        return None
    label, other, end = labels[named], labels[named - 1], -start
    for token, piece in zip(completion.tokens, pieces, strict=True):
        end += len(piece)
        if _spelt(piece).upper() != label.upper():
            continue
        place = end - len(piece) + piece.index(_spelt(piece))
        if place < 0:
            continue
        so_far = _through_sentence(text, place)
        changed = so_far[:place] + other + so_far[place + len(label) :]
        if label_in(so_far, labels) == named and label_in(changed, labels) != named:
            return token
    return None


def _start_of(answer: str, written: str) -> int | None:
    """Where the tokens spell the answer, and not a like part of the thinking before it."""
    start = written.rfind(answer)
    if start < 0 or not _ONLY_MARKS.fullmatch(written, start + len(answer)):
        return None
    before = written[:start].rstrip()
    return start if not before or before.endswith((">", "]")) else None


def _through_sentence(text: str, place: int) -> str:
    end = _END_OF_SENTENCE.search(text, place)
    return text[: end.end()] if end else text


def _spelt(token: str) -> str:
    return token.strip(_AROUND_LABEL)


def _listed(token: dict[str, Any]) -> list[tuple[str, float]]:
    """The likeliest tokens in its place, and itself, with their probabilities."""
    entries = [entry for entry in token.get("top_logprobs") or () if isinstance(entry, dict)]
    if all(entry.get("token") != token["token"] for entry in entries):
        entries.append(token)
    return [
        (str(entry.get("token")), max(math.exp(min(entry["logprob"], 1)), 1e-300))
        for entry in entries
        if isinstance(entry.get("logprob"), int | float) and entry["logprob"] > _RULED_OUT
    ]
