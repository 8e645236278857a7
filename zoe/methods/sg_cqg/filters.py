"""How to ask: the kind of a question, and which of the sampled ones to keep."""

from collections.abc import Callable, Sequence

from zoe.text.metrics import contains_answer, token_f1
from zoe.text.words import words

OPEN = "open"
YES_OR_NO = ("yes", "no")
_LEAST_AGREEMENT = 0.5  # in token F1


def kind_of(answer: str) -> str:
    """`yes`, `no` or `open`."""
    return next((word for word in words(answer)[:1] if word in YES_OR_NO), OPEN)


def choose_question(sampled: Sequence[str], answer: str, earlier: Sequence[str], ask: Callable[[str], str]) -> str:
    """The first that is no repeat, doesn't leak the answer, and gets that answer from `ask`. Failing all, the first."""
    asked = [words(question) for question in earlier]
    for question in dict.fromkeys(sampled):
        leaks = answer not in YES_OR_NO and contains_answer(question, answer)
        if words(question) and words(question) not in asked and not leaks:
            given = ask(question)
            if kind_of(given) == answer or token_f1(given, answer) >= _LEAST_AGREEMENT:
                return question
    return sampled[0]
