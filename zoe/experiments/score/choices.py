"""Predictions for examples whose answer is one of their options, whether the task asks for its letter or its text."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from zoe.core.errors import InputError
from zoe.core.prompted import letter_of
from zoe.core.records import GroundedExample
from zoe.corpora.predictions.outputs import ModelOutput
from zoe.experiments.score.matching import bare
from zoe.tasks.letters import option_named_by, option_with_text

_MOSTLY = 0.9
_LETTER = re.compile(r"\(?([A-Z])\)?\.?")


def pick_a_candidate(examples: Sequence[GroundedExample], unit: str) -> bool:
    """As in MuTual: the target is the right one's text."""
    return unit in ("candidate", "passage") and all(example.target in example.unit_texts for example in examples)


def with_letters_shown(example: GroundedExample) -> GroundedExample:
    letters = tuple(map(letter_of, range(len(example.units))))
    return example if example.is_multiple_choice else replace(example, slot_names=letters, option_labels=letters)


def are_letters(texts: Iterable[str]) -> bool:
    said = list(filter(None, texts))
    return bool(said) and sum(bool(_LETTER.fullmatch(text)) for text in said) >= _MOSTLY * len(said)


def texts_like_letters(answers: Mapping[str, str], examples: Sequence[GroundedExample]) -> dict[str, str]:
    """Among answers that are options' texts, "A" is the blood group. For each such, its option's letter."""
    said = [example for example in examples if answers[example.id]]
    as_texts = [example for example in said if answers[example.id] in example.unit_texts]
    alike = [example for example in as_texts if answers[example.id] in example.slot_names]
    if len(as_texts) < _MOSTLY * len(said) or 2 * len(alike) > len(as_texts):
        return {}
    return {example.id: example.slot_names[example.unit_texts.index(answers[example.id])] for example in alike}


def candidates_by_letter(answers: Mapping[str, str], examples: Sequence[GroundedExample]) -> dict[str, str]:
    """For each answer that names a candidate otherwise than by its bare text, that text."""
    texts = {}
    for example in examples:
        answer = answers[example.id]
        option = option_named_by(answer, example)
        if option is not None and option_with_text(answer, example.unit_texts) != option:
            texts[example.id] = example.unit_texts[option]
    return texts


def in_the_corpus_s_order(output: ModelOutput, example: GroundedExample) -> str:
    """The prediction, as a letter of the corpus's where the file says which options the model saw."""
    texts, choice = example.unit_texts, output.choice
    places = [_place_of(option, texts) for option in output.options]
    is_reordered = None not in places and places != sorted(places, key=lambda place: place or 0)
    if choice is None and is_reordered and len(set(places)) == len(texts):
        letter = _LETTER.fullmatch(output.text)
        choice = ord(letter[1]) - ord("A") if letter else None
    if choice is None:
        return output.text
    place = places[choice] if choice < len(places) else None
    if place is None and len(places) in (0, len(texts)) and choice < len(texts):
        place = choice
    return output.text if place is None else example.slot_names[place]


def _place_of(option: str, texts: Sequence[str]) -> int | None:
    place = option_with_text(option, texts)
    alike = [place for place, text in enumerate(texts) if bare(text) == bare(option)]
    return alike[0] if place is None and len(alike) == 1 else place


def is_right(answer: str, example: GroundedExample) -> bool:
    option, texts = option_named_by(answer, example), example.unit_texts
    return option is not None and texts[option] == texts[example.evidence_unit]


def against_the_harness(
    outputs: Mapping[str, ModelOutput], answers: Mapping[str, str], examples: Sequence[GroundedExample], file: str
) -> list[str]:
    """lm-eval marks each choice right or wrong, which shows whether its options and answers are the corpus's."""
    marks = [
        (outputs[example.id].was_right, is_right(answers[example.id], example))
        for example in examples
        if example.id in outputs and outputs[example.id].was_right is not None
    ]
    if not marks:
        return []
    differing, accuracy = (
        sum(theirs != ours for theirs, ours in marks),
        sum(bool(mark) for mark, _ in marks) / len(marks),
    )
    if differing > (1 - _MOSTLY) * len(marks):
        raise InputError(
            f"lm-eval marks {differing:,} of the {len(marks):,} choices in {file} otherwise than the corpus does. "
            "Its task has other right answers, or shows the options in another order."
        )
    agreement = f"differs on {differing:,}" if differing else "is reproduced on each"
    return [f"On these {len(marks):,} questions lm-eval's acc is {accuracy:.3f}, and {agreement} of them."]
