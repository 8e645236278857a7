"""Any model's predictions, as a finished run of kind `score`."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

from zoe.comparison.differences import PREDICTED
from zoe.core.errors import InputError
from zoe.core.prompted import PreferencePair
from zoe.core.records import GroundedExample
from zoe.corpora.corpus import Corpus
from zoe.corpora.predictions import Predictions
from zoe.experiments.describe import ComparedView
from zoe.experiments.score.answers import ReadAnswers, ScoredSet, answers_in, mismatches
from zoe.experiments.score.matching import matched_ids, with_example_ids
from zoe.experiments.score.order import RowRange, ranges_of
from zoe.experiments.splits import digest_of
from zoe.experiments.task_data import task_data, with_task
from zoe.methods import OUTSIDE
from zoe.store.library import new_submission, runs_folder
from zoe.store.run import Run
from zoe.store.spec import RunSpec, parse_settings
from zoe.tasks import TASKS, get_task, main_metric
from zoe.tasks.position import rule_of_run
from zoe.tasks.task import PredictionRow, scored_prediction
from zoe.text.sentences import SPLITTER_VERSION

_FOR_A_JUDGE = (
    "To test a judge, write its prompts with `zoe perturb swap CORPUS --prompts FILE`, and give its replies with "
    "--predictions in the place of --prompts."
)
_FOR_ROTATIONS = (
    "Score against its corpus instead, or give the replies to rotated prompts to "
    "`zoe perturb rotate CORPUS --predictions FILE`."
)
_OF_THE_TEST_SET = {"task", "prompt", "metric", "history_turns", "split_seed", "test_size", "test_mix"}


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
    answers, is_paired = answers_in(known), isinstance(against, Run)
    test = known.examples if is_paired else [example for example in known.examples if example.id in answers.texts]
    rows = [_scored(example, answers, known.settings.task, is_paired=is_paired) for example in test]
    submission = new_submission()
    spec = RunSpec(
        kind="score",
        method=OUTSIDE,
        name=" ".join((name or "").split()) or given.name,
        submission=submission,
        created=datetime.now().astimezone(),
        source=known.source,
        notes=(*known.notes, *known.given.notes, *answers.notes, *mismatches(known, answers, is_paired=is_paired)),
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


def _scored(example: GroundedExample, answers: ReadAnswers, task: str, *, is_paired: bool) -> PredictionRow:
    """A reply that names no candidate gets no credit for the words that it shares with one."""
    text = answers.texts.get(example.id, "")
    row = scored_prediction(get_task(task), example, "" if example.id in answers.unread else text, evidence_cut=False)
    row["prediction"] = text
    if example.id in answers.failed or (is_paired and not text):
        row["missing"] = True
    return row


def _of_run(run: Run, given: Predictions, settings: Mapping[str, Any]) -> ScoredSet:
    if run.about.kind in ("perturb-rotate", "perturb-swap"):
        is_of_a_judge = run.about.kind == "perturb-swap"
        way = _FOR_A_JUDGE if is_of_a_judge else _FOR_ROTATIONS
        raise InputError(f"Run {run.id} asks in several orders, so it has no one test set to score against. {way}")
    spec, examples = run.spec, run.examples("test")
    if settings.get("task", spec.settings.task) != spec.settings.task:
        raise InputError(f"Run {run.id} is of the task {spec.settings.task}, and so is its test set.")
    wanted = parse_settings(spec.settings.model_dump(include=_OF_THE_TEST_SET) | dict(settings))
    main_metric(wanted)
    prompts = RowRange("the run's exported prompts", [example.id for example in examples], is_a_sample=True)
    given = with_example_ids(given, examples, lambda: [prompts])
    return ScoredSet(
        given=given,
        examples=examples,
        ids=_matched(given, examples),
        source=spec.source,
        settings=wanted,
        rule=rule_of_run(spec),
        split_rule=spec.split_rule,
        splitter_version=spec.splitter_version,
        notes=[],
    )


def _of_corpus(corpus: Corpus, given: Predictions, settings: Mapping[str, Any]) -> ScoredSet:
    if corpus.holds(PreferencePair):
        raise InputError(f"{corpus.name} holds pairs of responses, which have no answers to score. {_FOR_A_JUDGE}")
    if corpus.profile.has_preferences:
        raise InputError(f"{corpus.name} holds responses marked good or bad, which have no answers to score.")
    wanted = with_task(corpus, parse_settings(dict(settings)))
    data = task_data(corpus, wanted)
    examples, split_rule, notes = data.examples, PREDICTED, [*corpus.warnings, *data.notes]
    given = with_example_ids(given, examples, lambda: ranges_of(corpus))
    if split := _held_out_split(given, examples):
        examples, split_rule = [example for example in examples if example.split == split], f"{PREDICTED}, in {split}"
        notes.append(f"Only the {split} split is scored, since a model may have seen the others.")
    ids = _matched(given, examples)
    seen = {example.id for example in examples if example.split == "train"} & set(ids.values())
    if seen and len(corpus.splits) > 1:
        notes.append(f"{len(seen):,} of these examples are in the train split, which a model may know by heart.")
    return ScoredSet(
        given=given,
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
    return matched_ids((written for written, _ in given.rows), examples)
