"""The labels of inference as answers to a yes-or-no question.

An instruction-tuned model can know the task and not its jargon: asked for a label, flan-t5-small says "entailment"
to nearly every pair. Records and predictions keep the corpus's own labels.
"""

from collections.abc import Sequence
from functools import lru_cache

from zoe.text.words import words

_KNOWN = (
    {"entailment": "yes", "neutral": "it is not possible to tell", "contradiction": "no"},
    {"entailment": "yes", "contradiction": "no"},
    {"entailment": "yes", "neutral": "no"},
    {"entailment": "yes", "not entailment": "no"},
    {"entailment": "yes", "non entailment": "no"},
)


@lru_cache
def answers_to(labels: tuple[str, ...]) -> dict[str, str]:
    """For each label, with "yes" first. Any other set of labels stands for itself."""
    by_name = {" ".join(words(label)): label for label in labels}
    for known in _KNOWN:
        if known.keys() == by_name.keys() and len(known) == len(labels):
            return {by_name[name]: answer for name, answer in known.items()}
    return {label: label for label in labels}


def labels_named_by(prediction: str, labels: Sequence[str]) -> list[str]:
    """Whatever its case and punctuation, and as a label or as its answer."""
    said = words(prediction)
    return [label for label, answer in answers_to(tuple(labels)).items() if said in (words(label), words(answer))]
