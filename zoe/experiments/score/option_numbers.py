"""Predictions that give the options of multiple-choice questions by number, as letters."""

import re
from collections.abc import Mapping, Sequence

from zoe.core.errors import InputError
from zoe.core.records import GroundedExample
from zoe.tasks.letters import option_with_text

_NUMBER = re.compile(r"[(\[]?(\d{1,3})(?:\.0*)?[)\]]?")
_MOSTLY = 0.9


def with_letters(
    answers: Mapping[str, str], examples: Sequence[GroundedExample], file: str
) -> tuple[dict[str, str], list[str]]:
    """By example, with a note if they changed. Only the whole file tells an index from an option such as "4"."""
    asked = {example.id: example for example in examples if answers.get(example.id)}
    numbers = {name: int(found[1]) for name in asked if (found := _NUMBER.fullmatch(answers[name]))}
    texts = sum(option_with_text(answers[name], asked[name].unit_texts) is not None for name in numbers)
    labelled = sum(str(number) in asked[name].option_labels for name, number in numbers.items())
    if 2 * len(numbers) <= len(asked) or texts >= _MOSTLY * len(numbers):
        return dict(answers), []
    sizes = {name: len(asked[name].units) for name in numbers}
    zeros, lasts = sum(not number for number in numbers.values()), sum(numbers[name] == sizes[name] for name in numbers)
    if labelled == len(numbers):
        letters = {name: asked[name].option_labels.index(str(number)) for name, number in numbers.items()}
        how = "as the corpus numbers them"
    elif bool(zeros) == bool(lasts):
        raise InputError(f"The predictions in {file} could count the options from 0 or from 1. Give them as letters.")
    else:
        first = 0 if zeros else 1
        letters = {name: number - first for name, number in numbers.items() if number - first < sizes[name]}
        how = f"counted from {first}"
    lettered = {name: asked[name].slot_names[option] for name, option in letters.items()}
    return {**answers, **lettered}, [f"The predictions were read as the options' numbers, {how}."]
