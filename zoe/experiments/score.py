"""Any model's predictions, as a finished run of kind `score`."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from zoe.comparison.differences import PREDICTED
from zoe.core.errors import InputError
from zoe.core.finding import Source
from zoe.core.records import GroundedExample
from zoe.corpora.corpus import Corpus
from zoe.corpora.predictions import Predictions
from zoe.experiments.describe import ComparedView
from zoe.experiments.option_numbers import with_letters
from zoe.experiments.splits import digest_of
from zoe.experiments.task_data import task_data, with_task
from zoe.methods import OUTSIDE
from zoe.store.library import new_submission, runs_folder
from zoe.store.run import Run
from zoe.store.spec import RunSpec, Settings, parse_settings
from zoe.tasks import TASKS, get_task, main_metric
from zoe.tasks.answers import answers_to, labels_named_by
from zoe.tasks.letters import option_named_by
from zoe.tasks.position import PositionRule, rule_of_run
from zoe.tasks.task import scored_prediction
from zoe.text.sentences import SPLITTER_VERSION
from zoe.text.words import words

_OF_THE_TEST_SET = {"task", "prompt", "metric", "history_turns", "split_seed", "test_size", "test_mix"}
_IDS_SHOWN = 5
_LEAST_LABELS = 0.2  # of the answers; with fewer, the file is for other labels
_MOSTLY = 0.9
_NAME_NO_OPTION = "name no single option"


@dataclass(frozen=True, kw_only=True)
class _TestSet:
    examples: list[GroundedExample]  # that could have a prediction
    ids: dict[str, str]  # for each of the file's ids that is among them, its example's
    source: Source
    settings: Settings
    rule: PositionRule
    split_rule: str
    splitter_version: int
    notes: list[str]


class UploadView(ComparedView):
    def subtitle(self, run: Run) -> str:
        return f"{TASKS[run.spec.settings.task].label}, scored from a file"

    def facts(self, run: Run) -> dict[str, str]:
        return {
            "Task": TASKS[run.spec.settings.task].label,
            "Model": "another, whose predictions were scored",
            "Examples": f"{run.spec.settings.test_size} test",
            **self.test_set_facts(run),
        }

    def used_settings(self, run: Run) -> dict[str, Any]:
        """How an uploaded model was made is unknown, so the defaults that its run holds would mislead."""
        return run.spec.settings.model_dump(include={"task", "metric", "test_size"})

    def export(self, run: Run, folder: Path) -> None:
        raise InputError(f"Run {run.id} has no weights of its own. With --prompts, its test prompts are exported.")


def score_predictions(against: Corpus | Run, given: Predictions, *, name: str | None = None, **settings: Any) -> Run:
    """Against a run, the test set is the run's. Against a corpus, it is the rows of the file."""
    known = _of_run(against, given, settings) if isinstance(against, Run) else _of_corpus(against, given, settings)
    answers, on_numbers = _answers(given, known)
    task, is_paired = get_task(known.settings.task), isinstance(against, Run)
    test = known.examples if is_paired else [example for example in known.examples if example.id in answers]
    rows = [scored_prediction(task, example, answers.get(example.id, ""), evidence_cut=False) for example in test]
    for row in rows:
        if is_paired and not row["prediction"]:
            row["missing"] = True
    submission = new_submission()
    spec = RunSpec(
        kind="score",
        method=OUTSIDE,
        name=" ".join((name or "").split()) or given.name,
        submission=submission,
        created=datetime.now().astimezone(),
        source=known.source,
        notes=(*known.notes, *on_numbers, *_mismatches(given, known, answers, is_paired=is_paired)),
        settings=parse_settings(known.settings.model_dump(include=_OF_THE_TEST_SET) | {"test_size": len(test)}),
        position=known.rule.name,
        biased_place=known.rule.place,
        unit=known.rule.unit,
        labels=known.rule.labels,
        patterns=known.rule.patterns,
        splitter_version=known.splitter_version,
        split_rule=known.split_rule,
        test_digest=against.spec.test_digest if isinstance(against, Run) else digest_of(test, known.rule),
    )
    return Run.create(runs_folder() / f"{submission}-{OUTSIDE}", spec, {"test": test}, predictions=rows)


def _of_run(run: Run, given: Predictions, settings: Mapping[str, Any]) -> _TestSet:
    spec, examples = run.spec, run.examples("test")
    if settings.get("task", spec.settings.task) != spec.settings.task:
        raise InputError(f"Run {run.id} is of the task {spec.settings.task}, and so is its test set.")
    wanted = parse_settings(spec.settings.model_dump(include=_OF_THE_TEST_SET) | dict(settings))
    main_metric(wanted)
    return _TestSet(
        examples=examples,
        ids=_matched(given, examples),
        source=spec.source,
        settings=wanted,
        rule=rule_of_run(spec),
        split_rule=spec.split_rule,
        splitter_version=spec.splitter_version,
        notes=[],
    )


def _of_corpus(corpus: Corpus, given: Predictions, settings: Mapping[str, Any]) -> _TestSet:
    wanted = with_task(corpus, parse_settings(dict(settings)))
    data = task_data(corpus, wanted)
    examples, split_rule, notes = data.examples, PREDICTED, [*corpus.warnings, *data.notes]
    if split := _held_out_split(given, examples):
        examples, split_rule = [example for example in examples if example.split == split], f"{PREDICTED}, in {split}"
        notes.append(f"Only the {split} split is scored, since a model may have seen the others.")
    ids = _matched(given, examples)
    seen = {example.id for example in examples if example.split == "train"} & set(ids.values())
    if seen and len(corpus.splits) > 1:
        notes.append(f"{len(seen):,} of these examples are in the train split, which a model may know by heart.")
    return _TestSet(
        examples=examples,
        ids=ids,
        source=corpus.source,
        settings=wanted,
        rule=data.rule,
        split_rule=split_rule,
        splitter_version=SPLITTER_VERSION,
        notes=notes,
    )


def _held_out_split(given: Predictions, examples: Sequence[GroundedExample]) -> str | None:
    """Of several splits, the one furthest from training that the file has predictions for."""
    splits = dict.fromkeys(example.split for example in examples)
    if len(splits) < 2:
        return None
    others = [split for split in splits if split != "train"] if "train" in splits else []
    for split in dict.fromkeys(["test", "dev", *others]):
        if _matched(given, [example for example in examples if example.split == split]):
            return split
    return None


def _matched(given: Predictions, examples: Sequence[GroundedExample]) -> dict[str, str]:
    """An id as it is written comes first. Else `7.0` is `007`, where no other example's id is that number too."""
    ids, written = {example.id for example in examples}, dict.fromkeys(example_id for example_id, _ in given.rows)

    def match(names: Mapping[str, str]) -> dict[str, str]:
        times = Counter(map(_as_number, names))
        loose = {_as_number(name): example_id for name, example_id in names.items() if times[_as_number(name)] == 1}
        found = {name: names.get(name) or loose.get(_as_number(name)) for name in written}
        return {name: example_id for name, example_id in found.items() if example_id}

    exact = match({example_id: example_id for example_id in ids})
    # Where each split counts from 0, a corpus calls the later splits' examples `0~2`, and a model's file does not.
    unnumbered = {re.sub(r"~\d+$", "", example_id): example_id for example_id in ids}
    restarted = match(unnumbered) if len(unnumbered) == len(ids) else {}
    return restarted if len(restarted) > len(exact) and len(restarted) >= _MOSTLY * len(written) else exact


def _as_number(example_id: str) -> str:
    """A spreadsheet drops leading zeros, and pandas writes 1 as 1.0 once a cell of its column is blank."""
    number = re.fullmatch(r"0*(\d+)(?:\.0+)?", example_id)
    return number[1] if number else example_id


def _answers(given: Predictions, known: _TestSet) -> tuple[dict[str, str], list[str]]:
    """By example, with notes on their reading. A call that was tried again leaves a blank before its answer."""
    if not known.ids:
        raise InputError(
            f"No id in {given.name} is in the test set. It starts with '{given.rows[0][0][:60]}', "
            f"and the test set with '{known.examples[0].id}'. A run's exported prompts have the ids."
        )
    answers: dict[str, str] = {}
    for written, prediction in given.rows:
        if written in known.ids and not answers.get(known.ids[written]):
            answers[known.ids[written]] = prediction
    said, notes = list(filter(None, answers.values())), list[str]()
    if not said:
        raise InputError(f"Every prediction in {given.name} is blank.")
    if known.examples[0].is_multiple_choice:
        answers, notes = with_letters(answers, known.examples, given.name)
    _refuse_the_references(given, known, answers)
    unread = list(_unread(answers, known).values())
    if len(said) - len(unread) < _LEAST_LABELS * len(said):
        labels = known.rule.labels
        fault = f"are none of the labels: {_accepted(labels)}" if labels else f"{_NAME_NO_OPTION}, by letter or by text"
        raise InputError(
            f"{len(unread):,} of the {len(said):,} predictions in {given.name}, such as '{unread[0][:60]}', {fault}."
        )
    return answers, notes


def _unread(answers: Mapping[str, str], known: _TestSet) -> dict[str, str]:
    """By example: those that name none of its labels or options."""

    def is_read(answer: str, example: GroundedExample) -> bool:
        if example.is_multiple_choice:
            return option_named_by(answer, example) is not None
        return not example.labels or bool(labels_named_by(answer, example.labels))

    examples = {example.id: example for example in known.examples}
    return {name: answer for name, answer in answers.items() if answer and not is_read(answer, examples[name])}


def _refuse_the_references(given: Predictions, known: _TestSet, answers: Mapping[str, str]) -> None:
    """Files of instructions call the right answer `output` or `response` too."""
    answered = [example for example in known.examples if example.id in answers]
    if given.guessed_column and all(
        words(answers[example.id]) in map(words, example.references) for example in answered
    ):
        raise InputError(
            f"In {given.name}, the column '{given.guessed_column}' holds the right answers word for word. "
            "Name the model's column 'prediction'."
        )


def _mismatches(given: Predictions, known: _TestSet, answers: Mapping[str, str], *, is_paired: bool) -> list[str]:
    times = Counter(known.ids[written] for written, _ in given.rows if written in known.ids)
    labels, in_score_only = known.rule.labels, "are wrong in the score, and left out of comparisons"
    fault = f"are none of the labels ({_accepted(labels)})" if labels else _NAME_NO_OPTION
    found = {
        "Missing ids, which have no prediction and are left out": [
            example.id for example in known.examples if example.id not in answers
        ],
        f"Blank predictions, which {'are left out' if is_paired else in_score_only}": [
            example_id for example_id, answer in answers.items() if not answer
        ],
        "Extra ids, which are not in the test set and are ignored": list(
            dict.fromkeys(written for written, _ in given.rows if written not in known.ids)
        ),
        "Repeated ids, of which the first prediction counts": [name for name, count in times.items() if count > 1],
        f"Predictions that {fault}, which count as wrong": [
            f"{example_id}: '{answer[:30]}'" for example_id, answer in _unread(answers, known).items()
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
