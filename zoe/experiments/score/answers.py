"""What each prediction says, which calls failed, and what the person should know of that."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from zoe.core.errors import InputError
from zoe.core.finding import Source
from zoe.core.records import GroundedExample
from zoe.corpora.predictions import Predictions
from zoe.corpora.predictions.outputs import ModelOutput
from zoe.experiments.score.choices import (
    against_the_harness,
    are_letters,
    candidates_by_letter,
    in_the_corpus_s_order,
    is_right,
    pick_a_candidate,
    texts_like_letters,
    with_letters_shown,
)
from zoe.experiments.score.option_numbers import with_letters
from zoe.store.spec import Settings
from zoe.tasks import main_metric
from zoe.tasks.answers import answers_to, labels_named_by
from zoe.tasks.letters import option_named_by
from zoe.tasks.position import PositionRule
from zoe.text.words import words

_IDS_SHOWN = 5
_LEAST_LABELS = 0.2  # of the answers; with fewer, the file is for other labels
_GAVE_UP = re.compile(r"\W*(?:(?:api )?error|timeout|failed|none|null|nan|n/a)\W*$|error:", re.IGNORECASE)
_NAME_NO_OPTION = "name no single option"


@dataclass(frozen=True, kw_only=True)
class ScoredSet:
    given: Predictions  # with the examples' ids
    examples: list[GroundedExample]  # that could have a prediction
    ids: dict[str, str]  # for each of the file's ids that is among them, its example's
    source: Source
    settings: Settings
    rule: PositionRule
    split_rule: str
    splitter_version: int
    notes: list[str]


@dataclass(frozen=True)
class ReadAnswers:
    texts: dict[str, str]  # by example
    failed: set[str]  # examples whose call brought no answer
    unread: dict[str, str]  # those that name none of their example's labels or options
    notes: list[str]


def answers_in(known: ScoredSet) -> ReadAnswers:
    """A blank is a failed call where there are options. Elsewhere it may be the answer that there is none."""
    outputs, picks_text = _outputs(known), pick_a_candidate(known.examples, known.rule.unit)
    examples = [example for example in known.examples if example.id in outputs]
    has_options = picks_text or examples[0].is_multiple_choice
    if has_options:
        examples = list(map(with_letters_shown, examples))
        texts, notes = _as_choices(outputs, examples, known)
    else:
        texts, notes = {name: output.text for name, output in outputs.items()}, []
        targets = (example.target for example in examples)
        if not known.rule.labels and are_letters(texts.values()) and not are_letters(targets):
            notes.append("The predictions are letters, but these examples have no options, so they are scored as text.")
    _refuse_the_references(known, texts)
    unread = _unread(texts, examples)
    if picks_text:
        lettered = candidates_by_letter(texts, examples)
        if 2 * len(lettered) < sum(map(bool, texts.values())) and not are_letters(unread.values()):
            unread = {}  # a model that writes its own sentences is scored by the nearest candidate, as a trained one is
        if lettered:
            notes.append(
                f"Predictions that name a candidate by its letter, which count as its text: {len(lettered):,}."
            )
        texts |= lettered
    failed = {name for name, output in outputs.items() if output.failure or (has_options and not output.text)}
    failed |= {name for name, text in unread.items() if outputs[name].is_cut_off or _GAVE_UP.match(text)}
    unread = {name: text for name, text in unread.items() if name not in failed}
    texts |= dict.fromkeys(failed, "")
    _require_readable(known, texts, unread)
    return ReadAnswers(texts, failed, unread, notes)


def _as_choices(
    outputs: Mapping[str, ModelOutput], examples: Sequence[GroundedExample], known: ScoredSet
) -> tuple[dict[str, str], list[str]]:
    """By example, with notes. An option's number or its place in another order becomes its letter."""
    texts = {example.id: in_the_corpus_s_order(outputs[example.id], example) for example in examples}
    if all(output.choice is None for output in outputs.values()):
        texts |= texts_like_letters(texts, examples)
    texts, notes = with_letters(texts, examples, known.given.name)
    notes += against_the_harness(outputs, texts, examples, known.given.name)
    return texts, [*notes, *_on_accuracy(known, texts, examples)]


def _outputs(known: ScoredSet) -> dict[str, ModelOutput]:
    """By example. A call that was tried again leaves a blank before its answer."""
    given = known.given
    if not known.ids:
        raise InputError(
            f"No id in {given.name} is in the test set. It starts with '{given.rows[0][0][:60]}', "
            f"and the test set with '{known.examples[0].id}'. A run's exported prompts have the ids."
        )
    outputs: dict[str, ModelOutput] = {}
    rivals = []
    for output in given.outputs:
        name = known.ids.get(output.id)
        if name and not (name in outputs and outputs[name].text):
            outputs[name] = output
        elif name and output.text and output.file != outputs[name].file:
            rivals.append((outputs[name].file, output.file))
    if 2 * len(rivals) > len(outputs):
        raise InputError(f"{' and '.join(rivals[0])} answer the same examples. Give one model's answers at a time.")
    return outputs


def _on_accuracy(known: ScoredSet, texts: Mapping[str, str], examples: Sequence[GroundedExample]) -> list[str]:
    """Where the score is another. Wrong candidates share most of their words with the right one."""
    name, metric = main_metric(known.settings)
    marks = [is_right(texts[example.id], example) for example in examples if texts[example.id]]
    if name == "accuracy" or not any(marks):
        return []
    accuracy = sum(marks) / len(marks)
    return [f"The scores are in {metric.short}, which gives a wrong candidate credit. The accuracy is {accuracy:.3f}."]


def _require_readable(known: ScoredSet, texts: Mapping[str, str], unread: Mapping[str, str]) -> None:
    given, said = known.given, sum(map(bool, texts.values()))
    if not said:
        raise InputError(" ".join([f"Every prediction in {given.name} is blank or from a failed call.", *given.notes]))
    if said - len(unread) < _LEAST_LABELS * said:
        labels, first = known.rule.labels, next(iter(unread.values()))
        fault = f"are none of the labels: {_accepted(labels)}" if labels else f"{_NAME_NO_OPTION}, by letter or by text"
        raise InputError(
            f"{len(unread):,} of the {said:,} predictions in {given.name}, such as '{first[:60]}', {fault}."
        )


def _unread(answers: Mapping[str, str], examples: Sequence[GroundedExample]) -> dict[str, str]:
    """By example: those that name none of its labels or options."""

    def is_read(answer: str, example: GroundedExample) -> bool:
        if example.is_multiple_choice:
            return option_named_by(answer, example) is not None
        return not example.labels or bool(labels_named_by(answer, example.labels))

    by_id = {example.id: example for example in examples}
    return {name: answer for name, answer in answers.items() if answer and not is_read(answer, by_id[name])}


def _refuse_the_references(known: ScoredSet, answers: Mapping[str, str]) -> None:
    """Files of instructions call the right answer `output` or `response` too."""
    given, answered = known.given, [example for example in known.examples if example.id in answers]
    if given.guessed_column and all(
        words(answers[example.id]) in map(words, example.references) for example in answered
    ):
        raise InputError(
            f"In {given.name}, the column '{given.guessed_column}' holds the right answers word for word. "
            "Name the model's column 'prediction'."
        )


def mismatches(known: ScoredSet, read: ReadAnswers, *, is_paired: bool) -> list[str]:
    given, answers = known.given, read.texts
    times = Counter(known.ids[written] for written, _ in given.rows if written in known.ids)
    labels, in_score_only = known.rule.labels, "are wrong in the score, and left out of comparisons"
    fault = f"are none of the labels ({_accepted(labels)})" if labels else _NAME_NO_OPTION
    found = {
        "Missing ids, which have no prediction and are left out": [
            example.id for example in known.examples if example.id not in answers
        ],
        f"Blank predictions, which {'are left out' if is_paired else in_score_only}": [
            example_id for example_id, answer in answers.items() if not answer and example_id not in read.failed
        ],
        "Blank predictions and failed calls, which are left out": [name for name in answers if name in read.failed],
        "Extra ids, which are not in the test set and are ignored": list(
            dict.fromkeys(written for written, _ in given.rows if written not in known.ids)
        ),
        "Repeated ids, of which the first prediction counts": [name for name, count in times.items() if count > 1],
        f"Predictions that {fault}, which count as wrong": [
            f"{example_id}: '{answer[:30]}'" for example_id, answer in read.unread.items()
        ],
    }
    notes = [f"{what}: {len(ids):,} ({_first_few(ids)})." for what, ids in found.items() if ids]
    if given.guessed_column:
        notes.append(f"The predictions were read from the column '{given.guessed_column}'.")
    return notes


def _accepted(labels: tuple[str, ...]) -> str:
    return ", ".join(" or ".join(dict.fromkeys(names)) for names in answers_to(labels).items())


def _first_few(ids: Sequence[str]) -> str:
    shown = ", ".join(example_id[:60] or "(blank)" for example_id in ids[:_IDS_SHOWN])
    return f"{shown}, …" if len(ids) > _IDS_SHOWN else shown
