"""Whether a model can read and write a corpus's script."""

from collections import Counter
from collections.abc import Sequence

from zoe.errors import InputError
from zoe.models.device import ANY_SCRIPT_MODEL
from zoe.models.prompts import Encoder
from zoe.records import GroundedExample

# Below these, the unknown letters are strays: a foreign name here and there.
_MOST_TARGETS = 0.2
_MOST_INPUT_LETTERS = 0.1
_LETTERS_SHOWN = 5


def check_legible(model: str, encoder: Encoder, examples: Sequence[GroundedExample]) -> None:
    targets = [example.target for example in examples]
    inputs = [*{example.document for example in examples}, *(example.question for example in examples)]
    if not (unknown := encoder.unknown_letters([*targets, *inputs])):
        return
    unwritable = sum(not unknown.isdisjoint(target) for target in targets) / len(targets)
    questions = "".join(example.question for example in examples)
    unreadable = max(_share_unknown("".join(inputs), unknown), _share_unknown(questions, unknown))
    if unwritable > _MOST_TARGETS:
        problem = f"can't write {unwritable:.0%} of the targets"
    elif unreadable > _MOST_INPUT_LETTERS:
        problem = f"can't read {unreadable:.0%} of the letters in the questions or documents"
    else:
        return
    commonest = [letter for letter, _ in Counter("".join([*targets, *inputs])).most_common() if letter in unknown]
    raise InputError(
        f"{model} {problem}: it has no tokens for letters such as {', '.join(commonest[:_LETTERS_SHOWN])}. "
        f"Choose a model that reads any script, such as {ANY_SCRIPT_MODEL}."
    )


def with_illegible_targets(encoder: Encoder, examples: Sequence[GroundedExample]) -> set[str]:
    """The ids of those whose targets would be mostly unknown tokens."""
    unknown = encoder.unknown_letters([example.target for example in examples])
    return {example.id for example in examples if unknown and _share_unknown(example.target, unknown) > 0.5}


def _share_unknown(text: str, unknown: set[str]) -> float:
    letters = {letter: count for letter, count in Counter(text).items() if letter.isalpha()}
    return sum(letters.get(letter, 0) for letter in unknown) / max(1, sum(letters.values()))
